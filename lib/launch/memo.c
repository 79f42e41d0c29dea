/* Memos: writing and repeating a kernel's latest launches. */
#include "lib/launch/memo.h"

#include <stdlib.h>
#include <string.h>

void ash_memos_free(ash_memos *memos)
{
    for (int i = 0; i < ASH_MEMOS; i++)
        free(memos->memos[i].key);
}

static bool has_key(const ash_memo *memo, const ash_memo_key *key)
{
    const char *at = memo->key;
    bool same = memo->key_bytes == key->bytes;
    for (size_t i = 0; same && i < key->count; at += key->parts[i++].bytes)
        same = memcmp(at, key->parts[i].data, key->parts[i].bytes) == 0;
    return same;
}

static ashlar_status repeat(ash_run *run, const ash_memo *memo, ash_memo_value *pass_value,
                            const void *call)
{
    ash_args args;
    ash_args_init(&args);
    const char *data = memo->data;
    for (cl_uint i = 0; i < memo->kernel->parameter_count; i++) {
        const ash_memo_arg *arg = &memo->args[i];
        if (arg->use.block)
            ash_args_block(&args, arg->use.block, arg->use.writes);
        else if (arg->is_local)
            ash_args_local(&args, arg->bytes);
        else if (arg->bytes)
            ash_args_value(&args, data, arg->bytes);
        else
            ASH_TRY(pass_value(call, &memo->kernel->parameters[i], &args));
        data += arg->is_local ? 0 : arg->bytes;
    }
    return ash_enqueue_kernel(run, memo->kernel, &args, &memo->range);
}

static bool claim(ash_memos *memos, const ash_memo_key *key)
{
    return key->count > 0 && key->count <= ASH_MEMO_KEY_PARTS &&
           !atomic_exchange_explicit(&memos->busy, true, memory_order_acquire);
}

static void unclaim(ash_memos *memos)
{
    atomic_store_explicit(&memos->busy, false, memory_order_release);
}

ashlar_status ash_memo_launch(ash_run *run, ash_memos *memos, const ash_memo_key *key,
                              ash_memo_value *pass_value, const void *call, bool *found)
{
    *found = false;
    if (!claim(memos, key))
        return ASHLAR_OK;
    const ash_memo *memo = memos->memos;
    while (memo < memos->memos + ASH_MEMOS && !has_key(memo, key))
        memo++;
    *found = memo < memos->memos + ASH_MEMOS;
    ashlar_status status = *found ? repeat(run, memo, pass_value, call) : ASHLAR_OK;
    unclaim(memos);
    return status;
}

/* False if they do not fit. */
static bool copy_args(ash_memo *memo, const ash_args *args, uint64_t values)
{
    const ash_block_use *use = args->uses;
    size_t data_bytes = 0;
    for (size_t i = 0; i < args->count; i++) {
        size_t bytes = args->items[i].bytes;
        memo->args[i] = (ash_memo_arg){0};
        if (values >> i & 1)
            continue;
        if (use < args->uses + args->use_count && args->items[i].value == &use->block->buffer) {
            memo->args[i].use = *use++;
        } else if (!args->items[i].value) {
            memo->args[i] = (ash_memo_arg){.bytes = (uint32_t)bytes, .is_local = true};
        } else if (bytes <= sizeof memo->data - data_bytes) {
            memo->args[i].bytes = (uint32_t)bytes;
            memcpy(memo->data + data_bytes, args->items[i].value, bytes);
            data_bytes += bytes;
        } else {
            return false;
        }
    }
    return true;
}

static bool copy_key(ash_memo *memo, const ash_memo_key *key)
{
    char *at = realloc(memo->key, key->bytes);
    if (!at)
        return false;
    memo->key = at;
    for (size_t i = 0; i < key->count; at += key->parts[i++].bytes)
        memcpy(at, key->parts[i].data, key->parts[i].bytes);
    return true;
}

void ash_memo_write(ash_memos *memos, const ash_memo_key *key, ash_kernel *kernel,
                    const ash_args *args, uint64_t values, const ash_range *range)
{
    if (args->count > ASH_MEMO_ARGS || args->count != kernel->parameter_count || !claim(memos, key))
        return;
    ash_memo *memo = &memos->memos[memos->written++ % ASH_MEMOS];
    memo->kernel = kernel;
    memo->range = *range;
    memo->key_bytes = copy_args(memo, args, values) && copy_key(memo, key) ? key->bytes : 0;
    unclaim(memos);
}
