/* A chain: one job for several calls in a row, each with all its steps. */
#include "lib/launch/chain.h"

#include "lib/launch/depth.h"
#include "lib/launch/narrow.h"
#include "lib/launch/pass.h"
#include "lib/launch/read_call.h"
#include "lib/launch/run_call.h"
#include "lib/launch/stand_in.h"
#include "lib/launch/steps.h"

#include <stdlib.h>

typedef struct chain {
    ash_job job;
    int count;
    ash_call *links[ASHLAR_MAX_DEPTH];
    size_t use_count; /* past the job's come the transient arrays, which it only keeps alive */
    ash_use uses[];
} chain;

/* What one run of a chain changes. */
typedef struct running {
    ash_tally tally;
    ash_step *links[ASHLAR_MAX_DEPTH];
    ash_stand_ins stand_ins;
    ash_pass_plan plan;
} running;

static ashlar_status run_as_one_pass(ash_run *run, running *r, int count, bool *ran)
{
    int counts[ASHLAR_MAX_DEPTH];
    for (int i = 0; i < count; i++) {
        const ash_stepping *stepping = &r->links[i]->call.stepping;
        if (stepping->count > (stepping->depth ? stepping->depth : ASHLAR_MAX_DEPTH))
            return ASHLAR_OK;
        counts[i] = (int)stepping->count;
    }
    r->tally.current = r->tally.total;
    if (count == 1 || r->links[0]->call.stepping.depth == 1 ||
        !ash_pass_plan_make(&r->plan, r->links, counts, count) || !ash_depth_suits_chain(&r->plan))
        return ASHLAR_OK;
    return ash_pass_run(run, &r->plan, r->links, ran);
}

static ashlar_status run_links(ash_run *run, const chain *all, running *r)
{
    r->tally = (ash_tally){all->links[0]->task.progress, all->links[0]->task.progress_user};
    for (int i = 0; i < all->count; i++) {
        if (!(r->links[i] = ash_step_create(all->links[i])))
            return ASH_FAIL_MEMORY();
        ASH_TRY(ash_narrow_step(r->links[i]));
        r->links[i]->call.task.progress = ash_tally_tell;
        r->links[i]->call.task.progress_user = &r->tally;
        r->tally.total += ash_tally_weight(all->links[i], all->links[i]->stepping.count);
    }
    bool ran = false;
    ASH_TRY(run_as_one_pass(run, r, all->count, &ran));
    if (ran)
        return ASHLAR_OK;
    ASH_TRY(ash_stand_ins_bind(run, r->links, all->count, &r->stand_ins));
    for (int i = 0; i < all->count; i++)
        ASH_TRY(ash_steps_run(run, r->links[i], &r->plan, &r->tally));
    return ASHLAR_OK;
}

static ashlar_status run_chain(const ash_job *job, ash_run *run)
{
    const chain *all = (const chain *)job;
    running *r = calloc(1, sizeof *r);
    if (!r)
        return ASH_FAIL_MEMORY();
    ashlar_status status = run_links(run, all, r);
    ash_stand_ins_release(&r->stand_ins);
    for (int i = 0; i < all->count; i++)
        free(r->links[i]);
    free(r);
    return status;
}

static void destroy(ash_job *job)
{
    chain *all = (chain *)job;
    for (size_t i = all->job.use_count; i < all->use_count; i++)
        ash_resource_release(all->uses[i].resource);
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
    all->use_count = use_count;
    for (int i = 0; i < count; i++) {
        const ash_call *link = all->links[i] = links[i];
        for (size_t slot = 0; slot < link->job.use_count; slot++) {
            ash_use use = link->uses[slot];
            if (use.access == ASHLAR_READ && link->stepping.count > 1 &&
                link->stepping.partner[slot] >= 0)
                use.access = ASHLAR_UPDATE;
            bool kept = transients && use.resource->transient;
            if (kept)
                ash_resource_retain(use.resource);
            all->uses[kept ? --use_count : all->job.use_count++] = use;
        }
    }
    return ash_submit(&all->job, async);
}
