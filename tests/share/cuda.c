/* CUDA's side in tests: that of the real driver, or of the strict layer's stand-in. */
#include "tests/share/cuda.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

bool cuda_serves(ashlar_context *context)
{
    ashlar_pool *pool = NULL;
    ashlar_block *block = NULL;
    ashlar_status status =
        ashlar_pool_create(context, ASHLAR_PARAMS(ashlar_pool_params, "exportable"), &pool);
    if (status == ASHLAR_OK)
        status = ashlar_pool_allocate(pool, ASHLAR_PARAMS(ashlar_block_params, 1), &block);
    if (block)
        ashlar_pool_free_after(pool, block, NULL);
    ashlar_pool_release(pool);
    return status != ASHLAR_ERROR_UNSUPPORTED; /* any other failure is for a test to find */
}

bool cuda_is_there(void)
{
    pid_t child = fork();
    if (child == 0) {
        ashlar_context *context = NULL;
        _exit(ashlar_context_create(NULL, &context) == ASHLAR_OK && !cuda_serves(context));
    }
    int status = 0;
    return waitpid(child, &status, 0) != child || !WIFEXITED(status) || WEXITSTATUS(status) == 0;
}

static void find(const char *name, void *function)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
    void *address = library ? dlsym(library, name) : NULL;
    if (!address)
        abort();
    memcpy(function, (void *)&address, sizeof address);
    dlclose(library);
}

/* The model test's threads call too, from which a failure of Check's cannot return. */
#define CALL(name, parameters, ...) \
    do { \
        int(*function) parameters = NULL; /* NOLINT */ \
        find(#name, (void *)&function); \
        int code = function(__VA_ARGS__); \
        if (code) { \
            fprintf(stderr, "%s gave %d\n", #name, code); \
            _exit(EXIT_FAILURE); \
        } \
    } while (0)

static void enter(const ashlar_external_memory *memory)
{
    void *context = NULL;
    CALL(cuDevicePrimaryCtxRetain, (void **, int), &context, memory->cuda_device);
    CALL(cuCtxSetCurrent, (void *), context);
}

void cuda_read(const ashlar_external_memory *from, int64_t offset_bytes, size_t bytes, void *host)
{
    enter(from);
    CALL(cuMemcpyDtoH_v2, (void *, uint64_t, size_t), host,
         from->cuda_pointer + (uint64_t)offset_bytes, bytes);
}

void cuda_write(const ashlar_external_memory *to, int64_t offset_bytes, size_t bytes,
                const void *host)
{
    enter(to);
    CALL(cuMemcpyHtoD_v2, (uint64_t, const void *, size_t),
         to->cuda_pointer + (uint64_t)offset_bytes, host, bytes);
    CALL(cuCtxSynchronize, (void), );
}

int open_file_count(void)
{
    int count = 0;
    for (int fd = 0; fd < 4096; fd++)
        count += fcntl(fd, F_GETFD) != -1;
    return count;
}
