/* Filling in .cl templates. */
#include "lib/codegen/template.h"

#include "lib/base/box.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

ashlar_text *ash_template_term(ash_template *template, const char *name)
{
    template->names[template->count] = name;
    template->by_axis[template->count] = false;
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

void ash_template_count(ash_template *template, const char *name, int64_t value)
{
    if (value)
        ash_template_number(template, name, value);
    else
        ash_template_flag(template, name, false);
}

void ash_template_axes(ash_template *template, const char *name, const int64_t *values)
{
    ash_template_set(template, name, ash_format(template->rank, values, ", ").text);
    template->by_axis[template->count - 1] = true;
}

/* The terms as one line sees them. */
typedef struct scope {
    ash_term terms[ASH_MAX_TERMS + 2];
    char numbers[ASH_MAX_TERMS + 1][24];
} scope;

/* Returns whether any term ran out of memory. */
static bool open_scope(scope *s, const ash_template *template, int count)
{
    bool failed = false;
    s->terms[0] = (ash_term){"i", s->numbers[0]};
    for (int i = 0; i < count; i++) {
        s->terms[i + 1] = (ash_term){template->names[i], template->values[i].data};
        failed |= template->values[i].failed;
    }
    s->terms[count + 1] = (ash_term){0};
    return failed;
}

/* With -1, no axis is chosen. */
static void choose_axis(scope *s, const ash_template *template, int axis)
{
    snprintf(s->numbers[0], sizeof *s->numbers, "%d", axis);
    for (int i = 0; s->terms[i + 1].name; i++) {
        const char *item = template->values[i].data;
        if (!template->by_axis[i] || !item)
            continue;
        s->terms[i + 1].value = axis < 0 ? item : s->numbers[i + 1];
        for (int skipped = 0; skipped < axis && strchr(item, ' '); skipped++)
            item = strchr(item, ' ') + 1;
        snprintf(s->numbers[i + 1], sizeof *s->numbers, "%.*s", (int)strcspn(item, ","), item);
    }
}

void ash_template_join(ash_template *template, const char *name, const char *pattern,
                       const char *separator, int count)
{
    scope s;
    open_scope(&s, template, template->count);
    ashlar_text *text = ash_template_term(template, name);
    for (int i = 0; i < count; i++) {
        choose_axis(&s, template, i);
        ashlar_text_add(text, "%s", i ? separator : "");
        ash_text_expand(text, pattern, s.terms);
    }
}

void ash_template_list(ash_template *template, const char *name, const char *pattern)
{
    ash_template_join(template, name, pattern, ", ", template->rank);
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

static bool repeats(const char *line)
{
    for (const char *at = line; (at = strstr(at, "$i")); at++)
        if (!ash_is_identifier_char(at[2]))
            return true;
    return false;
}

void ash_template_emit(const ash_template *template, const char *source, ashlar_text *text)
{
    scope s;
    text->failed |= open_scope(&s, template, template->count);
    unsigned skipped = 0;
    for (size_t length = 0; *source; source += length) {
        char line[256];
        length = strcspn(source, "\n") + 1;
        snprintf(line, sizeof line, "%.*s", (int)length, source);
        if (follow_conditional(line, s.terms, &skipped) || skipped ||
            begins(line + strspn(line, " "), "//"))
            continue;
        if (!repeats(line)) {
            ash_text_expand(text, line, s.terms);
            continue;
        }
        for (int axis = 0; axis < template->rank; axis++) {
            choose_axis(&s, template, axis);
            ash_text_expand(text, line, s.terms);
        }
        choose_axis(&s, template, -1);
    }
}

void ash_template_keep(ash_template *template, int count)
{
    while (template->count > count) {
        free(template->values[--template->count].data);
        template->values[template->count] = (ashlar_text){0};
    }
}

void ash_template_clear(ash_template *template)
{
    ash_template_keep(template, 0);
}
