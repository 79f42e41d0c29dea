/* A free list: freed blocks, found by size or by age. */
#include "lib/pool/free_list.h"

static size_t bin_for(uint64_t bytes)
{
    return (size_t)(bytes * UINT64_C(0x9e3779b97f4a7c15) >> (64 - ASH_FREE_LIST_BIN_BITS));
}

void ash_free_list_init(ash_free_list *free_list)
{
    *free_list = (ash_free_list){0};
    TAILQ_INIT(&free_list->leases);
}

void ash_free_list_put(ash_free_list *free_list, ash_lease *lease)
{
    TAILQ_INSERT_TAIL(&free_list->leases, lease, link);
    LIST_INSERT_HEAD(&free_list->bins[bin_for(lease->block.bytes)], lease, bin_link);
    free_list->count++;
    free_list->bytes += lease->block.bytes;
}

static ash_lease *take_out(ash_free_list *free_list, ash_lease *lease)
{
    TAILQ_REMOVE(&free_list->leases, lease, link);
    LIST_REMOVE(lease, bin_link);
    free_list->count--;
    free_list->bytes -= lease->block.bytes;
    return lease;
}

ash_lease *ash_free_list_take(ash_free_list *free_list, uint64_t bytes)
{
    ash_lease *newest = LIST_FIRST(&free_list->bins[bin_for(bytes)]);
    return newest && newest->block.bytes == bytes ? take_out(free_list, newest) : NULL;
}

ash_lease *ash_free_list_pop(ash_free_list *free_list)
{
    return take_out(free_list, TAILQ_FIRST(&free_list->leases));
}
