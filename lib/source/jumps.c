/* Jumps out of a_FOREACH's body. */
#include "lib/source/jumps.h"

#include "lib/base/error.h"

#include <string.h>

#define MAX_GOTOS 64 /* that are looked into */

static bool has_label(const ash_token *name, const ash_token *begin, const ash_token *end)
{
    for (const ash_token *at = begin; at < end; at++)
        if (ash_token_equal(at, name) && ash_token_is(at + 1, ":") && !ash_token_is(at - 1, "?"))
            return true;
    return false;
}

static int line_of(const char *text, const char *place)
{
    int line = 1;
    for (; *text && text != place; text++)
        line += *text == '\n';
    return line;
}

ashlar_status ash_mend_jumps(const ash_definition *kernel, const ash_token *walk, char *text)
{
    const ash_token *body = ash_token_close(walk + 1);
    body += body->length > 0;
    const ash_token *end = ash_token_is(body, "{") ? ash_token_close(body) : kernel->end;
    end = end < kernel->end ? end : kernel->end;
    int gotos = 0;
    for (const ash_token *at = body; at < end; at++) {
        if (ash_token_is(at, "return") && ash_token_is(at + 1, ";") && at->text == at->origin)
            for (size_t i = 0; i < at->length; i++)
                text[at->text + i - text] = ASH_RETURN_FROM_BODY[i];
        if (ash_token_is(at, "goto") && gotos++ < MAX_GOTOS && !has_label(at + 1, body, end) &&
            has_label(at + 1, kernel->body, kernel->end))
            return ASH_FAIL(ASHLAR_ERROR_BUILD,
                            "line %d has a goto out of %.*s: end the cell with continue instead",
                            line_of(text, at->origin), (int)walk->length, walk->text);
    }
    return ASHLAR_OK;
}
