/* An expanded source's top-level definitions, and which of them a kernel needs. */
#include "lib/launch/units.h"

#include "lib/base/error.h"
#include "lib/base/number.h"
#include "lib/base/type.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Reads up to a semicolon or the end of a function's body. */
static ash_unit read_declaration(const ash_token *begin)
{
    ash_unit unit = {.begin = begin};
    const ash_token *at = begin;
    const ash_token *last = begin;
    bool has_value = false;
    for (; at->length && !unit.body; at += at->length > 0) {
        if (at->directive)
            continue;
        if (ash_token_is(at, ";"))
            break;
        unit.is_kernel |= ash_token_is(at, "kernel __kernel");
        unit.is_typedef |= ash_token_is(at, "typedef");
        has_value |= ash_token_is(at, "=");
        if (ash_token_is(at, "(") && last->is_word && !has_value && !unit.is_typedef &&
            !ash_token_is(last, "__attribute__ __attribute _Pragma"))
            unit.name = last;
        if (ash_token_is(at, "{") && unit.name && ash_token_is(last, ")"))
            unit.body = at;
        if (ash_token_is(at, "( [ {"))
            at = ash_token_close(at);
        last = at;
    }
    if (unit.is_typedef && last->is_word)
        unit.name = last;
    unit.end = at + (!unit.body && at->length);
    return unit;
}

static int compare_names(const ash_token *a, const ash_token *b)
{
    if (!a || !b)
        return !!a - !!b;
    int order = memcmp(a->text, b->text, ASH_MIN(a->length, b->length));
    return order ? order : (a->length > b->length) - (a->length < b->length);
}

static int compare_units(const void *a, const void *b)
{
    return compare_names(((const ash_unit *)a)->name, ((const ash_unit *)b)->name);
}

/* Counts the units, and stores them unless `items` is NULL. */
static size_t scan(const ash_tokens *tokens, ash_unit *items)
{
    size_t count = 0;
    for (const ash_token *at = tokens->items; at->length;) {
        if (at->directive) {
            at++;
            continue;
        }
        ash_unit unit = read_declaration(at);
        at = unit.end;
        if (items)
            items[count] = unit;
        count++;
    }
    return count;
}

ashlar_status ash_units_read(const ash_tokens *tokens, ash_units *units)
{
    units->items = calloc(scan(tokens, NULL) + 1, sizeof *units->items);
    if (!units->items)
        return ASH_FAIL_MEMORY();
    units->count = scan(tokens, units->items);
    qsort(units->items, units->count, sizeof *units->items, compare_units);
    return ASHLAR_OK;
}

ash_unit *ash_units_find(const ash_units *units, const ash_token *name, const ash_unit *after)
{
    if (!name->is_word)
        return NULL;
    if (after) {
        ash_unit *unit = units->items + (after - units->items) + 1;
        return compare_names(unit->name, name) == 0 ? unit : NULL;
    }
    ash_unit *unit = bsearch(&(ash_unit){.name = name}, units->items, units->count,
                             sizeof *units->items, compare_units);
    while (unit && unit > units->items && compare_names(unit[-1].name, name) == 0)
        unit--;
    return unit;
}

/* A variable or a field may have the name of a function. */
static bool refers_to(const ash_token *token, const ash_unit *unit)
{
    return unit->is_typedef || ash_token_is(token + 1, "( #if #else #endif");
}

ashlar_status ash_units_reach(ash_units *units, const ash_token *name)
{
    ash_unit **pending = calloc(units->count + 1, sizeof(ash_unit *));
    if (!pending)
        return ASH_FAIL_MEMORY();
    const ash_token *begin = name;
    const ash_token *end = name + 1;
    for (size_t count = 0;; count--) {
        for (const ash_token *at = begin; at < end; at++)
            for (ash_unit *unit = NULL; (unit = ash_units_find(units, at, unit));)
                if (!unit->reached && refers_to(at, unit)) {
                    unit->reached = true;
                    pending[count++] = unit;
                }
        if (count == 0)
            break;
        begin = pending[count - 1]->begin;
        end = pending[count - 1]->end;
    }
    free(pending);
    return ASHLAR_OK;
}

