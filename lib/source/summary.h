/* What a user's source tells before it is compiled: its kernel, that kernel's arrays, and hints. */
#ifndef ASH_SOURCE_SUMMARY_H
#define ASH_SOURCE_SUMMARY_H

#include "lib/source/hints.h"
#include "lib/source/options.h"

#include <ashlar/kernel.h>

/* What stands for a `return` in a_FOREACH's body. It is as long, so columns keep their numbers. */
#define ASH_RETURN_FROM_BODY "_Leave"

typedef struct ash_source_array {
    char name[ASHLAR_MAX_NAME + 1];
    ash_array_hints hints;
} ash_source_array;

typedef struct ash_source_parameter {
    char name[ASHLAR_MAX_NAME + 1];
    char type_name[2 * (ASHLAR_MAX_NAME + 1)];
    ashlar_parameter_kind kind;
} ash_source_parameter;

typedef struct ash_source {
    char *text;          /* without other kernels' code */
    ashlar_text hinted;  /* the same with pragmas and constants; empty if it needs none */
    ashlar_text opening; /* the kernel's words before a_FOREACH, each between spaces */
    char *name;          /* the kernel function */
    ash_build_options options;
    ash_source_array arrays[ASHLAR_MAX_BINDINGS];
    int array_count;
    ash_source_parameter *parameters; /* in their order, with the arrays */
    int parameter_count;
    int driver; /* among `arrays`, or -1 */
    ash_body_hints body;
    bool has_includes;
} ash_source;

/* Whether a kernel seems only to set an array's cells, so that a window of it needs no values. */
static inline bool ash_source_only_sets(const ash_source *source, int slot)
{
    const ash_array_hints *hints = &source->arrays[slot].hints;
    return hints->always_set && !hints->reads && !hints->addressed && !source->has_includes;
}

/* The same at the visited cell alone, by the form of the text and with no guess at a value, so that
 * a result may rest on it. */
static inline bool ash_source_plainly_sets(const ash_source *source, int slot)
{
    return ash_source_only_sets(source, slot) && !source->arrays[slot].hints.away &&
           !source->arrays[slot].hints.reckoned && !source->body.has_alternatives &&
           !source->body.has_jumps && !source->body.may_skip_walk;
}

/* A parameter whose value is compiled in. */
typedef struct ash_constant {
    const char *name;
    const char *declaration; /* of a variable of that name and value, on one line */
    bool is_integer;
    int64_t integer;
} ash_constant;

typedef struct ash_constants {
    const ash_constant *items;
    size_t count;
} ash_constants;

#endif
