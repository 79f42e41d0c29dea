/* The value of an #if. What is not understood is unknown, which is always safe. */
#include "lib/launch/condition.h"

#include "lib/base/number.h"

#include <stdlib.h>

#define UNKNOWN INT64_MIN
#define MAX_TOKENS 1000 /* which bounds the recursion */

/* By rising precedence. */
static const char *const operators[] = {"||", "&&", "== !=", "< > <= >=", "+ -", "*"};

static int64_t apply(const ash_token *sign, int64_t a, int64_t b)
{
    bool known = a != UNKNOWN && b != UNKNOWN;
    if (ash_token_is(sign, "||"))
        return (a && a != UNKNOWN) || (b && b != UNKNOWN) ? 1 : known ? 0 : UNKNOWN;
    if (ash_token_is(sign, "&&"))
        return !a || !b ? 0 : known ? 1 : UNKNOWN;
    if (!known || llabs(a) > INT32_MAX || llabs(b) > INT32_MAX)
        return UNKNOWN;
    if (ash_token_is(sign, "+ - *"))
        return *sign->text == '+' ? a + b : *sign->text == '-' ? a - b : a * b;
    return ash_token_is(sign, a < b ? "< <= !=" : a > b ? "> >= !=" : "== <= >=");
}

static int64_t read_level(const ash_token **at, size_t level);

static int64_t read_operand(const ash_token **at)
{
    const ash_token *token = *at;
    if (!token->length)
        return UNKNOWN;
    ++*at;
    if (ash_token_is(token, "! -")) {
        int64_t value = read_operand(at);
        return value == UNKNOWN ? value : *token->text == '!' ? !value : -value;
    }
    if (ash_token_is(token, "(")) {
        int64_t value = read_level(at, 0);
        if (!ash_token_is(*at, ")"))
            return UNKNOWN;
        ++*at;
        return value;
    }
    char *end;
    long long value = strtoll(token->text, &end, 0);
    return end == token->text + token->length ? value : UNKNOWN;
}

static int64_t read_level(const ash_token **at, size_t level)
{
    if (level == ASH_COUNT(operators))
        return read_operand(at);
    int64_t value = read_level(at, level + 1);
    while (ash_token_is(*at, operators[level])) {
        const ash_token *sign = (*at)++;
        value = apply(sign, value, read_level(at, level + 1));
    }
    return value;
}

ash_truth ash_condition(const ash_tokens *tokens)
{
    if (tokens->count == 0 || tokens->count > MAX_TOKENS)
        return ASH_UNKNOWN;
    const ash_token *at = tokens->items;
    int64_t value = read_level(&at, 0);
    return at->length || value == UNKNOWN ? ASH_UNKNOWN : value ? ASH_TRUE : ASH_FALSE;
}
