/* Finding out how regular a separable layout is, which lets a work-item share one index among its
 * cells. */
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
