/* A spec applied to a shape, from the inside. */
#ifndef ASH_LAYOUT_LAYOUT_H
#define ASH_LAYOUT_LAYOUT_H

#include "lib/layout/plan.h"
#include "lib/layout/spec.h"

#include <stdatomic.h>

struct ashlar_layout {
    atomic_int references;
    ashlar_layout_table table;
    void *state;
    /* Checked. STRIDED implies SEPARABLE and ORDERED, and `cells` is 0 for an empty shape. */
    ashlar_layout_plan plan;
    char *spec; /* as given, in lower case and with no blanks */
    /* Cells whose strands are stored together: N for `+aosoa:N`, ASH_FIELDS_WHOLE for `+soa`,
     * and 0 where elements stay whole, as they always do for a type that is no struct. */
    uint32_t field_group;
    char *code;      /* what the table's `emit` wrote */
    char *near_code; /* what `emit_near` wrote; NULL unless the plan has a halo */
    /* Of all that device code depends on: both codes, the rank, `field_group`, and the plan's
     * value_count, traits, halo (and with one, tile), run and whether it has a table. */
    uint64_t digest;
    atomic_int additive_cells[ASHLAR_MAX_RANK]; /* 0 until asked for */
    atomic_int vector_cells;                    /* likewise */
};

static inline bool ash_layout_has_halo(const ashlar_layout *layout)
{
    return ash_plan_has_halo(&layout->plan);
}

/* The largest power of two n, up to 16, such that along an axis the index of the cell k * n + j is
 * that of k * n, plus that of j, less that of 0. The first call walks the axis. */
int ash_layout_additive_cells(ashlar_layout *layout, int axis);

/* The largest power of two n, up to 16, such that along the fastest axis the n cells from each
 * multiple of n are contiguous. In a strided layout, so are any n. */
int ash_layout_run_cells(const ashlar_layout *layout);

/* The same where their first index is also a multiple of n. The first call walks each axis. */
int ash_layout_vector_cells(ashlar_layout *layout);

ashlar_layout *ash_layout_retain(ashlar_layout *layout);

#endif
