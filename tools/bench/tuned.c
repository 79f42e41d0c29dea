/* Tuning a benchmark's workload, running it as the search picked, and checking it. */
#include "tools/bench/tuned.h"

#include <math.h>

#define SAMPLES 64

/* A launch with all that it points to. */
typedef struct call {
    cl_float16 camera;
    ashlar_arg args[3];
    ashlar_launch_params params;
} call;

static void prepare(const tuned_job *job, size_t launch, call *made)
{
    static const ashlar_reach own = {0};
    *made = (call){
        tuned_camera(job, launch),
        {ASHLAR_ARRAY_ARG("src", job->arrays[0], .access = ASHLAR_READ, .reach = job->reach,
                          .texture = job->texture),
         ASHLAR_ARRAY_ARG("dst", job->arrays[1 + launch], .access = ASHLAR_WRITE, .reach = &own),
         ASHLAR_VALUE_ARG("camera", "f32x16", &made->camera)},
        {sizeof made->params, made->args, job->casts_rays ? 3 : 2,
         .traversal = job->traversals[launch]}};
}

ashlar_status tuned_launch(const tuned_job *job, size_t launch)
{
    call made;
    prepare(job, launch, &made);
    return ashlar_launch(job->kernel, &made.params, NULL);
}

static ashlar_status adopt(const tuned_job *job, const ashlar_tuning *tuning, tuned_job *picked)
{
    ashlar_tuning_info info = {.struct_size = sizeof info};
    ashlar_candidate_info pick = {.struct_size = sizeof pick};
    BENCH_TRY(ashlar_tuning_describe(tuning, &info));
    BENCH_TRY(ashlar_tuning_describe_candidate(tuning, info.pick, &pick));
    *picked = *job;
    for (size_t i = 0; i <= job->count; i++) {
        ashlar_array_info array = {.struct_size = sizeof array};
        BENCH_TRY(ashlar_array_describe(job->arrays[i], &array));
        BENCH_TRY(bench_array(job->rig,
                              ASHLAR_PARAMS(ashlar_array_params, .type = array.type,
                                            .shape = array.shape, .layout = pick.layouts[i]),
                              &picked->arrays[i]));
    }
    for (size_t i = 0; i < job->count; i++)
        picked->traversals[i] = pick.traversals[i];
    return ASHLAR_OK;
}

ashlar_status tuned_search(const tuned_job *job, ashlar_tune_params params, tuned_job *picked)
{
    call calls[TUNED_LAUNCHES];
    ashlar_tune_launch launches[TUNED_LAUNCHES];
    for (size_t i = 0; i < job->count; i++) {
        prepare(job, i, &calls[i]);
        launches[i] = (ashlar_tune_launch){sizeof *launches, job->kernel, &calls[i].params};
    }
    params.struct_size = sizeof params;
    params.launches = launches;
    params.launch_count = job->count;
    params.no_cache = true;
    if (job->rig->small) /* only the baseline, whose builds are few */
        params.time_limit_s = 1e-6;
    ashlar_tuning *tuning;
    BENCH_TRY(ashlar_tune(&params, &tuning));
    ashlar_status status = adopt(job, tuning, picked);
    ashlar_tuning_release(tuning);
    return status;
}

ashlar_status tuned_check(const tuned_job *job, size_t launch, double tolerance)
{
    for (uint64_t sample = 0; sample < SAMPLES; sample++) {
        ashlar_box box = {.extent = {1, 1, 1}};
        for (uint64_t axis = 0; axis < 3; axis++)
            box.origin[axis] = (int64_t)(bench_float(3 * sample + axis) * (double)job->edge);
        float found;
        BENCH_TRY(ashlar_download(job->arrays[1 + launch], &found,
                                  ASHLAR_PARAMS(ashlar_transfer_params, .box = &box), NULL));
        double expected = job->expected(job, launch, box.origin);
        if (isnan(found) || fabs(found - expected) > tolerance * fmax(expected, 1))
            return COMMAND_FAIL(ASHLAR_ERROR_STATE, "launch %zu gave %g where plain C gives %g",
                                launch, found, expected);
    }
    return ASHLAR_OK;
}
