/* `tune`: the pick of a search with the default time limit against that of an exhaustive one. */
#include "tools/bench/tuned.h"

static const struct workload {
    const char *name;
    ashlar_status (*make)(bench *rig, int64_t edge, tuned_job *job);
} workloads[] = {{"rays", tuned_rays}, {"stencil", tuned_stencil}, {"transpose", tuned_transpose}};

static ashlar_status run_round(void *user)
{
    const tuned_job *job = user;
    for (size_t i = 0; i < job->count; i++)
        BENCH_TRY(tuned_launch(job, i));
    return ASHLAR_OK;
}

static ashlar_status check_round(void *user)
{
    const tuned_job *job = user;
    for (size_t i = 0; i < job->count; i++)
        BENCH_TRY(tuned_check(job, i, TUNED_TOLERANCE));
    return ASHLAR_OK;
}

/* The quick search goes first, so that it finds nothing built. */
static ashlar_status compare(bench *rig, const struct workload *work)
{
    tuned_job job, quick, thorough;
    BENCH_TRY(work->make(rig, rig->small ? rig->edge : rig->edge / (rig->gpu ? 2 : 4), &job));
    BENCH_TRY(tuned_search(&job, (ashlar_tune_params){0}, &quick));
    /* Every traversal of every layout would take hours: these are the usual winners, and the pick.
     */
    ashlar_array_info pick = {.struct_size = sizeof pick};
    BENCH_TRY(ashlar_array_describe(quick.arrays[0], &pick));
    const char *const layouts[] = {"linear:order=f", "morton", "brick:4", "brick:8", pick.layout};
    BENCH_TRY(tuned_search(&job,
                           (ashlar_tune_params){.layouts = layouts,
                                                .layout_count = COMMAND_COUNT(layouts),
                                                .exhaustive = true},
                           &thorough));
    return bench_compare(rig, work->name, &(bench_side){"15 s", run_round, &quick, 1},
                         &(bench_side){"exhaustive", run_round, &thorough, 1}, check_round);
}

static ashlar_status run(bench *rig)
{
    for (size_t i = 0; i < COMMAND_COUNT(workloads); i++)
        if (bench_wanted(rig, workloads[i].name))
            BENCH_TRY(compare(rig, &workloads[i]));
    return ASHLAR_OK;
}

const bench_case bench_tune = {"tune",
                               "a search of 15 s against an exhaustive one; it takes minutes", run};
