/* The inner loops of a copy on the host: the same runs of bytes, in each row of a block. */
#ifndef ASH_MOVE_HOST_RUNS_H
#define ASH_MOVE_HOST_RUNS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ASH_MAX_RUNS 1024
#define ASH_BLOCK_ROWS 256
#define ASH_LINE_BYTES 64
/* A core's cache has room for a block of this size on each side, and for the next. */
#define ASH_FETCHED_BYTES (128 << 10)

/* Bytes that are contiguous on both sides. */
typedef struct ash_byte_run {
    int64_t offset_bytes[2]; /* from a row's first cell: in the destination, and in the source */
    size_t bytes;
} ash_byte_run;

/* Where both sides are separable, all rows of a strip have the same runs. */
typedef struct ash_runs {
    size_t count;
    size_t group; /* how many are copied in one row before the next row's turn */
    /* Those from `first_even` up to `end_even` have `even_bytes` each. A border may cut the others.
     */
    size_t first_even, end_even, even_bytes;
    bool streams; /* they are written past the caches */
    ash_byte_run items[ASH_MAX_RUNS];
} ash_runs;

/* Rows that share cache lines. */
typedef struct ash_rows {
    size_t count;
    char *to[ASH_BLOCK_ROWS];
    const char *from[ASH_BLOCK_ROWS];
} ash_rows;

/* The cache lines of a block on one side, by rising address. They are only ever asked for, so it
 * does no harm where another block's differ. */
typedef struct ash_lines {
    size_t count;
    uintptr_t origin; /* the first cell of the block to ask for */
    int64_t offset_bytes[ASH_FETCHED_BYTES / ASH_LINE_BYTES];
} ash_lines;

/* Completes runs whose items are set. `large` says that the destination would only flush the
 * caches. */
void ash_runs_settle(ash_runs *runs, bool large);

/* Lists a block's lines on a side, from its first cell at `origin`. */
void ash_lines_find(ash_lines *lines, const ash_runs *runs, const ash_rows *rows, int side,
                    const char *origin);

/* Copies a block, and meanwhile asks for the lines of the next. */
void ash_runs_copy(const ash_runs *runs, const ash_rows *rows, const ash_lines *next);

#endif
