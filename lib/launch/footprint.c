/* A binding's footprint in one piece of a launch. */
#include "lib/launch/footprint.h"

#include "lib/base/box.h"
#include "lib/base/number.h"
#include "lib/launch/value.h"

/* Whether code that the source's reader did not follow may touch an array. */
static bool is_unseen(const ash_source *source, int slot)
{
    return source->has_includes || source->arrays[slot].hints.hidden;
}

static bool is_written(const ash_binding *binding)
{
    return binding->access != ASHLAR_READ || binding->pretends;
}

/* a_NEAR_FIELD on a written binding is an lvalue, so the constant needs an address too. */
static bool keeps_constant(const ash_call *call, int slot)
{
    const ash_binding *binding = &call->task.bindings[slot];
    const ash_array_hints *hints = &call->kernel->source.arrays[slot].hints;
    return binding->boundary == ASHLAR_CONSTANT && is_written(binding) &&
           binding->part.store->type->field_count &&
           ((hints->addressed && hints->uses_near) || is_unseen(&call->kernel->source, slot));
}

bool ash_footprint_may_report(const ash_call *call, int slot)
{
    const ash_binding *binding = &call->task.bindings[slot];
    const ash_store *store = binding->part.store;
    /* A job that widens a halo changes the segments, but a launch on shards blocks in any case. */
    bool unsplit = store->shard_count == 1 && !store->peers;
    return call->checked || keeps_constant(call, slot) ||
           (binding->declared && unsplit && store->shards->segment_count > 1);
}

/* Outside an image, hardware knows no other constant than zeros. */
bool ash_footprint_wants_image(const ash_call *call, const ash_piece *piece, int slot)
{
    const ash_binding *binding = &call->task.bindings[slot];
    const ash_store *store = binding->part.store;
    bool wants = binding->texture && !call->checked && piece->places[slot].store == store &&
                 !store->map_open && ash_view_is_box(&binding->part.view) &&
                 ash_shape_equal(&binding->part.view.shape, &store->shape);
    bool has_constant = wants && binding->boundary == ASHLAR_CONSTANT;
    for (size_t i = 0; has_constant && i < ash_argument_bytes(store->type); i++)
        wants &= !((const char *)call->constants[slot])[i];
    return wants;
}

/* A whole array in place needs no guard, unless other devices write copies of it meanwhile. */
static void add_guards(ash_footprint *footprint, const ash_call *call, const ash_piece *piece,
                       int slot, const ashlar_box *box, bool narrowed)
{
    const ash_task *task = &call->task;
    const ash_binding *binding = &task->bindings[slot];
    const ash_store *store = binding->part.store;
    bool partial = piece->places[slot].store != store || store->shard_count > 1 || store->peers;
    bool rivals = task->anchor >= 0 && task->shard < 0 &&
                  task->bindings[task->anchor].part.store->shard_count > 1;
    bool shares = binding->access != ASHLAR_READ && !ash_binding_merges(binding) &&
                  (partial || rivals || call->checked);
    footprint->unloaded = partial && binding->access == ASHLAR_WRITE;
    if (!binding->declared || !(partial || narrowed || shares) ||
        !ash_cell_count(task->rank, box->extent))
        return;
    ashlar_box window = ash_binding_need(binding, box);
    ashlar_box owned = shares ? ash_binding_owned(binding, &piece->turf, &task->box) : window;
    bool has_halo = false;
    for (int axis = 0; axis < binding->part.view.shape.rank; axis++) {
        int64_t extent = binding->part.view.shape.extent[axis];
        if (window.extent[axis] == extent && owned.extent[axis] == extent)
            continue;
        footprint->guarded |= (uint16_t)(1U << axis);
        has_halo |= binding->axes[axis].below + binding->axes[axis].above > 0;
    }
    const ash_source *source = &call->kernel->source;
    footprint->shares = shares && footprint->guarded;
    footprint->lends = footprint->shares && has_halo &&
                       (source->arrays[slot].hints.addressed || is_unseen(source, slot));
}

