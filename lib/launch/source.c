/* What a user's source tells before it is compiled. */
#include "lib/launch/source.h"

#include "lib/base/error.h"
#include "lib/launch/units.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ASSIGNMENTS "= += -= *= /= %= &= |= ^= <<= >>= ++ --"

typedef struct reader {
    ash_source *source;
    ash_tokens tokens;
    ash_tokens options;
    ash_units units;
    const ash_unit *kernel;
    const ash_token *walk; /* the latest a_FOREACH, as a unit is read */
} reader;

static bool is_definition(const ash_unit *unit)
{
    return unit->is_kernel && unit->body;
}

/* Definitions of one name, as under #if and #else, count as one kernel. */
static ashlar_status choose_kernel(reader *r, const char *name)
{
    char names[512] = "";
    int count = 0;
    const ash_token *last = &(ash_token){0};
    for (const ash_unit *unit = r->units.items; unit < r->units.items + r->units.count; unit++) {
        if (!is_definition(unit) || ash_token_equal(unit->name, last))
            continue;
        last = unit->name;
        snprintf(names + strlen(names), sizeof names - strlen(names), "%s%.*s", count++ ? ", " : "",
                 (int)last->length, last->text);
        if (!name || ash_token_equal(last, &(ash_token){name, strlen(name)}))
            r->kernel = unit;
    }
    if (count == 0)
        return ASH_FAIL(ASHLAR_ERROR_BUILD, "the source defines no kernel function");
    if (!r->kernel)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "the source has no kernel '%s', only: %s", name,
                        names);
    if (!name && count > 1)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "the source has %d kernels, so name one: %s", count,
                        names);
    r->source->name = strndup(r->kernel->name->text, r->kernel->name->length);
    return r->source->name ? ASHLAR_OK : ASH_FAIL_MEMORY();
}

/* The array that a token is one of these macros of, or -1. */
static int array_of(const reader *r, const ash_token *token, const char *macros)
{
    ash_token name = {token->text, ash_token_array(token, macros)};
    for (int i = 0; name.length && i < r->source->array_count; i++)
        if (ash_token_is(&name, r->source->arrays[i].name))
            return i;
    return -1;
}

static ashlar_status add_arrays(reader *r, const ash_token *begin, const ash_token *end)
{
    ash_source *source = r->source;
    for (const ash_token *at = begin; at < end; at++) {
        size_t length = ash_token_array(at, "PARAM");
        /* A name that the user defines or declares is no array's. */
        if (!length || array_of(r, at, "PARAM") >= 0 || ash_units_find(&r->units, at) ||
            (at > begin + 1 && at[-1].is_word && !at[-1].directive))
            continue;
        if (length > ASHLAR_MAX_NAME)
            return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "an array's name is longer than %d bytes: %.*s",
                            ASHLAR_MAX_NAME, ASHLAR_MAX_NAME, at->text);
        if (source->array_count == ASHLAR_MAX_BINDINGS)
            return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "kernel '%s' has more than %d arrays",
                            source->name, ASHLAR_MAX_BINDINGS);
        memcpy(source->arrays[source->array_count++].name, at->text, length);
    }
    return ASHLAR_OK;
}

static ashlar_status find_arrays(reader *r)
{
    const ash_token *list = r->kernel->name + 1;
    ASH_TRY(add_arrays(r, list, r->kernel->body));
    ASH_TRY(ash_units_reach(&r->units, list, r->kernel->body, true));
    for (const ash_unit *unit = r->units.items; unit < r->units.items + r->units.count; unit++)
        if (unit->reached)
            ASH_TRY(add_arrays(r, unit->begin, unit->end));
    return ASHLAR_OK;
}

static ashlar_status read_foreach(reader *r, const ash_unit *unit, const ash_token *at)
{
    ash_source *source = r->source;
    int driver = array_of(r, at, "FOREACH");
    if (driver < 0)
        return ASH_FAIL(ASHLAR_ERROR_BUILD, "kernel '%s' uses %.*s, but has no %.*s_PARAM",
                        source->name, (int)at->length, at->text,
                        (int)ash_token_array(at, "FOREACH"), at->text);
    if (!unit->is_macro && !ash_token_equal(unit->name, r->kernel->name))
        return ASH_FAIL(ASHLAR_ERROR_BUILD, "%.*s must be in the kernel function, not in '%.*s'",
                        (int)at->length, at->text, (int)unit->name->length, unit->name->text);
    bool alternative = !r->walk;
    for (const ash_token *between = r->walk; between && between < at; between++)
        alternative |= between->directive != 0;
    if (!alternative || (source->driver >= 0 && source->driver != driver))
        return ASH_FAIL(ASHLAR_ERROR_BUILD, "kernel '%s' has more than one _FOREACH", source->name);
    source->driver = driver;
    r->walk = at;
    return ASHLAR_OK;
}

/* The comma or bracket that ends the argument at `at`. */
static const ash_token *skip_argument(const ash_token *at)
{
    while (at->length && !ash_token_is(at, ", )")) {
        at = ash_token_is(at, "( [ {") ? ash_token_close(at) : at;
        at += at->length > 0;
    }
    return at;
}

/* The bracket or comma before a macro's first coordinate. */
static const ash_token *coordinates_of(const ash_token *macro)
{
    const ash_token *at = macro + 1;
    int skipped = ash_token_array(macro, "ITEM") ? 2 : ash_token_array(macro, "FIELD") > 0;
    while (skipped-- && at->length)
        at = skip_argument(at + 1);
    return at;
}

