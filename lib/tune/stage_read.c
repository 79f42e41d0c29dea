/* Checking the launches to tune, and finding the arrays that they share. */
#include "lib/tune/stage.h"

#include "lib/array/array.h"
#include "lib/base/params.h"
#include "lib/base/text.h"
#include "lib/launch/args.h"
#include "lib/launch/kernel.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_STORAGE_RATIO 1.5

#define REFUSE(...) ASH_FAIL(ASHLAR_ERROR_ARGUMENT, __VA_ARGS__)

static ash_subject *find_subject(ash_stage *stage, const ashlar_array *array)
{
    for (size_t i = 0; i < stage->subject_count; i++)
        if (stage->subjects[i].given == array)
            return &stage->subjects[i];
    return NULL;
}

static ashlar_status add_subject(ash_stage *stage, const ashlar_arg *arg, ash_subject **subject)
{
    ASH_TRY(ash_check_identifier(arg->name, "a binding"));
    if (stage->subject_count == ASH_MAX_TUNED_ARRAYS)
        return REFUSE("tuning takes at most %d arrays", ASH_MAX_TUNED_ARRAYS);
    ash_subject *added = *subject = &stage->subjects[stage->subject_count++];
    *added = (ash_subject){
        arg->array, {sizeof added->info}, arg->name, .replaced = arg->access == ASHLAR_WRITE};
    ASH_TRY(ashlar_array_describe(arg->array, &added->info));
    if (added->info.context != stage->context)
        return REFUSE("the array '%s' belongs to another context", arg->name);
    return ASHLAR_OK;
}

static bool may_cross(const ash_source *source, const ashlar_arg *arg)
{
    if (source->driver >= 0 && arg->name && !strcmp(source->arrays[source->driver].name, arg->name))
        return false;
    int last = arg->reach ? arg->reach->rank - 1 : -1;
    return !arg->reach ||
           (last >= 0 && last < ASHLAR_MAX_RANK && arg->reach->axes[last].follows != last);
}

static ashlar_status read_args(ash_stage *stage, ash_staged_launch *launch)
{
    const ashlar_arg *args = launch->params.args;
    size_t count = launch->params.arg_count;
    if (count)
        ASH_NEED(args);
    launch->params.args = launch->args = calloc(count + 1, sizeof *launch->args);
    launch->subjects = calloc(count + 1, sizeof(ash_subject *));
    if (!launch->args || !launch->subjects)
        return ASH_FAIL_MEMORY();
    for (size_t i = 0; i < count; i++) {
        ashlar_arg *arg = &launch->args[i];
        ASH_TRY(ash_arg_read(launch->kernel, args, i, arg));
        if (!arg->array)
            continue;
        launch->subjects[i] = find_subject(stage, arg->array);
        if (!launch->subjects[i])
            ASH_TRY(add_subject(stage, arg, &launch->subjects[i]));
        launch->subjects[i]->written |= arg->access != ASHLAR_READ;
        launch->subjects[i]->crossed |= may_cross(&launch->kernel->source, arg);
    }
    return ASHLAR_OK;
}

static ashlar_status add_launch(ash_stage *stage, const ashlar_tune_launch *launch)
{
    ASH_NEED(launch->kernel);
    ASH_NEED(launch->params);
    if (!isfinite(launch->weight) || launch->weight < 0)
        return REFUSE("a launch's weight is %g; it must be finite and not negative",
                      launch->weight);
    if (stage->context && launch->kernel->context != stage->context)
        return REFUSE("the launches to tune belong to different contexts");
    stage->context = launch->kernel->context;
    ash_staged_launch *staged = &stage->launches[stage->launch_count++];
    staged->kernel = launch->kernel;
    staged->weight = launch->weight > 0 ? launch->weight : 1;
    ASH_TRY(ASH_READ_PARAMS(&staged->params, launch->params));
    staged->params.progress = NULL;
    staged->params.tuned = false;
    /* Later steps would write the arrays that the first only reads, which are not copied. */
    if (staged->params.steps > 1) {
        staged->weight *= (double)staged->params.steps;
        staged->params.steps = 1;
    }
    return read_args(stage, staged);
}

/* Their copies would share nothing, so that the launches would compute something else. */
static ashlar_status refuse_shared_cells(const ash_stage *stage)
{
    const ash_subject *end = stage->subjects + stage->subject_count;
    for (const ash_subject *a = stage->subjects; a < end; a++)
        for (const ash_subject *b = a + 1; b < end; b++)
            if ((a->written || b->written) && a->given->part.store == b->given->part.store &&
                ash_view_overlap(&a->given->part.view, &b->given->part.view))
                return ASH_FAIL(ASHLAR_ERROR_UNSUPPORTED,
                                "'%s' and '%s' share cells that are written; to tune them, bind "
                                "one handle",
                                a->name, b->name);
    return ASHLAR_OK;
}

static ashlar_status read_limits(ash_stage *stage, const ashlar_tune_params *params)
{
    double ratio = params->max_storage_ratio;
    if (!(params->time_limit_s >= 0))
        return REFUSE("the time limit is %g s; it must not be negative", params->time_limit_s);
    if (!(ratio == 0 || ratio >= 1))
        return REFUSE("the storage ratio is %g; the least is 1", ratio);
    if (!(params->tolerance >= 0 && params->tolerance <= 1))
        return REFUSE("the tolerance is %g; it must be from 0 to 1", params->tolerance);
    stage->max_storage_ratio = ratio > 0 ? ratio : DEFAULT_STORAGE_RATIO;
    stage->tolerance = (float)params->tolerance;
    return ASHLAR_OK;
}

ashlar_status ash_stage_read(ash_stage *stage, const ashlar_tune_params *params)
{
    ASH_TRY(read_limits(stage, params));
    if (params->launch_count < 1 || params->launch_count > ASH_MAX_TUNED_LAUNCHES)
        return REFUSE("tuning takes 1 to %d launches, not %zu", ASH_MAX_TUNED_LAUNCHES,
                      params->launch_count);
    ASH_NEED(params->launches);
    for (size_t i = 0; i < params->launch_count; i++) {
        ashlar_tune_launch launch;
        ASH_TRY(ASH_READ_ITEM(&launch, params->launches, i));
        ASH_TRY(add_launch(stage, &launch));
    }
    for (size_t i = 0; i < params->fixed_count; i++) {
        ASH_NEED(params->fixed);
        ash_subject *subject = find_subject(stage, params->fixed[i]);
        if (!subject)
            return REFUSE("no launch binds fixed array %zu", i);
        subject->fixed = true;
    }
    return refuse_shared_cells(stage);
}

void ash_stage_clear(ash_stage *stage)
{
    for (size_t i = 0; i < stage->subject_count; i++) {
        ashlar_array_release(stage->subjects[i].copy);
        ashlar_array_release(stage->subjects[i].reference);
        ashlar_kernel_release(stage->subjects[i].compare);
    }
    for (size_t i = 0; i < stage->launch_count; i++) {
        free(stage->launches[i].args);
        free(stage->launches[i].subjects);
    }
}
