/* A reach that no rule describes: what each block of a launch's cells touches of one array. */
#include "lib/spread/reach_table.h"

#include "lib/base/box.h"
#include "lib/base/error.h"
#include "lib/base/number.h"

#include <stdlib.h>

static const ash_interval no_span = {INT64_MAX, INT64_MIN};

ashlar_status ash_reach_table_create(int launch_rank, const ashlar_box *box, int rank,
                                     ash_reach_table **table)
{
    ash_reach_table head = {launch_rank, rank, *box};
    for (int axis = 0; axis < launch_rank; axis++)
        head.count[axis] = box->extent[axis];
    while (ash_cell_count(launch_rank, head.count) > ASH_MAX_REACH_BLOCKS) {
        int most = 0;
        for (int axis = 1; axis < launch_rank; axis++)
            most = head.count[axis] >= head.count[most] ? axis : most;
        head.shift[most]++;
        head.count[most] = (head.count[most] + 1) / 2;
    }
    head.span_count = (size_t)ash_cell_count(launch_rank, head.count) * (size_t)rank;
    if (!(*table = malloc(sizeof head + head.span_count * sizeof(ash_interval))))
        return ASH_FAIL_MEMORY();
    **table = head;
    for (size_t i = 0; i < head.span_count; i++)
        (*table)->spans[i] = no_span;
    return ASHLAR_OK;
}

ashlar_box ash_reach_table_blocks(const ash_reach_table *table, const ashlar_box *cells)
{
    ashlar_box within = *cells;
    ashlar_box blocks = {0};
    if (!ash_box_intersect(table->launch_rank, cells, &table->box, &within))
        return blocks;
    for (int axis = 0; axis < table->launch_rank; axis++) {
        int64_t first = within.origin[axis] - table->box.origin[axis];
        ash_box_set(&blocks, axis, first >> table->shift[axis],
                    ((first + within.extent[axis] - 1) >> table->shift[axis]) + 1);
    }
    return blocks;
}

ashlar_box ash_reach_table_cells(const ash_reach_table *table, const int64_t *block)
{
    ashlar_box cells = {0};
    for (int axis = 0; axis < table->launch_rank; axis++) {
        int64_t edge = (int64_t)1 << table->shift[axis];
        int64_t begin = table->box.origin[axis] + block[axis] * edge;
        ash_box_set(&cells, axis, begin, ASH_MIN(begin + edge, ash_box_end(&table->box, axis)));
    }
    return cells;
}

static size_t first_span(const ash_reach_table *table, const int64_t *corner, const int64_t *offset)
{
    int64_t number = 0;
    for (int axis = 0; axis < table->launch_rank; axis++)
        number = number * table->count[axis] + corner[axis] + offset[axis];
    return (size_t)(number * table->rank);
}

static void widen(ash_interval *spans, const ash_interval *more, size_t count)
{
    for (size_t i = 0; i < count; i++)
        spans[i] = (ash_interval){ASH_MIN(spans[i].low, more[i].low),
                                  ASH_MAX(spans[i].high, more[i].high)};
}

void ash_reach_table_add(ash_reach_table *table, const int64_t *block, const ash_interval *spans)
{
    static const int64_t none[ASHLAR_MAX_RANK];
    widen(&table->spans[first_span(table, block, none)], spans, (size_t)table->rank);
}

void ash_reach_table_join(ash_reach_table *table, const ash_interval *spans)
{
    widen(table->spans, spans, table->span_count);
}

ashlar_box ash_reach_table_find(const ash_reach_table *table, const ashlar_box *cells)
{
    ash_interval hull[ASHLAR_MAX_RANK];
    for (int axis = 0; axis < ASHLAR_MAX_RANK; axis++)
        hull[axis] = no_span;
    ashlar_box blocks = ash_reach_table_blocks(table, cells);
    int last = table->launch_rank - 1;
    int64_t row[ASHLAR_MAX_RANK] = {0};
    do {
        const ash_interval *spans = &table->spans[first_span(table, blocks.origin, row)];
        for (int64_t i = 0; i < blocks.extent[last]; i++)
            widen(hull, spans + i * table->rank, (size_t)table->rank);
    } while (blocks.extent[last] && ash_next_cell(last, blocks.extent, row));
    ashlar_box found = {0};
    for (int axis = 0; axis < table->rank; axis++) {
        ash_interval span = hull[axis].low <= hull[axis].high ? hull[axis] : (ash_interval){0, 0};
        ash_box_set(&found, axis, span.low, span.high + 1);
    }
    return found;
}
