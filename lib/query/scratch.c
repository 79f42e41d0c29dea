/* The device memory in which a query's groups leave their counts and tallies. */
#include "lib/query/endings.h"

#include "lib/base/box.h"
#include "lib/base/number.h"
#include "lib/pool/command.h"

#define MOST_UNITS 8192 /* a few for each multiprocessor of a large GPU */
#define MOST_BYTES ((uint64_t)256 << 10)
#define CELLS_A_UNIT 1024

ash_device *ash_query_device(const ash_request *request, int shard)
{
    const ash_part *lead = ash_request_lead(request);
    if (lead && lead->store->shard_count)
        return lead->store->shards[shard].device;
    return ash_task_device((ash_task[]){ash_request_task(request)});
}

ashlar_status ash_query_scratch_create(const ash_request *request, uint64_t bytes,
                                       ashlar_block **blocks)
{
    const ash_part *lead = ash_request_lead(request);
    int shards = lead ? lead->store->shard_count : 0;
    for (int i = 0; i < ASH_MAX(shards, 1); i++) {
        ash_device *device = ash_query_device(request, i);
        if (!blocks[device->index])
            ASH_TRY(ash_block_create(
                &(ash_block_request){.device = device, .bytes = bytes, .name = "a query"},
                &blocks[device->index]));
    }
    return ASHLAR_OK;
}

void ash_query_scratch_release(const ash_request *request, ashlar_block **blocks)
{
    for (int i = 0; i < request->query->context->device_count; i++)
        if (blocks[i])
            ash_block_release(blocks[i]);
}

uint64_t ash_query_scratch_units(const ash_request *request, size_t unit_bytes)
{
    const ashlar_context *context = request->query->context;
    uint64_t bytes = MOST_BYTES;
    for (int i = 0; i < context->device_count; i++)
        bytes = ASH_MIN(bytes, ASH_MIN(context->devices[i].budget_bytes / 32,
                                       context->devices[i].info.max_alloc_bytes / 2));
    uint64_t units = ash_cell_count(request->shape.rank, request->shape.extent) / CELLS_A_UNIT;
    units = ASH_MIN(ASH_MIN(units, MOST_UNITS), bytes / unit_bytes);
    return ASH_MAX(units, 2);
}

ashlar_status ash_query_scratch_move(ash_run *run, ashlar_block *block, bool writes, void *host,
                                     size_t bytes)
{
    ASH_TRY(ash_block_move_now(run, block, writes, 0, bytes, host));
    return ash_run_status(run);
}
