/* Several steps in one kernel: which calls can take them, and launching such a pass. */
#include "lib/launch/levels.h"

#include "lib/base/box.h"
#include "lib/base/number.h"
#include "lib/launch/levels_tile.h"
#include "lib/launch/variant.h"
#include "lib/launch/walks.h"

#include <stdio.h>
#include <string.h>

static bool names_before_walk(const ash_source *source, const char *word)
{
    char spaced[ASHLAR_MAX_NAME + 3];
    snprintf(spaced, sizeof spaced, " %s ", word);
    return source->opening.length && strstr(source->opening.data, spaced);
}

/* Whether a cell may be computed twice, and gives the same bits in another program. The counter is
 * replaced only within the body. */
static bool can_repeat(const ash_call *call)
{
    const ash_source *source = &call->kernel->source;
    const char *options = source->options.rest.data;
    int counter = call->stepping.counter;
    bool can = source->driver >= 0 && !source->has_includes && !source->body.rolled &&
               !source->body.has_effects && !source->body.may_skip_walk &&
               !source->body.has_alternatives && !strstr(source->text, "FP_CONTRACT") &&
               !(options && strstr(options, "-cl-")) &&
               (counter < 0 || !names_before_walk(source, call->values[counter].name));
    for (size_t i = 0; i < call->value_count; i++)
        can &= call->values[i].type != NULL;
    return can;
}

static bool is_in_place(const ash_call *call)
{
    const ash_task *task = &call->task;
    bool in_place = !call->checked && !task->remote && !ash_task_blocks(task);
    for (const ash_binding *at = task->bindings;
         in_place && at < task->bindings + task->binding_count; at++) {
        const ash_store *store = at->part.store;
        in_place = !store->peers && store->shards->segment_count == 1 && !at->texture &&
                   !at->combine && !at->resets;
        for (int axis = 0; axis < at->part.view.shape.rank; axis++)
            in_place &= at->part.view.shape.extent[axis] < ASH_WIDE_EXTENT / 2;
    }
    return in_place;
}

/* One array is written, and it changes places with one other. Its old cells must not matter, since
 * a pass that goes astray loses them. */
static bool find_pair(const ash_call *call, ash_levels *levels)
{
    int written = 0;
    int swapped = 0;
    for (int i = 0; i < call->task.binding_count; i++) {
        swapped += call->stepping.partner[i] >= 0;
        if (call->task.bindings[i].access != ASHLAR_READ && ++written)
            levels->written = (uint8_t)i;
    }
    if (written != 1 || swapped != 2 || call->stepping.partner[levels->written] < 0 ||
        call->task.bindings[levels->written].access != ASHLAR_WRITE)
        return false;
    levels->read = (uint8_t)call->stepping.partner[levels->written];
    int driver = call->kernel->source.driver;
    return driver == levels->read || driver == levels->written;
}

/* Whether an array of the pair is whole, is walked whole, and holds numbers or vectors. */
static bool is_plain(const ash_call *call, int slot)
{
    const ash_part *part = &call->task.bindings[slot].part;
    const ashlar_type *type = part->store->type;
    const ashlar_shape *shape = &part->store->shape;
    uint64_t cells = ash_cell_count(shape->rank, shape->extent);
    return (shape->rank == 2 || shape->rank == 3) && ash_view_is_box(&part->view) &&
           ash_shape_equal(&part->view.shape, shape) &&
           ash_shape_equal(shape, &call->task.bindings[call->task.anchor].part.view.shape) &&
           cells > 0 && ash_cell_count(call->task.rank, call->task.box.extent) == cells &&
           !type->field_count && type->components != 3 && type->size_bytes <= 16 &&
           !(call->task.bindings[slot].boundary == ASHLAR_CONSTANT && ash_type_is_half(type)) &&
           !(part->store->shards->layout->plan.traits & ASHLAR_LAYOUT_SPARSE);
}

