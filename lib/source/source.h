/* What a user's source tells before it is compiled: its kernel, that kernel's arrays, and how it
 * uses them. */
#ifndef ASH_SOURCE_SOURCE_H
#define ASH_SOURCE_SOURCE_H

#include "lib/source/options.h"

#include <ashlar/kernel.h>

typedef struct ash_source_array {
    char name[ASHLAR_MAX_NAME + 1];
    bool uses_near;
    bool strays; /* it is seen to be written at other coordinates than the walk's */
} ash_source_array;

typedef struct ash_source {
    char *text; /* without other kernels' code */
    char *name; /* the kernel function */
    ash_build_options options;
    ash_source_array arrays[ASHLAR_MAX_BINDINGS];
    int array_count;
    int driver;        /* among `arrays`, or -1 */
    bool keeps_to_own; /* it is certain that the driver is touched only at the walk's cell */
    bool has_loops;
    bool has_includes;
} ash_source;

/* Takes over `text`, also on failure. `name` and `options` may be NULL. */
ashlar_status ash_source_read(char *text, const char *name, const char *options,
                              ash_source *source);
void ash_source_free(ash_source *source);

#endif
