/* A trace's place in the source, its variables, and the accesses that it has met. */
#include "lib/source/trace.h"

#include "lib/base/number.h"

ash_symbol ash_symbol_blur(ash_symbol value)
{
    bool follows = value.kind == ASH_SYMBOL_COORDINATE || value.kind == ASH_SYMBOL_ROUGH;
    return (ash_symbol){follows ? ASH_SYMBOL_ROUGH : ASH_SYMBOL_UNKNOWN, value.axis};
}

bool ash_trace_sees(const ash_trace *trace, const char *words)
{
    return trace->at < trace->end && ash_token_is(trace->at, words);
}

void ash_trace_advance(ash_trace *trace)
{
    trace->at += trace->at < trace->end;
    trace->work++;
    trace->state.tokens += !trace->skips;
}

bool ash_trace_takes(ash_trace *trace, const char *words)
{
    bool seen = ash_trace_sees(trace, words);
    if (seen)
        ash_trace_advance(trace);
    return seen;
}

void ash_trace_close(ash_trace *trace, const ash_token *open)
{
    const ash_token *close = ash_token_close(open);
    trace->work += (size_t)(close - open);
    trace->at = close < trace->end ? close + 1 : trace->end;
}

bool ash_trace_descend(ash_trace *trace)
{
    if (trace->depth < ASH_TRACE_DEPTH && trace->work < 50 * (size_t)ASH_TRACE_WORK) {
        trace->depth++;
        return true;
    }
    trace->exhausted = true;
    trace->at = trace->end;
    return false;
}

ash_variable *ash_trace_find(ash_trace *trace, const ash_token *name)
{
    for (int i = trace->state.variable_count - 1; i >= 0; i--)
        if ((i >= trace->frame || i < trace->globals) &&
            ash_token_equal(trace->state.variables[i].name, name))
            return &trace->state.variables[i];
    return NULL;
}

void ash_trace_declare(ash_trace *trace, const ash_token *name, ash_symbol value, bool is_integer)
{
    ash_trace_state *state = &trace->state;
    value = is_integer && !trace->skips ? value : ash_symbol_blur(value);
    /* With no room, it is enough that the name no longer stands for another variable. */
    if (state->variable_count == ASH_TRACE_VARIABLES)
        ash_trace_assign(trace, ash_trace_find(trace, name), (ash_symbol){0});
    else
        state->variables[state->variable_count++] =
            (ash_variable){name, value, trace->doubt, is_integer};
}

void ash_trace_assign(ash_trace *trace, ash_variable *variable, ash_symbol value)
{
    if (!variable || trace->skips)
        return;
    if (variable->doubt < trace->doubt && ash_symbol_blur(value).kind == ASH_SYMBOL_UNKNOWN)
        value = variable->value;
    bool sure = variable->is_integer && variable->doubt >= trace->doubt;
    variable->value = sure ? value : ash_symbol_blur(value);
}

static bool may_change(const ash_token *name)
{
    const ash_token *before = name - 1;
    const ash_token *after = name + 1;
    while (ash_token_is(before, "(") && ash_token_is(after, ")")) {
        before--;
        after++;
    }
    while (ash_token_is(after, "[ ."))
        after = ash_token_is(after, ".") ? after + 2 : ash_token_close(after) + 1;
    bool takes_address = ash_token_is(before, "&") && !before[-1].is_word;
    return takes_address || ash_token_is(after, ASH_ASSIGNMENTS) || ash_token_is(before, "++ --");
}

void ash_trace_forget(ash_trace *trace, const ash_token *begin, const ash_token *end)
{
    trace->work += (size_t)(end - begin);
    for (const ash_token *at = begin; at < end && !trace->skips; at++) {
        bool is_name = at->is_word && !ash_token_is(at - 1, ".");
        ash_variable *variable = is_name ? ash_trace_find(trace, at) : NULL;
        if (variable && may_change(at))
            variable->value = ash_symbol_blur(variable->value);
    }
}

void ash_trace_note_site(ash_trace *trace, const ash_token *token, bool is_loop, bool refused)
{
    ash_trace_state *state = &trace->state;
    ash_site *site = state->sites;
    while (site < state->sites + state->site_count && site->text != token->text)
        site++;
    if (site < state->sites + state->site_count)
        site->refused |= refused;
    else if (state->site_count < ASH_TRACE_SITES)
        state->sites[state->site_count++] = (ash_site){token->text, is_loop, refused};
}

static void touch_axis(ash_axis_hints *hints, ash_symbol c)
{
    if (hints->follows < 0 && ash_symbol_blur(c).kind == ASH_SYMBOL_ROUGH)
        hints->follows = c.axis;
    if (c.kind != ASH_SYMBOL_COORDINATE || c.axis != hints->follows ||
        c.number < -ASH_MAX_HINTED_OFFSET || c.number > ASH_MAX_HINTED_OFFSET) {
        hints->varies = true;
        return;
    }
    hints->below = ASH_MAX(hints->below, (int)-c.number);
    hints->above = ASH_MAX(hints->above, (int)c.number);
}

void ash_trace_touch(ash_trace *trace, int array, const ash_symbol *cell, int rank, bool writes)
{
    ash_array_hints *hints = &trace->source->arrays[array].hints;
    bool own = rank == trace->rank;
    for (int axis = 0; axis < rank; axis++)
        own &= cell[axis].kind == ASH_SYMBOL_COORDINATE && cell[axis].axis == axis &&
               cell[axis].number == 0;
    hints->away |= !own;
    if (trace->skips)
        return;
    hints->strays |= writes && !own;
    hints->outside |= !trace->rank;
    trace->state.taps[array]++;
    uint32_t offset = 0;
    for (int axis = 0; axis < rank && trace->rank; axis++) {
        touch_axis(&hints->axes[axis], cell[axis]);
        offset |= (uint32_t)(cell[axis].number != 0) << axis;
    }
    hints->diagonal |= offset & (offset - 1) ? offset : 0;
}

void ash_trace_need(ash_trace *trace, int array, const ash_symbol *cell, int rank)
{
    bool by_every_cell = trace->rank && !trace->skips && !trace->doubtful_jumps &&
                         trace->doubt == trace->state.variables[trace->walk_variable].doubt;
    for (int axis = 0; by_every_cell && axis < rank; axis++)
        if (cell[axis].kind == ASH_SYMBOL_COORDINATE && cell[axis].number >= 0)
            trace->source->arrays[array].hints.axes[axis].spans |= (uint32_t)1 << cell[axis].axis;
}

void ash_trace_set(ash_trace *trace, int array, const ash_token *macro)
{
    bool plain = !trace->skips && !trace->settled;
    const ash_token *at = macro + 2;
    for (int axis = 0; plain && axis < trace->rank; axis++, at += 2) {
        bool alone = at + 1 < trace->end && ash_token_is(at + 1, ",");
        const ash_variable *named = alone ? ash_trace_find(trace, at) : NULL;
        plain = named && named - trace->state.variables == trace->walk_variable + axis;
    }
    trace->source->arrays[array].hints.reckoned |= !plain;
    if (!trace->skips && !trace->alternatives)
        trace->state.set |= (uint32_t)1 << array;
}
