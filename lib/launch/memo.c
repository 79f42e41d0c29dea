/* Memos: keying, writing and repeating a kernel's latest launches. */
#include "lib/launch/call.h"
#include "lib/launch/value.h"

#include <string.h>

/* The most words for a call without its values and bindings, and for a binding without its
 * constant. */
#define CALL_WORDS (2 + 3 * ASHLAR_MAX_RANK + 3 * 3)
#define BINDING_WORDS(view) (3 + 7 * (size_t)(view)->base_rank)

static int64_t pair(int high, int low)
{
    return (int64_t)high * ((int64_t)1 << 32) + low;
}

/* A block serves one shard for life, so its serial stands for the type, layout and device too. */
static int64_t *add_binding(int64_t *at, const ash_binding *binding)
{
    const ash_store *store = binding->part.store;
    const ash_view *view = &binding->part.view;
    *at++ = (int64_t)store->shards->segments[0]->serial;
    *at++ = pair((int)binding->access, (int)binding->boundary);
    *at++ = pair(view->shape.rank, 2 * store->foreign + binding->declared);
    for (int axis = 0; axis < view->base_rank; axis++)
        *at++ = view->start[axis];
    for (int axis = 0; axis < view->shape.rank; axis++) {
        const ashlar_reach_axis *rule = &binding->axes[axis];
        *at++ = view->shape.extent[axis];
        *at++ = view->step[axis];
        *at++ = pair(view->axis[axis], rule->follows);
        if (!binding->declared)
            continue;
        *at++ = rule->below;
        *at++ = rule->above;
        *at++ = pair(rule->scale, rule->divisor);
    }
    return at;
}

static int64_t *add_launch(int64_t *at, const ash_call *call)
{
    const ash_task *task = &call->task;
    *at++ = pair(task->rank, task->shard);
    *at++ = pair((int)call->range.dimensions, (int)call->value_count);
    for (int axis = 0; axis < task->rank; axis++) {
        *at++ = task->box.origin[axis];
        *at++ = task->box.extent[axis];
        *at++ = pair(call->traversal.group[axis], call->traversal.cells[axis]);
    }
    for (cl_uint i = 0; i < call->range.dimensions; i++) {
        *at++ = (int64_t)call->range.global[i];
        *at++ = (int64_t)call->range.local[i];
        *at++ = (int64_t)call->range.offset[i];
    }
    for (size_t i = 0; i < call->value_count; i++)
        *at++ = call->values[i].type ? (int64_t)call->values[i].type->digest : 0;
    return at;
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
    key->count = 0;
    if (!is_plain(call) || CALL_WORDS + call->value_count > ASH_MEMO_KEY_WORDS)
        return;
    const int64_t *end = key->words + ASH_MEMO_KEY_WORDS;
    int64_t *at = add_launch(key->words, call);
    for (int i = 0; i < call->task.binding_count; i++) {
        const ash_binding *binding = &call->task.bindings[i];
        bool has_constant = binding->boundary == ASHLAR_CONSTANT;
        size_t constant_bytes = has_constant ? ash_argument_bytes(binding->part.store->type) : 0;
        size_t constant_words = (constant_bytes + sizeof *at - 1) / sizeof *at;
        if (BINDING_WORDS(&binding->part.view) + constant_words > (size_t)(end - at))
            return;
        at = add_binding(at, binding);
        if (has_constant) {
            at[constant_words - 1] = 0;
            memcpy(at, call->constants[i], constant_bytes);
            at += constant_words;
        }
    }
    key->count = (size_t)(at - key->words);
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
