/* Finding out how regular a layout is, which lets a work-item share one index among its cells, and
 * move them in vectors. */
#include "lib/layout/layout.h"

#define MOST_CELLS 16
#define MOST_PROBES 65536

static int probe(const ashlar_layout *layout, int axis)
{
    int64_t extent = layout->plan.shape.extent[axis];
    if (!(layout->plan.traits & ASHLAR_LAYOUT_SEPARABLE) || extent > MOST_PROBES)
        return 1;
    uint64_t recent[MOST_CELLS] = {0};
    uint64_t first[MOST_CELLS] = {0};
    int64_t cell[ASHLAR_MAX_RANK] = {0};
    int cells = MOST_CELLS;
    while (cells > extent)
        cells /= 2;
    for (int64_t c = 0; c < extent; c++) {
        cell[axis] = c;
        uint64_t index = recent[c % MOST_CELLS] = ashlar_layout_index(layout, cell);
        if (c < MOST_CELLS)
            first[c] = index;
        /* What holds for a size must hold for the smaller ones too. */
        for (int size = 2; size <= cells; size *= 2) {
            uint64_t corner = recent[(c - c % size) % MOST_CELLS];
            if (index < corner || index - corner != first[c % size] - first[0])
                cells = size / 2;
        }
    }
    return cells > 0 ? cells : 1;
}

int ash_layout_additive_cells(ashlar_layout *layout, int axis)
{
    if (!layout->additive_cells[axis])
        layout->additive_cells[axis] = probe(layout, axis);
    return layout->additive_cells[axis];
}

int ash_layout_run_cells(const ashlar_layout *layout)
{
    const ashlar_layout_plan *plan = &layout->plan;
    int last = plan->shape.rank - 1;
    int64_t cell[ASHLAR_MAX_RANK] = {0};
    if (!plan->cells || plan->shape.extent[plan->order[last]] < 2 ||
        (plan->traits & ASHLAR_LAYOUT_SPARSE))
        return 1;
    uint64_t first = ashlar_layout_index(layout, cell);
    cell[plan->order[last]] = 1;
    if (plan->traits & ASHLAR_LAYOUT_STRIDED)
        return ashlar_layout_index(layout, cell) == first + 1 ? MOST_CELLS : 1;
    int64_t run = plan->run == ASHLAR_WHOLE_ROW ? MOST_CELLS : plan->run | MOST_CELLS;
    return plan->order[last] == last ? (int)(run & -run) : 1;
}

static int probe_vectors(const ashlar_layout *layout)
{
    const ashlar_layout_plan *plan = &layout->plan;
    int cells = plan->traits & ASHLAR_LAYOUT_SEPARABLE ? ash_layout_run_cells(layout) : 1;
    for (int axis = 0; axis < plan->shape.rank; axis++) {
        int64_t cell[ASHLAR_MAX_RANK] = {0};
        int64_t probes = plan->shape.extent[axis];
        probes = plan->traits & ASHLAR_LAYOUT_STRIDED && probes > 2 ? 2 : probes;
        cells = probes > MOST_PROBES ? 1 : cells;
        bool is_row = axis == plan->order[plan->shape.rank - 1];
        for (; cells > 1 && cell[axis] < probes; cell[axis]++)
            while ((ashlar_layout_index(layout, cell) - (uint64_t)(is_row ? cell[axis] : 0)) %
                   (uint64_t)cells)
                cells /= 2;
    }
    return cells;
}

int ash_layout_vector_cells(ashlar_layout *layout)
{
    if (!layout->vector_cells)
        layout->vector_cells = probe_vectors(layout);
    return layout->vector_cells;
}