bool ash_is_array_parameter(const ash_token *token)
{
    return ash_token_array(token, "PARAM") && ash_token_is(token - 1, "( , #if #else #endif") &&
           ash_token_is(token + 1, ", ) #if #else #endif");
}

int ash_array_of(const ash_source *source, const ash_token *token, const char *macros)
{
    ash_token name = {token->text, ash_token_array(token, macros)};
    for (int i = 0; name.length && i < source->array_count; i++)
        if (ash_token_is(&name, source->arrays[i].name))
            return i;
    return -1;
}

/* The names, with spaces between, of the arrays that any function takes. */
static void list_arrays(const ash_units *units, ashlar_text *names)
{
    ashlar_text_add(names, "%s", "");
    for (const ash_unit *unit = units->items; unit < units->items + units->count; unit++)
        for (const ash_token *at = unit->name; at && at < (unit->body ? unit->body : unit->end);
             at++) {
            ash_token name = {at->text, ash_token_array(at, "PARAM")};
            if (!names->failed && ash_is_array_parameter(at) && !ash_token_is(&name, names->data))
                ashlar_text_add(names, "%.*s ", (int)name.length, name.text);
        }
}

/* Whether a token is used as a type that only a binding or a value can define. */
static bool is_bound_type(const ash_units *units, const ash_unit *unit, const ash_token *at)
{
    char word[ASHLAR_MAX_NAME + 1];
    snprintf(word, sizeof word, "%.*s", (int)at->length, at->text);
    bool starts =
        ash_token_is(at - 1, "( , ; { } const global __global local __local static inline");
    bool declares =
        at[1].is_word || (ash_token_is(at + 1, "*") && (!unit->body || at < unit->body));
    return at->is_word && (starts || at == unit->begin) && declares && !ash_is_reserved(word) &&
           !ash_units_find(units, at, NULL);
}

/* A function may be for another kernel's struct, or for its array of the same name, but of another
 * rank or access. */
static bool must_go(const ash_units *units, const ash_unit *unit, const ash_source *source,
                    const char *arrays)
{
    bool is_function = unit->name && !unit->is_typedef;
    for (const ash_token *at = unit->begin; at < unit->end; at++) {
        const ash_unit *named = ash_units_find(units, at, NULL);
        ash_token array = {at->text, ash_token_array(at, ASH_ARRAY_MACROS)};
        if (is_function && !source->has_includes && is_bound_type(units, unit, at))
            return true;
        if (named ? named->goes && refers_to(at, named)
                  : array.length && ash_token_is(&array, arrays) &&
                        (is_function || ash_array_of(source, at, ASH_ARRAY_MACROS) < 0))
            return true;
    }
    return unit->is_kernel;
}

/* What a macro makes is blanked only if all of it goes. */
static void blank(const bool *goes, const ash_expansion *expansion, char *text)
{
    const ash_token *at = expansion->tokens.items;
    bool blanks = false;
    for (const ash_token *written = expansion->written.items; written->length; written++) {
        bool some_go = false;
        bool some_stay = false;
        const ash_token *first = at;
        for (; at->origin == written->text; at++) {
            some_go |= goes[at - expansion->tokens.items];
            some_stay |= !goes[at - expansion->tokens.items] && !at->directive;
        }
        blanks = at > first ? some_go && !some_stay : blanks;
        for (size_t i = 0; blanks && !written->directive && i < written->length; i++)
            text[written->text + i - text] = written->text[i] == '\n' ? '\n' : ' ';
    }
}

ashlar_status ash_units_blank(ash_units *units, const ash_expansion *expansion, ash_source *source)
{
    ashlar_text arrays = {0};
    list_arrays(units, &arrays);
    bool *goes = arrays.failed ? NULL : calloc(expansion->tokens.count + 1, sizeof *goes);
    for (bool spread = goes; spread;) {
        spread = false;
        for (ash_unit *unit = units->items; unit < units->items + units->count; unit++)
            if (!unit->reached && !unit->goes && must_go(units, unit, source, arrays.data)) {
                spread = unit->goes = true;
                memset(goes + (unit->begin - expansion->tokens.items), true,
                       (size_t)(unit->end - unit->begin));
            }
    }
    free(arrays.data);
    if (!goes)
        return ASH_FAIL_MEMORY();
    blank(goes, expansion, source->text);
    free(goes);
    return ASHLAR_OK;
}
