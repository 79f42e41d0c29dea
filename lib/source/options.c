/* Parting a user's build options into directives and the rest. */
#include "lib/source/options.h"

#include "lib/base/error.h"

#include <stdlib.h>
#include <string.h>

static bool is_escaped_quote(const char *at)
{
    return at[0] == '\\' && at[1] == '"';
}

const char *ash_end_of_option(const char *at)
{
    for (bool quoted = false; *at && (quoted || !strchr(ASH_OPTION_BLANKS, *at)); at++)
        if (is_escaped_quote(at))
            at++;
        else
            quoted ^= *at == '"';
    return at;
}

static void write_directive(ashlar_text *text, bool defines, const char *at, const char *end)
{
    bool has_value = false;
    ashlar_text_add(text, defines ? "#define " : "#undef ");
    for (; at < end; at++) {
        bool parts = *at == '=' && !has_value;
        has_value |= parts;
        if (is_escaped_quote(at))
            ashlar_text_add(text, "%c", *++at);
        else if (*at != '"')
            ashlar_text_add(text, "%c", parts || strchr(ASH_OPTION_BLANKS, *at) ? ' ' : *at);
    }
    ashlar_text_add(text, defines && !has_value ? " 1\n" : "\n");
}

ashlar_status ash_build_options_read(const char *text, ash_build_options *options)
{
    ashlar_text_add(&options->defines, "\n");
    ashlar_text_add(&options->rest, "%s", "");
    for (const char *at = text ? text : "", *end; *(at += strspn(at, ASH_OPTION_BLANKS));
         at = end) {
        bool defines = strncmp(at, "-D", 2) == 0;
        if (defines || strncmp(at, "-U", 2) == 0) {
            at += 2 + strspn(at + 2, ASH_OPTION_BLANKS);
            end = ash_end_of_option(at);
            write_directive(&options->defines, defines, at, end);
        } else {
            end = ash_end_of_option(at);
            options->includes |= strncmp(at, "-i", 2) == 0;
            ashlar_text_add(&options->rest, " %.*s", (int)(end - at), at);
        }
    }
    ASH_TRY(ash_text_status(&options->defines));
    return ash_text_status(&options->rest);
}

void ash_build_options_free(ash_build_options *options)
{
    free(options->defines.data);
    free(options->rest.data);
}
