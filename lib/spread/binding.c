/* Bindings, and the cells of them that a box of a launch touches. */
#include "lib/spread/binding.h"

#include "lib/base/box.h"
#include "lib/base/number.h"
#include "lib/base/text.h"

#include <inttypes.h>

static ashlar_status check_combine(const ashlar_arg *arg, const ashlar_type *type)
{
    if ((unsigned)arg->combine > ASHLAR_COMBINE_DISJOINT)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "'%s' has an unknown way to combine (%d)", arg->name,
                        (int)arg->combine);
    if (arg->combine != ASHLAR_COMBINE_NONE && arg->access == ASHLAR_READ)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                        "'%s' is bound for reading, so it has no writes to combine", arg->name);
    if (ash_is_operator(arg->combine) && (type->kind > ASHLAR_KIND_FLOAT || ash_type_is_half(type)))
        return ASH_FAIL(ASHLAR_ERROR_UNSUPPORTED,
                        "'%s' holds %s, but an operator takes integers, f32, f64 or their vectors",
                        arg->name, type->name);
    return ASHLAR_OK;
}

ashlar_status ash_binding_check_modes(const ashlar_arg *arg, const ashlar_type *type)
{
    ASH_TRY(ash_check_identifier(arg->name, "an array's argument"));
    if ((unsigned)arg->access > ASHLAR_WRITE || (unsigned)arg->boundary > ASHLAR_CONSTANT)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "'%s' has an unknown access (%d) or boundary (%d)",
                        arg->name, (int)arg->access, (int)arg->boundary);
    if (arg->texture && arg->access != ASHLAR_READ)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                        "'%s' can be a texture only if it is bound for reading", arg->name);
    if (arg->type && arg->type->digest != type->digest)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "'%s' holds %s, but its argument says %s", arg->name,
                        type->name, arg->type->name);
    return check_combine(arg, type);
}

ashlar_boundary ash_boundary_for(ashlar_boundary asked, const ashlar_shape *shape)
{
    bool empty = !ash_cell_count(shape->rank, shape->extent);
    return empty && asked != ASHLAR_CONSTANT ? ASHLAR_CLAMP : asked;
}

ashlar_status ash_binding_read(const ashlar_arg *arg, ash_binding *binding)
{
    ASH_TRY(ash_binding_check_modes(arg, arg->array->part.store->type));
    binding->name = arg->name;
    binding->part = arg->array->part;
    binding->access = arg->access;
    binding->combine = arg->combine;
    binding->resets = ash_is_operator(arg->combine) && arg->access == ASHLAR_WRITE;
    if (arg->touches && arg->reach)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "'%s' has both a reach and `touches`: give one",
                        arg->name);
    binding->touches = arg->touches;
    binding->user = arg->touches ? arg->user : NULL;
    binding->texture = arg->texture;
    binding->spread_driver = NULL;
    binding->boundary = ash_boundary_for(arg->boundary, &binding->part.view.shape);
    return ASHLAR_OK;
}

static ashlar_status set_axis(ash_binding *binding, int axis, ashlar_reach_axis reach,
                              const ashlar_shape *walked)
{
    if (reach.below < 0 || reach.above < 0 || reach.scale < 0 || reach.divisor < 0)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "the reach of '%s' has a negative number on axis %d",
                        binding->name, axis);
    if (reach.follows < ASHLAR_WHOLE_AXIS || reach.follows >= walked->rank)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                        "axis %d of '%s' follows axis %d, but the launch has %d axes", axis,
                        binding->name, reach.follows, walked->rank);
    reach.scale = ASH_MAX(reach.scale, 1);
    reach.divisor = ASH_MAX(reach.divisor, 1);
    reach.below = ASH_MIN(reach.below, (int64_t)ASH_MAX_SIZE);
    reach.above = ASH_MIN(reach.above, (int64_t)ASH_MAX_SIZE);
    uint64_t width;
    if (reach.follows >= 0 && reach.scale > 1 &&
        !ash_multiply((uint64_t)walked->extent[reach.follows], (uint64_t)reach.scale, &width))
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "the scale %d of '%s' overflows on axis %d",
                        reach.scale, binding->name, axis);
    /* Member by member, since a launch's memo would see the caller's padding. */
    ashlar_reach_axis *rule = &binding->axes[axis];
    rule->follows = reach.follows;
    rule->below = reach.below;
    rule->above = reach.above;
    rule->scale = reach.scale;
    rule->divisor = reach.divisor;
    return ASHLAR_OK;
}

