/* OpenCL C as tokens, without comments, before any macro is expanded. */
#ifndef ASH_LAUNCH_TOKENS_H
#define ASH_LAUNCH_TOKENS_H

#include <ashlar/base.h>

typedef struct ash_token {
    const char *text;
    size_t length;
    size_t directive; /* the number, from 1, of the directive that it is in; else 0 */
    bool is_word;     /* an identifier or a keyword */
} ash_token;

/* `items` has empty tokens before the first and after the last, so that looking round is safe. */
typedef struct ash_tokens {
    ash_token *items;
    size_t count;
} ash_tokens;

ashlar_status ash_tokens_read(const char *text, ash_tokens *tokens);
void ash_tokens_free(ash_tokens *tokens);

/* Whether a token is one of `words`, which have spaces between. */
bool ash_token_is(const ash_token *token, const char *words);

bool ash_token_equal(const ash_token *a, const ash_token *b);

/* For `NAME_MACRO`, with MACRO among `macros`, the length of NAME; else 0. */
size_t ash_token_array(const ash_token *token, const char *macros);

/* The bracket that closes the one at `open`, or the end. */
const ash_token *ash_token_close(const ash_token *open);

#endif
