/* A query of selects and wheres whose result goes to a file, in bounded memory. */
#ifndef ASHLAR_TOOLS_QUERY_FILE_H
#define ASHLAR_TOOLS_QUERY_FILE_H

#include "tools/arrays.h"

typedef struct query_file {
    array_set *set;     /* parsed, and not yet loaded */
    ashlar_step *steps; /* with room for one more; with none, the first input is the result */
    size_t step_count;
    const ashlar_arg *values;
    size_t value_count;
    const char *path;
} query_file;

ashlar_status query_file_write(const query_file *asked);

#endif