/* Whether the text suggests a stencil. The pass itself finds out if that is wrong. */
static bool read_stencil(const ash_call *call, ash_levels *levels)
{
    const ash_source *source = &call->kernel->source;
    const ash_array_hints *read = &source->arrays[levels->read].hints;
    const ash_array_hints *written = &source->arrays[levels->written].hints;
    const int *order = call->task.bindings[levels->written].part.store->shards->layout->plan.order;
    int rank = call->task.rank;
    bool seems = written->always_set && !written->away && !written->reads && !written->addressed &&
                 !read->hidden && !read->passed && !read->addressed && !read->samples;
    levels->axis[ASH_Z] = (int8_t)order[0];
    levels->axis[ASH_Y] = (int8_t)(rank == 3 ? order[1] : -1);
    levels->axis[ASH_X] = (int8_t)order[rank - 1];
    for (int i = ASH_Z; i <= ASH_X; i++) {
        if (levels->axis[i] < 0)
            continue;
        const ash_axis_hints *along = &read->axes[levels->axis[i]];
        seems &= along->follows == levels->axis[i] && !along->varies;
        levels->radius[i] = (uint8_t)ASH_MAX(along->below, along->above);
    }
    levels->diagonal = read->diagonal >> order[0] & 1;
    /* A value that means nothing does no harm unless it can become an index. */
    levels->careful = source->body.has_tables;
    for (int i = 0; i < source->array_count; i++)
        levels->careful |= i != levels->read && source->arrays[i].hints.away;
    return seems;
}

static bool describe(const ash_call *call, ash_levels *levels)
{
    *levels = (ash_levels){0};
    return !call->kernel->levels_fail && can_repeat(call) && is_in_place(call) &&
           find_pair(call, levels) && is_plain(call, levels->read) &&
           is_plain(call, levels->written) && read_stencil(call, levels);
}

static const ash_march *march_of(const ash_call *call)
{
    return ash_walk_for(ash_task_device(&call->task))->march;
}

int ash_levels_depth(const ash_call *call)
{
    ash_levels levels;
    if (call->stepping.count == 1 || call->stepping.depth == 1 || !describe(call, &levels))
        return 1;
    int fixed = call->stepping.depth;
    int64_t count = call->stepping.count;
    int64_t fewest_trips = count;
    int most = fixed ? fixed : ash_tile_most_depth(march_of(call), call, &levels);
    int best = 1;
    for (int depth = 2; depth <= most; depth++) {
        ash_levels tried = levels;
        ash_tile tile;
        int64_t passes = ash_levels_passes(depth, count);
        int64_t trips = count - passes * (depth - 1);
        if (passes && ash_tile_choose(march_of(call), call, depth, &tried, &tile) &&
            (fixed || (tile.is_lean && trips < fewest_trips))) {
            fewest_trips = trips;
            best = depth;
        }
    }
    return best;
}

typedef struct pass {
    const ash_call *call;
    ash_levels levels;
    ash_tile tile;
    bool taken;
} pass;

static ashlar_status enqueue(ash_run *run, pass *p, const ash_variant *variant, ash_kernel *kernel)
{
    ash_records *records = &p->call->kernel->records;
    ash_record_user user = {p};
    ash_fault fault = {0};
    ash_variant_extras extras = {&p->tile.edges, .local_bytes = p->tile.local_bytes};
    ash_args args;
    ASH_TRY(ash_run_lane(run, kernel->device, ASH_LANE_MAIN, &user.queue));
    ASH_TRY(ash_records_take(records, user, kernel->device, &fault, sizeof fault, &extras.record));
    ASH_TRY(ash_variant_pass(variant, kernel, &extras, &args, &(uint64_t){0}));
    ASH_TRY(ash_enqueue_kernel(run, kernel, &args, &p->tile.range));
    ASH_TRY(ash_records_collect(records, user, true, &fault));
    p->taken = !fault.claimed;
    return ash_run_status(run);
}

/* If the source does not compile at all, a single step will say so. */
static ashlar_status visit(ash_run *run, const ash_piece *piece, void *user)
{
    pass *p = user;
    ash_variant variant;
    ASH_TRY(
        ash_variant_init(&variant, &(ash_variant_params){p->call, piece, piece->box, .lean = true,
                                                         .hinted = true, .levels = &p->levels}));
    ash_kernel *kernel = NULL;
    ashlar_status status = ash_variant_build(&variant, &kernel);
    if (status != ASHLAR_OK)
        return status == ASHLAR_ERROR_BUILD ? ASHLAR_OK : status;
    if (p->tile.range.local[0] > kernel->max_line_items)
        return ASHLAR_OK;
    return enqueue(run, p, &variant, kernel);
}

ashlar_status ash_levels_launch(ash_run *run, const ash_call *call, int depth, bool *taken)
{
    pass p = {call};
    *taken = false;
    if (!describe(call, &p.levels) ||
        !ash_tile_choose(march_of(call), call, depth, &p.levels, &p.tile))
        return ASHLAR_OK;
    ash_task task = call->task;
    task.visit = visit;
    task.user = &p;
    task.progress = NULL;
    ashlar_status status = ash_spread(run, &task);
    ash_records_abandon(&call->kernel->records, &p);
    if (status == ASHLAR_OK && !p.taken)
        call->kernel->levels_fail = true;
    *taken = p.taken;
    return status;
}
