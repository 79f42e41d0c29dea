/* Tracing a statement: declarations, branches, the walk, and which loops are worth unrolling. */
#include "lib/source/statement.h"

#include "lib/source/expression.h"

#include <stdlib.h>

/* The budget for unrolling one body. Compile time and registers grow with each of these. */
#define MAX_TRIPS 128
#define MAX_TAPS 256
#define MAX_TOKENS 20000

#define ANNOTATIONS "_Pragma __attribute__ __attribute"

typedef struct loop {
    const ash_token *keyword;
    const ash_token *condition;
    const ash_token *increment; /* NULL unless it is a `for` */
    const ash_token *body;
    const ash_token *end;
} loop;

static bool skip_annotations(ash_trace *t)
{
    const ash_token *first = t->at;
    while (ash_token_is(t->at + 1, "(") && ash_trace_takes(t, ANNOTATIONS))
        ash_trace_close(t, t->at);
    return t->at > first;
}

static bool is_declaration(ash_trace *t)
{
    const ash_token *at = t->at;
    if (at == t->end || !at->is_word || ash_token_is(at, "sizeof") || ash_trace_find(t, at))
        return false;
    return at[1].is_word || ash_token_is(at + 1, "*") || ash_token_is(at, "enum struct union");
}

static void enumerators(ash_trace *t)
{
    static const ash_symbol unknown;
    for (ash_symbol next = ash_symbol_number(0); t->at < t->end && t->at->is_word;) {
        const ash_token *name = t->at;
        ash_trace_advance(t);
        next = ash_trace_takes(t, "=") ? ash_trace_operand(t) : next;
        ash_trace_declare(t, name, next, true);
        next = next.kind == ASH_SYMBOL_NUMBER ? ash_symbol_number(next.number + 1) : unknown;
        ash_trace_takes(t, ",");
    }
}

static void declaration(ash_trace *t)
{
    bool is_integer = true;
    bool is_enum = false;
    bool is_vector = false;
    bool is_constant = false;
    do {
        const ash_token *name = NULL;
        for (skip_annotations(t); t->at < t->end && (t->at->is_word || ash_trace_sees(t, "* [ {"));
             skip_annotations(t)) {
            const ash_token *token = t->at;
            ash_trace_advance(t);
            is_integer &= !ash_is_fractional_type(token);
            is_enum |= ash_token_is(token, "enum");
            is_vector |= ash_is_vector_type(token);
            is_constant |= ash_token_is(token, "const constant __constant");
            name = token->is_word ? token : name;
            if (is_enum && ash_token_is(token, "{"))
                enumerators(t);
            if (ash_token_is(token, "[ {"))
                ash_trace_close(t, token);
        }
        ash_symbol value = ash_trace_takes(t, "=") ? ash_trace_operand(t) : (ash_symbol){0};
        value.has_lanes |= is_vector;
        value.is_mutable = name && ash_token_is(name + 1, "[") && !is_constant;
        if (name)
            ash_trace_declare(t, name, value, is_integer);
    } while (ash_trace_takes(t, ","));
}

static void simple_statement(ash_trace *t)
{
    const ash_token *first = t->at;
    if (is_declaration(t))
        declaration(t);
    else
        ash_trace_expression(t);
    if (!ash_trace_takes(t, "; :") && t->at == first)
        ash_trace_advance(t);
}

static void skip_statement(ash_trace *t)
{
    bool skips = t->skips;
    t->skips = true;
    ash_trace_statement(t);
    t->skips = skips;
}

/* Runs a statement that may not be reached, and gives the arrays that are set after it. */
static uint32_t doubtful_statement(ash_trace *t)
{
    uint32_t before = t->state.set;
    t->doubt++;
    ash_trace_statement(t);
    t->doubt--;
    bool ends_cell = t->flow != ASH_FLOW_ON;
    uint32_t after = ends_cell ? UINT32_MAX : t->state.set;
    t->state.missed |= ends_cell ? ~t->state.set : 0;
    t->doubtful_jumps += ends_cell;
    t->flow = ASH_FLOW_ON;
    t->state.set = before;
    return after;
}

static ash_symbol bracketed_condition(ash_trace *t)
{
    ash_trace_takes(t, "(");
    ash_symbol value = ash_trace_expression(t);
    return ash_trace_takes(t, ")") && !t->skips ? value : (ash_symbol){0};
}

