/* OpenCL C as tokens. */
#include "lib/source/tokens.h"

#include "lib/base/error.h"
#include "lib/base/text.h"

#include <stdlib.h>
#include <string.h>

#define MARGIN 4

/* The length of a backslash that joins two lines, with the blanks that compilers allow after it. */
static size_t splice_length(const char *at)
{
    size_t length = *at == '\\' ? 1 + strspn(at + 1, " \t\v\f") : 0;
    return length && at[length] == '\n' ? length + 1 : 0;
}

static const char *skip_comment(const char *at)
{
    if (at[1] == '*') {
        const char *end = strstr(at + 2, "*/");
        return end ? end + 2 : at + strlen(at);
    }
    while (*at && *at != '\n')
        at += splice_length(at) ? splice_length(at) : 1;
    return at;
}

/* Skips to the next token; a line's end that no backslash escapes ends the directive. */
static const char *skip_blanks(const char *at, bool *new_line)
{
    for (;;) {
        if (at[0] == '/' && (at[1] == '/' || at[1] == '*'))
            at = skip_comment(at);
        else if (splice_length(at))
            at += splice_length(at);
        else if (*at && strchr(" \t\n\r\v\f", *at))
            *new_line |= *at++ == '\n';
        else
            return at;
    }
}

static size_t token_length(const char *at)
{
    size_t length = 1;
    if (ash_is_identifier_char(*at)) {
        while (ash_is_identifier_char(at[length]))
            length++;
    } else if (*at == '"' || *at == '\'') {
        while (at[length] && at[length] != *at && at[length] != '\n')
            length += at[length] == '\\' && at[length + 1] ? 2 : 1;
        length += at[length] == *at;
    } else {
        length += at[1] == *at && strchr("+-&|<>#", *at);
        length += at[length] == '=' && strchr("+-*/%&|^<>=!", *at);
    }
    return length;
}

static ashlar_status grow(ash_tokens *tokens)
{
    size_t capacity = 2 * tokens->capacity + 32;
    ash_token *items = realloc(tokens->items ? tokens->items - MARGIN : NULL,
                               (capacity + 2 * MARGIN) * sizeof *items);
    if (!items)
        return ASH_FAIL_MEMORY();
    memset(items, 0, MARGIN * sizeof *items);
    tokens->items = items + MARGIN;
    tokens->capacity = capacity;
    memset(tokens->items + tokens->count, 0, MARGIN * sizeof *items);
    return ASHLAR_OK;
}

ashlar_status ash_tokens_add(ash_tokens *tokens, const ash_token *token)
{
    if (tokens->count == tokens->capacity)
        ASH_TRY(grow(tokens));
    tokens->items[tokens->count + MARGIN] = (ash_token){0};
    tokens->items[tokens->count++] = *token;
    return ASHLAR_OK;
}

ashlar_status ash_tokens_read(const char *text, ash_tokens *tokens)
{
    ASH_TRY(grow(tokens));
    uint32_t directives = 0;
    ash_token token = {0};
    for (bool new_line = true; *(text = skip_blanks(text, &new_line)); new_line = false) {
        if (new_line)
            token.directive = *text == '#' ? ++directives : 0;
        token.text = token.origin = text;
        token.length = token_length(text);
        token.is_word = ash_is_identifier_char(*text) && (*text < '0' || *text > '9');
        text += token.length;
        ASH_TRY(ash_tokens_add(tokens, &token));
    }
    return ASHLAR_OK;
}

void ash_tokens_free(ash_tokens *tokens)
{
    free(tokens->items ? tokens->items - MARGIN : NULL);
}

bool ash_token_is(const ash_token *token, const char *words)
{
    for (size_t length = 0; *words; words += length + (words[length] == ' ')) {
        length = strcspn(words, " ");
        if (length == token->length && memcmp(words, token->text, length) == 0)
            return true;
    }
    return false;
}

bool ash_token_equal(const ash_token *a, const ash_token *b)
{
    return a->length && a->length == b->length && memcmp(a->text, b->text, a->length) == 0;
}

size_t ash_token_array(const ash_token *token, const char *macros)
{
    size_t found = 0;
    size_t length = token->is_word ? token->length : 0;
    for (int words = 0; words < 2 && length > 1; words++) {
        do
            length--;
        while (length > 0 && token->text[length] != '_');
        ash_token macro = {token->text + length + 1, token->length - length - 1};
        found = length && ash_token_is(&macro, macros) ? length : found;
    }
    return found;
}

int ash_macro_rank(const ash_token *macro, int arguments)
{
    int rank = arguments -
               (ash_token_array(macro, "ITEM") ? 2 : !!ash_token_array(macro, "FIELD SET COMBINE"));
    rank /= ash_token_array(macro, ASH_NEAR_MACROS) ? 2 : 1;
    return rank < 0 || rank > ASHLAR_MAX_RANK ? 0 : rank;
}

const ash_token *ash_token_close(const ash_token *open)
{
    const ash_token *at = open;
    for (int depth = 0, skipping = 0; at->length; at++) {
        if (skipping)
            skipping += ash_token_is(at, "#if") - ash_token_is(at, "#endif");
        else if (at->directive)
            skipping = ash_token_is(at, "#else");
        else
            depth += ash_token_is(at, "( [ {") - ash_token_is(at, ") ] }");
        if (depth <= 0)
            break;
    }
    return at;
}
