/* A chain: one job for several calls in a row, each with all its steps. */
#include "lib/launch/chain.h"

#include "lib/launch/read_call.h"
#include "lib/launch/run_call.h"
#include "lib/launch/steps.h"

#include <stdlib.h>

typedef struct chain {
    ash_job job;
    int count;
    ash_call *links[ASHLAR_MAX_DEPTH];
    ash_use uses[];
} chain;

static ashlar_status run_chain(const ash_job *job, ash_run *run)
{
    const chain *all = (const chain *)job;
    ash_tally tally = {all->links[0]->task.progress, all->links[0]->task.progress_user};
    for (int i = 0; i < all->count; i++)
        tally.total += ash_tally_weight(all->links[i], all->links[i]->stepping.count);
    for (int i = 0; i < all->count; i++) {
        ash_step *step = ash_step_create(all->links[i]);
        if (!step)
            return ASH_FAIL_MEMORY();
        ashlar_status status = ash_steps_run(run, step, &tally);
        free(step);
        ASH_TRY(status);
    }
    return ASHLAR_OK;
}

static void destroy(ash_job *job)
{
    chain *all = (chain *)job;
    for (int i = 0; i < all->count; i++)
        ash_call_free(all->links[i]);
    free(all);
}

static ashlar_status result_of(const ash_job *job, ashlar_array **array)
{
    const chain *all = (const chain *)job;
    return ash_call_result(all->links[all->count - 1], array);
}

ashlar_status ash_chain_submit(ash_call *const *links, int count, bool transients,
                               const ashlar_async *async)
{
    (void)transients;
    size_t use_count = 0;
    for (int i = 0; i < count; i++)
        use_count += links[i]->job.use_count;
    chain *all = malloc(sizeof *all + use_count * sizeof(ash_use));
    if (!all) {
        for (int i = 0; i < count; i++)
            ash_call_free(links[i]);
        return ASH_FAIL_MEMORY();
    }
    all->job = (ash_job){links[0]->job.context, all->uses,          .blocks = true,
                         .run = run_chain,      .destroy = destroy, .result = result_of};
    all->count = count;
    for (int i = 0; i < count; i++) {
        const ash_call *link = all->links[i] = links[i];
        for (size_t slot = 0; slot < link->job.use_count; slot++) {
            ash_use *use = &all->uses[all->job.use_count++];
            *use = link->uses[slot];
            if (use->access == ASHLAR_READ && link->stepping.count > 1 &&
                link->stepping.partner[slot] >= 0)
                use->access = ASHLAR_UPDATE;
        }
    }
    return ash_submit(&all->job, async);
}
