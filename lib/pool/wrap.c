/* The caller's own memory and buffers, each wrapped at most once for writing. */
#include "lib/pool/wrap.h"

#include "lib/pool/pool_set.h"

#include <inttypes.h>

static const ash_wrapping *find_conflict(const ash_pool_set *pool_set, const ash_wrapping *wanted)
{
    for (const ash_wrapping *wrapping = LIST_FIRST(&pool_set->wrappings); wrapping;
         wrapping = LIST_NEXT(wrapping, link))
        if (wrapping->root == wanted->root && !(wrapping->read_only && wanted->read_only) &&
            wrapping->start < wanted->start + wanted->bytes &&
            wanted->start < wrapping->start + wrapping->bytes)
            return wrapping;
    return NULL;
}

static ashlar_status stake(ash_pool_set *pool_set, ash_wrapping *wrapping, ash_wrapping wanted)
{
    /* A released array keeps its wrapping until its commands are done. */
    for (ash_pool_wait wait = ash_pool_set_begin_wait(pool_set);
         find_conflict(pool_set, &wanted) && ash_pool_set_await(pool_set, &wait);)
        continue;
    const ash_wrapping *conflict = find_conflict(pool_set, &wanted);
    if (conflict)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                        "the %" PRIu64 " bytes to wrap for \"%s\" overlap the %" PRIu64
                        " that \"%s\" wraps; make a view instead, or wrap both read-only",
                        wanted.bytes, wanted.name, conflict->bytes, conflict->name);
    *wrapping = wanted;
    LIST_INSERT_HEAD(&pool_set->wrappings, wrapping, link);
    return ASHLAR_OK;
}

static ashlar_status ask(cl_mem buffer, cl_mem_info what, size_t bytes, void *value)
{
    return ash_opencl(clGetMemObjectInfo(buffer, what, bytes, value, NULL), "clGetMemObjectInfo");
}

ashlar_status ash_check_buffer_context(cl_mem buffer, const ash_device *device)
{
    cl_context context = NULL;
    ASH_TRY(ask(buffer, CL_MEM_CONTEXT, sizeof(cl_context), &context));
    if (context != device->info.cl_context)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                        "the buffer belongs to another cl_context than device %d (%s)",
                        device->index, device->info.name);
    return ASHLAR_OK;
}

/* Checks that the library can use a buffer, and tells what memory it stands for. */
static ashlar_status locate(cl_mem buffer, ash_wrapping *wrapping, cl_mem_flags *flags)
{
    cl_mem_object_type type = 0;
    size_t offset_bytes = 0;
    size_t bytes = 0;
    ASH_TRY(ask(buffer, CL_MEM_TYPE, sizeof type, &type));
    if (type != CL_MEM_OBJECT_BUFFER)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "the cl_mem is an image, not a buffer");
    ASH_TRY(ask(buffer, CL_MEM_FLAGS, sizeof *flags, flags));
    if (*flags & CL_MEM_WRITE_ONLY)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "kernels cannot read a CL_MEM_WRITE_ONLY buffer");
    if ((*flags & CL_MEM_READ_ONLY) && !wrapping->read_only)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                        "a CL_MEM_READ_ONLY buffer can only be wrapped by a read-only array");
    ASH_TRY(ask(buffer, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), &wrapping->root));
    ASH_TRY(ask(buffer, CL_MEM_OFFSET, sizeof offset_bytes, &offset_bytes));
    ASH_TRY(ask(buffer, CL_MEM_SIZE, sizeof bytes, &bytes));
    wrapping->root = wrapping->root ? wrapping->root : buffer;
    wrapping->start = offset_bytes;
    wrapping->bytes = bytes;
    return ASHLAR_OK;
}

ashlar_status ash_wrap_parent(ashlar_pool *pool, cl_mem parent)
{
    ash_wrapping wanted = {.name = "a subbuffer pool"};
    cl_mem_flags flags = 0;
    ASH_TRY(locate(parent, &wanted, &flags));
    if (wanted.root != parent)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                        "the parent is itself a sub-buffer, and OpenCL divides those no further");
    const ashlar_context *context = pool->pool_set->context;
    ashlar_status status = ASHLAR_ERROR_ARGUMENT;
    for (int i = 0; i < context->device_count && status == ASHLAR_ERROR_ARGUMENT; i++)
        status = ash_check_buffer_context(parent, &context->devices[i]);
    ASH_TRY(status);
    ASH_TRY(stake(pool->pool_set, &pool->parent_wrapping, wanted));
    ASH_TRY(ash_opencl(clRetainMemObject(parent), "clRetainMemObject"));
    pool->parent = parent;
    pool->parent_bytes = wanted.bytes;
    return ASHLAR_OK;
}

static ashlar_status wrap_buffer(ash_lease *lease, const ash_block_request *request)
{
    ash_wrapping wanted = {.read_only = request->read_only, .name = lease->name};
    cl_mem_flags flags = 0;
    ASH_TRY(ash_check_buffer_context(request->buffer, request->device));
    ASH_TRY(locate(request->buffer, &wanted, &flags));
    if (wanted.bytes < request->bytes)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                        "the buffer has %" PRIu64 " bytes, but the layout needs %" PRIu64,
                        wanted.bytes, request->bytes);
    wanted.bytes = request->bytes;
    ASH_TRY(stake(lease->pool->pool_set, &lease->wrapping, wanted));
    ASH_TRY(ash_opencl(clRetainMemObject(request->buffer), "clRetainMemObject"));
    lease->block.buffer = request->buffer;
    /* A driver may shadow a host pointer that it finds misaligned. */
    lease->block.zero_copy = ash_works_in_place(request->device) && !(flags & CL_MEM_USE_HOST_PTR);
    return ASHLAR_OK;
}

static ashlar_status wrap_host(ash_lease *lease, const ash_block_request *request)
{
    if (lease->pool->supplier != &ash_host_supplier)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                        "the caller's memory can be wrapped only in a host pool, not a %s pool",
                        lease->pool->name);
    ash_wrapping wanted = {.start = (uintptr_t)request->host,
                           .bytes = request->bytes,
                           .read_only = request->read_only,
                           .name = lease->name};
    ASH_TRY(stake(lease->pool->pool_set, &lease->wrapping, wanted));
    if (request->detached) {
        lease->block.host = request->host;
        return ASHLAR_OK;
    }
    cl_int code = CL_SUCCESS;
    cl_mem_flags access = request->read_only ? CL_MEM_READ_ONLY : CL_MEM_READ_WRITE;
    lease->block.buffer =
        clCreateBuffer(request->device->info.cl_context, access | CL_MEM_USE_HOST_PTR,
                       (size_t)request->bytes, request->host, &code);
    lease->block.zero_copy = true;
    return ash_opencl(code, "clCreateBuffer");
}

ashlar_status ash_wrap_block(ash_lease *lease, const ash_block_request *request)
{
    ashlar_status status =
        request->buffer ? wrap_buffer(lease, request) : wrap_host(lease, request);
    if (status != ASHLAR_OK)
        ash_wrapping_drop(&lease->wrapping);
    return status;
}