static bool is_at_own_cell(const reader *r, const ash_token *macro)
{
    if (!r->walk)
        return false;
    const ash_token *at = coordinates_of(macro);
    for (const ash_token *own = r->walk + 1; ash_token_is(own, "( ,"); own += 2, at += 2)
        if (!ash_token_is(at, "( ,") || !ash_token_equal(own + 1, at + 1))
            return false;
    return ash_token_is(at, ", )");
}

/* Outside the walk, as in a helper, bare names are taken to be the walk's. */
static bool is_stray_write(const reader *r, const ash_token *macro)
{
    const ash_token *close = ash_token_close(macro + 1);
    bool sets = ash_token_array(macro, "SET");
    if (!sets && !ash_token_array(macro, "PTR") && !ash_token_is(macro - 1, "++ --") &&
        !(close->length && ash_token_is(close + 1, ASSIGNMENTS)))
        return false;
    if (r->walk)
        return !is_at_own_cell(r, macro);
    for (const ash_token *at = coordinates_of(macro); at < close;) {
        const ash_token *next = skip_argument(at + 1);
        if (next != at + 2 && !(sets && next == close))
            return true;
        at = next;
    }
    return false;
}

/* Whether one of the walk's coordinates is changed or declared anew at this token. */
static bool changes_coordinate(const reader *r, const ash_token *at)
{
    bool is_coordinate = false;
    for (const ash_token *own = r->walk + 1; ash_token_is(own, "( ,"); own += 2)
        is_coordinate |= ash_token_equal(own + 1, at);
    if (!is_coordinate || ash_token_is(at - 1, "."))
        return false;
    const ash_token *before = at - 1;
    const ash_token *after = at + 1;
    while (ash_token_is(before, "(") && ash_token_is(after, ")")) {
        before--;
        after++;
    }
    return ash_token_is(after, ASSIGNMENTS) || ash_token_is(before, "++ --") || at[-1].is_word ||
           (ash_token_is(before, "&") && ash_token_is(before - 1, "( , = ? :"));
}

/* Whether a token leaves room for the driver to be touched away from the walk's cell. */
static bool casts_doubt(const reader *r, const ash_unit *unit, const ash_token *at)
{
    int driver = r->source->driver;
    if (unit->is_macro)
        return ash_token_is(at, "## " ASSIGNMENTS) ||
               array_of(r, at, "FOREACH PASS GET SET READ NEAR FIELD ITEM PTR") == driver;
    if (r->walk && changes_coordinate(r, at))
        return true;
    if (array_of(r, at, "GET SET READ FIELD ITEM") == driver)
        return !is_at_own_cell(r, at) || (ash_token_is(at - 1, "&") && !at[-2].is_word);
    return array_of(r, at, "PASS NEAR PTR") == driver;
}

static ashlar_status read_unit(reader *r, const ash_unit *unit)
{
    ash_source *source = r->source;
    r->walk = NULL;
    for (const ash_token *at = unit->begin; at < unit->end; at++) {
        if (at->directive && !unit->is_macro)
            continue;
        if (ash_token_array(at, "FOREACH") && !ash_units_find(&r->units, at))
            ASH_TRY(read_foreach(r, unit, at));
        source->has_loops |= ash_token_is(at, "for while");
        source->keeps_to_own &= source->driver < 0 || !casts_doubt(r, unit, at);
        int array = array_of(r, at, "NEAR");
        if (array >= 0)
            source->arrays[array].uses_near = true;
        array = array_of(r, at, "SET FIELD ITEM PTR");
        if (array >= 0 && is_stray_write(r, at))
            source->arrays[array].strays = true;
    }
    return ASHLAR_OK;
}

static ashlar_status analyse(reader *r, const char *name, const char *options)
{
    ash_source *source = r->source;
    ASH_TRY(ash_tokens_read(source->text, &r->tokens));
    ASH_TRY(ash_tokens_read(options ? options : "", &r->options));
    ASH_TRY(ash_units_read(&r->tokens, &r->units));
    ASH_TRY(choose_kernel(r, name));
    ASH_TRY(find_arrays(r));
    ASH_TRY(ash_units_reach(&r->units, r->kernel->name, r->kernel->name + 1, false));
    ASH_TRY(
        ash_units_reach(&r->units, r->options.items, r->options.items + r->options.count, false));
    for (const ash_token *at = r->tokens.items; at->length; at++)
        source->has_includes |= ash_token_is(at, "#") && ash_token_is(at + 1, "include");

    /* The first round finds the driver, and the second sees all that is done with it. */
    for (int round = 0; round < 2; round++) {
        source->keeps_to_own = !source->has_includes;
        for (const ash_unit *unit = r->units.items; unit < r->units.items + r->units.count; unit++)
            if (unit->reached)
                ASH_TRY(read_unit(r, unit));
    }
    ash_units_blank(&r->units, source->text);
    return ASHLAR_OK;
}

ashlar_status ash_source_read(char *text, const char *name, const char *options, ash_source *source)
{
    *source = (ash_source){.text = text, .driver = -1};
    reader r = {source};
    ashlar_status status = analyse(&r, name, options);
    ash_tokens_free(&r.tokens);
    ash_tokens_free(&r.options);
    free(r.units.items);
    return status;
}

void ash_source_free(ash_source *source)
{
    free(source->text);
    free(source->name);
}
