/* Where a kernel touches its arrays. Whatever is in doubt counts as away from the walk's cell. */
#include "lib/launch/touch.h"

#define ASSIGNMENTS "= += -= *= /= %= &= |= ^= <<= >>= ++ --"
#define WRITERS "SET FIELD ITEM PTR"

typedef struct reader {
    const ash_units *units;
    ash_source *source;
    const ash_unit *unit;
    const ash_token *walk; /* the unit's latest a_FOREACH, or NULL */
    int rank;              /* the walk's */
    bool helpers_write[ASHLAR_MAX_BINDINGS];
} reader;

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

static int rank_of(const ash_token *walk)
{
    int rank = 0;
    while (ash_token_is(walk + 1 + 2 * rank, "( ,") && walk[2 + 2 * rank].is_word)
        rank++;
    return rank;
}

/* Whether the walk's coordinates follow this bracket or comma, as arguments of their own. */
static bool names_own_cell(const reader *r, const ash_token *at)
{
    for (int axis = 0; r->walk && axis < r->rank; axis++, at += 2)
        if (!ash_token_is(at, "( ,") || !ash_token_equal(r->walk + 2 + 2 * axis, at + 1))
            return false;
    return r->walk && ash_token_is(at, ", )");
}

/* Whether a variable may be changed or declared anew at this token. */
static bool is_changed(const ash_token *at)
{
    if (ash_token_is(at - 1, ".") || (ash_token_is(at - 1, ">") && ash_token_is(at - 2, "-")))
        return false;
    const ash_token *before = at - 1;
    const ash_token *after = at + 1;
    while (ash_token_is(before, "(") && ash_token_is(after, ")") &&
           (!before[-1].is_word || ash_token_is(before - 1, "else"))) {
        before--;
        after++;
    }
    bool takes_address = ash_token_is(before, "&") &&
                         (ash_token_is(before - 1, "( , = ? : {") ||
                          (ash_token_is(before - 1, ")") && ash_token_is(before - 2, "*")));
    return takes_address || ash_token_is(after, ASSIGNMENTS) || ash_token_is(before, "++ --") ||
           (at[-1].is_word && !ash_token_is(at - 1, "return sizeof else")) ||
           (ash_token_is(before, "#if #else #endif") || ash_token_is(after, "#if #else #endif"));
}

static bool is_changed_in(const ash_token *name, const ash_token *begin, const ash_token *end)
{
    for (const ash_token *at = begin; at < end; at++)
        if (ash_token_equal(at, name) && is_changed(at))
            return true;
    return false;
}

/* Whether the walk's names may stand for another cell in its body. That is so also if another
 * a_FOREACH shares the body, and has them in another order. */
static bool moves(const reader *r, const ash_token *former)
{
    if (former && rank_of(former) == r->rank && !names_own_cell(r, former + 1))
        return true;
    for (int axis = 0; axis < r->rank; axis++)
        if (is_changed_in(r->walk + 2 + 2 * axis, r->walk + 1, r->unit->end))
            return true;
    return false;
}

/* Whether a helper writes just where its caller says: at parameters that it leaves unchanged. */
static bool names_parameters(const reader *r, const ash_token *at)
{
    for (int axis = 0; axis < r->rank; axis++, at += 2) {
        const ash_token *parameter = r->unit->name;
        while (parameter < r->unit->body && !ash_token_equal(parameter, at + 1))
            parameter++;
        if (parameter == r->unit->body || !ash_token_is(at + 2, ", )") ||
            is_changed_in(parameter, r->unit->body, r->unit->end))
            return false;
    }
    return true;
}

/* A field counts as written unless it is plainly only read. */
static bool is_write(const ash_token *macro)
{
    if (!ash_token_array(macro, "FIELD ITEM"))
        return true;
    const ash_token *before = macro - 1;
    const ash_token *after = ash_token_close(macro + 1);
    for (after += after->length > 0; after->length; after++)
        if (ash_token_is(after, "["))
            after = ash_token_close(after);
        else if (ash_token_is(after, ")") && ash_token_is(before, "("))
            before--;
        else if (!ash_token_is(after, ".") && !ash_token_is(after - 1, "."))
            break;
    return ash_token_is(after, ASSIGNMENTS) || ash_token_is(before, "++ -- &");
}

static bool has_write(const reader *r, const ash_unit *unit, int array)
{
    for (const ash_token *at = unit->body; at && at < unit->end; at++)
        if (ash_array_of(r->source, at, WRITERS) == array && is_write(at))
            return true;
    return false;
}

/* Whether a function writes an array, or passes it on. */
static bool writes(const reader *r, const ash_token *function, int array)
{
    for (const ash_unit *unit = NULL; (unit = ash_units_find(r->units, function, unit));)
        for (const ash_token *at = unit->body; at && at < unit->end; at++)
            if (ash_array_of(r->source, at, "PASS " WRITERS) == array && is_write(at))
                return true;
    return false;
}

/* Whether a call hands a helper that writes an array anything but the caller's own cell. */
static void read_call(const reader *r, const ash_token *function)
{
    const ash_token *close = ash_token_close(function + 1);
    bool is_own = false;
    for (const ash_token *at = function + 1; at < close; at = skip_argument(at + 1))
        is_own |= r->walk ? names_own_cell(r, at) : !r->unit->is_kernel && names_parameters(r, at);
    for (const ash_token *at = function + 1; at < close && !is_own; at = skip_argument(at + 1)) {
        int array = ash_array_of(r->source, at + 1, "PASS");
        if (array >= 0 && r->helpers_write[array] && writes(r, function, array))
            r->source->arrays[array].strays = true;
    }
}

static void read_unit(reader *r)
{
    ash_source *source = r->source;
    bool moved = false;
    r->walk = NULL;
    for (const ash_token *at = r->unit->body; at < r->unit->end; at++) {
        source->has_loops |= ash_token_is(at, "for while");
        if (ash_token_is(at + 1, "(") && ash_units_find(r->units, at, NULL))
            read_call(r, at);
        int array = ash_array_of(source, at, "FOREACH PASS GET READ NEAR " WRITERS);
        if (array < 0)
            continue;
        if (ash_token_array(at, "FOREACH")) {
            const ash_token *former = r->walk;
            r->walk = at;
            r->rank = rank_of(at);
            moved |= moves(r, former);
            continue;
        }
        const ash_token *cell = coordinates_of(at);
        bool is_own = !moved && names_own_cell(r, cell);
        source->arrays[array].uses_near |= ash_token_array(at, "NEAR") > 0;
        if (ash_token_array(at, "PASS") ? moved && r->helpers_write[array]
                                        : ash_token_array(at, WRITERS) && is_write(at))
            source->arrays[array].strays |=
                !is_own && (r->unit->is_kernel || !names_parameters(r, cell));
        if (array == source->driver)
            source->keeps_to_own &= is_own && !ash_token_array(at, "PASS NEAR PTR") &&
                                    !(ash_token_is(at - 1, "&") && !at[-2].is_word);
    }
}

void ash_find_touches(const ash_units *units, const ash_token *walk, ash_source *source)
{
    source->keeps_to_own = !source->has_includes;
    reader r = {units, source, .rank = walk ? rank_of(walk) : 0};
    for (const ash_unit *unit = units->items; unit < units->items + units->count; unit++)
        for (int i = 0; unit->reached && !unit->is_kernel && i < source->array_count; i++)
            r.helpers_write[i] |= has_write(&r, unit, i);
    for (r.unit = units->items; r.unit < units->items + units->count; r.unit++)
        if (r.unit->reached && r.unit->body)
            read_unit(&r);
}
