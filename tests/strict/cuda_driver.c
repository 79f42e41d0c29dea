/* A stand-in for libcuda.so.1, whose memory is anonymous files and whose pointers are the host's.
 * Device 1 is the strict layer's, so that only a search by UUID finds it. */
#define _GNU_SOURCE /* NOLINT: for memfd_create() */
#include "tests/strict/cuda_driver.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define GRANULE_BYTES (2 << 20)
#define UUID_BYTES 16
#define DEVICE 1
enum { SUCCESS, INVALID_VALUE, OUT_OF_MEMORY };

#define EXPORTED __attribute__((visibility("default")))
#define CALL(name, ...) \
    EXPORTED int name(__VA_ARGS__); \
    int name(__VA_ARGS__)
#define MAY_FAIL() \
    if (strict_cuda.injected(__func__)) \
    return OUT_OF_MEMORY
#define NEED(condition) \
    if (!(condition)) \
    return strict_cuda.report("%s: it is not so that %s", __func__, #condition), INVALID_VALUE

EXPORTED cuda_link strict_cuda;

static int hold(int change)
{
    strict_cuda.held += change;
    return SUCCESS;
}

CALL(cuInit, unsigned flags)
{
    MAY_FAIL();
    NEED(flags == 0);
    return SUCCESS;
}

CALL(cuGetErrorName, int code, const char **name)
{
    *name = code == OUT_OF_MEMORY ? "CUDA_ERROR_OUT_OF_MEMORY" : "CUDA_ERROR_INVALID_VALUE";
    return SUCCESS;
}

CALL(cuDeviceGetCount, int *count)
{
    MAY_FAIL();
    *count = DEVICE + 1;
    return SUCCESS;
}

CALL(cuDeviceGet, int *device, int number)
{
    *device = number;
    return SUCCESS;
}

CALL(cuDeviceGetUuid_v2, char *uuid, int device)
{
    memcpy(uuid, device == DEVICE ? strict_cuda.uuid : "some other device", UUID_BYTES);
    return SUCCESS;
}

/* Properties begin with the memory's type, its handles' types, its place's type, and its device. */
CALL(cuMemGetAllocationGranularity, size_t *bytes, const int *properties, int which)
{
    NEED(properties[3] == DEVICE && which == 0);
    *bytes = GRANULE_BYTES;
    return SUCCESS;
}

CALL(cuMemCreate, uint64_t *handle, size_t bytes, const int *properties, uint64_t flags)
{
    MAY_FAIL();
    NEED(bytes % GRANULE_BYTES == 0 && properties[3] == DEVICE && flags == 0);
    int fd = memfd_create("cuda", MFD_CLOEXEC);
    NEED(fd >= 0 && ftruncate(fd, (off_t)bytes) == 0);
    *handle = (uint64_t)fd;
    return hold(1);
}

CALL(cuMemRelease, uint64_t handle)
{
    NEED(close((int)handle) == 0);
    return hold(-1);
}

CALL(cuMemAddressReserve, void **pointer, size_t bytes, size_t alignment, void *at, uint64_t flags)
{
    MAY_FAIL();
    *pointer = mmap(at, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    NEED(*pointer != MAP_FAILED && alignment == 0 && flags == 0);
    return hold(1);
}

CALL(cuMemAddressFree, void *pointer, size_t bytes)
{
    NEED(munmap(pointer, bytes) == 0);
    return hold(-1);
}

CALL(cuMemMap, void *pointer, size_t bytes, size_t offset, uint64_t handle, uint64_t flags)
{
    MAY_FAIL();
    NEED(offset == 0 && flags == 0);
    NEED(mmap(pointer, bytes, PROT_NONE, MAP_SHARED | MAP_FIXED, (int)handle, 0) == pointer);
    return hold(1);
}

CALL(cuMemUnmap, void *pointer, size_t bytes)
{
    NEED(mprotect(pointer, bytes, PROT_NONE) == 0);
    return hold(-1);
}

CALL(cuMemSetAccess, void *pointer, size_t bytes, const int *rights, size_t count)
{
    MAY_FAIL();
    NEED(count == 1 && rights[1] == DEVICE);
    NEED(mprotect(pointer, bytes, PROT_READ | PROT_WRITE) == 0);
    return SUCCESS;
}

CALL(cuMemExportToShareableHandle, int *fd, uint64_t handle, int type, uint64_t flags)
{
    MAY_FAIL();
    NEED(type == 1 && flags == 0);
    *fd = dup((int)handle);
    return *fd < 0 ? OUT_OF_MEMORY : SUCCESS;
}

/* The rest is for tests, which play the other side. */

CALL(cuDevicePrimaryCtxRetain, void **context, int device)
{
    NEED(device == DEVICE);
    *context = &strict_cuda;
    return SUCCESS;
}

CALL(cuCtxSetCurrent, void *context)
{
    NEED(context == &strict_cuda);
    return SUCCESS;
}

CALL(cuCtxPushCurrent_v2, void *context)
{
    NEED(context == &strict_cuda);
    return SUCCESS;
}

CALL(cuCtxPopCurrent_v2, void **context)
{
    *context = &strict_cuda;
    return SUCCESS;
}

CALL(cuCtxSynchronize, void)
{
    return SUCCESS;
}

CALL(cuMemcpyHtoD_v2, void *to, const void *from, size_t bytes)
{
    memcpy(to, from, bytes);
    return SUCCESS;
}

CALL(cuMemcpyDtoH_v2, void *to, const void *from, size_t bytes)
{
    memcpy(to, from, bytes);
    return SUCCESS;
}
