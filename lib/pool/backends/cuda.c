/* Exportable memory from CUDA's driver, which is loaded when it is first asked for.
 *
 * None of these calls needs a CUDA context, so the caller's own is left alone.
 */
#include "lib/pool/backends/cuda.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

/* As much of the driver's binary interface as is used, so that building needs no toolkit. */
#define LIBRARY "libcuda.so.1"
enum { OUT_OF_MEMORY = 2, PINNED = 1, POSIX_FD = 1, ON_DEVICE = 1, READ_WRITE = 3, MINIMUM = 0 };
typedef unsigned long long word;

typedef struct allocation_properties {
    int type, handle_types, location_type, device;
    void *windows_only;
    unsigned char flags[8];
} allocation_properties;

typedef struct access_rights {
    int location_type, device, flags;
} access_rights;

static struct {
    int (*cuInit)(unsigned flags);
    int (*cuGetErrorName)(int code, const char **name);
    int (*cuDeviceGetCount)(int *count);
    int (*cuDeviceGet)(int *device, int number);
    int (*cuDeviceGetUuid_v2)(uint8_t *uuid, int device);
    int (*cuMemGetAllocationGranularity)(size_t *bytes, const allocation_properties *, int which);
    int (*cuMemCreate)(word *handle, size_t bytes, const allocation_properties *, word flags);
    int (*cuMemRelease)(word handle);
    int (*cuMemAddressReserve)(word *pointer, size_t bytes, size_t alignment, word at, word flags);
    int (*cuMemAddressFree)(word pointer, size_t bytes);
    int (*cuMemMap)(word pointer, size_t bytes, size_t offset_bytes, word handle, word flags);
    int (*cuMemUnmap)(word pointer, size_t bytes);
    int (*cuMemSetAccess)(word pointer, size_t bytes, const access_rights *, size_t count);
    int (*cuMemExportToShareableHandle)(void *fd, word handle, int handle_type, word flags);
} cuda;

static char missing[256]; /* why the driver cannot be used, or "" */

static void look_up(void *library, const char *name, void *function)
{
    void *address = dlsym(library, name);
    memcpy(function, &address, sizeof address);
    if (!address)
        snprintf(missing, sizeof missing, LIBRARY " has no %s; it needs version 11.4", name);
}

/* The driver has threads of its own, so it is never unloaded. */
static void load(void)
{
    void *library = dlopen(LIBRARY, RTLD_NOW);
    if (!library) {
        snprintf(missing, sizeof missing, "%s", dlerror());
        return;
    }
#define LOOK_UP(name) look_up(library, #name, (void *)&cuda.name)
    LOOK_UP(cuInit);
    LOOK_UP(cuGetErrorName);
    LOOK_UP(cuDeviceGetCount);
    LOOK_UP(cuDeviceGet);
    LOOK_UP(cuDeviceGetUuid_v2);
    LOOK_UP(cuMemGetAllocationGranularity);
    LOOK_UP(cuMemCreate);
    LOOK_UP(cuMemRelease);
    LOOK_UP(cuMemAddressReserve);
    LOOK_UP(cuMemAddressFree);
    LOOK_UP(cuMemMap);
    LOOK_UP(cuMemUnmap);
    LOOK_UP(cuMemSetAccess);
    LOOK_UP(cuMemExportToShareableHandle);
}

static ashlar_status check(int code, const char *call)
{
    const char *name = NULL;
    if (code == 0)
        return ASHLAR_OK;
    cuda.cuGetErrorName(code, &name);
    return ashlar_fail(code == OUT_OF_MEMORY ? ASHLAR_ERROR_MEMORY : ASHLAR_ERROR_OPENCL,
                       "CUDA's %s failed with %s (%d)", call, name ? name : "an error", code);
}

#define CALL(name, ...) check(cuda.name(__VA_ARGS__), #name)

static allocation_properties exportable_on(int number)
{
    return (allocation_properties){PINNED, POSIX_FD, ON_DEVICE, number};
}

ashlar_status ash_cuda_find(const uint8_t uuid[ASH_UUID_BYTES], ash_cuda_device *device)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    if (*missing)
        return ASH_FAIL(ASHLAR_ERROR_UNSUPPORTED, "NVIDIA's CUDA driver is missing: %s", missing);
    ashlar_status status = CALL(cuInit, 0);
    if (status != ASHLAR_OK)
        return status == ASHLAR_ERROR_MEMORY ? status : ASHLAR_ERROR_UNSUPPORTED;
    int count = 0;
    ASH_TRY(CALL(cuDeviceGetCount, &count));
    for (int number = 0; number < count; number++) {
        uint8_t theirs[ASH_UUID_BYTES] = {0};
        int handle = 0;
        ASH_TRY(CALL(cuDeviceGet, &handle, number));
        ASH_TRY(CALL(cuDeviceGetUuid_v2, theirs, handle));
        if (memcmp(uuid, theirs, sizeof theirs) != 0)
            continue;
        const allocation_properties properties = exportable_on(number);
        size_t bytes = 0;
        ASH_TRY(CALL(cuMemGetAllocationGranularity, &bytes, &properties, MINIMUM));
        *device = (ash_cuda_device){number, bytes};
        return ASHLAR_OK;
    }
    return ASH_FAIL(ASHLAR_ERROR_UNSUPPORTED,
                    "none of CUDA's %d devices has its UUID; CUDA_VISIBLE_DEVICES may hide it",
                    count);
}

ashlar_status ash_cuda_allocate(const ash_cuda_device *device, size_t bytes,
                                ash_cuda_memory *memory)
{
    const allocation_properties properties = exportable_on(device->number);
    word pointer = 0;
    *memory = (ash_cuda_memory){.bytes = bytes};
    ASH_TRY(CALL(cuMemCreate, &memory->handle, bytes, &properties, 0));
    memory->allocated = true;
    ASH_TRY(CALL(cuMemAddressReserve, &pointer, bytes, 0, 0, 0));
    memory->pointer = pointer;
    ASH_TRY(CALL(cuMemMap, pointer, bytes, 0, memory->handle, 0));
    memory->mapped = true;
    const access_rights rights = {ON_DEVICE, device->number, READ_WRITE};
    return CALL(cuMemSetAccess, pointer, bytes, &rights, 1);
}

void ash_cuda_free(const ash_cuda_memory *memory)
{
    if (memory->mapped)
        cuda.cuMemUnmap(memory->pointer, memory->bytes);
    if (memory->pointer)
        cuda.cuMemAddressFree(memory->pointer, memory->bytes);
    if (memory->allocated)
        cuda.cuMemRelease(memory->handle);
}

ashlar_status ash_cuda_export(const ash_cuda_memory *memory, int *fd)
{
    int made = -1;
    ASH_TRY(CALL(cuMemExportToShareableHandle, &made, memory->handle, POSIX_FD, 0));
    *fd = made;
    return ASHLAR_OK;
}
