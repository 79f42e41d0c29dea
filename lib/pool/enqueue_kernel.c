/* A kernel's arguments, and enqueueing it on their blocks. */
#include "lib/base/number.h"
#include "lib/pool/command.h"

#include <string.h>

void ash_args_init(ash_args *args)
{
    args->count = args->use_count = args->data_bytes = 0;
    args->overflowed = false;
}

static bool add(ash_args *args, const void *value, size_t bytes)
{
    if (args->count == ASH_MAX_ARGS) {
        args->overflowed = true;
        return false;
    }
    args->items[args->count].bytes = bytes;
    args->items[args->count++].value = value;
    return true;
}

void ash_args_block(ash_args *args, ashlar_block *block, bool writes)
{
    if (add(args, &block->buffer, sizeof(cl_mem)))
        args->uses[args->use_count++] = (ash_block_use){block, writes};
}

void ash_args_value(ash_args *args, const void *value, size_t bytes)
{
    char *copy = args->data + args->data_bytes;
    if (bytes > sizeof args->data - args->data_bytes) {
        args->overflowed = true;
    } else if (add(args, copy, bytes)) {
        memcpy(copy, value, bytes);
        args->data_bytes += (size_t)ash_round_up(bytes, 16);
    }
}

void ash_args_local(ash_args *args, size_t bytes)
{
    add(args, NULL, bytes);
}

static ashlar_status check_size(const ash_kernel *kernel, const ash_args *args)
{
    const ash_device *device = kernel->device;
    if (args->overflowed)
        return ASH_FAIL(ASHLAR_ERROR_UNSUPPORTED,
                        "a launch can have %d arguments, with %d bytes of values", ASH_MAX_ARGS,
                        ASH_MAX_ARG_BYTES);
    size_t bytes = 0;
    for (size_t i = 0; i < args->count; i++)
        bytes += args->items[i].value ? args->items[i].bytes : device->address_bits / 8;
    if (bytes > device->info.max_argument_bytes)
        return ASH_FAIL(ASHLAR_ERROR_UNSUPPORTED,
                        "the kernel's %zu arguments, %zu of them buffers, take %zu bytes, and %s "
                        "allows %zu",
                        args->count, args->use_count, bytes, device->info.name,
                        device->info.max_argument_bytes);
    return ASHLAR_OK;
}

typedef struct launch {
    ash_kernel *kernel;
    const ash_args *args;
    const ash_range *range;
    size_t rejected; /* the argument that the driver refused, else the count */
} launch;

/* A buffer is set every time, since its handle may have come to name another. */
static cl_int set_arg(ash_kernel *kernel, cl_uint index, size_t bytes, const void *value)
{
    if (index >= ASH_MIN(kernel->parameter_count, ASH_HELD_VALUES) || !kernel->parameters ||
        kernel->parameters[index].space != CL_KERNEL_ARG_ADDRESS_PRIVATE)
        return clSetKernelArg(kernel->handle, index, bytes, value);
    ash_held_value *held = &kernel->held[index];
    bool fits = value && bytes && bytes <= sizeof held->data;
    if (fits && held->bytes == bytes && memcmp(held->data, value, bytes) == 0)
        return CL_SUCCESS;
    cl_int code = clSetKernelArg(kernel->handle, index, bytes, value);
    held->bytes = fits && code == CL_SUCCESS ? bytes : 0;
    if (held->bytes)
        memcpy(held->data, value, bytes);
    return code;
}

static cl_int enqueue_launch(const ash_slot *slot, void *user)
{
    launch *l = user;
    const ash_args *args = l->args;
    const ash_range *range = l->range;
    bool shifted = range->offset[0] || range->offset[1] || range->offset[2];
    cl_int code = CL_SUCCESS;
    pthread_mutex_lock(&l->kernel->lock);
    for (l->rejected = 0; l->rejected < args->count; l->rejected++) {
        code = set_arg(l->kernel, (cl_uint)l->rejected, args->items[l->rejected].bytes,
                       args->items[l->rejected].value);
        if (code != CL_SUCCESS)
            break;
    }
    if (code == CL_SUCCESS)
        code = clEnqueueNDRangeKernel(slot->queue, l->kernel->handle, range->dimensions,
                                      shifted ? range->offset : NULL, range->global,
                                      range->local[0] ? range->local : NULL, slot->wait_count,
                                      slot->waits, slot->event);
    pthread_mutex_unlock(&l->kernel->lock);
    return code;
}

ashlar_status ash_enqueue_kernel(ash_run *run, ash_kernel *kernel, const ash_args *args,
                                 const ash_range *range)
{
    ASH_TRY(check_size(kernel, args));
    launch l = {kernel, args, range, args->count};
    ash_command command = {.call = "launching the kernel",
                           .device = kernel->device,
                           .lane = ASH_LANE_MAIN,
                           .uses = args->uses,
                           .use_count = args->use_count,
                           .enqueue = enqueue_launch,
                           .user = &l,
                           .launches = true};
    ashlar_status status = ash_enqueue(run, &command, NULL);
    if (l.rejected < args->count) {
        bool known = l.rejected < kernel->parameter_count && kernel->parameters;
        const char *name = known ? kernel->parameters[l.rejected].name : NULL;
        ash_error_prefix("argument %zu (%s), of %zu bytes", l.rejected, name ? name : "unnamed",
                         args->items[l.rejected].bytes);
    }
    return status;
}
