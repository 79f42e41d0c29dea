/* CUDA's side of a hand-over, through the driver that the exportable pool has loaded. */
#include "tools/bench/sharing.h"

#include <dlfcn.h>
#include <string.h>

static struct {
    int (*retain_context)(void **context, int device);
    int (*set_context)(void *context);
    int (*allocate)(uint64_t *pointer, size_t bytes);
    int (*free)(uint64_t pointer);
    int (*upload)(uint64_t to, const void *from, size_t bytes);
    int (*download)(void *to, uint64_t from, size_t bytes);
} cuda;

static uint64_t shared_pointer, own_pointer;
static size_t own_bytes;

static ashlar_status checked(int code)
{
    return code ? COMMAND_FAIL(ASHLAR_ERROR_OPENCL, "CUDA failed with error %d", code) : ASHLAR_OK;
}

static ashlar_status find(const char *name, void *function)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    void *address = library ? dlsym(library, name) : NULL;
    memcpy(function, (void *)&address, sizeof address);
    return address ? ASHLAR_OK : COMMAND_FAIL(ASHLAR_ERROR_UNSUPPORTED, "CUDA has no %s", name);
}

static ashlar_status open_side(ashlar_context *context, const ashlar_array_params *like,
                               size_t bytes, ashlar_array **array, const char **route)
{
    ashlar_array_params params = *like;
    ashlar_external_memory memory = {sizeof memory};
    void *primary = NULL;
    BENCH_TRY(ashlar_pool_named(context, "exportable", &params.pool));
    BENCH_TRY(ashlar_array_create(context, &params, array));
    BENCH_TRY(ashlar_array_export(*array, 0, 0, &memory));
    BENCH_TRY(find("cuDevicePrimaryCtxRetain", (void *)&cuda.retain_context));
    BENCH_TRY(find("cuCtxSetCurrent", (void *)&cuda.set_context));
    BENCH_TRY(find("cuMemAlloc_v2", (void *)&cuda.allocate));
    BENCH_TRY(find("cuMemFree_v2", (void *)&cuda.free));
    BENCH_TRY(find("cuMemcpyHtoD_v2", (void *)&cuda.upload));
    BENCH_TRY(find("cuMemcpyDtoH_v2", (void *)&cuda.download));
    BENCH_TRY(checked(cuda.retain_context(&primary, memory.cuda_device)));
    BENCH_TRY(checked(cuda.set_context(primary)));
    shared_pointer = memory.cuda_pointer;
    own_bytes = bytes;
    *route = "the exportable pool";
    return checked(cuda.allocate(&own_pointer, bytes));
}

static ashlar_status hand_over(ashlar_array *array)
{
    return ashlar_hand_over(array, ASHLAR_UPDATE, NULL);
}

static ashlar_status take_back(ashlar_array *array)
{
    return ashlar_take_back(array, NULL);
}

static ashlar_status upload(const void *host)
{
    return checked(cuda.upload(own_pointer, host, own_bytes));
}

static ashlar_status read_word(bool shared, size_t offset_bytes, uint32_t *word)
{
    uint64_t pointer = shared ? shared_pointer : own_pointer;
    return checked(cuda.download(word, pointer + offset_bytes, sizeof *word));
}

static void close_side(void)
{
    cuda.free(own_pointer);
}

const other_side cuda_side = {open_side, hand_over, take_back, upload, read_word, close_side};
