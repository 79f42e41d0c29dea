/* An expanded source's top-level definitions, and which of them a kernel needs. */
#ifndef ASH_LAUNCH_UNITS_H
#define ASH_LAUNCH_UNITS_H

#include "lib/launch/expand.h"
#include "lib/launch/source.h"

/* A function or a declaration. */
typedef struct ash_unit {
    const ash_token *begin;
    const ash_token *end;
    const ash_token *name; /* NULL for what is no function or simple typedef */
    const ash_token *body; /* a function's opening brace, or NULL */
    bool is_typedef;
    bool is_kernel;
    bool reached;
    bool goes;
} ash_unit;

/* Sorted by name. */
typedef struct ash_units {
    ash_unit *items;
    size_t count;
} ash_units;

ashlar_status ash_units_read(const ash_tokens *tokens, ash_units *units);

/* The unit of a name that follows `after`, or with NULL the first. At the end it gives NULL. */
ash_unit *ash_units_find(const ash_units *units, const ash_token *name, const ash_unit *after);

/* Marks as reached the units of a name, and whatever they name in turn. */
ashlar_status ash_units_reach(ash_units *units, const ash_token *name);

/* Whether a token is an `a_PARAM` in a list of parameters, and not a name of the user's. */
bool ash_is_array_parameter(const ash_token *token);

/* The array that a token is one of these macros of, or -1. */
int ash_array_of(const ash_source *source, const ash_token *token, const char *macros);

/* Blanks the other kernels in the source's text, with the unreached code that needs their
 * arrays. Lines keep their numbers. The tokens' text is of no use afterwards. */
ashlar_status ash_units_blank(ash_units *units, const ash_expansion *expansion, ash_source *source);

#endif
