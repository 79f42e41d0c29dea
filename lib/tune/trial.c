/* Measuring one candidate: climbing to its best traversals, checking its output, and timing it. */
#include "lib/tune/trial.h"

#include "lib/base/error.h"
#include "lib/base/number.h"
#include "lib/device/clock.h"
#include "lib/device/context.h"
#include "lib/launch/kernel.h"
#include "lib/launch/walks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A traversal's time is its least over a few rounds, or over one that is long and needs no build.
 */
#define ATTEMPT_ROUNDS 3
#define ATTEMPT_S 0.01
#define PATIENCE 5.0 /* attempts for a candidate that takes twice the leader's time */
#define FEWEST_SAMPLES 3
#define MOST_SAMPLES 15
#define SAMPLING_S 0.05

static ashlar_status begin_climb(const ash_staged_launch *launch, ash_climb *climb)
{
    static const ashlar_traversal unset;
    ashlar_kernel_info kernel = {sizeof kernel};
    ASH_TRY(ashlar_kernel_describe(launch->kernel, &kernel));
    climb->start = launch->params.traversal;
    if (!kernel.driving_array || memcmp(&climb->start, &unset, sizeof unset) != 0)
        return ASHLAR_OK;
    ashlar_traversal start;
    ASH_TRY(ash_launch_traversal(launch->kernel, &launch->params, &start));
    for (size_t i = 0; i < launch->params.arg_count; i++) {
        const ash_subject *subject = launch->subjects[i];
        if (!subject || !subject->info.shard_count ||
            strcmp(launch->args[i].name, kernel.driving_array) != 0)
            continue;
        ashlar_shard_info shard = {sizeof shard};
        ashlar_shape shape = subject->info.shape;
        ASH_TRY(ashlar_array_describe_shard(subject->given, 0, &shard));
        if (launch->params.box)
            memcpy(shape.extent, launch->params.box->extent, sizeof shape.extent);
        const ash_walk_table *walk = ash_walk_for(&subject->info.context->devices[shard.device]);
        *climb = ash_climb_begin(&start, &shape, walk->kind == ASH_WALK_ROWS);
    }
    return ASHLAR_OK;
}

static ashlar_status begin(const ash_stage *stage, ash_candidate *candidate)
{
    for (size_t i = 0; i < stage->subject_count; i++) {
        candidate->storage_bytes += stage->subjects[i].storage_bytes;
        candidate->convert_s += stage->subjects[i].convert_s;
    }
    candidate->climbs = calloc(stage->launch_count + 1, sizeof *candidate->climbs);
    if (!candidate->climbs)
        return ASH_FAIL_MEMORY();
    for (size_t i = 0; i < stage->launch_count; i++)
        ASH_TRY(begin_climb(&stage->launches[i], &candidate->climbs[i]));
    return ASHLAR_OK;
}

/* One step of every launch's climb at once. */
typedef struct attempt {
    ashlar_traversal traversals[ASH_MAX_TUNED_LAUNCHES];
    bool novel[ASH_MAX_TUNED_LAUNCHES];
    double seconds[ASH_MAX_TUNED_LAUNCHES];
    size_t done; /* the launches that ran */
} attempt;

static ashlar_status time_attempt(ash_stage *stage, attempt *step, int fewest_rounds)
{
    double seconds[ASH_MAX_TUNED_LAUNCHES], end_s = 0;
    for (int round = 0; round < fewest_rounds || (round < ATTEMPT_ROUNDS && ash_now_s() < end_s);
         round++) {
        if (round == fewest_rounds - 1)
            end_s = ash_now_s() + ATTEMPT_S;
        ASH_TRY(ash_stage_run(stage, step->traversals, seconds, &step->done));
        for (size_t i = 0; i < stage->launch_count; i++)
            step->seconds[i] = round ? fmin(step->seconds[i], seconds[i]) : seconds[i];
    }
    return ASHLAR_OK;
}

