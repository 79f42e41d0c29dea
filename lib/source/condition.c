/* The value of an #if. What is not understood is unknown, which is always safe. */
#include "lib/source/condition.h"

#include "lib/base/number.h"

#include <stdlib.h>
#include <string.h>

#define UNKNOWN INT64_MIN
#define MAX_TOKENS 1000 /* which bounds the recursion */

/* By rising precedence. */
static const char *const operators[] = {"||",    "&&",        "|",     "^",   "&",
                                        "== !=", "< > <= >=", "<< >>", "+ -", "* / %"};

static int64_t calculate(char sign, int64_t a, int64_t b)
{
    bool shifts = a >= 0 && b >= 0 && b < 32;
    switch (sign) {
    case '+':
        return a + b;
    case '-':
        return a - b;
    case '*':
        return a * b;
    case '/':
        return b ? a / b : UNKNOWN;
    case '%':
        return b ? a % b : UNKNOWN;
    case '&':
        return a & b;
    case '|':
        return a | b;
    case '^':
        return a ^ b;
    case '<':
        return shifts ? a << b : UNKNOWN;
    default:
        return shifts ? a >> b : UNKNOWN;
    }
}

static int64_t apply(const ash_token *sign, int64_t a, int64_t b)
{
    bool known = a != UNKNOWN && b != UNKNOWN;
    if (ash_token_is(sign, "||"))
        return (a && a != UNKNOWN) || (b && b != UNKNOWN) ? 1 : known ? 0 : UNKNOWN;
    if (ash_token_is(sign, "&&"))
        return !a || !b ? 0 : known ? 1 : UNKNOWN;
    if (!known || llabs(a) > INT32_MAX || llabs(b) > INT32_MAX)
        return UNKNOWN;
    if (!ash_token_is(sign, "== != < > <= >="))
        return calculate(*sign->text, a, b);
    return ash_token_is(sign, a < b ? "< <= !=" : a > b ? "> >= !=" : "== <= >=");
}

static int64_t read_choice(const ash_token **at);

static int64_t read_operand(const ash_token **at)
{
    const ash_token *token = *at;
    if (!token->length)
        return UNKNOWN;
    ++*at;
    if (ash_token_is(token, "! - ~")) {
        int64_t value = read_operand(at);
        if (value == UNKNOWN)
            return UNKNOWN;
        return *token->text == '!' ? !value : *token->text == '-' ? -value : ~value;
    }
    if (ash_token_is(token, "(")) {
        int64_t value = read_choice(at);
        if (!ash_token_is(*at, ")"))
            return UNKNOWN;
        ++*at;
        return value;
    }
    char *end;
    long long value = strtoll(token->text, &end, 0);
    return end > token->text && end + strspn(end, "uUlL") >= token->text + token->length ? value
                                                                                         : UNKNOWN;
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

static int64_t read_choice(const ash_token **at)
{
    int64_t test = read_level(at, 0);
    if (!ash_token_is(*at, "?"))
        return test;
    ++*at;
    int64_t first = read_choice(at);
    if (!ash_token_is(*at, ":"))
        return UNKNOWN;
    ++*at;
    int64_t second = read_choice(at);
    return test == UNKNOWN ? UNKNOWN : test ? first : second;
}

/* Beside an unsigned number, a negative one is large. */
static bool mixes_signs(const ash_tokens *tokens)
{
    bool has_unsigned = false, has_negative = false;
    for (const ash_token *at = tokens->items; at->length; at++) {
        has_negative |= ash_token_is(at, "- ~");
        has_unsigned |= !at->is_word &&
                        (memchr(at->text, 'u', at->length) || memchr(at->text, 'U', at->length));
    }
    return has_unsigned && has_negative;
}

ash_truth ash_condition(const ash_tokens *tokens)
{
    if (tokens->count == 0 || tokens->count > MAX_TOKENS || mixes_signs(tokens))
        return ASH_UNKNOWN;
    const ash_token *at = tokens->items;
    int64_t value = read_choice(&at);
    return at->length || value == UNKNOWN ? ASH_UNKNOWN : value ? ASH_TRUE : ASH_FALSE;
}
