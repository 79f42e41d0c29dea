/* A source's top-level definitions, and which of them a kernel needs. */
#include "lib/launch/units.h"

#include "lib/base/error.h"
#include "lib/base/number.h"

#include <stdlib.h>
#include <string.h>

#define ARRAY_MACROS "PARAM PASS T RANK EXTENT FOREACH GET SET READ NEAR FIELD ITEM PTR RUN INDEX"

static ash_unit read_macro(const ash_token *hash)
{
    ash_unit unit = {.begin = hash + 2, .end = hash + 2, .name = hash + 2, .is_macro = true};
    while (unit.end->directive == hash->directive)
        unit.end++;
    return unit;
}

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
        has_value |= ash_token_is(at, "=");
        if (ash_token_is(at, "(") && last->is_word && !has_value &&
            !ash_token_is(last, "__attribute__ __attribute"))
            unit.name = last;
        if (ash_token_is(at, "{") && unit.name && ash_token_is(last, ")"))
            unit.body = at;
        if (ash_token_is(at, "( [ {"))
            at = ash_token_close(at);
        last = at;
    }
    if (!unit.body && (has_value || !unit.name) && last->is_word && ash_token_is(begin, "typedef"))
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
    const ash_token *next = tokens->items;
    for (const ash_token *at = next; at->length; at++) {
        ash_unit unit;
        if (at->directive && at[-1].directive != at->directive && ash_token_is(at + 1, "define") &&
            at[2].directive == at->directive) {
            unit = read_macro(at);
        } else if (!at->directive && at >= next) {
            unit = read_declaration(at);
            next = unit.end;
        } else {
            continue;
        }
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

static bool is_named(const ash_units *units, const ash_unit *unit, const ash_token *name)
{
    return unit && unit >= units->items && unit < units->items + units->count &&
           compare_names(unit->name, name) == 0;
}

ash_unit *ash_units_find(const ash_units *units, const ash_token *name)
{
    if (!name->is_word)
        return NULL;
    ash_unit *unit = bsearch(&(ash_unit){.name = name}, units->items, units->count,
                             sizeof *units->items, compare_units);
    while (unit && unit > units->items && is_named(units, unit - 1, name))
        unit--;
    return unit;
}

ashlar_status ash_units_reach(ash_units *units, const ash_token *begin, const ash_token *end,
                              bool macros_only)
{
    ash_unit **pending = calloc(units->count + 1, sizeof(ash_unit *));
    if (!pending)
        return ASH_FAIL_MEMORY();
    for (size_t count = 0;; count--) {
        for (const ash_token *at = begin; at < end; at++)
            for (ash_unit *unit = ash_units_find(units, at); is_named(units, unit, at); unit++)
                if (!unit->reached && (unit->is_macro || !macros_only)) {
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

/* `is_kernel` spreads to all that must go. */
static bool must_go(const ash_units *units, const ash_unit *unit)
{
    for (const ash_token *at = unit->begin; at < unit->end; at++) {
        const ash_unit *named = ash_units_find(units, at);
        if (named ? named->is_kernel && !named->reached : ash_token_array(at, ARRAY_MACROS) > 0)
            return true;
    }
    return false;
}

void ash_units_blank(ash_units *units, char *text)
{
    for (bool spread = true; spread;) {
        spread = false;
        for (ash_unit *unit = units->items; unit < units->items + units->count; unit++)
            if (unit->name && !unit->reached && !unit->is_kernel && must_go(units, unit))
                spread = unit->is_kernel = true;
    }
    for (const ash_unit *unit = units->items; unit < units->items + units->count; unit++)
        for (const ash_token *at = unit->begin; at < unit->end; at++)
            if (unit->is_kernel && !unit->reached && !at->directive)
                for (size_t i = 0; i < at->length; i++)
                    text[at->text + i - text] = at->text[i] == '\n' ? '\n' : ' ';
}
