/* Boxes of cells in host memory, with their axes in any order. */
#ifndef ASH_FORMATS_CHUNKS_CELLS_H
#define ASH_FORMATS_CHUNKS_CELLS_H

#include "lib/formats/format.h"

#define ASHF_MIN(a, b) ((a) < (b) ? (a) : (b))
#define ASHF_MAX(a, b) ((a) > (b) ? (a) : (b))
#define ASHF_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

/* Memory that holds a box of an array, packed. */
typedef struct ashf_cells {
    int rank;
    size_t element_bytes;
    ashlar_box box;
    size_t stride_bytes[ASHLAR_MAX_RANK];
    uint8_t *data;
} ashf_cells;

/* `order` lists the axes from the slowest to the fastest; NULL is row-major. */
ashf_cells ashf_cells_over(const void *data, int rank, size_t element_bytes, const ashlar_box *box,
                           const int *order);

/* Whether both hold the same box in the same way. */
bool ashf_cells_alike(const ashf_cells *a, const ashf_cells *b);

/* Copies the cells that both boxes have. */
void ashf_cells_copy(const ashf_cells *to, const ashf_cells *from);

/* Sets the cells that are also in `box` to one element. */
void ashf_cells_fill(const ashf_cells *to, const ashlar_box *box, const void *element);

/* The product of extents that are known not to overflow. */
size_t ashf_product(int rank, const int64_t *extent);

/* Steps row-major through the points from `first` to `last`; false after the last one. */
bool ashf_next_point(int rank, const int64_t *first, const int64_t *last, int64_t *point);

/* How many cells come before a point of a row-major array. */
uint64_t ashf_point_index(int rank, const int64_t *extent, const int64_t *point);

/* Chooses chunks that each are one run of a row-major array, of at most so many cells. */
void ashf_choose_runs(const ashlar_shape *shape, int64_t most_cells, int64_t *chunk);

/* Gives the bytes of a chunk; refuses an extent below 1, and more than ASHLAR_MAX_CHUNK_BYTES. */
ashlar_status ashf_count_chunk_bytes(int rank, const int64_t *extent, size_t element_bytes,
                                     size_t *bytes);

#endif
