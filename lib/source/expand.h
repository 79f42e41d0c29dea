/* A source as the compiler will see it, as far as that can be known without the compiler. */
#ifndef ASH_SOURCE_EXPAND_H
#define ASH_SOURCE_EXPAND_H

#include "lib/source/options.h"
#include "lib/source/tokens.h"

typedef struct ash_expansion {
    /* The user's macros are expanded, and directives are gone. Where the device, an array or an
     * included file decides between alternatives, all are there, marked by the tokens "#if",
     * "#else" and "#endif", which alone have a `directive`. */
    ash_tokens tokens;
    ash_tokens written; /* the source's own tokens */
    bool has_includes;
    struct ash_pasted *pasted; /* the text of tokens that ## made */
} ash_expansion;

/* Fills in a zeroed expansion. Free it also after a failure. */
ashlar_status ash_expand(const char *text, const ash_build_options *options,
                         ash_expansion *expansion);
void ash_expansion_free(ash_expansion *expansion);

#endif
