/* The link between the host and a device, used by hand: the baseline of what streams. */
#include "tools/bench/link.h"

#include <stdlib.h>
#include <string.h>

static ashlar_status equip(link_by_hand *hand, int i, bool pinned)
{
    cl_context context = hand->rig->device.cl_context;
    size_t bytes = hand->room_bytes;
    cl_int code;
    hand->queues[i] = clCreateCommandQueue(context, hand->rig->device.cl_device, 0, &code);
    BENCH_TRY(bench_opencl(code, "clCreateCommandQueue"));
    hand->device[i] = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, NULL, &code);
    BENCH_TRY(bench_opencl(code, "clCreateBuffer"));
    if (pinned) {
        hand->pinned[i] = clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, bytes, NULL, &code);
        BENCH_TRY(bench_opencl(code, "clCreateBuffer"));
        hand->host[i] =
            clEnqueueMapBuffer(hand->queues[i], hand->pinned[i], CL_TRUE,
                               CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, NULL, NULL, &code);
        BENCH_TRY(bench_opencl(code, "clEnqueueMapBuffer"));
    } else if (!(hand->host[i] = malloc(bytes *= LINK_SLABS))) {
        return COMMAND_NO_MEMORY();
    }
    for (size_t cell = 0; cell < bytes / sizeof(float); cell++)
        memcpy(hand->host[i] + cell * sizeof(float), &(float){bench_float(cell)}, sizeof(float));
    return ASHLAR_OK;
}

static void unequip(const link_by_hand *hand, int i)
{
    if (!hand->pinned[i])
        free(hand->host[i]);
    else if (hand->host[i])
        clEnqueueUnmapMemObject(hand->queues[i], hand->pinned[i], hand->host[i], 0, NULL, NULL);
    if (hand->queues[i]) {
        clFinish(hand->queues[i]);
        clReleaseCommandQueue(hand->queues[i]);
    }
    if (hand->pinned[i])
        clReleaseMemObject(hand->pinned[i]);
    if (hand->device[i])
        clReleaseMemObject(hand->device[i]);
}

ashlar_status link_open(link_by_hand *hand, bool pinned)
{
    BENCH_TRY(equip(hand, 0, pinned));
    return equip(hand, 1, pinned);
}

void link_close(const link_by_hand *hand)
{
    unequip(hand, 0);
    unequip(hand, 1);
}

ashlar_status link_both_ways(void *user)
{
    const link_by_hand *hand = user;
    size_t bytes = hand->slab_bytes;
    cl_int code = CL_SUCCESS;
    for (int i = 0; i < hand->slabs[0] && !code; i++)
        code = clEnqueueWriteBuffer(hand->queues[0], hand->device[0], CL_FALSE, 0, bytes,
                                    hand->host[0], 0, NULL, NULL);
    for (int i = 0; i < hand->slabs[1] && !code; i++)
        code = clEnqueueReadBuffer(hand->queues[1], hand->device[1], CL_FALSE, 0, bytes,
                                   hand->host[1], 0, NULL, NULL);
    for (int i = 0; i < 4; i++) {
        cl_int ended = i < 2 ? clFlush(hand->queues[i]) : clFinish(hand->queues[i - 2]);
        code = code ? code : ended;
    }
    return bench_opencl(code, "a transfer");
}
