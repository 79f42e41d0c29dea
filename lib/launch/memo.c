/* Memos: keying, writing and repeating a kernel's latest launches. */
#include "lib/base/number.h"
#include "lib/launch/call.h"
#include "lib/launch/value.h"

#include <string.h>

static void add(ash_memo_key *key, int64_t word)
{
    if (key->count < ASH_MEMO_KEY_WORDS)
        key->words[key->count] = word;
    key->count++;
}

static int64_t pair(int high, int low)
{
    return (int64_t)high * ((int64_t)1 << 32) + low;
}

static void add_bytes(ash_memo_key *key, const char *data, size_t bytes)
{
    for (size_t done = 0; done < bytes; done += sizeof(int64_t)) {
        int64_t word = 0;
        memcpy(&word, data + done, ASH_MIN(bytes - done, sizeof word));
        add(key, word);
    }
}

/* A block serves one shard for life, so its serial stands for the type, layout and device too. */
static void add_binding(ash_memo_key *key, const ash_binding *binding, const void *constant)
{
    const ash_store *store = binding->part.store;
    const ash_view *view = &binding->part.view;
    add(key, (int64_t)store->shards->segments[0]->serial);
    add(key, pair((int)binding->access, (int)binding->boundary));
    add(key, pair(view->shape.rank, 2 * store->foreign + binding->declared));
    for (int axis = 0; axis < view->base_rank; axis++)
        add(key, view->start[axis]);
    for (int axis = 0; axis < view->shape.rank; axis++) {
        const ashlar_reach_axis *rule = &binding->axes[axis];
        add(key, view->shape.extent[axis]);
        add(key, view->step[axis]);
        add(key, pair(view->axis[axis], rule->follows));
        if (!binding->declared)
            continue;
        add(key, rule->below);
        add(key, rule->above);
        add(key, pair(rule->scale, rule->divisor));
    }
    if (binding->boundary == ASHLAR_CONSTANT)
        add_bytes(key, constant, ash_argument_bytes(store->type));
}

/* Whether every array is one shard on the device, with no halo to keep and no other process. */
static bool is_plain(const ash_call *call)
{
    const ash_task *task = &call->task;
    bool plain = !call->checked && !call->inquiry && !task->remote && !ash_task_blocks(task);
    for (int i = 0; i < task->binding_count; i++)
        plain &= !task->bindings[i].part.store->peers;
    return plain;
}

void ash_memo_key_of(const ash_call *call, ash_memo_key *key)
{
    const ash_task *task = &call->task;
    key->count = 0;
    if (!is_plain(call))
        return;
    add(key, pair(task->rank, task->shard));
    add(key, pair((int)call->range.dimensions, (int)call->value_count));
    for (int axis = 0; axis < task->rank; axis++) {
        add(key, task->box.origin[axis]);
        add(key, task->box.extent[axis]);
        add(key, pair(call->traversal.group[axis], call->traversal.cells[axis]));
    }
    for (cl_uint i = 0; i < call->range.dimensions; i++) {
        add(key, (int64_t)call->range.global[i]);
        add(key, (int64_t)call->range.local[i]);
        add(key, (int64_t)call->range.offset[i]);
    }
    for (size_t i = 0; i < call->value_count; i++)
        add(key, call->values[i].type ? (int64_t)call->values[i].type->digest : 0);
    for (int i = 0; i < task->binding_count; i++)
        add_binding(key, &task->bindings[i], call->constants[i]);
    if (key->count > ASH_MEMO_KEY_WORDS)
        key->count = 0;
}

static const ash_memo *find(const ash_memos *memos, const ash_memo_key *key)
{
    for (const ash_memo *memo = memos->memos; memo < memos->memos + ASH_MEMOS; memo++)
        if (memo->key.count == key->count &&
            memcmp(memo->key.words, key->words, key->count * sizeof *key->words) == 0)
            return memo;
    return NULL;
}

static ashlar_status repeat(ash_run *run, const ash_call *call, const ash_memo *memo)
{
    ash_args args;
    ash_args_init(&args);
    const char *data = memo->data;
    for (cl_uint i = 0; i < memo->kernel->parameter_count; i++) {
        const ash_memo_arg *arg = &memo->args[i];
        if (arg->use.block)
            ash_args_block(&args, arg->use.block, arg->use.writes);
        else if (arg->bytes)
            ash_args_value(&args, data, arg->bytes);
        else
            ASH_TRY(ash_value_pass(call, &memo->kernel->parameters[i], &args));
        data += arg->bytes;
    }
    return ash_enqueue_kernel(run, memo->kernel, &args, &memo->range);
}

static bool claim(ash_memos *memos, const ash_memo_key *key)
{
    return key->count > 0 && !atomic_exchange_explicit(&memos->busy, true, memory_order_acquire);
}

static void unclaim(ash_memos *memos)
{
    atomic_store_explicit(&memos->busy, false, memory_order_release);
}

ashlar_status ash_memo_launch(ash_run *run, const ash_call *call, const ash_memo_key *key,
                              bool *found)
{
    ash_memos *memos = &call->kernel->memos;
    *found = false;
    if (!claim(memos, key))
        return ASHLAR_OK;
    const ash_memo *memo = find(memos, key);
    ashlar_status status = memo ? repeat(run, call, memo) : ASHLAR_OK;
    unclaim(memos);
    *found = memo != NULL;
    return status;
}

/* False if they do not fit, or if a value is left over, as it would then go unchecked. */
static bool copy_args(ash_memo *memo, const ash_args *args, uint64_t values, size_t value_count)
{
    const ash_block_use *use = args->uses;
    size_t data_bytes = 0;
    for (size_t i = 0; i < args->count; i++) {
        size_t bytes = args->items[i].bytes;
        memo->args[i] = (ash_memo_arg){0};
        if (values >> i & 1) {
            value_count--;
        } else if (use < args->uses + args->use_count &&
                   args->items[i].value == &use->block->buffer) {
            memo->args[i].use = *use++;
        } else if (bytes <= sizeof memo->data - data_bytes) {
            memo->args[i].bytes = (uint16_t)bytes;
            memcpy(memo->data + data_bytes, args->items[i].value, bytes);
            data_bytes += bytes;
        } else {
            return false;
        }
    }
    return value_count == 0;
}

void ash_memo_write(const ash_call *call, const ash_memo_key *key, ash_kernel *kernel,
                    const ash_args *args, uint64_t values, const ash_range *range)
{
    ash_memos *memos = &call->kernel->memos;
    if (args->count > ASH_MEMO_ARGS || args->count != kernel->parameter_count || !claim(memos, key))
        return;
    ash_memo *memo = &memos->memos[memos->written++ % ASH_MEMOS];
    memo->kernel = kernel;
    memo->range = *range;
    memo->key.count = copy_args(memo, args, values, call->value_count) ? key->count : 0;
    memcpy(memo->key.words, key->words, key->count * sizeof *key->words);
    unclaim(memos);
}
