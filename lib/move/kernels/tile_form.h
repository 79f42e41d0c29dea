/* What tiles.cl is compiled for, and the geometry that it is passed. */
#ifndef ASH_MOVE_KERNELS_TILE_FORM_H
#define ASH_MOVE_KERNELS_TILE_FORM_H

#include "lib/move/kernels/terms.h"

#define ASH_MAX_PIECES 16

/* What the kernel is compiled for. It has no padding. */
typedef struct ash_tile_form {
    uint8_t axes;
    uint8_t word_bytes;
    uint8_t vector_bytes[ASH_SIDES];
    uint8_t piece_bytes[ASH_SIDES];
    bool shifts[ASH_SIDES]; /* vectors are not aligned, on a device that needs them to be */
    bool wide_index;
    bool loops;    /* one item takes a whole tile */
    bool folds;    /* whether any axis is folded */
    bool overruns; /* whether a vector can pass the end of the source */
    bool ranges;   /* whether each full tile is one aligned range of the destination */
    uint8_t band;  /* how many planes of tiles are worked through together */
    uint16_t group_items;
} ash_tile_form;

/* The kernel's `geometry`. */
typedef struct ash_tile_geometry {
    cl_ulong from_words;
    cl_uint rows, columns, pitch, column_axis;
    cl_uint skew;    /* if the destination shifts, what a column's term exceeds its number by */
    cl_uint streams; /* whether the destination is too large for caches to be of use */
    cl_uint first_term;
    cl_uint
        starts_whole; /* whether the copy has the first word of each vector that it has any of */
    struct {
        cl_uint first_slot, vectors, slots, last_step;
        cl_uint piece_offset[ASH_MAX_PIECES];
    } side[ASH_SIDES];
    struct {
        cl_uint edge, tiles, first_term;
        cl_uint first_full, full_tiles; /* those that the border of the copy does not cut */
    } axis[ASHLAR_MAX_RANK];
} ash_tile_geometry;

#endif
