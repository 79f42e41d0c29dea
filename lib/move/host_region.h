/* Regions: cells that the host can address, at pitches or in a shard's layout. */
#ifndef ASH_MOVE_HOST_REGION_H
#define ASH_MOVE_HOST_REGION_H

#include "lib/array/array.h"

#include <ashlar/move.h>

typedef struct ash_host_region {
    const ashlar_type *type;
    ash_view view;          /* without a shard, only its shape counts */
    const ash_shard *shard; /* NULL if the cells lie at pitches from `first` */
    char *const *segments;  /* the address of each of the shard's segments that has such cells */
    char *first;
    int64_t pitch_bytes[ASHLAR_MAX_RANK];
    bool pinned;
} ash_host_region;

/* Row-major cells with no gaps. */
ash_host_region ash_host_region_packed(const ashlar_type *type, const ashlar_shape *shape,
                                       void *first);

/* One element that stands for every cell. */
ash_host_region ash_host_region_constant(const ashlar_type *type, const ashlar_shape *shape,
                                         const void *value);

/* Checks a caller's transfer, and crops the view to its box. */
ashlar_status ash_host_region_of_caller(const ashlar_type *type, const void *host,
                                        const ashlar_transfer_params *params, ash_view *view,
                                        ash_host_region *region);

/* A place with cells. A detached shard needs no `segments`. */
ash_host_region ash_host_region_in_layout(const ash_place *place, char *const *segments);

/* The same, but at pitches if it can be. */
ash_host_region ash_host_region_of_place(const ash_place *place, char *const *segments);

ash_host_region ash_host_region_crop(const ash_host_region *region, const ashlar_box *box);

uint64_t ash_host_region_bytes(const ash_host_region *region);

/* The size of the row-major pieces in which the cells lie with no gaps; 0 without pitches. */
uint64_t ash_host_region_packed_bytes(const ash_host_region *region);

/* Lists the axes as memory has them: those of one cell, then the slowest to the fastest. */
void ash_host_region_order(const ash_host_region *region, int *order);

/* Makes axis `order[i]` the i-th. */
void ash_host_region_permute(ash_host_region *region, const int *order);

/* The same three for places. */
ash_place ash_place_crop(const ash_place *place, const ashlar_box *box);
void ash_place_order(const ash_place *place, int *order);
void ash_place_permute(ash_place *place, const int *order);

/* Where cells lie in one segment. */
typedef struct ash_pitches {
    int segment;
    uint64_t offset_bytes; /* of the first */
    int64_t bytes[ASHLAR_MAX_RANK];
} ash_pitches;

/* Whether a place's cells lie so. */
bool ash_place_pitches(const ash_place *place, ash_pitches *found);

/* Whether a place's cells, in row-major order, are whole elements at the indexes from `*first`. */
bool ash_place_is_packed(const ash_place *place, uint64_t *first);

bool ash_part_is_whole(const ash_part *part);

/* Finds the first and last segments in which a place can have cells. */
void ash_place_segments(const ash_place *place, int *first, int *last);

#endif
