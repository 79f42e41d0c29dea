/* Where a kernel touches its arrays. Whatever is in doubt counts as away from the walk's cell. */
#include "lib/source/touch.h"

#define ASSIGNMENTS "= += -= *= /= %= &= |= ^= <<= >>= ++ --"
#define WRITERS "SET FIELD ITEM PTR"
/* How far calls are followed. */
#define MAX_DEPTH 32
#define MAX_TOKENS_FOLLOWED ((size_t)1 << 20)

typedef struct reader {
    const ash_definitions *definitions;
    ash_source *source;
    const ash_definition *definition;
    const ash_token *walk; /* the definition's latest a_FOREACH, or NULL */
    int rank;              /* the walk's */
    bool moved;            /* its names may stand for another cell */
    size_t tokens_followed;
} reader;

/* A helper function as one call reaches it. */
typedef struct scope {
    const ash_definition *definition;
    const ash_token *call;      /* the function's name there */
    const struct scope *caller; /* NULL if that is the kernel */
    int depth;
} scope;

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
        if (is_changed_in(r->walk + 2 + 2 * axis, r->walk + 1, r->definition->end))
            return true;
    return false;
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

static bool has_alternatives(const ash_token *open)
{
    for (const ash_token *at = open, *close = ash_token_close(open); at < close; at++)
        if (at->directive)
            return true;
    return false;
}

/* The one word that a call gives for a parameter that the helper leaves unchanged, or NULL. */
static const ash_token *argument_for(const scope *in, const ash_token *name)
{
    const ash_token *parameter = in->definition->name + 1;
    const ash_token *argument = in->call + 1;
    if (has_alternatives(parameter) || has_alternatives(argument) ||
        is_changed_in(name, in->definition->body, in->definition->end))
        return NULL;
    while (ash_token_is(parameter, "( ,") && ash_token_is(argument, "( ,")) {
        const ash_token *given = argument + 1;
        parameter = skip_argument(parameter + 1);
        argument = skip_argument(given);
        if (ash_token_equal(parameter - 1, name))
            return argument == given + 1 ? given : NULL;
    }
    return NULL;
}

/* Whether the coordinates after this bracket or comma are the walk's, handed down unchanged. */
static bool is_handed_own_cell(const reader *r, const scope *helper, const ash_token *at)
{
    for (int axis = 0; r->walk && axis < r->rank; axis++, at += 2) {
        const ash_token *name = at[1].is_word && ash_token_is(at + 2, ", )") ? at + 1 : NULL;
        for (const scope *in = helper; in && name; in = in->caller)
            name = argument_for(in, name);
        if (!name || !ash_token_equal(name, r->walk + 2 + 2 * axis))
            return false;
    }
    return r->walk && !r->moved;
}

static bool passes(const reader *r, const ash_token *call, int array)
{
    for (const ash_token *at = call + 1; ash_token_is(at, "( ,"); at = skip_argument(at + 1))
        if (ash_array_of(r->source, at + 1, "PASS") == array)
            return true;
    return false;
}

/* Whether a token starts a call in which a helper may write an array away from the walk's cell. */
static bool call_strays(reader *r, const scope *caller, const ash_token *call, int array)
{
    if (!ash_token_is(call + 1, "("))
        return false;
    scope helper = {NULL, call, caller, caller ? caller->depth + 1 : 0};
    while ((helper.definition = ash_definitions_find(r->definitions, call, helper.definition)) &&
           passes(r, call, array))
        for (const ash_token *at = helper.definition->body; at && at < helper.definition->end;
             at++) {
            bool writes = ash_array_of(r->source, at, WRITERS) == array && is_write(at);
            if (helper.depth == MAX_DEPTH || ++r->tokens_followed > MAX_TOKENS_FOLLOWED ||
                (writes && !is_handed_own_cell(r, &helper, coordinates_of(at))) ||
                call_strays(r, &helper, at, array))
                return true;
        }
    return false;
}

static void read_definition(reader *r)
{
    ash_source *source = r->source;
    r->moved = false;
    r->walk = NULL;
    for (const ash_token *at = r->definition->body; at < r->definition->end; at++) {
        source->has_loops |= ash_token_is(at, "for while");
        for (int i = 0; r->definition->is_kernel && i < source->array_count; i++)
            source->arrays[i].strays |= call_strays(r, NULL, at, i);
        int array = ash_array_of(source, at, "FOREACH PASS GET READ NEAR " WRITERS);
        if (array < 0)
            continue;
        if (ash_token_array(at, "FOREACH")) {
            const ash_token *former = r->walk;
            r->walk = at;
            r->rank = rank_of(at);
            r->moved |= moves(r, former);
            continue;
        }
        const ash_token *cell = coordinates_of(at);
        bool is_own = !r->moved && names_own_cell(r, cell);
        source->arrays[array].uses_near |= ash_token_array(at, "NEAR") > 0;
        source->arrays[array].strays |=
            r->definition->is_kernel && !is_own && ash_token_array(at, WRITERS) && is_write(at);
        if (array == source->driver)
            source->keeps_to_own &= is_own && !ash_token_array(at, "PASS NEAR PTR") &&
                                    !(ash_token_is(at - 1, "&") && !at[-2].is_word);
    }
}

void ash_find_touches(const ash_definitions *definitions, ash_source *source)
{
    source->keeps_to_own = !source->has_includes;
    reader r = {definitions, source};
    for (r.definition = definitions->items; r.definition < definitions->items + definitions->count;
         r.definition++)
        if (r.definition->reached && r.definition->body)
            read_definition(&r);
}
