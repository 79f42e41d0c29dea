/* Proving, cell by cell, that a layout keeps the promises of its plan. */
#include "lib/base/box.h"
#include "lib/base/error.h"
#include "lib/base/number.h"
#include "lib/validate/probe.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define MAX_PLACES (UINT64_C(1) << 32)
#define BATCH_BYTES ((size_t)1 << 19)

#define REFUSE(...) ASH_FAIL(ASHLAR_ERROR_ARGUMENT, __VA_ARGS__)

/* A step of a walk over all cells and, if `near`, over every offset within the halo from each. */
typedef struct point {
    const ashlar_layout *layout;
    int rank;
    bool near;
    int64_t cell[ASHLAR_MAX_RANK];
    int64_t offset[ASHLAR_MAX_RANK];
} point;

static point first_point(const ashlar_layout *layout, bool near)
{
    point at = {layout, layout->plan.shape.rank, near};
    for (int axis = 0; near && axis < at.rank; axis++)
        at.offset[axis] = -layout->plan.halo[axis];
    return at;
}

static bool next_point(point *at)
{
    const ashlar_layout_plan *plan = &at->layout->plan;
    for (int axis = at->rank - 1; at->near && axis >= 0; axis--) {
        if (at->offset[axis]++ < plan->halo[axis])
            return true;
        at->offset[axis] = -plan->halo[axis];
    }
    return ash_next_cell(at->rank, plan->shape.extent, at->cell);
}

static uint64_t index_at(const point *at)
{
    return at->near ? at->layout->table.near_index(at->layout->state, at->cell, at->offset)
                    : ashlar_layout_index(at->layout, at->cell);
}

static ash_point_name describe(const point *at)
{
    return ash_name_point(at->rank, at->cell, at->near ? at->offset : NULL);
}

/* Takes a place in `taken`, a bit for each, or names the point that has it already. */
static ashlar_status claim(const point *at, uint64_t index, unsigned char *taken)
{
    if (index >= at->layout->plan.cells)
        return REFUSE("its index %" PRIu64 " is outside the storage of %" PRIu64 " cells", index,
                      at->layout->plan.cells);
    if (!(taken[index / 8] >> index % 8 & 1)) {
        taken[index / 8] |= (unsigned char)(1 << index % 8);
        return ASHLAR_OK;
    }
    for (int near = 0; near <= at->near; near++) {
        point other = first_point(at->layout, near);
        do {
            if (index_at(&other) == index)
                return REFUSE("it shares the index %" PRIu64 " with %s", index,
                              describe(&other).text);
        } while (next_point(&other));
    }
    return REFUSE("its index %" PRIu64 " was another's, whose index has since changed", index);
}

/* The index of `cell` with one coordinate changed. */
static uint64_t index_with(const ashlar_layout *layout, const int64_t *cell, int axis,
                           int64_t coordinate)
{
    int64_t moved[ASHLAR_MAX_RANK];
    memcpy(moved, cell, sizeof moved);
    moved[axis] = coordinate;
    return ashlar_layout_index(layout, moved);
}

static ashlar_status check_traits(const point *at, uint64_t index)
{
    static const int64_t origin[ASHLAR_MAX_RANK];
    const ashlar_layout *layout = at->layout;
    unsigned traits = layout->plan.traits;
    uint64_t first = ashlar_layout_index(layout, origin), separate = first, strided = 0;
    for (int axis = 0; axis < at->rank; axis++) {
        int64_t coordinate = at->cell[axis];
        if (coordinate == 0)
            continue;
        if (traits & ASHLAR_LAYOUT_ORDERED &&
            index < index_with(layout, at->cell, axis, coordinate - 1))
            return REFUSE("the plan says ORDERED, but the index falls along axis %d", axis);
        if (traits & ASHLAR_LAYOUT_SEPARABLE)
            separate += index_with(layout, origin, axis, coordinate) - first;
        if (traits & ASHLAR_LAYOUT_STRIDED)
            strided += index_with(layout, origin, axis, 1) * (uint64_t)coordinate;
    }
    if (traits & ASHLAR_LAYOUT_SEPARABLE && index != separate)
        return REFUSE("the plan says SEPARABLE, but the index is %" PRIu64 ", not %" PRIu64, index,
                      separate);
    if (traits & ASHLAR_LAYOUT_STRIDED && index != strided)
        return REFUSE("the plan says STRIDED, but the index is %" PRIu64 ", not %" PRIu64, index,
                      strided);
    return ASHLAR_OK;
}

static ashlar_status check_cell(const point *at, unsigned char *taken)
{
    const ashlar_layout_plan *plan = &at->layout->plan;
    int last = at->rank - 1;
    uint64_t index = index_at(at);
    if (plan->traits & ASHLAR_LAYOUT_SPARSE && index == plan->cells - 1)
        return ASHLAR_OK;
    ASH_TRY(claim(at, index, taken));
    if (at->cell[last] % plan->run != 0 &&
        index != index_with(at->layout, at->cell, last, at->cell[last] - 1) + 1)
        return REFUSE("it does not follow the cell before it, as the plan's run says it does");
    return check_traits(at, index);
}

