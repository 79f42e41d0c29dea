/* A back end written outside the library: slabs in temporary files, which the system can page. */
#include "file_backend.h"

#include <CL/cl.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

typedef struct mapping {
    void *address;
    size_t bytes;
} mapping;

/* Returns 0 or an errno. The file has no name, and goes with its mapping. */
static int map_new_file(mapping *file)
{
    FILE *stream = tmpfile();
    if (!stream)
        return errno;
    /* A full disk shows here, and not as a signal at the first write. */
    int error = posix_fallocate(fileno(stream), 0, (off_t)file->bytes);
    if (!error) {
        file->address =
            mmap(NULL, file->bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fileno(stream), 0);
        error = file->address == MAP_FAILED ? errno : 0;
    }
    fclose(stream);
    return error;
}

/* A driver may use a host pointer until it destroys the buffer, which is after its release. */
static void CL_CALLBACK unmap_file(cl_mem buffer, void *user)
{
    mapping *file = user;
    (void)buffer;
    munmap(file->address, file->bytes);
    free(file);
}

static ashlar_status acquire(void *user, const ashlar_device_info *device, uint64_t bytes,
                             ashlar_memory *memory)
{
    (void)user;
    mapping *file = calloc(1, sizeof *file);
    if (!file)
        return ashlar_fail(ASHLAR_ERROR_MEMORY, "out of host memory");
    file->bytes = (size_t)bytes;
    int error = map_new_file(file);
    if (error) {
        free(file);
        return ashlar_fail(ASHLAR_ERROR_MEMORY, "no temporary file: %s", strerror(error));
    }
    cl_int code = CL_SUCCESS;
    cl_mem buffer = clCreateBuffer(device->cl_context, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR,
                                   file->bytes, file->address, &code);
    if (buffer)
        code = clSetMemObjectDestructorCallback(buffer, unmap_file, file);
    if (!buffer || code != CL_SUCCESS) {
        if (buffer)
            clReleaseMemObject(buffer);
        unmap_file(NULL, file);
        return ashlar_fail(ASHLAR_ERROR_MEMORY, "no buffer: OpenCL error %d", code);
    }
    *memory = (ashlar_memory){.cl_buffer = buffer, .zero_copy = device->unified};
    return ASHLAR_OK;
}

const ashlar_backend file_backend = {
    .struct_size = sizeof file_backend, .name = "file", .acquire = acquire};
