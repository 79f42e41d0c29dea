/* Choosing the cheapest way to make a copy or a fill. */
#include "lib/move/device_copy.h"

#include "lib/move/kernels/paths.h"

/* Planning tiles takes the host about a millisecond, which a smaller copy is slow to win back. */
#define MIN_TILED_BYTES ((uint64_t)32 << 20)
#define MIN_LOOPED_TILED_BYTES ((uint64_t)4 << 20)

static bool repays_tile_plan(const ash_place *place)
{
    return ash_place_cells(place) * place->shard->element_bytes >=
           (place->shard->device->quirks.moves_in_loops ? MIN_LOOPED_TILED_BYTES : MIN_TILED_BYTES);
}

ashlar_status ash_device_copy(ash_run *run, const ash_place *to, const ash_place *from)
{
    if (ash_place_cells(to) == 0)
        return ASHLAR_OK;
    bool done = false;
    to->shard->copies_fresh = false;
    ASH_TRY(ash_driver_copy(run, to, from, &done));
    ash_move move = {to, from};
    if (!done && repays_tile_plan(to))
        ASH_TRY(ash_move_tiles(run, &move, &done));
    if (!done)
        ASH_TRY(ash_move_cells(run, &move));
    return ash_place_is_whole(to) ? ash_refresh_copies(run, to->store, to->shard) : ASHLAR_OK;
}

ashlar_status ash_device_fill(ash_run *run, const ash_place *to, const void *value)
{
    if (ash_place_cells(to) == 0)
        return ASHLAR_OK;
    bool done = false;
    to->shard->copies_fresh = false;
    ASH_TRY(ash_driver_fill(run, to, value, &done));
    if (done)
        return ASHLAR_OK;
    ash_move move = {to};
    ASH_TRY(ash_constant_buffer(to->shard->device, value, to->shard->element_bytes, &move.value));
    ashlar_status status = ash_move_cells(run, &move);
    clReleaseMemObject(move.value);
    return status;
}
