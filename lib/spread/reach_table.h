/* A reach that no rule describes: what each block of a launch's cells touches of one array. */
#ifndef ASH_SPREAD_REACH_TABLE_H
#define ASH_SPREAD_REACH_TABLE_H

#include <ashlar/base.h>

#define ASH_MAX_REACH_BLOCKS 8192

/* The coordinates from `low` to `high` on one axis; none if `low` is greater. */
typedef struct ash_interval {
    int64_t low, high;
} ash_interval;

typedef struct ash_reach_table {
    int launch_rank;
    int rank;                       /* the array's */
    ashlar_box box;                 /* the launch's cells, from whose origin the blocks start */
    int shift[ASHLAR_MAX_RANK];     /* a block's edge is 1 << shift */
    int64_t count[ASHLAR_MAX_RANK]; /* of blocks */
    size_t span_count;
    ash_interval spans[]; /* `rank` for each block, in row-major order */
} ash_reach_table;

/* Makes one in which no cell touches any. The box has cells. Release it with free(). */
ashlar_status ash_reach_table_create(int launch_rank, const ashlar_box *box, int rank,
                                     ash_reach_table **table);

/* The blocks that hold some cells of the launch, as a box of block numbers. */
ashlar_box ash_reach_table_blocks(const ash_reach_table *table, const ashlar_box *cells);

/* The cells of the launch that a block holds. */
ashlar_box ash_reach_table_cells(const ash_reach_table *table, const int64_t *block);

/* Notes that a block touches these coordinates too, a span for each of the array's axes. */
void ash_reach_table_add(ash_reach_table *table, const int64_t *block, const ash_interval *spans);

/* Adds the `spans` of a table that was made alike. */
void ash_reach_table_join(ash_reach_table *table, const ash_interval *spans);

/* The coordinates that some cells of the launch may name; at least one. */
ashlar_box ash_reach_table_find(const ash_reach_table *table, const ashlar_box *cells);

#endif
