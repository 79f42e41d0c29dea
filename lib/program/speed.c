/* Measures a device's memory speed. */
#include "lib/program/speed.h"

#include "lib/base/number.h"
#include "lib/device/clock.h"
#include "lib/device/process.h"
#include "lib/program/program.h"
#include "lib/schedule/run.h"

/* Past the caches, and long beside the cost of a launch. */
#define GPU_BUFFER_BYTES ((uint64_t)256 << 20)
#define CPU_BUFFER_BYTES ((uint64_t)64 << 20)
#define OTHER_BUFFER_BYTES ((uint64_t)64 << 10)
#define ITEM_BYTES 16
#define ROUNDS 4

static const char source[] = {
#include "lib/program/speed.inc"
};

typedef struct trial {
    ash_kernel *kernel;
    cl_mem buffers[2];
    size_t items;
    int round;
} trial;

static void emit(ashlar_text *text, const void *user)
{
    (void)user;
    ashlar_text_add(text, "%s", source);
}

static ashlar_status copy_once(ash_run *run, void *user)
{
    const trial *own = user;
    ash_kernel *kernel = own->kernel;
    cl_command_queue queue = NULL;
    ash_mark *mark = NULL;
    ASH_TRY(ash_run_lane(run, kernel->device, ASH_LANE_MAIN, &queue));
    ASH_TRY(ash_run_mark(run, kernel->device, queue, &mark));
    cl_int code = CL_SUCCESS;
    pthread_mutex_lock(&kernel->lock);
    for (int i = 0; i < 2 && code == CL_SUCCESS; i++)
        code = clSetKernelArg(kernel->handle, (cl_uint)i, sizeof(cl_mem),
                              &own->buffers[(own->round + i) % 2]);
    if (code == CL_SUCCESS)
        code = clEnqueueNDRangeKernel(queue, kernel->handle, 1, NULL, &own->items, NULL, 0, NULL,
                                      &mark->event);
    pthread_mutex_unlock(&kernel->lock);
    ASH_TRY(ash_opencl(code, "measuring the device's speed"));
    return ash_opencl(clFlush(queue), "clFlush");
}

static size_t choose_items(const ash_device *device)
{
    uint64_t bytes = device->info.kind == ASHLAR_DEVICE_GPU   ? GPU_BUFFER_BYTES
                     : device->info.kind == ASHLAR_DEVICE_CPU ? CPU_BUFFER_BYTES
                                                              : OTHER_BUFFER_BYTES;
    uint64_t budget_bytes = device->budget_bytes;
    uint64_t reserved_bytes = device->reserved_bytes;
    uint64_t available_bytes = budget_bytes - ASH_MIN(reserved_bytes, budget_bytes);
    while (bytes > ITEM_BYTES &&
           (bytes > device->info.max_alloc_bytes || 2 * bytes > available_bytes))
        bytes /= 2;
    return (size_t)(bytes / ITEM_BYTES);
}

static ashlar_status measure(ash_device *device, trial *own)
{
    ASH_TRY(ash_kernel_get(
        device, &(ash_kernel_request){"copy", source, sizeof source, .emit = emit}, &own->kernel));
    size_t bytes = own->items * ITEM_BYTES;
    ASH_TRY(ash_process_check_memory(device, 2 * bytes));
    for (int i = 0; i < 2; i++) {
        cl_int code = CL_SUCCESS;
        own->buffers[i] =
            clCreateBuffer(device->info.cl_context, CL_MEM_READ_WRITE | device->quirks.buffer_flags,
                           bytes, NULL, &code);
        ASH_TRY(ash_opencl(code, "clCreateBuffer"));
    }
    double best_s = ASH_NEVER;
    for (; own->round < ROUNDS; own->round++) {
        double start_s = ash_now_s();
        ASH_TRY(ash_run_now(device->context, copy_once, own));
        best_s = fmin(best_s, ash_now_s() - start_s);
    }
    device->speed_bytes_per_s = 2 * (double)bytes / fmax(best_s, 1e-9);
    return ASHLAR_OK;
}

ashlar_status ash_device_speed(ash_device *device, double *bytes_per_s)
{
    trial own = {.items = choose_items(device)};
    ashlar_status status = device->speed_bytes_per_s > 0 ? ASHLAR_OK : measure(device, &own);
    for (int i = 0; i < 2; i++)
        if (own.buffers[i])
            clReleaseMemObject(own.buffers[i]);
    *bytes_per_s = device->speed_bytes_per_s;
    return status;
}
