/* An expanded source's top-level definitions, and which of them a kernel needs. */
#ifndef ASH_SOURCE_DEFINITIONS_H
#define ASH_SOURCE_DEFINITIONS_H

#include "lib/source/expand.h"
#include "lib/source/summary.h"

/* A function or a declaration. */
typedef struct ash_definition {
    const ash_token *begin;
    const ash_token *end;
    const ash_token *name; /* NULL for what is no function or simple typedef */
    const ash_token *body; /* a function's opening brace, or NULL */
    bool is_typedef;
    bool is_kernel;
    bool reached;
    bool goes;
} ash_definition;

/* Sorted by name. */
typedef struct ash_definitions {
    ash_definition *items;
    size_t count;
} ash_definitions;

ashlar_status ash_definitions_read(const ash_tokens *tokens, ash_definitions *definitions);

/* The definition of a name that follows `after`, or with NULL the first. At the end it gives NULL.
 */
ash_definition *ash_definitions_find(const ash_definitions *definitions, const ash_token *name,
                                     const ash_definition *after);

/* Marks as reached the definitions of a name, and whatever they name in turn. */
ashlar_status ash_definitions_reach(ash_definitions *definitions, const ash_token *name);

/* Whether a token is an `a_PARAM` in a list of parameters, and not a name of the user's. */
bool ash_is_array_parameter(const ash_token *token);

/* The array that a token is one of these macros of, or -1. */
int ash_array_of(const ash_source *source, const ash_token *token, const char *macros);

/* Blanks the other kernels in the source's text, with the unreached code that needs their
 * arrays. Lines keep their numbers. The tokens' text is of no use afterwards. */
ashlar_status ash_definitions_blank(ash_definitions *definitions, const ash_expansion *expansion,
                                    ash_source *source);

#endif
