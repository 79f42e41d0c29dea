/* `stencil`: one scalar seven-point kernel in each layout, with no tuning. */
#include "tools/bench/smoothing.h"

static ashlar_status run(bench *rig)
{
    static const char *const layouts[] = {
        "linear",           "brick:8", "morton", "overlap:16,halo=1", "overlap:32,halo=1",
        "overlap:64,halo=1"};
    smoothing work = {rig, {.shape = {3, {rig->edge, rig->edge, rig->edge}}}, .steps = 10};
    for (size_t i = 0; i < (rig->small ? 1 : COMMAND_COUNT(layouts)); i++) {
        if (!bench_wanted(rig, layouts[i]))
            continue;
        work.params.layout = layouts[i];
        BENCH_TRY(smoothing_start(&work));
        const bench_side ours = {"ashlar", smoothing_run, &work, smoothing_bytes(&work)};
        BENCH_TRY(bench_of_copy(rig, layouts[i], &ours, smoothing_check));
    }
    return ASHLAR_OK;
}

const bench_case bench_stencil = {"stencil", "ten steps of a seven-point stencil, of copy", run};
