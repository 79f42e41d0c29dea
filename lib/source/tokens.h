/* OpenCL C as tokens, without comments. */
#ifndef ASH_SOURCE_TOKENS_H
#define ASH_SOURCE_TOKENS_H

#include <ashlar/base.h>

#define ASH_NEAR_MACROS "NEAR NEAR_FIELD NEAR_ITEM"
#define ASH_FIELD_MACROS "FIELD ITEM NEAR_FIELD NEAR_ITEM"
#define ASH_CELL_MACROS "GET SET READ NEAR SAMPLE COMBINE PTR " ASH_FIELD_MACROS
#define ASH_ARRAY_MACROS "PARAM PASS T RANK EXTENT FOREACH RUN INDEX " ASH_CELL_MACROS

typedef struct ash_token {
    const char *text;
    size_t length;
    const char *origin; /* where the source has it, or the macro that it came from */
    uint32_t directive; /* the number, from 1, of the directive that it is in; else 0 */
    bool is_word;       /* an identifier or a keyword */
    bool is_final;      /* it names a macro, but is not to be expanded */
} ash_token;

/* `items` has empty tokens before the first and after the last, so that looking round is safe. */
typedef struct ash_tokens {
    ash_token *items;
    size_t count;
    size_t capacity;
} ash_tokens;

/* Both append to a list, which may be all zeros. */
ashlar_status ash_tokens_read(const char *text, ash_tokens *tokens);
ashlar_status ash_tokens_add(ash_tokens *tokens, const ash_token *token);
void ash_tokens_free(ash_tokens *tokens);

/* Whether a token is one of `words`, which have spaces between. */
bool ash_token_is(const ash_token *token, const char *words);

bool ash_token_equal(const ash_token *a, const ash_token *b);

/* For `NAME_MACRO`, with MACRO among `macros`, the length of NAME; else 0. Where both `FIELD` and
 * `NEAR_FIELD` are among them, the longer counts. */
size_t ash_token_array(const ash_token *token, const char *macros);

/* How many coordinates a cell has, for a macro with so many arguments. */
int ash_macro_rank(const ash_token *macro, int arguments);

/* The bracket that closes the one at `open`, or the end. Of the alternatives that ash_expand()
 * marks, only the one that is entered first counts. */
const ash_token *ash_token_close(const ash_token *open);

#endif
