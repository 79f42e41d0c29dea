/* The launches being tuned, on copies of their arrays in whichever layouts are on trial. */
#include "lib/tune/stage.h"

#include "lib/array/array.h"
#include "lib/base/box.h"
#include "lib/device/clock.h"
#include "lib/sparse/sparse.h"
#include "lib/tune/compare.h"

#include <ashlar/move.h>

#include <string.h>

ashlar_status ash_subject_places(const ash_subject *subject, const char *spec, uint64_t *places)
{
    const ashlar_array_info *info = &subject->info;
    ashlar_layout *layout = NULL;
    ASH_TRY(ashlar_layout_create(ASHLAR_PARAMS(ashlar_layout_params,
                                               .registry = info->context->registry, .spec = spec,
                                               .type = info->type, .shape = info->shape),
                                 &layout));
    *places = layout->plan.cells;
    ashlar_layout_release(layout);
    return ASHLAR_OK;
}

/* Parameters for an array that lives where another does. */
typedef struct likeness {
    ashlar_array_params params;
    ashlar_split split;
    int devices[ASHLAR_MAX_DEVICES];
    double weights[ASHLAR_MAX_DEVICES];
} likeness;

/* Shards lie in row-major order, so the first at each cut is at 0 along every other axis. */
static void copy_grid(const ash_store *store, ashlar_split *split)
{
    int rank = store->shape.rank;
    for (int i = 0; i < store->shard_count; i++) {
        int moved = 0, along = 0;
        for (int axis = 0; axis < rank; axis++)
            if (store->shards[i].owned.origin[axis]) {
                moved++;
                along = axis;
            }
        if (moved == 1)
            split->parts[along] = split->parts[along] ? split->parts[along] + 1 : 2;
    }
}

static void imitate(const ash_subject *subject, const char *spec, likeness *like)
{
    const ash_store *store = subject->given->part.store;
    const ashlar_array_info *info = &subject->info;
    bool whole = ash_shape_equal(&info->shape, &store->shape);
    *like = (likeness){
        {sizeof like->params, info->type, info->shape, spec, info->pool, .name = subject->name},
        {sizeof like->split, like->devices, store->shard_count, .weights = like->weights}};
    for (int i = 0; i < store->shard_count; i++) {
        like->devices[i] = store->shards[i].device->index;
        like->weights[i] = (double)ash_cell_count(store->shape.rank, store->shards[i].owned.extent);
    }
    like->params.device = like->devices[0];
    like->params.split = store->shard_count > 1 ? &like->split : NULL;
    if (whole)
        copy_grid(store, &like->split);
    if (whole && subject->fixed && store->layout->plan.placement_count) {
        like->params.placement = store->layout->plan.table;
        like->params.placement_count = store->layout->plan.table_count;
        like->params.background = store->background;
    }
}

/* What is only read may leave out its empty tiles, where the layout can. */
static ashlar_status convert(ash_subject *subject, const ashlar_array_params *params)
{
    ashlar_context *context = subject->info.context;
    if (!subject->written && ash_check_takes_placement(context, params) == ASHLAR_OK) {
        ashlar_array_release(subject->copy);
        return ashlar_array_create_sparse(subject->given, params, &subject->copy);
    }
    if (!subject->copy)
        ASH_TRY(ashlar_array_create(context, params, &subject->copy));
    return ashlar_copy(subject->copy, subject->given, NULL);
}

static ashlar_status make_copy(ash_subject *subject, const char *spec)
{
    bool unchanged = !strcmp(spec, subject->info.layout);
    subject->storage_bytes = subject->info.storage_bytes;
    subject->convert_s = 0;
    if (unchanged && !subject->written)
        return ASHLAR_OK;
    likeness like;
    imitate(subject, spec, &like);
    ASH_TRY(convert(subject, &like.params));
    if (!unchanged) { /* timed now that its kernels are built */
        double start_s = ash_now_s();
        ASH_TRY(convert(subject, &like.params));
        subject->convert_s = ash_now_s() - start_s;
    }
    ashlar_array_info info = {sizeof info};
    ASH_TRY(ashlar_array_describe(subject->copy, &info));
    subject->storage_bytes = info.storage_bytes;
    return ASHLAR_OK;
}

static ashlar_status check_storage(const ash_stage *stage, const ash_subject *subject,
                                   const char *spec)
{
    uint64_t places;
    double cells = (double)ash_cell_count(subject->info.shape.rank, subject->info.shape.extent);
    ASH_TRY(ash_subject_places(subject, spec, &places));
    if (!subject->fixed && (double)places > stage->max_storage_ratio * cells)
        return ASH_FAIL(ASHLAR_ERROR_MEMORY,
                        "'%s' would take %.3g times its storage; the cap is %g", subject->name,
                        (double)places / cells, stage->max_storage_ratio);
    return ASHLAR_OK;
}

static void bind(ash_stage *stage)
{
    for (size_t i = 0; i < stage->launch_count; i++) {
        ash_staged_launch *launch = &stage->launches[i];
        for (size_t arg = 0; arg < launch->params.arg_count; arg++) {
            const ash_subject *subject = launch->subjects[arg];
            if (subject)
                launch->args[arg].array = subject->copy ? subject->copy : subject->given;
        }
    }
}

ashlar_status ash_stage_arrange(ash_stage *stage, const char *const *specs)
{
    for (size_t i = 0; i < stage->subject_count; i++)
        ASH_TRY(check_storage(stage, &stage->subjects[i], specs[i]));
    for (size_t i = 0; i < stage->subject_count; i++) {
        ash_subject *subject = &stage->subjects[i];
        if (subject->spec && !strcmp(subject->spec, specs[i]))
            continue;
        ashlar_array_release(subject->copy);
        subject->copy = NULL;
        subject->spec = NULL;
        ASH_TRY(make_copy(subject, specs[i]));
        subject->spec = specs[i];
    }
    bind(stage);
    return ASHLAR_OK;
}

static ashlar_status restore(ash_stage *stage, bool replaced)
{
    for (ash_subject *at = stage->subjects; at < stage->subjects + stage->subject_count; at++)
        if (at->written && at->replaced == replaced)
            ASH_TRY(ashlar_copy(at->copy, at->given, NULL));
    return ASHLAR_OK;
}

ashlar_status ash_stage_run(ash_stage *stage, const ashlar_traversal *traversals, double *seconds,
                            size_t *done)
{
    *done = 0;
    ASH_TRY(restore(stage, false));
    for (; *done < stage->launch_count; ++*done) {
        const ash_staged_launch *launch = &stage->launches[*done];
        ashlar_launch_params params = launch->params;
        params.traversal = traversals[*done];
        double start_s = ash_now_s();
        ASH_TRY(ashlar_launch(launch->kernel, &params, NULL));
        seconds[*done] = ash_now_s() - start_s;
    }
    return ASHLAR_OK;
}

ashlar_status ash_stage_check(ash_stage *stage, const ashlar_traversal *traversals)
{
    double seconds[ASH_MAX_TUNED_LAUNCHES];
    size_t done;
    ASH_TRY(restore(stage, true));
    ASH_TRY(ash_stage_run(stage, traversals, seconds, &done));
    for (ash_subject *at = stage->subjects; at < stage->subjects + stage->subject_count; at++) {
        if (at->reference) {
            ASH_TRY(ash_compare(at, stage->tolerance));
        } else if (at->written) {
            at->reference = at->copy;
            at->copy = NULL;
            ASH_TRY(make_copy(at, at->spec));
        }
    }
    bind(stage);
    return ASHLAR_OK;
}
