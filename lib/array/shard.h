/* Shards: a box of an array in one device's memory, or in the host's. */
#ifndef ASH_ARRAY_SHARD_H
#define ASH_ARRAY_SHARD_H

#include "lib/base/type.h"
#include "lib/layout/layout.h"
#include "lib/pool/allocate.h"

/* A `segment_shift` that puts every index in the first segment. */
#define ASH_ONE_SEGMENT_SHIFT 62

/*
 * Boxes are in the array's coordinates. `stored` and `fresh` may stick out past the array's ends,
 * where they stand for the cells at the other end, but are never longer than the array.
 */
typedef struct ash_shard {
    ash_device *device;
    ashlar_box owned;  /* these two never change, so they may be read without the store's lock */
    ashlar_box stored; /* the layout's coordinates start at its origin */
    ashlar_box fresh;  /* the cells that are up to date: `owned` and some of the halo */
    bool copies_fresh; /* whether the layout's copies of cells are up to date */
    ashlar_layout *layout;
    size_t element_bytes;
    int segment_shift; /* a storage index's segment is `index >> segment_shift` */
    int segment_count; /* 1 if detached */
    ashlar_block **segments;
    ashlar_block *table; /* the layout's side table, if it has one and is not detached */
    char **mapped;       /* room for each segment's address while it is mapped */
    cl_mem image;        /* its cells for the texture hardware, or NULL */
    bool image_fresh;
    bool ghost; /* another process's cells, in host memory for the length of a job */
    struct ash_shard *next_ghost;
} ash_shard;

/* The caller's own storage for a shard. */
typedef struct ash_wrap {
    char *host;
    uint64_t host_bytes;
    cl_mem buffer;
    bool detached; /* whatever the pool would choose */
} ash_wrap;

/* Exchanges all that follows `owned`. */
void ash_shard_swap_storage(ash_shard *a, ash_shard *b);

/* Frees what a shard has, at any stage of its making. */
void ash_shard_free(ash_shard *shard);

/* The box to store so that a shard can hold `wanted` too, with its tiles where they were. `whole`
 * is the plan of the whole array. */
ashlar_box ash_shard_widen(const ash_shard *shard, const ashlar_layout_plan *whole,
                           const ashlar_box *wanted);

uint64_t ash_shard_bytes(const ash_shard *shard);

/* What a segment of so many storage indexes takes. */
uint64_t ash_shard_bytes_for(const ash_shard *shard, uint64_t cells);

static inline bool ash_shard_detached(const ash_shard *shard)
{
    return !shard->segments[0]->buffer;
}

/* The storage indexes in one segment. */
uint64_t ash_shard_segment_cells(const ash_shard *shard, int segment);

/* The cells in one group of strands of a segment; 0 where elements are whole. */
uint64_t ash_shard_field_group(const ash_shard *shard, int segment);

/*
 * Where, within its segment, a cell keeps the `item_bytes` that lie at `offset_bytes` in the
 * element. With fields apart, those must be one item of a strand.
 */
uint64_t ash_shard_offset(const ash_shard *shard, uint64_t index, size_t offset_bytes,
                          size_t item_bytes);

/* Whether an index is a sparse layout's background, which must not be written. */
static inline bool ash_shard_is_absent(const ash_shard *shard, uint64_t index)
{
    const ashlar_layout_plan *plan = &shard->layout->plan;
    return (plan->traits & ASHLAR_LAYOUT_SPARSE) && index == plan->cells - 1;
}

#endif
