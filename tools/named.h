/* Options whose values carry a name: NAME=VALUE. */
#ifndef ASHLAR_TOOLS_NAMED_H
#define ASHLAR_TOOLS_NAMED_H

#include "tools/options.h"

typedef struct named_text {
    char name[ASHLAR_MAX_NAME + 1];
    const char *text;
} named_text;

/* Splits NAME=VALUE. `form` is what a failure says was expected. */
ashlar_status named_split(const char *text, const char *form, named_text *split);

/* An option that is given as VALUE for every array, or as NAME=VALUE for one. */
typedef struct per_array {
    const char *every;
    named_text one[ASHLAR_MAX_BINDINGS];
    int count;
} per_array;

option_reader option_per_array; /* per_array */

/* The last value given for this very name, or NULL. */
const char *per_array_own(const per_array *option, const char *name);

/* That, else the value for every array, else NULL. */
const char *per_array_get(const per_array *option, const char *name);

#define VALUE_LIST_MAX 128

/* The values of --arg, each NAME=TYPE:VALUE. */
typedef struct value_list {
    named_text values[VALUE_LIST_MAX];
    int count;
} value_list;

option_reader option_value; /* value_list */

/* Appends an argument for each. Whatever happens, the caller frees their `value`. */
ashlar_status value_list_read(const value_list *list, ashlar_arg *args, size_t *arg_count);

#endif
