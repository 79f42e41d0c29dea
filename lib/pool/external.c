/* Memory of other APIs as OpenCL buffers, through cl_khr_external_memory_opaque_fd. */
#define _GNU_SOURCE /* NOLINT: for RTLD_DEFAULT */
#include "lib/pool/external.h"

#include "lib/base/number.h"
#include "lib/device/machine.h"
#include "lib/pool/command.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ACQUIRE "clEnqueueAcquireExternalMemObjectsKHR"
#define RELEASE "clEnqueueReleaseExternalMemObjectsKHR"

/* What the headers of OpenCL 1.2 lack. */
#define DEVICE_UUID 0x106A
#define HANDLE_OPAQUE_FD 0x2060
#define DEVICE_HANDLE_LIST 0x2051
typedef cl_mem CL_API_CALL create_function(cl_context, const cl_ulong *properties, cl_mem_flags,
                                           size_t, void *, cl_int *);

/* Linking to it would keep the library from loading with an older loader. */
static create_function *find_create(void)
{
    create_function *create = NULL;
    void *address = dlsym(RTLD_DEFAULT, "clCreateBufferWithProperties");
    memcpy((void *)&create, &address, sizeof address);
    return create;
}

static ashlar_status check_extensions(const ash_device *device, const char *extensions)
{
    static const char *const needed[] = {"cl_khr_external_memory_opaque_fd", "cl_khr_device_uuid"};
    for (size_t i = 0; i < ASH_COUNT(needed); i++)
        if (!strstr(extensions, needed[i]))
            return ASH_FAIL(ASHLAR_ERROR_UNSUPPORTED, "the driver of %s lacks %s",
                            device->info.name, needed[i]);
    if (!find_create())
        return ASH_FAIL(ASHLAR_ERROR_UNSUPPORTED,
                        "the OpenCL loader lacks clCreateBufferWithProperties, of OpenCL 3.0");
    return ASHLAR_OK;
}

ashlar_status ash_external_check(const ash_device *device, uint8_t uuid[ASH_UUID_BYTES])
{
    cl_device_id id = device->info.cl_device;
    char *extensions = NULL;
    ashlar_status status = ash_device_text(id, CL_DEVICE_EXTENSIONS, &extensions);
    if (status == ASHLAR_OK)
        status = check_extensions(device, extensions);
    free(extensions);
    ASH_TRY(status);
    return ash_opencl(clGetDeviceInfo(id, DEVICE_UUID, ASH_UUID_BYTES, uuid, NULL),
                      "clGetDeviceInfo");
}

static ashlar_status find_command(const ash_device *device, const char *name,
                                  ash_enqueue_objects **function)
{
    cl_platform_id platform = NULL;
    ASH_TRY(ash_device_platform(device->info.cl_device, &platform));
    void *address = clGetExtensionFunctionAddressForPlatform(platform, name);
    if (!address)
        return ASH_FAIL(ASHLAR_ERROR_UNSUPPORTED, "the driver of %s lacks %s", device->info.name,
                        name);
    memcpy((void *)function, &address, sizeof address);
    return ASHLAR_OK;
}

static ashlar_status create_buffer(const ash_device *device, int fd, uint64_t bytes,
                                   ash_external *external)
{
    ASH_TRY(find_command(device, ACQUIRE, &external->acquire));
    ASH_TRY(find_command(device, RELEASE, &external->release));
    const cl_ulong properties[] = {HANDLE_OPAQUE_FD,
                                   (cl_ulong)fd,
                                   DEVICE_HANDLE_LIST,
                                   (uintptr_t)device->info.cl_device,
                                   0,
                                   0};
    cl_int code = CL_SUCCESS;
    external->buffer = find_create()(device->info.cl_context, properties, CL_MEM_READ_WRITE,
                                     (size_t)bytes, NULL, &code);
    return ash_opencl(code, "clCreateBufferWithProperties");
}

static cl_int enqueue_toggle(const ash_slot *slot, void *user)
{
    ash_external *external = user;
    ash_enqueue_objects *toggle = external->acquired ? external->release : external->acquire;
    cl_int code =
        toggle(slot->queue, 1, &external->buffer, slot->wait_count, slot->waits, slot->event);
    external->acquired ^= code == CL_SUCCESS;
    return code;
}

static ash_command toggling(ash_external *external)
{
    return (ash_command){.call = external->acquired ? RELEASE : ACQUIRE,
                         .device = external->device,
                         .enqueue = enqueue_toggle,
                         .user = external};
}

/* NVIDIA's driver hangs at the end of a cl_context whose buffer was freed while it was acquired, so
 * this tries twice. On a queue of its own, it waits for no other command. */
void ash_external_close(ash_external *external)
{
    for (int tries = 0; tries < 2 && external->acquired; tries++) {
        const ashlar_device_info *info = &external->device->info;
        ash_slot slot = {clCreateCommandQueue(info->cl_context, info->cl_device, 0, NULL)};
        if (!slot.queue)
            continue;
        enqueue_toggle(&slot, external);
        clFinish(slot.queue);
        clReleaseCommandQueue(slot.queue);
    }
}

ashlar_status ash_external_import(ash_device *device, int fd, uint64_t bytes,
                                  ash_external *external)
{
    *external = (ash_external){device};
    ashlar_status status = create_buffer(device, fd, bytes, external);
    if (status != ASHLAR_OK) {
        close(fd);
        return status;
    }
    ash_command command = toggling(external);
    status = ash_enqueue_now(&command);
    if (status != ASHLAR_OK) {
        ash_external_close(external);
        clReleaseMemObject(external->buffer);
        *external = (ash_external){0};
    }
    return status;
}

ashlar_status ash_external_toggle(ash_run *run, ash_external *external, ashlar_block *block)
{
    const ash_block_use use = {block, true};
    ash_command command = toggling(external);
    command.uses = &use;
    command.use_count = 1;
    return ash_enqueue(run, &command, NULL);
}
