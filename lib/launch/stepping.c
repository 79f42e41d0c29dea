/* Stepping: reading how a call repeats, and following it from step to step. */
#include "lib/launch/stepping.h"

#include "lib/base/box.h"
#include "lib/base/params.h"
#include "lib/launch/run_call.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t"

/* Reads one name of `swap`, up to `end`. The text may stop in place of a comma. */
static ashlar_status read_name(const ash_call *call, const char *swap, const char **at, char end,
                               int *slot)
{
    const char *name = *at + strspn(*at, BLANKS);
    size_t length = strcspn(name, ":," BLANKS);
    *at = name + length + strspn(name + length, BLANKS);
    if (!length || (**at != end && (end == ':' || **at)))
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                        "`swap` is \"%s\", but must be pairs of names, as in \"src:dst,a:b\"",
                        swap);
    for (*slot = 0; *slot < call->task.binding_count; ++*slot) {
        const char *known = call->task.bindings[*slot].name;
        if (strlen(known) == length && memcmp(known, name, length) == 0)
            return ASHLAR_OK;
    }
    return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "`swap` names '%.*s', but kernel '%s' has no such array",
                    (int)length, name, call->kernel->source.name);
}

static ashlar_status check_pair(const ash_task *task, const ash_binding *a, const ash_binding *b)
{
    const ash_store *first = a->part.store;
    const ash_store *second = b->part.store;
    const ashlar_shape *shapes[] = {&a->part.view.shape, &b->part.view.shape};
    if (a == b)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "`swap` pairs '%s' with itself", a->name);
    if (first->type->digest != second->type->digest || !ash_shape_equal(shapes[0], shapes[1]))
        return ASH_FAIL(
            ASHLAR_ERROR_ARGUMENT,
            "'%s' is %s of %s and '%s' is %s of %s, so they cannot change places", a->name,
            ash_format(shapes[0]->rank, shapes[0]->extent, "x").text, first->type->name, b->name,
            ash_format(shapes[1]->rank, shapes[1]->extent, "x").text, second->type->name);
    if (!first->peers != !second->peers ||
        (task->shard >= 0 && first->shard_count != second->shard_count))
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                        "'%s' and '%s' are not split alike, so they cannot change places here",
                        a->name, b->name);
    return ASHLAR_OK;
}

/* Any array that changes places may come to be written. */
static ashlar_status check_alone(const ash_task *task, const ash_binding *binding)
{
    for (const ash_binding *at = task->bindings; at < task->bindings + task->binding_count; at++)
        if (at != binding && at->part.store == binding->part.store &&
            ash_view_overlap(&at->part.view, &binding->part.view))
            return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                            "'%s' and '%s' share cells, so neither can change places",
                            binding->name, at->name);
    return ASHLAR_OK;
}

static ashlar_status read_swap(const char *swap, ash_call *call)
{
    const ash_task *task = &call->task;
    int8_t *partner = call->stepping.partner;
    for (int i = 0; i < task->binding_count; i++)
        partner[i] = (int8_t)i;
    for (const char *at = swap;; at++) {
        int a = 0;
        int b = 0;
        ASH_TRY(read_name(call, swap, &at, ':', &a));
        at++;
        ASH_TRY(read_name(call, swap, &at, ',', &b));
        ASH_TRY(check_pair(task, &task->bindings[a], &task->bindings[b]));
        int8_t held = partner[a];
        partner[a] = partner[b];
        partner[b] = held;
        if (!*at)
            break;
    }
    for (int i = 0; i < task->binding_count; i++)
        if (partner[i] == i)
            partner[i] = -1;
        else
            ASH_TRY(check_alone(task, &task->bindings[i]));
    return ASHLAR_OK;
}

/* How far an integer is below the greatest of its type. */
static uint64_t headroom_of(const ash_value *value)
{
    uint64_t bits = 0;
    memcpy(&bits, value->data, value->bytes);
    uint64_t mask = UINT64_MAX >> (64 - 8 * value->bytes);
    return ((value->type->kind == ASHLAR_KIND_SIGNED ? mask >> 1 : mask) - bits) & mask;
}

