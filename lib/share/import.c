/* Arrays in memory that another API has exported. */
#include <ashlar/share.h>

#include "lib/array/array.h"
#include "lib/base/params.h"
#include "lib/pool/external.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static ashlar_status check(const ash_device *device, const ashlar_external_memory *memory)
{
    static const uint8_t unknown[ASH_UUID_BYTES];
    const ashlar_device_info *info = &device->info;
    uint8_t uuid[ASH_UUID_BYTES];
    ASH_TRY(ash_external_check(device, uuid));
    if (memcmp(memory->uuid, unknown, sizeof uuid) != 0 &&
        memcmp(memory->uuid, uuid, sizeof uuid) != 0)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                        "by its UUID, the memory is of another device than %d (%s)", device->index,
                        info->name);
    if (memory->memory_bytes > info->max_alloc_bytes)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                        "memory_bytes is %" PRIu64 ", past the allocation limit of %" PRIu64,
                        memory->memory_bytes, info->max_alloc_bytes);
    if (memory->offset_bytes >= memory->memory_bytes ||
        memory->offset_bytes % info->alignment_bytes)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                        "offset_bytes is %" PRIu64 "; it must be a multiple of %zu, and below "
                        "memory_bytes, which is %" PRIu64,
                        memory->offset_bytes, info->alignment_bytes, memory->memory_bytes);
    return ASHLAR_OK;
}

static ashlar_status wrap(ashlar_context *context, cl_mem whole,
                          const ashlar_external_memory *memory, ashlar_array_params params,
                          ashlar_array **array)
{
    params.cl_buffer = whole;
    if (memory->offset_bytes == 0)
        return ashlar_array_create(context, &params, array);
    const cl_buffer_region rest = {(size_t)memory->offset_bytes,
                                   (size_t)(memory->memory_bytes - memory->offset_bytes)};
    cl_int code = CL_SUCCESS;
    params.cl_buffer = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &rest, &code);
    ASH_TRY(ash_opencl(code, "clCreateSubBuffer"));
    ashlar_status status = ashlar_array_create(context, &params, array);
    clReleaseMemObject(params.cl_buffer);
    return status;
}

static void forget(void *user)
{
    ash_external *external = user;
    ash_external_close(external);
    clReleaseMemObject(external->buffer);
    free(external);
}

/* Takes over `external`. */
static ashlar_status adopt(ashlar_context *context, ash_external *external,
                           const ashlar_external_memory *memory, const ashlar_array_params *params,
                           ashlar_array **array)
{
    ashlar_array *made = NULL;
    ashlar_status status = wrap(context, external->buffer, memory, *params, &made);
    if (status == ASHLAR_OK)
        status = ashlar_array_on_release(made, forget, external);
    if (status != ASHLAR_OK) {
        ashlar_array_release(made);
        forget(external);
        return status;
    }
    if (made->part.store->shard_count)
        made->part.store->external = external;
    *array = made;
    return ASHLAR_OK;
}

static ashlar_status import(ash_device *device, const ashlar_external_memory *memory,
                            ash_external *external)
{
    int fd = fcntl(memory->fd, F_DUPFD_CLOEXEC, 0);
    if (fd < 0)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "cannot duplicate the file descriptor %d: %s",
                        memory->fd, strerror(errno));
    ashlar_status status = ash_external_import(device, fd, memory->memory_bytes, external);
    if (status != ASHLAR_OK)
        ash_error_prefix("cannot import %" PRIu64 " bytes from the file descriptor %d",
                         memory->memory_bytes, memory->fd);
    return status;
}

ashlar_status ashlar_array_import(ashlar_context *context, const ashlar_external_memory *memory,
                                  const ashlar_array_params *params, ashlar_array **array)
{
    ASH_NEED(array);
    *array = NULL;
    ASH_NEED(context);
    ASH_NEED(memory);
    ASH_NEED(params);
    ashlar_external_memory source;
    ashlar_array_params ours;
    ash_device *device = NULL;
    ASH_TRY(ASH_READ_PARAMS(&source, memory));
    ASH_TRY(ASH_READ_PARAMS(&ours, params));
    if (ours.host || ours.cl_buffer || ours.store || ours.split || ours.pool || ours.read_only)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "an imported array takes no `host`, `cl_buffer`, "
                                               "`store`, `split`, `pool` or `read_only`");
    ASH_TRY(ash_context_device(context, ours.device, &device));
    ASH_TRY(check(device, &source));
    ash_external *external = malloc(sizeof *external);
    if (!external)
        return ASH_FAIL_MEMORY();
    ashlar_status status = import(device, &source, external);
    if (status == ASHLAR_OK)
        return adopt(context, external, &source, &ours, array);
    free(external);
    return status;
}