ashlar_status ash_binding_set_reach(ash_binding *binding, const ashlar_reach *reach,
                                    const ashlar_shape *walked)
{
    int rank = binding->part.view.shape.rank;
    binding->declared = reach != NULL;
    if (reach && reach->rank && reach->rank != rank)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "'%s' has %d axes, but its reach has %d",
                        binding->name, rank, reach->rank);
    if (reach && !reach->rank && rank != walked->rank)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                        "'%s' has %d axes and the launch has %d, so its reach must be given axis "
                        "by axis",
                        binding->name, rank, walked->rank);
    for (int axis = 0; axis < rank; axis++) {
        ashlar_reach_axis one = {ASHLAR_WHOLE_AXIS};
        if (reach)
            one = reach->rank ? reach->axes[axis]
                              : (ashlar_reach_axis){axis, reach->around, reach->around};
        ASH_TRY(set_axis(binding, axis, one, walked));
    }
    return ASHLAR_OK;
}

ashlar_box ash_binding_reach(const ash_binding *binding, const ashlar_box *box)
{
    if (binding->table && !ash_binding_is_stub(binding))
        return ash_reach_table_find(binding->table, box);
    ashlar_box reach = ash_box_whole(&binding->part.view.shape);
    for (int axis = 0; axis < binding->part.view.shape.rank; axis++) {
        const ashlar_reach_axis *rule = &binding->axes[axis];
        /* A kernel needs some buffer to be passed. */
        if (ash_binding_is_stub(binding))
            reach.extent[axis] = 1;
        if (rule->follows == ASHLAR_WHOLE_AXIS || ash_binding_is_stub(binding))
            continue;
        int64_t first = box->origin[rule->follows] * rule->scale / rule->divisor;
        int64_t last = (ash_box_end(box, rule->follows) - 1) * rule->scale / rule->divisor;
        ash_box_set(&reach, axis, first - rule->below, last + rule->above + 1);
    }
    return reach;
}

static int64_t reflect(int64_t c, int64_t extent)
{
    c %= 2 * extent;
    return c < extent ? c : 2 * extent - 1 - c;
}

/* Each turn at an end of the array takes that end in. */
static void fold_mirror(ashlar_box *box, int axis, int64_t extent)
{
    int64_t first = box->origin[axis];
    first -= ash_floor_divide(first, 2 * extent) * 2 * extent;
    int64_t last = first + box->extent[axis] - 1;
    int64_t low = ASH_MIN(reflect(first, extent), reflect(last, extent));
    int64_t high = ASH_MAX(reflect(first, extent), reflect(last, extent));
    bool turns_high = (first < extent && last >= extent) || last >= 3 * extent;
    ash_box_set(box, axis, last >= 2 * extent ? 0 : low, turns_high ? extent : high + 1);
}

ashlar_box ash_binding_need(const ash_binding *binding, const ashlar_box *box)
{
    const ashlar_shape *shape = &binding->part.view.shape;
    ashlar_box need = ash_binding_reach(binding, box);
    for (int axis = 0; axis < shape->rank; axis++) {
        int64_t extent = shape->extent[axis];
        int64_t first = need.origin[axis];
        int64_t last = ash_box_end(&need, axis) - 1;
        if (extent == 0 || (binding->boundary == ASHLAR_WRAP && need.extent[axis] >= extent))
            ash_box_set(&need, axis, 0, extent);
        else if (binding->boundary == ASHLAR_WRAP)
            need.origin[axis] -=
                first < 0 && last >= 0 ? 0 : ash_floor_divide(first, extent) * extent;
        else if (binding->boundary == ASHLAR_MIRROR)
            fold_mirror(&need, axis, extent);
        else
            ash_box_set(&need, axis, ASH_MIN(ASH_MAX(first, 0), extent - 1),
                        ASH_MIN(ASH_MAX(last + 1, 1), extent));
    }
    return need;
}