static ashlar_status read_counter(const ashlar_launch_params *params, ash_call *call)
{
    const char *name = params->counter;
    for (size_t i = 0; i < params->arg_count; i++) {
        ashlar_arg arg;
        ASH_TRY(ASH_READ_ITEM(&arg, params->args, i));
        if (arg.compiled && strcmp(arg.name, name) == 0)
            return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "'%s' counts steps, so it cannot be compiled in",
                            name);
    }
    ash_value *value = call->values;
    while (value < call->values + call->value_count && strcmp(value->name, name) != 0)
        value++;
    if (value == call->values + call->value_count || !value->type ||
        value->type->kind > ASHLAR_KIND_UNSIGNED || value->type->components != 1)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                        "the counter '%s' must be an integer argument, with its first value", name);
    if ((uint64_t)(call->stepping.count - 1) > headroom_of(value))
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                        "the counter '%s' is of type %s, which %" PRId64 " steps would overflow",
                        name, value->type->name, call->stepping.count);
    value->counts = true;
    memcpy(&value->last, value->data, value->bytes);
    value->last += (uint64_t)(call->stepping.count - 1);
    call->stepping.counter = (int)(value - call->values);
    return ASHLAR_OK;
}

ashlar_status ash_stepping_read(const ashlar_launch_params *params, ash_call *call)
{
    if (params->steps < 0 || params->depth < 0 || params->depth > ASHLAR_MAX_DEPTH)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                        "a launch has %" PRId64 " steps at a depth of %d; neither can be negative, "
                        "and the depth can be up to %d",
                        params->steps, params->depth, ASHLAR_MAX_DEPTH);
    call->stepping = (ash_stepping){params->steps ? params->steps : 1, params->depth, -1};
    memset(call->stepping.partner, -1, sizeof call->stepping.partner);
    if (params->swap && *params->swap)
        ASH_TRY(read_swap(params->swap, call));
    return params->counter ? read_counter(params, call) : ASHLAR_OK;
}

void ash_stepping_swap(const ash_stepping *stepping, int binding_count, ash_part *parts)
{
    ash_part before[ASHLAR_MAX_BINDINGS];
    memcpy(before, parts, (size_t)binding_count * sizeof *parts);
    for (int i = 0; i < binding_count; i++)
        if (stepping->partner[i] >= 0)
            parts[i] = before[stepping->partner[i]];
}

ash_step *ash_step_create(const ash_call *call)
{
    ash_step *step = malloc(sizeof *step + call->value_count * sizeof(ash_value));
    if (!step)
        return NULL;
    step->call = *call;
    ash_task *task = &step->call.task;
    task->bindings =
        memcpy(step->bindings, task->bindings, (size_t)task->binding_count * sizeof(ash_binding));
    step->call.values = memcpy(step->values, call->values, call->value_count * sizeof(ash_value));
    for (int i = 0; i < task->binding_count; i++)
        if (step->bindings[i].spread_driver)
            step->bindings[i].spread_driver = &step->bindings[task->anchor].part;
    step->counter = 0;
    if (call->stepping.counter >= 0) {
        ash_value *value = &step->values[call->stepping.counter];
        value->data = memcpy(&step->counter, value->data, value->bytes);
    }
    step->call.job.blocks = ash_call_blocks(&step->call);
    return step;
}

void ash_step_swap(ash_step *step)
{
    int count = step->call.task.binding_count;
    ash_part parts[ASHLAR_MAX_BINDINGS];
    for (int i = 0; i < count; i++)
        parts[i] = step->bindings[i].part;
    ash_stepping_swap(&step->call.stepping, count, parts);
    for (int i = 0; i < count; i++)
        step->bindings[i].part = parts[i];
    step->call.job.blocks = ash_call_blocks(&step->call);
}

void ash_step_count(ash_step *step, int64_t steps)
{
    step->counter += (uint64_t)steps;
}
