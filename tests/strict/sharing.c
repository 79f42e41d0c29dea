/* Extensions that the layer adds: importing a file descriptor, and the rule that a buffer of
 * another API is used only between its acquire and its release. */
#include "tests/strict/sharing.h"

#include "tests/strict/cuda_driver.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define EXTENSIONS \
    "cl_khr_gl_sharing cl_khr_device_uuid cl_khr_external_memory " \
    "cl_khr_external_memory_opaque_fd "
#define DEVICE_UUID 0x106A
#define HANDLE_OPAQUE_FD 0x2060

#ifndef STRICT_CUDA
#define STRICT_CUDA "libcuda.so" /* the build gives its whole path */
#endif

static cl_icd_dispatch inner; /* the rest of the layer */
static cuda_link *_Atomic cuda;

/* Once it is loaded, the library finds it by its name. */
static void load_cuda(void)
{
    void *library = dlopen(STRICT_CUDA, RTLD_NOW);
    cuda_link *link = library ? dlsym(library, "strict_cuda") : NULL;
    if (!link) {
        report("cannot load %s", STRICT_CUDA);
        return;
    }
    link->injected = injected;
    link->report = report;
    link->uuid = STRICT_UUID;
    cuda = link;
}

void check_cuda_leaks(void)
{
    if (cuda && cuda->held)
        report("leaked: %ld of CUDA's allocations, address ranges and mappings", (long)cuda->held);
}

static cl_int get_device_info(cl_device_id device, cl_device_info name, size_t room, void *to,
                              size_t *needed)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (name == DEVICE_UUID && pretended.shares) {
        TRY(injected("clGetDeviceInfo"));
        pthread_once(&once, load_cuda);
        return answer(STRICT_UUID, strlen(STRICT_UUID), room, to, needed);
    }
    if (name != CL_DEVICE_EXTENSIONS || !pretended.shares)
        return inner.clGetDeviceInfo(device, name, room, to, needed);
    char list[16384] = EXTENSIONS;
    const size_t used = strlen(list);
    TRY(inner.clGetDeviceInfo(device, name, sizeof list - used, list + used, NULL));
    return answer(list, strlen(list) + 1, room, to, needed);
}

static cl_int set_state(const char *call, cl_mem handle, bool acquires)
{
    buffer_record *buffer = record_need(BUFFER, handle, call);
    if (!buffer)
        return CL_INVALID_MEM_OBJECT;
    if (!buffer->borrowed)
        return report("%s is given a buffer that is not of another API", call);
    if (buffer->given_back != acquires)
        return report("%s is given a buffer that is %s", call,
                      acquires ? "acquired already" : "not acquired");
    for (const claim *map = buffer->mappings; map; map = map->next)
        if (!map->excused)
            return report("%s is given a buffer that is mapped", call);
    buffer->given_back = false;
    return CL_SUCCESS;
}

static cl_int run(command *c, cl_mem buffer, cl_int (*enqueue)(command *c, cl_mem buffer))
{
    RUN(*c, enqueue(c, buffer));
}

cl_int turn_over(command *c, cl_uint count, const cl_mem *buffers, bool acquires,
                 cl_int (*enqueue)(command *c, cl_mem buffer))
{
    if (count != 1)
        return report("%s: the layer takes one buffer at a time", c->call);
    lock();
    cl_int code = set_state(c->call, *buffers, acquires);
    unlock();
    TRY(code);
    const use used = {*buffers, true};
    c->maps = true;
    c->uses = &used;
    c->use_count = 1;
    code = run(c, *buffers, enqueue);
    c->uses = NULL;
    lock();
    buffer_record *buffer = record_need(BUFFER, *buffers, c->call);
    buffer->given_back = acquires != (code == CL_SUCCESS);
    unlock();
    return code;
}

static cl_int only_order(command *c, cl_mem buffer)
{
    (void)buffer;
    return enqueue_nothing(c);
}

static cl_int acquire(cl_command_queue queue, cl_uint count, const cl_mem *buffers,
                      cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    command c = {"clEnqueueAcquireExternalMemObjectsKHR", queue, wait_count, waits, event};
    return turn_over(&c, count, buffers, true, only_order);
}

static cl_int release(cl_command_queue queue, cl_uint count, const cl_mem *buffers,
                      cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    command c = {"clEnqueueReleaseExternalMemObjectsKHR", queue, wait_count, waits, event};
    return turn_over(&c, count, buffers, false, only_order);
}

static void *get_extension(cl_platform_id platform, const char *name)
{
    bool acquires = strcmp(name, "clEnqueueAcquireExternalMemObjectsKHR") == 0;
    if (!pretended.shares ||
        (!acquires && strcmp(name, "clEnqueueReleaseExternalMemObjectsKHR") != 0))
        return inner.clGetExtensionFunctionAddressForPlatform(platform, name);
    cl_int (*function)(cl_command_queue, cl_uint, const cl_mem *, cl_uint, const cl_event *,
                       cl_event *) = acquires ? acquire : release;
    void *address = NULL;
    memcpy((void *)&address, (void *)&function, sizeof address);
    return address;
}

typedef struct mapping {
    void *address;
    size_t bytes;
} mapping;

static void unmap_file(cl_mem buffer, void *user)
{
    mapping *file = user;
    (void)buffer;
    munmap(file->address, file->bytes);
    free(file);
}

static cl_int map_file(const cl_ulong *properties, mapping *file)
{
    struct stat status;
    TRY(injected("clCreateBufferWithProperties"));
    if (!pretended.shares || !properties || properties[0] != HANDLE_OPAQUE_FD)
        return report("clCreateBufferWithProperties: the layer only imports a file descriptor");
    int fd = (int)properties[1];
    if (fstat(fd, &status) != 0 || (size_t)status.st_size < file->bytes)
        return CL_INVALID_VALUE;
    file->address = mmap(NULL, file->bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    return file->address == MAP_FAILED ? CL_INVALID_VALUE : CL_SUCCESS;
}

/* The real device is a CPU, which uses the file's pages in place. */
static cl_mem import(cl_context context, const cl_ulong *properties, cl_mem_flags flags,
                     size_t bytes, void *host, cl_int *code)
{
    mapping file = {host, bytes};
    record *owner = look_up(CONTEXT, context, "clCreateBufferWithProperties");
    if (refused(owner ? map_file(properties, &file) : CL_INVALID_CONTEXT, code))
        return NULL;
    cl_mem handle =
        driver.clCreateBuffer(context, flags | CL_MEM_USE_HOST_PTR, bytes, file.address, code);
    if (!handle) {
        munmap(file.address, bytes);
        return NULL;
    }
    close((int)properties[1]); /* a successful import takes it over */
    driver.clSetMemObjectDestructorCallback(handle, unmap_file,
                                            memcpy(grow(NULL, 0, sizeof file), &file, sizeof file));
    lock();
    buffer_record *buffer = add_buffer(handle, owner, bytes, flags);
    buffer->borrowed = buffer->given_back = true;
    unlock();
    return handle;
}

void install_sharing(cl_icd_dispatch *table)
{
    cl_mem (*function)(cl_context, const cl_ulong *, cl_mem_flags, size_t, void *, cl_int *) =
        import;
    inner = *table;
    table->clGetDeviceInfo = get_device_info;
    table->clGetExtensionFunctionAddressForPlatform = get_extension;
    /* The headers of OpenCL 1.2 give this entry no type. */
    memcpy((void *)&table->clCreateBufferWithProperties, (void *)&function, sizeof function);
#ifdef HAVE_GL
    install_gl(table);
#endif
}