static ashlar_status check_copy_separates(const point *at, uint64_t index)
{
    point origin = {at->layout, at->rank, true};
    uint64_t first = index_at(&origin), separate = first;
    for (int axis = 0; axis < at->rank; axis++) {
        point alone = origin;
        alone.cell[axis] = at->cell[axis];
        alone.offset[axis] = at->offset[axis];
        separate += index_at(&alone) - first;
    }
    if (index != separate)
        return REFUSE("the plan says SEPARABLE, but near_index gives %" PRIu64 ", not %" PRIu64,
                      index, separate);
    return ASHLAR_OK;
}

/* A tile keeps a cell in one place, whichever of its own cells asks: the nearest speaks for all. */
static ashlar_status check_copy(const point *at, unsigned char *taken)
{
    const ashlar_layout_plan *plan = &at->layout->plan;
    point nearest = *at;
    bool moved = false;
    nearest.near = false;
    for (int axis = 0; axis < at->rank; axis++) {
        int64_t edge = plan->tile[axis], begin = at->cell[axis] / edge * edge;
        int64_t end = ASH_MIN(begin + edge, plan->shape.extent[axis]);
        int64_t target = at->cell[axis] + at->offset[axis];
        nearest.cell[axis] = ASH_MAX(begin, ASH_MIN(target, end - 1));
        nearest.offset[axis] = target - nearest.cell[axis];
        nearest.near |= nearest.offset[axis] != 0;
        moved |= nearest.cell[axis] != at->cell[axis];
    }
    uint64_t index = index_at(at), expected = index_at(&nearest);
    if (index != expected)
        return REFUSE("near_index gives %" PRIu64 ", but the tile keeps that cell at %" PRIu64,
                      index, expected);
    if (plan->traits & ASHLAR_LAYOUT_SEPARABLE)
        ASH_TRY(check_copy_separates(at, index));
    return nearest.near && !moved ? claim(at, index, taken) : ASHLAR_OK;
}

static ashlar_status walk_host(const ashlar_layout *layout, unsigned char *taken)
{
    for (int near = 0; near <= ash_layout_has_halo(layout); near++) {
        point at = first_point(layout, near);
        do {
            ashlar_status status = near ? check_copy(&at, taken) : check_cell(&at, taken);
            if (status != ASHLAR_OK) {
                ash_error_prefix("%s", describe(&at).text);
                return status;
            }
        } while (next_point(&at));
    }
    return ASHLAR_OK;
}

static ashlar_status check_host(const ashlar_layout *layout)
{
    const ashlar_layout_plan *plan = &layout->plan;
    uint64_t points = ash_cell_count(plan->shape.rank, plan->shape.extent);
    for (int axis = 0; axis < plan->shape.rank && points <= MAX_PLACES; axis++)
        points *= 2 * (uint64_t)plan->halo[axis] + 1;
    if (points > MAX_PLACES || plan->cells > MAX_PLACES)
        return ASH_FAIL(ASHLAR_ERROR_UNSUPPORTED,
                        "it has more than 2^32 places to check; validate a smaller shape");
    unsigned char *taken = calloc((size_t)(plan->cells / 8 + 1), 1);
    if (!taken)
        return ASH_FAIL_MEMORY();
    ashlar_status status = walk_host(layout, taken);
    free(taken);
    return status;
}

static ashlar_status walk_device(ashlar_context *context, ashlar_kernel *kernel, ash_probe *probe)
{
    point at = first_point(probe->layout, probe->near);
    size_t rank = (size_t)at.rank, width = probe->near ? 2 * rank : rank;
    size_t capacity = BATCH_BYTES / (width * sizeof *probe->points);
    for (bool more = true; more;) {
        for (probe->point_count = 0; more && probe->point_count < capacity;
             more = next_point(&at)) {
            int64_t *row = probe->points + probe->point_count++ * width;
            memcpy(row, at.cell, rank * sizeof *row);
            memcpy(row + rank, at.offset, (width - rank) * sizeof *row);
        }
        ASH_TRY(ash_probe_compare(context, kernel, probe));
    }
    return ASHLAR_OK;
}

static ashlar_status check_device(const ashlar_layout *layout, ashlar_context *context)
{
    int64_t *points = malloc(BATCH_BYTES);
    if (!points)
        return ASH_FAIL_MEMORY();
    ashlar_kernel *kernel = NULL;
    ashlar_status status = ash_probe_kernel(context, &layout, 1, &kernel);
    for (int near = 0; status == ASHLAR_OK && near <= ash_layout_has_halo(layout); near++)
        status = walk_device(context, kernel, &(ash_probe){layout, 0, near, points});
    ashlar_kernel_release(kernel);
    free(points);
    return status;
}

ashlar_status ashlar_layout_validate(const ashlar_layout *layout, ashlar_context *context)
{
    ASH_NEED(layout);
    const ashlar_shape *shape = &layout->plan.shape;
    if (layout->plan.cells == 0)
        return ASHLAR_OK;
    ashlar_status status = check_host(layout);
    if (status == ASHLAR_OK && context)
        status = check_device(layout, context);
    if (status != ASHLAR_OK)
        ash_error_prefix("layout '%.200s' on %s", layout->spec,
                         ash_format(shape->rank, shape->extent, "x").text);
    return status;
}
