/* A shelf: freed blocks, found by size or by age. */
#include "lib/pool/state.h"

static size_t bin_for(uint64_t bytes)
{
    return (size_t)(bytes * UINT64_C(0x9e3779b97f4a7c15) >> (64 - ASH_SHELF_BIN_BITS));
}

void ash_shelf_init(ash_shelf *shelf)
{
    *shelf = (ash_shelf){0};
    TAILQ_INIT(&shelf->leases);
}

void ash_shelf_put(ash_shelf *shelf, ash_lease *lease)
{
    TAILQ_INSERT_TAIL(&shelf->leases, lease, link);
    LIST_INSERT_HEAD(&shelf->bins[bin_for(lease->block.bytes)], lease, bin_link);
    shelf->count++;
    shelf->bytes += lease->block.bytes;
}

static ash_lease *take_out(ash_shelf *shelf, ash_lease *lease)
{
    TAILQ_REMOVE(&shelf->leases, lease, link);
    LIST_REMOVE(lease, bin_link);
    shelf->count--;
    shelf->bytes -= lease->block.bytes;
    return lease;
}

ash_lease *ash_shelf_take(ash_shelf *shelf, uint64_t bytes)
{
    ash_lease *newest = LIST_FIRST(&shelf->bins[bin_for(bytes)]);
    return newest && newest->block.bytes == bytes ? take_out(shelf, newest) : NULL;
}

ash_lease *ash_shelf_pop(ash_shelf *shelf)
{
    return take_out(shelf, TAILQ_FIRST(&shelf->leases));
}