static void branch(ash_trace *t)
{
    ash_symbol condition = bracketed_condition(t);
    if (condition.kind != ASH_SYMBOL_NUMBER) {
        uint32_t set = doubtful_statement(t);
        set &= ash_trace_takes(t, "else") ? doubtful_statement(t) : t->state.set;
        t->state.set = set;
        return;
    }
    t->settled++;
    (condition.number ? ash_trace_statement : skip_statement)(t);
    if (ash_trace_takes(t, "else"))
        (condition.number ? skip_statement : ash_trace_statement)(t);
    t->settled--;
}

/* A loop's parts, after its initialiser. */
static loop survey(ash_trace *t, const ash_token *keyword)
{
    loop l = {keyword};
    bool skips = t->skips;
    t->skips = true;
    if (ash_token_is(keyword, "do")) {
        l.body = t->at;
        ash_trace_statement(t);
        ash_trace_takes(t, "while");
        l.condition = t->at;
        simple_statement(t);
    } else {
        l.condition = t->at;
        ash_trace_expression(t);
        l.increment = ash_trace_takes(t, ";") ? t->at : NULL;
        ash_trace_expression(t);
        ash_trace_takes(t, ")");
        l.body = t->at;
        ash_trace_statement(t);
    }
    t->skips = skips;
    l.end = t->at;
    return l;
}

static ash_symbol evaluate(ash_trace *t, const ash_token *expression)
{
    t->at = expression ? expression : t->end;
    return ash_trace_sees(t, ";") ? ash_symbol_number(1) : ash_trace_expression(t);
}

static int count_taps(const ash_trace *t)
{
    int taps = 0;
    for (int i = 0; i < t->source->array_count; i++)
        taps += t->state.taps[i];
    return taps;
}

/* Runs every trip, or returns false once they are not known or too many. */
static bool run_trips(ash_trace *t, const loop *l)
{
    for (int trip = 0; trip <= MAX_TRIPS; trip++) {
        ash_symbol more = ash_symbol_number(1);
        if (trip || !ash_token_is(l->keyword, "do"))
            more = evaluate(t, l->condition);
        if (more.kind != ASH_SYMBOL_NUMBER || t->state.tokens > MAX_TOKENS ||
            count_taps(t) > MAX_TAPS || t->work > ASH_TRACE_WORK)
            return false;
        if (!more.number)
            return true;
        t->at = l->body;
        ash_trace_statement(t);
        ash_flow flow = t->flow;
        t->flow = flow == ASH_FLOW_RETURN ? flow : ASH_FLOW_ON;
        if (flow == ASH_FLOW_BREAK || flow == ASH_FLOW_RETURN)
            return true;
        evaluate(t, l->increment);
    }
    return false;
}

static void run_rolled(ash_trace *t, const loop *l)
{
    ash_trace_forget(t, ash_token_is(l->keyword, "do") ? l->body : l->condition, l->end);
    t->state.rolled |= t->rank > 0;
    t->doubt++;
    evaluate(t, l->condition);
    t->at = l->body;
    doubtful_statement(t);
    evaluate(t, l->increment);
    t->doubt--;
}

static int compare_places(const void *text, const void *token)
{
    const char *place = ((const ash_token *)token)->text;
    return ((const char *)text > place) - ((const char *)text < place);
}

static bool follows_pragma(const ash_trace *t, const ash_token *keyword)
{
    const ash_token *at =
        bsearch(keyword->origin, t->written->items, t->written->count, sizeof *at, compare_places);
    if (!at || !at[-1].directive)
        return false;
    for (at--; at[-1].directive == at->directive;)
        at--;
    return ash_token_is(at + 1, "pragma");
}

/* A loop that leaves early and indexes nothing, as an escape-time one, gains nothing by it. */
static void run_loop(ash_trace *t, const loop *l, bool annotated)
{
    int taps = count_taps(t);
    int jumps = t->doubtful_jumps;
    int subscripts = t->subscripts;
    /* The lack of memory only costs speed. */
    ash_trace_state *before = t->work < ASH_TRACE_WORK ? malloc(sizeof *before) : NULL;
    if (before)
        *before = t->state;
    bool unrolls = before && run_trips(t, l);
    unrolls &= t->doubtful_jumps == jumps || t->subscripts > subscripts || count_taps(t) > taps;
    if (before && !unrolls) {
        t->state = *before;
        t->flow = ASH_FLOW_ON;
    }
    free(before);
    if (!unrolls)
        run_rolled(t, l);
    else if (t->doubtful_jumps > jumps)
        ash_trace_forget(t, l->keyword, l->end);
    ash_trace_note_site(t, l->keyword, true,
                        !unrolls || annotated || follows_pragma(t, l->keyword));
}

