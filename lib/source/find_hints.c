/* Finding a kernel's hints, and the text that passes them on to the compiler. */
#include "lib/source/find_hints.h"

#include "lib/base/error.h"
#include "lib/source/statement.h"

#include <stdlib.h>
#include <string.h>

static int count_arguments(const ash_token *open)
{
    int count = 0;
    for (const ash_token *at = open; ash_token_is(at, "( ,") && count <= 4 * ASHLAR_MAX_RANK;
         count++)
        for (at++; at->length && !ash_token_is(at, ", )"); at += at->length > 0)
            at = ash_token_is(at, "( [ {") ? ash_token_close(at) : at;
    return count;
}

/* The plain form is `for (...; i < BOUND; i++)`, with no array in the bound. */
static bool is_open_loop(const ash_source *source, const ash_token *loop)
{
    if (!ash_token_is(loop + 1, "("))
        return false;
    if (ash_token_is(loop, "while"))
        return !ash_token_is(loop + 2, "0");
    const ash_token *at = loop + 1;
    while (at->length && !ash_token_is(at, "; { } for"))
        at++;
    if (!at->length || !at[1].is_word || !ash_token_is(at + 2, "< <= > >="))
        return true;
    for (at++; at->length && !ash_token_is(at, "; { } for"); at++)
        if (ash_array_of(source, at, "PASS " ASH_CELL_MACROS) >= 0)
            return true;
    const ash_token *step = at + (at->length > 0);
    return !step->length || !(ash_token_is(step, "++ --") || ash_token_is(step + 1, "++ --"));
}

/* Whether a field's or an item's macro is assigned to, or has its address taken. */
static bool is_target(const ash_token *macro, size_t *work)
{
    if (!ash_token_is(macro + 1, "(") || *work > ASH_TRACE_WORK)
        return true;
    const ash_token *before = macro - 1;
    while (ash_token_is(before, "("))
        before--;
    const ash_token *after = macro + 1;
    for (after = ash_token_close(after); after->length && ash_token_is(after + 1, ") . [");)
        after = ash_token_is(after + 1, "[") ? ash_token_close(after + 1)
                                             : after + 1 + ash_token_is(after + 1, ".");
    *work += (size_t)(after - before);
    return !after->length || ash_token_is(before, "& ++ --") ||
           ash_token_is(after + 1, "= += -= *= /= %= &= |= ^= <<= >>= ++ --");
}

static void note_use(ash_source *source, const ash_token *at, size_t *work)
{
    source->body.has_loops |= ash_token_is(at, "for while");
    if (!source->body.has_open_loops && ash_token_is(at, "for while"))
        source->body.has_open_loops = is_open_loop(source, at);
    source->body.has_alternatives |= at->directive != 0;
    source->body.has_effects |= ash_token_is(
        at, "printf barrier work_group_barrier local __local global __global get_global_id "
            "get_global_size get_global_linear_id get_local_id get_local_size get_local_linear_id "
            "get_group_id get_num_groups get_work_dim");
    source->body.returns |= ash_token_is(at, ASH_RETURN_FROM_BODY);
    int array = ash_array_of(source, at, "FOREACH PASS RUN " ASH_CELL_MACROS);
    if (array < 0)
        return;
    ash_array_hints *hints = &source->arrays[array].hints;
    hints->reads |= ash_token_array(at, "GET READ NEAR SAMPLE") > 0;
    hints->anywhere |= ash_token_array(at, "READ SAMPLE COMBINE " ASH_NEAR_MACROS) > 0;
    hints->sets |= ash_token_array(at, "SET") > 0;
    hints->writes = hints->writes || ash_token_array(at, "SET COMBINE PTR") ||
                    (ash_token_array(at, ASH_FIELD_MACROS) && is_target(at, work));
    hints->addressed |= ash_token_array(at, "PTR " ASH_FIELD_MACROS) > 0;
    hints->passed |= ash_token_array(at, "PASS") > 0;
    hints->uses_near |= ash_token_array(at, ASH_NEAR_MACROS) > 0;
    hints->samples |= ash_token_array(at, "SAMPLE") > 0;
    hints->uses_run |= ash_token_array(at, "RUN") > 0;
    if (!ash_token_is(at + 1, "(") || *work > ASH_TRACE_WORK)
        return;
    *work += (size_t)(ash_token_close(at + 1) - at);
    hints->ranks |= (uint32_t)1 << ash_macro_rank(at, count_arguments(at + 1));
}

static void note_uses(const ash_definitions *definitions, ash_source *source)
{
    size_t work = 0;
    for (size_t i = 0; i < definitions->count; i++) {
        const ash_definition *function = &definitions->items[i];
        for (const ash_token *at = function->body; function->reached && at && at < function->end;)
            note_use(source, at++, &work);
        for (const ash_token *at = function->body;
             function->reached && function->is_kernel && at && at < function->end; at++)
            source->body.has_jumps |=
                ash_token_is(at, "goto return break continue " ASH_RETURN_FROM_BODY);
        for (const ash_token *at = function->begin; at < function->end; at++)
            source->body.has_tables |=
                (function->reached || !function->body) && ash_token_is(at, "[");
    }
}

