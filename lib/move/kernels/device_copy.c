/* Choosing the cheapest way to make a copy or a fill. */
#include "lib/move/device_copy.h"

#include "lib/move/kernels/paths.h"

ashlar_status ash_constant_buffer(ash_device *device, const void *data, size_t bytes,
                                  cl_mem *buffer)
{
    cl_int code = CL_SUCCESS;
    *buffer = clCreateBuffer(device->info.cl_context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
                             bytes, (void *)data, &code);
    return ash_opencl(code, "clCreateBuffer");
}

static ashlar_status move_by_kernel(ash_run *run, const ash_move *move)
{
    return ash_move_cells(run, move);
}

ashlar_status ash_device_copy(ash_run *run, const ash_place *to, const ash_place *from)
{
    if (ash_place_cells(to) == 0)
        return ASHLAR_OK;
    bool done = false;
    to->shard->copies_fresh = false;
    ASH_TRY(ash_driver_copy(run, to, from, &done));
    if (!done)
        ASH_TRY(move_by_kernel(run, &(ash_move){to, from}));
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
    ashlar_status status = move_by_kernel(run, &move);
    clReleaseMemObject(move.value);
    return status;
}