static void loop_statement(ash_trace *t, const ash_token *keyword, bool annotated)
{
    if (ash_token_is(keyword, "for") && ash_trace_takes(t, "("))
        simple_statement(t);
    else if (!ash_token_is(keyword, "do"))
        ash_trace_takes(t, "(");
    loop l = survey(t, keyword);
    if (!t->skips)
        run_loop(t, &l, annotated);
    t->at = l.end;
}

static void walk(ash_trace *t)
{
    int rank = 0;
    t->walk_variable = t->state.variable_count;
    for (; ash_trace_takes(t, "( ,") && t->at->is_word && rank < ASHLAR_MAX_RANK; rank++) {
        ash_trace_declare(t, t->at, (ash_symbol){ASH_SYMBOL_COORDINATE, rank}, true);
        t->state.variables[t->state.variable_count - 1].doubt = t->doubt + 1;
        ash_trace_advance(t);
    }
    ash_trace_takes(t, ")");
    size_t tokens = t->state.tokens;
    int outer = t->rank;
    t->rank = rank;
    t->state.tokens = 0;
    t->state.set = 0;
    t->alternatives = 0;
    uint32_t set = doubtful_statement(t);
    t->state.missed |= ~set;
    if (t->state.tokens > t->source->body.tokens)
        t->source->body.tokens = t->state.tokens;
    t->state.tokens = tokens;
    t->rank = outer;
}

static bool leads_back(ash_trace *t, const ash_token *keyword)
{
    const ash_token *at = keyword;
    while (at->length && !(ash_token_equal(at, keyword + 1) && ash_token_is(at + 1, ":")))
        at--;
    t->work += (size_t)(keyword - at);
    return at->length;
}

static void jump(ash_trace *t, const ash_token *keyword)
{
    ash_symbol value = ash_trace_expression(t);
    ash_trace_takes(t, ";");
    if (t->skips)
        return;
    if (ash_token_is(keyword, "goto")) {
        t->exhausted |= leads_back(t, keyword);
        t->doubtful_jumps++;
        t->state.missed |= t->rank ? ~t->state.set : 0;
        return;
    }
    t->result = value;
    t->flow = ash_token_is(keyword, "continue") ? ASH_FLOW_CONTINUE
              : ash_token_is(keyword, "break")  ? ASH_FLOW_BREAK
                                                : ASH_FLOW_RETURN;
}

/* What follows a jump is not reached, unless it has a label or is another branch of an #if. */
static void block(ash_trace *t)
{
    while (t->at < t->end && !ash_trace_takes(t, "}")) {
        if (ash_trace_sees(t, "case default #else #endif") || ash_token_is(t->at + 1, ":")) {
            t->state.missed |= t->flow != ASH_FLOW_ON ? ~t->state.set : 0;
            t->doubtful_jumps += t->flow != ASH_FLOW_ON;
            t->flow = ASH_FLOW_ON;
        }
        (t->flow == ASH_FLOW_ON ? ash_trace_statement : skip_statement)(t);
    }
}

/* Returns whether the statement is a scope of its own. */
static bool any_statement(ash_trace *t)
{
    bool annotated = skip_annotations(t);
    const ash_token *keyword = t->at;
    if (ash_trace_takes(t, "{")) {
        block(t);
    } else if (ash_trace_takes(t, "if")) {
        branch(t);
    } else if (ash_trace_takes(t, "for while do")) {
        loop_statement(t, keyword, annotated);
    } else if (ash_trace_takes(t, "switch")) {
        bracketed_condition(t);
        doubtful_statement(t);
    } else if (ash_trace_takes(t, "continue break goto return " ASH_RETURN_FROM_BODY)) {
        jump(t, keyword);
    } else if (keyword < t->end && ash_array_of(t->source, keyword, "FOREACH") >= 0) {
        ash_trace_advance(t);
        walk(t);
    } else {
        /* Of an #if's branches, all are run, one after another. */
        t->doubt += ash_trace_sees(t, "#if") - (t->doubt && ash_trace_sees(t, "#endif"));
        t->alternatives += ash_trace_sees(t, "#if") - ash_trace_sees(t, "#endif");
        if (!ash_trace_takes(t, "#if #else #endif case"))
            simple_statement(t);
        return false;
    }
    return true;
}

void ash_trace_statement(ash_trace *t)
{
    if (!ash_trace_descend(t))
        return;
    int variables = t->state.variable_count;
    if (any_statement(t))
        t->state.variable_count = variables;
    t->depth--;
}