/* One axis's zone, with `follows` below 0 if it has none. */
static ash_axis_hints zone_along(const ash_call *call, int slot, int axis, bool guarded)
{
    const ash_binding *binding = &call->task.bindings[slot];
    const ash_array_hints *hints = &call->kernel->source.arrays[slot].hints;
    const ashlar_reach_axis *rule = &binding->axes[axis];
    ash_axis_hints zone = hints->axes[axis];
    bool shifts = rule->follows >= 0 && rule->scale == 1 && rule->divisor == 1;
    bool seen =
        !hints->hidden && !zone.varies && zone.follows >= 0 && zone.follows < call->task.rank;
    if (seen && !guarded)
        return zone;
    if (seen && shifts && rule->follows == zone.follows)
        return (ash_axis_hints){zone.follows, false, (int)ASH_MIN(zone.below, rule->below),
                                (int)ASH_MIN(zone.above, rule->above)};
    if (shifts && ASH_MAX(rule->below, rule->above) <= ASH_MAX_HINTED_OFFSET)
        return (ash_axis_hints){rule->follows, seen || zone.varies, (int)rule->below,
                                (int)rule->above};
    bool alike = hints->hidden && !binding->declared && !zone.varies &&
                 binding->part.view.shape.rank == call->task.rank;
    return (ash_axis_hints){alike ? axis : -1};
}

static void add_zone(ash_footprint *footprint, const ash_call *call, int slot)
{
    const ash_binding *binding = &call->task.bindings[slot];
    const ash_array_hints *hints = &call->kernel->source.arrays[slot].hints;
    bool repeats = (binding->boundary == ASHLAR_WRAP || binding->boundary == ASHLAR_MIRROR) &&
                   (hints->anywhere || hints->hidden);
    for (int axis = 0; axis < binding->part.view.shape.rank; axis++) {
        ash_axis_hints zone = zone_along(call, slot, axis, footprint->guarded >> axis & 1);
        if (zone.follows < 0)
            continue;
        int64_t extent = binding->part.view.shape.extent[axis];
        bool nearby = repeats && !zone.varies && zone.below <= extent &&
                      ash_box_end(&call->task.box, zone.follows) + zone.above <= 2 * extent;
        footprint->follows[axis] = (uint8_t)zone.follows;
        footprint->below[axis] = (uint8_t)zone.below;
        footprint->above[axis] = (uint8_t)zone.above;
        footprint->zoned |= (uint16_t)(1U << axis);
        footprint->fixed |= (uint16_t)((unsigned)!zone.varies << axis);
        footprint->nearby |= (uint16_t)((unsigned)nearby << axis);
    }
}

static void make_stub(ash_footprint *footprint, const ash_call *call, int slot)
{
    const ash_binding *binding = &call->task.bindings[slot];
    const ash_source *source = &call->kernel->source;
    footprint->checked = false;
    footprint->stub = true;
    footprint->guarded = (uint16_t)((1U << binding->part.view.shape.rank) - 1);
    footprint->noted = binding->role == ASH_ROLE_NOTED;
    footprint->counted = footprint->noted && (source->has_includes ||
                                              (source->body.rolled && source->body.has_open_loops));
}

ash_footprint ash_footprint_of(const ash_call *call, const ash_piece *piece, int slot,
                               const ashlar_box *box, bool narrowed, bool lean)
{
    const ash_binding *binding = &call->task.bindings[slot];
    bool reads = !is_written(binding);
    bool walks = call->kernel->source.driver >= 0;
    ash_footprint footprint = {
        .access = reads ? ASHLAR_READ : ASHLAR_UPDATE,
        .boundary = (uint8_t)binding->boundary,
        /* Items that meet at barriers may read what others wrote. */
        .exclusive = reads || walks,
        .checked = call->checked,
        .combine = (uint8_t)(ash_is_operator(binding->combine) ? binding->combine : 0),
        .kept_constant = keeps_constant(call, slot),
        /* Commands on an image are ordered by the first segment, which must be passed. */
        .textured = !narrowed && piece->places[slot].shard->image &&
                    ash_footprint_wants_image(call, piece, slot),
    };
    if (ash_binding_is_stub(binding))
        make_stub(&footprint, call, slot);
    else
        add_guards(&footprint, call, piece, slot, box, narrowed);
    if (walks && !lean && !call->checked)
        add_zone(&footprint, call, slot);
    footprint.wary_runs = (footprint.checked || footprint.guarded) &&
                          call->kernel->source.arrays[slot].hints.uses_run;
    footprint.slot = (uint8_t)(ash_footprint_reports(&footprint) ? slot : 0);
    return footprint;
}
