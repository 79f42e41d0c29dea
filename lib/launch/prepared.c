/* Prepared calls: telling whether a launch is like an earlier one, and lending that one's call. */
#include "lib/launch/prepared.h"

#include "lib/base/number.h"
#include "lib/base/params.h"
#include "lib/launch/read_call.h"
#include "lib/launch/value.h"

#include <stdlib.h>
#include <string.h>

/* A launch with more arguments is read every time. */
#define MAX_ARGS 24

_Static_assert(sizeof(ashlar_arg) - offsetof(ashlar_arg, overrides) <= sizeof(void *) &&
                   sizeof(ashlar_launch_params) - offsetof(ashlar_launch_params, depth) <=
                       sizeof(void *),
               "a signature must cover every member");

/* All that reading a launch depends on, but for the bytes of its values. It is put together member
 * by member, since the caller's padding is undefined. */
typedef struct signature {
    size_t count; /* of words, which is past the most if the launch can have no signature */
    uint64_t words[ASH_SIGNATURE_WORDS];
    uint64_t tag;
    ashlar_arg args[MAX_ARGS];
} signature;

static void add(signature *s, uint64_t word)
{
    if (s->count < ASH_SIGNATURE_WORDS)
        s->words[s->count] = word;
    s->count++;
}

/* The last word has a zero as its top byte, and no other has. */
static void add_name(signature *s, const char *name)
{
    uint64_t word = 0;
    for (size_t i = 0; name[i] && s->count <= ASH_SIGNATURE_WORDS; i++) {
        word = word << 8 | (unsigned char)name[i];
        if (i % 8 == 7) {
            add(s, word);
            word = 0;
        }
    }
    add(s, word);
}

static bool add_reach(signature *s, const ashlar_reach *reach)
{
    if ((unsigned)reach->rank > ASHLAR_MAX_RANK)
        return false;
    add(s, (uint64_t)reach->around);
    add(s, (uint64_t)reach->rank);
    for (const ashlar_reach_axis *at = reach->axes; at < reach->axes + reach->rank; at++) {
        add(s, (uint64_t)at->follows);
        add(s, (uint64_t)at->below);
        add(s, (uint64_t)at->above);
        add(s, (uint64_t)at->scale << 32 | (uint32_t)at->divisor);
    }
    return true;
}

static bool add_arg(signature *s, const ashlar_arg *arg)
{
    if (!arg->name || arg->compiled || arg->cl_buffer || arg->touches ||
        (arg->array && (arg->value || !arg->array->serial)))
        return false;
    add_name(s, arg->name);
    add(s, (uint64_t)arg->access << 32 | (uint32_t)arg->boundary);
    add(s, (uint64_t)arg->combine << 32 |
               (unsigned)(arg->texture | arg->infer << 1 | arg->overrides << 2 | !arg->value << 3 |
                          !arg->reach << 4));
    add(s, arg->type ? arg->type->digest : 0);
    add(s, arg->local_bytes);
    uint64_t serial = arg->array ? arg->array->serial : 0;
    add(s, serial);
    s->tag = 31 * s->tag + serial;
    return !arg->reach || add_reach(s, arg->reach);
}

static bool sign(signature *s, const ashlar_launch_params *params)
{
    if (params->arg_count > MAX_ARGS || !params->args || params->box || params->shard ||
        params->progress || (uint64_t)params->steps > 1 || params->swap || params->counter ||
        params->depth)
        return false;
    s->count = s->tag = 0;
    add(s, params->arg_count << 1 | params->checked);
    add(s, (uint64_t)params->dimensions);
    for (int i = 0; i < ASH_MIN(params->dimensions, 3); i++) {
        add(s, params->global[i]);
        add(s, params->local[i]);
        add(s, params->offset[i]);
    }
    for (size_t i = 0; i < params->arg_count; i++)
        if (ASH_READ_ITEM(&s->args[i], params->args, i) != ASHLAR_OK || !add_arg(s, &s->args[i]))
            return false;
    return s->count <= ASH_SIGNATURE_WORDS;
}

static bool claim(ash_prepared *slot)
{
    return !atomic_exchange_explicit(&slot->busy, true, memory_order_acquire);
}

static void unclaim(ash_prepared *slot)
{
    atomic_store_explicit(&slot->busy, false, memory_order_release);
}

static ash_call *find(ashlar_kernel *kernel, const signature *s, const ashlar_traversal *traversal)
{
    for (ash_prepared *at = kernel->prepared; at < kernel->prepared + ASH_PREPARED_CALLS; at++) {
        if (atomic_load_explicit(&at->tag, memory_order_relaxed) != s->tag || !claim(at))
            continue;
        if (at->count == s->count && !memcmp(at->words, s->words, s->count * sizeof *s->words) &&
            !memcmp(&at->call->plan.traversal, traversal, sizeof *traversal))
            return at->call;
        unclaim(at);
    }
    return NULL;
}

static void keep(ashlar_kernel *kernel, const signature *s, ash_call *call)
{
    ash_prepared *slot = &kernel->prepared[kernel->prepared_count++ % ASH_PREPARED_CALLS];
    if (!claim(slot))
        return;
    free(slot->call);
    slot->call = call;
    slot->count = s->count;
    memcpy(slot->words, s->words, s->count * sizeof *s->words);
    atomic_store_explicit(&slot->tag, s->tag, memory_order_relaxed);
    call->home = slot;
}

ashlar_status ash_prepared_take(ashlar_kernel *kernel, const ashlar_launch_params *params,
                                ash_call **call)
{
    signature s;
    bool is_signed = sign(&s, params);
    ash_call *found = is_signed ? find(kernel, &s, &params->traversal) : NULL;
    if (!found) {
        ASH_TRY(ash_call_create(kernel, params, NULL, call));
        if (is_signed)
            keep(kernel, &s, *call);
        return ASHLAR_OK;
    }
    ash_user_kernel_retain(kernel);
    ash_value *value = found->values;
    /* Reading cannot fail, as it did not for these arguments before. */
    for (const ashlar_arg *arg = s.args; arg < s.args + params->arg_count; arg++)
        if (!arg->array) {
            (void)ash_value_read(arg, (void *)value->data, value);
            value++;
        }
    *call = found;
    return ASHLAR_OK;
}

void ash_prepared_return(ash_call *call)
{
    if (!call->home) {
        ash_call_free(call);
        return;
    }
    ashlar_kernel *kernel = call->kernel;
    for (size_t i = 0; i < call->value_count; i++)
        ash_value_release(&call->values[i]);
    unclaim(call->home);
    ash_user_kernel_drop(kernel);
}