static bool overlaps_neighbours(const ashlar_reach_axis *rule)
{
    return rule->below + rule->above >= rule->scale;
}

ashlar_box ash_binding_owned(const ash_binding *binding, const ashlar_box *piece,
                             const ashlar_box *launch)
{
    const ashlar_shape *shape = &binding->part.view.shape;
    ashlar_box held;
    if (binding->spread_driver) {
        held = ash_part_held(binding->spread_driver);
        ash_box_intersect(binding->spread_driver->view.shape.rank, &held, launch, &held);
        launch = &held;
    }
    ashlar_box owned = ash_binding_reach(binding, piece);
    for (int axis = 0; axis < shape->rank; axis++) {
        const ashlar_reach_axis *rule = &binding->axes[axis];
        int64_t begin = owned.origin[axis];
        int64_t end = ash_box_end(&owned, axis);
        if (rule->follows != ASHLAR_WHOLE_AXIS && rule->divisor == 1 && overlaps_neighbours(rule)) {
            int64_t gap = ASH_MAX(rule->scale - 1 - rule->above, 0);
            if (piece->origin[rule->follows] > launch->origin[rule->follows])
                begin = piece->origin[rule->follows] * rule->scale - gap;
            if (ash_box_end(piece, rule->follows) < ash_box_end(launch, rule->follows))
                end = ash_box_end(piece, rule->follows) * rule->scale - gap;
        }
        ash_box_set(&owned, axis, ASH_MAX(begin, 0), ASH_MIN(end, shape->extent[axis]));
    }
    return owned;
}

ashlar_status ash_binding_check_cut(const ash_binding *binding, int axis)
{
    if (binding->access == ASHLAR_READ || ash_binding_merges(binding))
        return ASHLAR_OK;
    if (!binding->declared)
        return ASH_FAIL(ASHLAR_ERROR_UNSUPPORTED,
                        "the launch cannot be split, for it may write any cell of '%s': declare "
                        "that array's reach, which may be `auto`, or bind it for reading",
                        binding->name);
    bool follows = false;
    for (int i = 0; i < binding->part.view.shape.rank; i++) {
        const ashlar_reach_axis *rule = &binding->axes[i];
        if (rule->follows == axis && binding->strays && overlaps_neighbours(rule))
            return ASH_FAIL(ASHLAR_ERROR_UNSUPPORTED,
                            "the launch cannot be split along axis %d, for it writes '%s' away "
                            "from its own cell, up to %" PRId64 " cells off: gather instead, "
                            "combine the writes by an operator or as `disjoint`, or declare a "
                            "reach of 0 if that is true",
                            axis, binding->name, ASH_MAX(rule->below, rule->above));
        follows |= rule->follows == axis && rule->divisor == 1;
    }
    if (!follows)
        return ASH_FAIL(
            ASHLAR_ERROR_UNSUPPORTED,
            "the launch cannot be split along axis %d, for its pieces would write the "
            "same cells of '%s': split along an axis that this array follows, or combine "
            "the writes by an operator",
            axis, binding->name);
    return ASHLAR_OK;
}

/* The least cell of the launch whose centre in the binding is `c` or more, up to `limit`. */
static int64_t first_at(const ashlar_reach_axis *rule, int64_t c, int64_t limit)
{
    if (c > limit * rule->scale / rule->divisor)
        return limit;
    return c > 0 ? ash_ceil_divide(c * rule->divisor, rule->scale) : 0;
}

void ash_binding_confine(const ash_binding *binding, int axis, int64_t begin, int64_t end,
                         ashlar_box *box)
{
    const ashlar_reach_axis *rule = &binding->axes[axis];
    int64_t limit = ash_box_end(box, rule->follows);
    int64_t first = first_at(rule, begin + rule->below, limit);
    ash_box_set(box, rule->follows, ASH_MAX(first, box->origin[rule->follows]),
                first_at(rule, end - rule->above, limit));
}