/* A launch may refuse a traversal, as when its group is too large; then the climb goes on. */
static ashlar_status take_step(ash_stage *stage, ash_climb *climbs, attempt *step)
{
    bool builds = false;
    for (size_t i = 0; i < stage->launch_count; i++)
        builds |= step->novel[i] && !ash_climb_is_built(&climbs[i], &step->traversals[i]);
    ashlar_status status = time_attempt(stage, step, builds ? 2 : 1);
    if (status != ASHLAR_OK) {
        size_t failed = step->done;
        if (status == ASHLAR_ERROR_OPENCL || !step->novel[failed] || !climbs[failed].count)
            return status;
        return ash_climb_record(&climbs[failed], &step->traversals[failed], INFINITY);
    }
    for (size_t i = 0; i < stage->launch_count; i++)
        if (step->novel[i])
            ASH_TRY(ash_climb_record(&climbs[i], &step->traversals[i], step->seconds[i]));
    return ASHLAR_OK;
}

/* The further a candidate lags behind the leader, the fewer work-groups it gets to catch up. */
static bool is_hopeless(const ash_stage *stage, const ash_candidate *candidate,
                        const ash_trial *trial)
{
    double round_s = 0;
    size_t attempts = 0;
    for (size_t i = 0; i < stage->launch_count; i++) {
        const ash_climb *climb = &candidate->climbs[i];
        round_s +=
            climb->count ? stage->launches[i].weight * climb->attempts[climb->best].seconds : 0;
        attempts = ASH_MAX(attempts, climb->count);
    }
    return trial->effort == ASH_EFFORT_GROUPS && attempts &&
           round_s > ash_candidate_time(trial->leader) * (1 + PATIENCE / (double)attempts);
}

static ashlar_status climb(ash_stage *stage, ash_candidate *candidate, const ash_trial *trial)
{
    while (candidate->finished < trial->effort) {
        attempt step = {0};
        bool any = false;
        for (size_t i = 0; i < stage->launch_count; i++) {
            const ashlar_traversal *hint = &trial->leader->traversals[i];
            step.novel[i] =
                ash_climb_next(&candidate->climbs[i], trial->effort, hint, &step.traversals[i]);
            any |= step.novel[i];
        }
        if (!any)
            candidate->finished = trial->effort;
        if (!any || ash_now_s() > trial->deadline_s || is_hopeless(stage, candidate, trial))
            break;
        ASH_TRY(take_step(stage, candidate->climbs, &step));
    }
    return ASHLAR_OK;
}

static ashlar_status sample(ash_stage *stage, ash_candidate *candidate)
{
    double seconds[ASH_MAX_TUNED_LAUNCHES], end_s = ash_now_s() + SAMPLING_S;
    for (int round = 0; round < FEWEST_SAMPLES || (round < MOST_SAMPLES && ash_now_s() < end_s);
         round++) {
        size_t done;
        double round_s = 0;
        ASH_TRY(ash_stage_run(stage, candidate->traversals, seconds, &done));
        for (size_t i = 0; i < stage->launch_count; i++)
            round_s += stage->launches[i].weight * seconds[i];
        ash_candidate_sample(candidate, round_s);
    }
    return ASHLAR_OK;
}

ashlar_status ash_trial_run(ash_stage *stage, ash_candidate *candidate, const ash_trial *trial)
{
    ASH_TRY(ash_stage_arrange(stage, candidate->layouts));
    if (!candidate->climbs)
        ASH_TRY(begin(stage, candidate));
    ASH_TRY(climb(stage, candidate, trial));
    for (size_t i = 0; i < stage->launch_count; i++) {
        const ashlar_traversal *best = ash_climb_best(&candidate->climbs[i]);
        if (memcmp(best, &candidate->traversals[i], sizeof *best) != 0)
            candidate->sample_count = 0;
        candidate->traversals[i] = *best;
    }
    /* It also warms up what is then timed. */
    ASH_TRY(ash_stage_check(stage, candidate->traversals));
    return sample(stage, candidate);
}
