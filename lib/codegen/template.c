/* Filling in the .cl templates of this folder. */
#include "lib/codegen/template.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

ashlar_text *ash_template_term(ash_template *template, const char *name)
{
    template->names[template->count] = name;
    return &template->values[template->count++];
}

void ash_template_set(ash_template *template, const char *name, const char *value)
{
    ashlar_text_add(ash_template_term(template, name), "%s", value ? value : "");
}

void ash_template_flag(ash_template *template, const char *name, bool value)
{
    ash_template_set(template, name, value ? "1" : "");
}

void ash_template_number(ash_template *template, const char *name, int64_t value)
{
    ashlar_text_add(ash_template_term(template, name), "%" PRId64, value);
}

void ash_template_list(ash_template *template, const char *name, const char *pattern)
{
    ash_text_repeat(ash_template_term(template, name), pattern, ", ", template->rank);
}

static bool begins(const char *line, const char *start)
{
    return strncmp(line, start, strlen(start)) == 0;
}

static bool holds(const char *condition, const ash_term *terms)
{
    bool negated = *condition == '!';
    const char *name = condition + negated + 1;
    const ash_term *term = ash_term_find(terms, name, strcspn(name, "\n"));
    return (term && term->value && *term->value) != negated;
}

/* Follows the conditionals, and returns whether the line is one. `skipped` has a bit for each
 * open one, innermost lowest, which is set while its lines are left out. */
static bool follow_conditional(const char *line, const ash_term *terms, unsigned *skipped)
{
    if (begins(line, "#if "))
        *skipped = *skipped << 1 | !holds(line + strlen("#if "), terms);
    else if (begins(line, "#else\n"))
        *skipped ^= 1;
    else if (begins(line, "#endif\n"))
        *skipped >>= 1;
    else
        return false;
    return true;
}

static int repeats(const char *line, int rank)
{
    for (const char *at = line; (at = strstr(at, "$i")); at++)
        if (!ash_is_identifier_char(at[2]))
            return rank;
    return 1;
}

void ash_template_emit(const ash_template *template, const char *source, ashlar_text *text)
{
    char axis[12];
    ash_term terms[ASH_MAX_TERMS + 2] = {{"i", axis}};
    for (int i = 0; i < template->count; i++) {
        terms[i + 1] = (ash_term){template->names[i], template->values[i].data};
        text->failed |= template->values[i].failed;
    }
    unsigned skipped = 0;
    for (size_t length = 0; *source; source += length) {
        char line[256];
        length = strcspn(source, "\n") + 1;
        snprintf(line, sizeof line, "%.*s", (int)length, source);
        if (follow_conditional(line, terms, &skipped) || skipped ||
            begins(line + strspn(line, " "), "//"))
            continue;
        for (int i = 0; i < repeats(line, template->rank); i++) {
            snprintf(axis, sizeof axis, "%d", i);
            ash_text_expand(text, line, terms);
        }
    }
}

void ash_template_clear(ash_template *template)
{
    while (template->count > 0)
        free(template->values[--template->count].data);
}