static void trace_range(ash_trace *t, const ash_token *begin, const ash_token *end)
{
    t->at = begin;
    t->end = end;
    t->doubt = 0;
    while (t->at < t->end) {
        t->flow = ASH_FLOW_ON;
        ash_trace_statement(t);
    }
}

static int compare_places(const void *a, const void *b)
{
    const ash_token *first = ((const ash_definition *)a)->begin;
    const ash_token *second = ((const ash_definition *)b)->begin;
    return (first > second) - (first < second);
}

/* The file's constants, in its own order, and with room left for a function's variables. */
static ashlar_status trace_constants(ash_trace *t)
{
    size_t count = t->definitions->count;
    ash_definition *in_order = malloc((count + 1) * sizeof *in_order);
    if (!in_order)
        return ASH_FAIL_MEMORY();
    memcpy(in_order, t->definitions->items, count * sizeof *in_order);
    qsort(in_order, count, sizeof *in_order, compare_places);
    for (const ash_definition *at = in_order; at < in_order + count; at++)
        if ((!at->name || at->is_typedef) && t->work < ASH_TRACE_WORK / 2)
            trace_range(t, at->begin, at->end);
    free(in_order);
    if (t->state.variable_count > ASH_TRACE_VARIABLES / 2)
        t->state.variable_count = ASH_TRACE_VARIABLES / 2;
    t->globals = t->frame = t->state.variable_count;
    return ASHLAR_OK;
}

/* Parameters are declared so that they hide constants, and start no declaration. */
static void trace_kernel(ash_trace *t, const ash_definition *kernel, const ash_constants *constants)
{
    t->state.variable_count = t->globals;
    for (const ash_token *at = kernel->name + 2; at < kernel->body; at++)
        if (at->is_word && ash_token_is(at + 1, ", )"))
            ash_trace_declare(t, at, (ash_symbol){0}, true);
    for (size_t i = 0; i < constants->count; i++) {
        const ash_constant *constant = &constants->items[i];
        ash_variable *variable =
            ash_trace_find(t, &(ash_token){constant->name, strlen(constant->name)});
        if (variable && constant->is_integer)
            variable->value = ash_symbol_number(constant->integer);
    }
    trace_range(t, kernel->body, kernel->end);
}

/* A block round the kernel's own hides those parameters with constants. */
static void edit_constants(const ash_definition *kernel, const ash_constants *constants,
                           ash_edits *edits)
{
    const ash_token *close = kernel->end - 1;
    if (!constants->count || kernel->body->text != kernel->body->origin ||
        close->text != close->origin)
        return;
    ash_edits_insert(edits, kernel->body->text, "{ ");
    for (size_t i = 0; i < constants->count; i++)
        ash_edits_insert(edits, kernel->body->text, constants->items[i].declaration);
    ash_edits_insert(edits, close->text, "} ");
}

static void conclude(const ash_trace *t, ash_source *source, ash_edits *edits)
{
    source->body.rolled = t->state.rolled || t->exhausted;
    for (int i = 0; i < source->array_count; i++) {
        ash_array_hints *hints = &source->arrays[i].hints;
        hints->taps = t->state.taps[i];
        hints->hidden |= t->exhausted || (source->has_includes && !hints->taps);
        hints->away |= hints->hidden || hints->passed || source->has_includes;
        hints->always_set = !hints->hidden && !(t->state.missed >> i & 1);
    }
    for (const ash_site *at = t->state.sites; at < t->state.sites + t->state.site_count; at++)
        if (!at->refused && source->driver >= 0 && t->work < ASH_TRACE_WORK)
            ash_edits_insert(edits, at->text,
                             at->is_loop ? "_Pragma(\"unroll\") "
                                         : "__attribute__((always_inline)) ");
}

ashlar_status ash_find_hints(const ash_expansion *expansion, const ash_definitions *definitions,
                             const ash_constants *constants, ash_source *source, ash_edits *edits)
{
    note_uses(definitions, source);
    for (int i = 0; i < source->array_count; i++)
        for (int axis = 0; axis < ASHLAR_MAX_RANK; axis++)
            source->arrays[i].hints.axes[axis].follows = -1;
    ash_trace *t = calloc(1, sizeof *t);
    if (!t)
        return ASH_FAIL_MEMORY();
    t->definitions = definitions;
    t->written = &expansion->written;
    t->source = source;
    t->run = ash_trace_statement;
    ashlar_status status = trace_constants(t);
    const ash_token name = {source->name, strlen(source->name), .is_word = true};
    for (const ash_definition *kernel = NULL;
         status == ASHLAR_OK && (kernel = ash_definitions_find(definitions, &name, kernel));)
        if (kernel->body) {
            trace_kernel(t, kernel, constants);
            edit_constants(kernel, constants, edits);
        }
    conclude(t, source, edits);
    free(t);
    return status;
}
