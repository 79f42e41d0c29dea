/* A source's top-level definitions, and which of them a kernel needs. */
#ifndef ASH_LAUNCH_UNITS_H
#define ASH_LAUNCH_UNITS_H

#include "lib/launch/tokens.h"

/* A function, a declaration or a #define. */
typedef struct ash_unit {
    const ash_token *begin;
    const ash_token *end;
    const ash_token *name; /* NULL for what is no function, macro or simple typedef */
    const ash_token *body; /* a function's opening brace, or NULL */
    bool is_macro;
    bool is_kernel;
    bool reached;
} ash_unit;

/* Sorted by name. */
typedef struct ash_units {
    ash_unit *items;
    size_t count;
} ash_units;

ashlar_status ash_units_read(const ash_tokens *tokens, ash_units *units);

/* The first unit of a name, or NULL. Others of that name follow it. */
ash_unit *ash_units_find(const ash_units *units, const ash_token *name);

/* Marks as reached whatever these tokens name, and what that names in turn. */
ashlar_status ash_units_reach(ash_units *units, const ash_token *begin, const ash_token *end,
                              bool macros_only);

/* Blanks the other kernels in the tokens' own text, with the unreached code that needs their
 * arrays. Lines keep their numbers. */
void ash_units_blank(ash_units *units, char *text);

#endif
