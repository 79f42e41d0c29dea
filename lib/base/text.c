/* Growing text, and names. */
#include "lib/base/text.h"

#include "lib/base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool reserve(ashlar_text *text, size_t more_bytes)
{
    size_t needed = text->length + more_bytes + 1;
    if (needed > text->capacity && !text->failed) {
        char *data = realloc(text->data, 2 * needed);
        text->failed = !data;
        if (data) {
            text->data = data;
            text->capacity = 2 * needed;
        }
    }
    return !text->failed;
}

void ashlar_text_add(ashlar_text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int bytes = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    text->failed |= bytes < 0;
    if (!reserve(text, (size_t)bytes))
        return;
    va_start(arguments, format);
    vsnprintf(text->data + text->length, (size_t)bytes + 1, format, arguments);
    va_end(arguments);
    text->length += (size_t)bytes;
}

ashlar_status ash_text_status(const ashlar_text *text)
{
    return text->failed ? ASH_FAIL(ASHLAR_ERROR_MEMORY, "out of host memory for text") : ASHLAR_OK;
}

const ash_term *ash_term_find(const ash_term *terms, const char *name, size_t length)
{
    for (; terms->name; terms++)
        if (strncmp(terms->name, name, length) == 0 && !terms->name[length])
            return terms;
    return NULL;
}

/* Appends the value of the term whose name starts at `at`, and returns what follows the name. */
static const char *expand_term(ashlar_text *text, const char *at, const ash_term *terms)
{
    bool braced = *at == '{';
    const char *name = at + braced;
    size_t length = 0;
    while (ash_is_identifier_char(name[length]))
        length++;
    if (!ash_term_find(terms, name, length) && memchr(name, '_', length))
        length = strcspn(name, "_");
    const ash_term *term = ash_term_find(terms, name, length);
    if (term)
        ashlar_text_add(text, "%s", term->value ? term->value : "");
    else
        ashlar_text_add(text, "$%.*s", (int)length, name);
    return name + length + (braced && name[length] == '}');
}

void ash_text_expand(ashlar_text *text, const char *template, const ash_term *terms)
{
    while (*template) {
        size_t plain = strcspn(template, "$");
        ashlar_text_add(text, "%.*s", (int)plain, template);
        template += plain;
        if (*template)
            template = expand_term(text, template + 1, terms);
    }
}

/* Not isalnum(), whose answer depends on the locale. */
bool ash_is_identifier_char(char c)
{
    return c == '_' || (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

ashlar_status ash_check_identifier(const char *name, const char *what)
{
    if (!name || !*name)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "%s has no name", what);
    size_t length = 0;
    while (length <= ASHLAR_MAX_NAME && ash_is_identifier_char(name[length]))
        length++;
    if (length > ASHLAR_MAX_NAME)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "the name '%.20s...' of %s is longer than %d bytes",
                        name, what, ASHLAR_MAX_NAME);
    if (name[length] || (*name >= '0' && *name <= '9'))
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                        "the name '%.80s' of %s is no identifier: use letters, digits and '_', "
                        "and no digit first",
                        name, what);
    return ASHLAR_OK;
}
