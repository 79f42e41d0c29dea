/* How many of a call's steps each kernel takes, where its arrays stay in place. */
#include "lib/launch/pace.h"

#include "lib/base/number.h"
#include "lib/device/clock.h"
#include "lib/launch/levels.h"
#include "lib/launch/run_call.h"
#include "lib/move/copy.h"

/* It is the same after the arrays have changed places. */
static uint64_t key_of(const ash_call *call, int depth)
{
    uint64_t key = (uint64_t)depth;
    for (int i = 0; i < call->task.binding_count; i++) {
        const ash_binding *binding = &call->task.bindings[i];
        const ash_store *store = binding->part.store;
        uint64_t kind =
            store->type->digest ^ store->shards->layout->digest ^ (uintptr_t)store->shards->device;
        key += ash_digest(kind, store->shape.extent,
                          (size_t)store->shape.rank * sizeof *store->shape.extent);
        key += ash_digest((uint64_t)i, &binding->boundary, sizeof binding->boundary);
    }
    return key;
}

static ash_verdict *kept_verdict(ashlar_kernel *kernel, uint64_t key)
{
    return &kernel->verdicts[key % ASH_COUNT(kernel->verdicts)];
}

ash_pace ash_pace_start(const ash_call *call)
{
    ash_pace pace = {ash_levels_depth(call)};
    pace.judged = pace.deepest > 1 && !call->stepping.depth;
    if (!pace.judged)
        return pace;
    uint64_t key = key_of(call, pace.deepest);
    pthread_mutex_lock(&call->kernel->lock);
    const ash_verdict *kept = kept_verdict(call->kernel, key);
    pace.verdict = kept->key == key ? *kept : (ash_verdict){key};
    pthread_mutex_unlock(&call->kernel->lock);
    return pace;
}

int ash_pace_next(const ash_pace *pace, int64_t left)
{
    bool wanted = !pace->judged || ash_verdict_wants_pass(&pace->verdict);
    return pace->unpaired || (wanted && ash_levels_passes(pace->deepest, left)) ? pace->deepest : 1;
}

/* Stands in for the swap that the second pass of a pair would have made. */
static ashlar_status move_over(ash_run *run, ash_step *step)
{
    int slot = 0;
    while (step->bindings[slot].access == ASHLAR_READ)
        slot++;
    const ash_part *to = &step->bindings[slot].part;
    ash_store_written(to->store);
    ASH_TRY(ash_copy(run, to, &step->bindings[step->call.stepping.partner[slot]].part));
    ash_step_swap(step);
    return ASHLAR_OK;
}

ashlar_status ash_pace_take(ash_run *run, ash_step *step, ash_pace *pace, int depth, bool *taken)
{
    const ash_call *call = &step->call;
    bool timed = pace->judged && ash_verdict_is_open(&pace->verdict);
    double start_s = timed ? ash_now_s() : 0;
    *taken = true;
    ASH_TRY(depth > 1 ? ash_levels_launch(run, call, depth, taken) : ash_call_run(run, call));
    if (!*taken) {
        ASH_TRY(pace->unpaired ? move_over(run, step) : ASHLAR_OK);
        *pace = (ash_pace){1};
        return ASHLAR_OK;
    }
    pace->unpaired ^= depth % 2 == 0;
    if (!timed)
        return ASHLAR_OK;
    ASH_TRY(ash_run_catch_up(run, 0));
    ash_verdict_note(&pace->verdict, depth, ash_now_s() - start_s);
    pthread_mutex_lock(&call->kernel->lock);
    *kept_verdict(call->kernel, pace->verdict.key) = pace->verdict;
    pthread_mutex_unlock(&call->kernel->lock);
    return ASHLAR_OK;
}
