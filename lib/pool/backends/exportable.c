/* The "exportable" back end: CUDA's memory, which OpenCL imports and other APIs can too.
 *
 * A slab's blocks are handed over one by one, and OpenCL acquires and releases only whole imports.
 * So a slab stays acquired, which NVIDIA's driver, the only one that gets here, does not mind.
 */
#include "lib/pool/backends/exportable.h"

#include "lib/pool/arena.h"
#include "lib/pool/backends/cuda.h"
#include "lib/pool/pool_set.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A chunk's tag. */
typedef struct allocation {
    uint8_t uuid[ASH_UUID_BYTES];
    ash_cuda_device device;
    ash_cuda_memory memory;
    ash_external external;
    int fd; /* -1 until it is asked for, since a process has few */
} allocation;

static ashlar_status match(const ash_device *device, allocation *found)
{
    ashlar_status status = ash_external_check(device, found->uuid);
    if (status == ASHLAR_OK)
        status = ash_cuda_find(found->uuid, &found->device);
    if (status == ASHLAR_ERROR_UNSUPPORTED)
        ash_error_prefix("the exportable pool needs an NVIDIA GPU, and cannot serve device %d",
                         device->index);
    return status;
}

static ashlar_status granule(const ash_device *device, uint64_t *bytes)
{
    allocation found = {0};
    ASH_TRY(match(device, &found));
    *bytes = found.device.granule_bytes;
    return ASHLAR_OK;
}

static void release(const ash_arena *arena, ash_chunk *chunk)
{
    allocation *made = chunk->memory.tag;
    (void)arena;
    ash_external_close(&made->external);
    if (made->fd >= 0)
        close(made->fd);
    ash_cuda_free(&made->memory);
    free(made);
}

static ashlar_status allocate(ash_device *device, ash_chunk *chunk, allocation *made)
{
    int fd = -1;
    ASH_TRY(match(device, made));
    ASH_TRY(ash_cuda_allocate(&made->device, (size_t)chunk->slab.bytes, &made->memory));
    ASH_TRY(ash_cuda_export(&made->memory, &fd));
    ASH_TRY(ash_external_import(device, fd, chunk->slab.bytes, &made->external));
    chunk->memory.cl_buffer = made->external.buffer;
    return ASHLAR_OK;
}

static ashlar_status acquire(const ash_arena *arena, ash_chunk *chunk)
{
    allocation *made = calloc(1, sizeof *made);
    if (!made)
        return ASH_FAIL_MEMORY();
    made->fd = -1;
    chunk->memory.tag = made;
    ashlar_status status = allocate(arena->device, chunk, made);
    if (status != ASHLAR_OK)
        release(arena, chunk);
    return status;
}

const ash_supplier ash_exportable_supplier = {
    .name = "exportable", .acquire = acquire, .release = release, .granule = granule};

bool ash_pool_is_exportable(const ashlar_pool *pool)
{
    return pool->supplier == &ash_exportable_supplier;
}

static ashlar_status locate(const ash_lease *lease, ashlar_external_memory *memory)
{
    if (!lease->arena || !lease->block.buffer)
        return ASH_FAIL(ASHLAR_ERROR_UNSUPPORTED, "'%s' is not in its pool's own memory",
                        lease->name);
    allocation *made = ash_chunk_of(lease->span)->memory.tag;
    if (made->fd < 0)
        ASH_TRY(ash_cuda_export(&made->memory, &made->fd));
    memory->fd = made->fd;
    memory->memory_bytes = made->memory.bytes;
    memory->offset_bytes = lease->span->offset_bytes;
    memcpy(memory->uuid, made->uuid, sizeof memory->uuid);
    memory->bytes = lease->block.bytes;
    memory->cuda_pointer = made->memory.pointer + memory->offset_bytes;
    memory->cuda_device = made->device.number;
    return ASHLAR_OK;
}

ashlar_status ash_block_locate(ashlar_block *block, ashlar_external_memory *memory)
{
    ash_lease *lease = ash_lease_of(block);
    lease->exported = true;
    ash_pool_set_lock(lease->pool->pool_set);
    ashlar_status status = locate(lease, memory);
    ash_pool_set_unlock(lease->pool->pool_set);
    return status;
}
