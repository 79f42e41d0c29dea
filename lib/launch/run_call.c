/* Running a call once: repeating a memo, or else spreading it and dispatching each piece. */
#include "lib/launch/run_call.h"

#include "lib/launch/dispatch.h"
#include "lib/launch/find_reach.h"
#include "lib/launch/footprint.h"
#include "lib/launch/value.h"

bool ash_call_blocks(const ash_call *call)
{
    bool blocks = ash_task_blocks(&call->task);
    for (int i = 0; i < call->task.binding_count; i++)
        blocks |= ash_footprint_may_report(call, i);
    return blocks;
}

/* Leaves the key empty unless every array is one shard on the device, with no halo to keep and no
 * other process. A block serves one shard for life, so its serial stands for the type, the layout
 * and the device too. */
static void derive_key(const ash_call *call, ash_memo_key *key)
{
    const ash_task *task = &call->task;
    bool plain = !call->job.blocks && !call->inquiry && !task->remote;
    for (int i = 0; i < task->binding_count; i++)
        plain &= !task->bindings[i].part.store->peers;
    key->count = key->bytes = 0;
    if (!plain)
        return;
    for (int i = 0; i < task->binding_count; i++) {
        const ash_store *store = task->bindings[i].part.store;
        const ashlar_block *block = store->shards->segments[0];
        ash_memo_key_add(key, &block->serial, sizeof block->serial);
        ash_memo_key_add(key, &store->foreign, sizeof store->foreign);
        if (task->bindings[i].boundary == ASHLAR_CONSTANT)
            ash_memo_key_add(key, call->constants[i], ash_argument_bytes(store->type));
    }
    ash_memo_key_add(key, task->bindings, (size_t)task->binding_count * sizeof *task->bindings);
    ash_memo_key_add(key, task, offsetof(ash_task, context));
    ash_memo_key_add(key, &call->plan, sizeof call->plan);
    ash_memo_key_add(key, &call->value_count, sizeof call->value_count);
    for (const ash_value *at = call->values; at < call->values + call->value_count; at++)
        if (at->type)
            ash_memo_key_add(key, &at->type->digest, sizeof at->type->digest);
}

static ashlar_status pass_value(const void *call, const ash_parameter *parameter, ash_args *args)
{
    return ash_value_pass(call, parameter, args);
}

ashlar_status ash_call_run(ash_run *run, const ash_call *call)
{
    ASH_TRY(ash_check_interrupt(run->interruptible));
    ash_memo_key key;
    derive_key(call, &key);
    bool found = false;
    ashlar_status status =
        ash_memo_launch(run, &call->kernel->memos, &key, pass_value, call, &found);
    if (!found)
        return ash_reach_is_to_find(call) ? ash_reach_find_and_launch(run, call)
                                          : ash_dispatch_call(run, call, &key);
    ash_task_done(&call->task, status);
    return status;
}

ashlar_status ash_call_result(const ash_call *call, ashlar_array **array)
{
    for (int i = 0; i < call->task.binding_count; i++)
        if (call->task.bindings[i].access != ASHLAR_READ)
            return ash_array_from_part(&call->task.bindings[i].part, array);
    return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "kernel '%s' writes no array",
                    call->kernel->source.name);
}
