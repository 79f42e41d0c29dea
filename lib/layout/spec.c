/* Spec strings: NAME[:PARAMETERS][+soa | +aosoa:N]. */
#include "lib/layout/spec.h"

#include "lib/base/error.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Not by tolower() and isspace(), whose answers depend on the locale. */
static ashlar_status normalise(const char *given, char *text)
{
    size_t length = 0;
    bool parted = false;
    if (strnlen(given, ASH_MAX_SPEC_BYTES + 1) > ASH_MAX_SPEC_BYTES)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "it is longer than %d bytes", ASH_MAX_SPEC_BYTES);
    for (; *given; given++) {
        bool blank = strchr(" \t\r\n", *given);
        if (parted && isdigit((unsigned char)*given))
            return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                            "it has a blank between two numbers; write them as in 4x8");
        if (!blank)
            text[length++] = (char)(*given >= 'A' && *given <= 'Z' ? *given - 'A' + 'a' : *given);
        parted = blank && length > 0 && isdigit((unsigned char)text[length - 1]);
    }
    return ASHLAR_OK;
}

static ashlar_status parse_suffix(const char *suffix, uint32_t *field_group)
{
    static const char grouped[] = "+aosoa:";
    if (!*suffix || strcmp(suffix, "+soa") == 0) {
        *field_group = *suffix ? ASH_FIELDS_WHOLE : 0;
        return ASHLAR_OK;
    }
    if (strncmp(suffix, grouped, strlen(grouped)) == 0) {
        const char *digits = suffix + strlen(grouped);
        long cells = strtol(digits, NULL, 10);
        *field_group = (uint32_t)cells;
        if (!digits[strspn(digits, "0123456789")] && cells >= 1 && cells <= ASH_MAX_FIELD_GROUP)
            return ASHLAR_OK;
    }
    return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "'%s' is neither +soa nor +aosoa:N with N from 1 to %d",
                    suffix, ASH_MAX_FIELD_GROUP);
}

ashlar_status ash_spec_parse(const char *given, ash_spec *spec)
{
    *spec = (ash_spec){0};
    ASH_TRY(normalise(given, spec->text));
    size_t name_end = strcspn(spec->text, ":+"), end = strcspn(spec->text, "+");
    memcpy(spec->name, spec->text, name_end);
    if (name_end < end)
        memcpy(spec->parameters, spec->text + name_end + 1, end - name_end - 1);
    return parse_suffix(spec->text + end, &spec->field_group);
}
