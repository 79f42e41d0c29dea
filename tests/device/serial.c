/* An OpenCL layer that lets one thread at a time into the driver. Oclgrind needs it: it runs
 * commands on the thread that flushes them, and has no locks. */
#include <CL/cl_layer.h>
#include <pthread.h>
#include <string.h>

#define EXPORTED __attribute__((visibility("default")))

typedef void(CL_CALLBACK *context_callback)(const char *, const void *, size_t, void *);
typedef void(CL_CALLBACK *memory_callback)(cl_mem, void *);
typedef void(CL_CALLBACK *build_callback)(cl_program, void *);

/* clSetUserEventStatus is left out, as the thread with the lock may be waiting for it. */
#define EACH_CALL(CALL) \
    CALL(cl_context, clCreateContext, \
         (const cl_context_properties *a, cl_uint b, const cl_device_id *c, context_callback d, \
          void *e, cl_int *f), \
         (a, b, c, d, e, f)) \
    CALL(cl_int, clRetainContext, (cl_context a), (a)) \
    CALL(cl_int, clReleaseContext, (cl_context a), (a)) \
    CALL(cl_command_queue, clCreateCommandQueue, \
         (cl_context a, cl_device_id b, cl_command_queue_properties c, cl_int * d), (a, b, c, d)) \
    CALL(cl_int, clRetainCommandQueue, (cl_command_queue a), (a)) \
    CALL(cl_int, clReleaseCommandQueue, (cl_command_queue a), (a)) \
    CALL(cl_mem, clCreateBuffer, (cl_context a, cl_mem_flags b, size_t c, void *d, cl_int *e), \
         (a, b, c, d, e)) \
    CALL(cl_mem, clCreateSubBuffer, \
         (cl_mem a, cl_mem_flags b, cl_buffer_create_type c, const void *d, cl_int *e), \
         (a, b, c, d, e)) \
    CALL(cl_int, clRetainMemObject, (cl_mem a), (a)) \
    CALL(cl_int, clReleaseMemObject, (cl_mem a), (a)) \
    CALL(cl_int, clSetMemObjectDestructorCallback, (cl_mem a, memory_callback b, void *c), \
         (a, b, c)) \
    CALL(cl_program, clCreateProgramWithSource, \
         (cl_context a, cl_uint b, const char **c, const size_t *d, cl_int *e), (a, b, c, d, e)) \
    CALL(cl_program, clCreateProgramWithBinary, \
         (cl_context a, cl_uint b, const cl_device_id *c, const size_t *d, \
          const unsigned char **e, cl_int *f, cl_int *g), \
         (a, b, c, d, e, f, g)) \
    CALL(cl_int, clBuildProgram, \
         (cl_program a, cl_uint b, const cl_device_id *c, const char *d, build_callback e, \
          void *f), \
         (a, b, c, d, e, f)) \
    CALL(cl_int, clGetProgramInfo, \
         (cl_program a, cl_program_info b, size_t c, void *d, size_t *e), (a, b, c, d, e)) \
    CALL(cl_int, clReleaseProgram, (cl_program a), (a)) \
    CALL(cl_kernel, clCreateKernel, (cl_program a, const char *b, cl_int *c), (a, b, c)) \
    CALL(cl_int, clReleaseKernel, (cl_kernel a), (a)) \
    CALL(cl_int, clSetKernelArg, (cl_kernel a, cl_uint b, size_t c, const void *d), (a, b, c, d)) \
    CALL(cl_int, clGetKernelWorkGroupInfo, \
         (cl_kernel a, cl_device_id b, cl_kernel_work_group_info c, size_t d, void *e, size_t *f), \
         (a, b, c, d, e, f)) \
    CALL(cl_int, clWaitForEvents, (cl_uint a, const cl_event *b), (a, b)) \
    CALL(cl_int, clGetEventInfo, (cl_event a, cl_event_info b, size_t c, void *d, size_t *e), \
         (a, b, c, d, e)) \
    CALL(cl_event, clCreateUserEvent, (cl_context a, cl_int * b), (a, b)) \
    CALL(cl_int, clRetainEvent, (cl_event a), (a)) \
    CALL(cl_int, clReleaseEvent, (cl_event a), (a)) \
    CALL(cl_int, clFlush, (cl_command_queue a), (a)) \
    CALL(cl_int, clFinish, (cl_command_queue a), (a)) \
    CALL(cl_int, clEnqueueReadBuffer, \
         (cl_command_queue a, cl_mem b, cl_bool c, size_t d, size_t e, void *f, cl_uint g, \
          const cl_event *h, cl_event *i), \
         (a, b, c, d, e, f, g, h, i)) \
    CALL(cl_int, clEnqueueWriteBuffer, \
         (cl_command_queue a, cl_mem b, cl_bool c, size_t d, size_t e, const void *f, cl_uint g, \
          const cl_event *h, cl_event *i), \
         (a, b, c, d, e, f, g, h, i)) \
    CALL(cl_int, clEnqueueReadBufferRect, \
         (cl_command_queue a, cl_mem b, cl_bool c, const size_t *d, const size_t *e, \
          const size_t *f, size_t g, size_t h, size_t i, size_t j, void *k, cl_uint l, \
          const cl_event *m, cl_event *n), \
         (a, b, c, d, e, f, g, h, i, j, k, l, m, n)) \
    CALL(cl_int, clEnqueueWriteBufferRect, \
         (cl_command_queue a, cl_mem b, cl_bool c, const size_t *d, const size_t *e, \
          const size_t *f, size_t g, size_t h, size_t i, size_t j, const void *k, cl_uint l, \
          const cl_event *m, cl_event *n), \
         (a, b, c, d, e, f, g, h, i, j, k, l, m, n)) \
    CALL(cl_int, clEnqueueCopyBuffer, \
         (cl_command_queue a, cl_mem b, cl_mem c, size_t d, size_t e, size_t f, cl_uint g, \
          const cl_event *h, cl_event *i), \
         (a, b, c, d, e, f, g, h, i)) \
    CALL(cl_int, clEnqueueCopyBufferRect, \
         (cl_command_queue a, cl_mem b, cl_mem c, const size_t *d, const size_t *e, \
          const size_t *f, size_t g, size_t h, size_t i, size_t j, cl_uint k, const cl_event *l, \
          cl_event *m), \
         (a, b, c, d, e, f, g, h, i, j, k, l, m)) \
    CALL(cl_int, clEnqueueFillBuffer, \
         (cl_command_queue a, cl_mem b, const void *c, size_t d, size_t e, size_t f, cl_uint g, \
          const cl_event *h, cl_event *i), \
         (a, b, c, d, e, f, g, h, i)) \
    CALL(void *, clEnqueueMapBuffer, \
         (cl_command_queue a, cl_mem b, cl_bool c, cl_map_flags d, size_t e, size_t f, cl_uint g, \
          const cl_event *h, cl_event *i, cl_int *j), \
         (a, b, c, d, e, f, g, h, i, j)) \
    CALL(cl_int, clEnqueueUnmapMemObject, \
         (cl_command_queue a, cl_mem b, void *c, cl_uint d, const cl_event *e, cl_event *f), \
         (a, b, c, d, e, f)) \
    CALL(cl_int, clEnqueueNDRangeKernel, \
         (cl_command_queue a, cl_kernel b, cl_uint c, const size_t *d, const size_t *e, \
          const size_t *f, cl_uint g, const cl_event *h, cl_event *i), \
         (a, b, c, d, e, f, g, h, i)) \
    CALL(cl_int, clEnqueueMarkerWithWaitList, \
         (cl_command_queue a, cl_uint b, const cl_event *c, cl_event *d), (a, b, c, d))

static cl_icd_dispatch driver;
static pthread_mutex_t lock; /* recursive, for callbacks */

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and lists */
#define DEFINE(type, name, parameters, arguments) \
    static type CL_API_CALL serial_##name parameters \
    { \
        pthread_mutex_lock(&lock); \
        type result = driver.name arguments; \
        pthread_mutex_unlock(&lock); \
        return result; \
    }
#define INSTALL(type, name, parameters, arguments) table.name = serial_##name;
/* NOLINTEND(bugprone-macro-parentheses) */

EACH_CALL(DEFINE)

EXPORTED cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                               size_t *param_value_size_ret)
{
    const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (param_name != CL_LAYER_API_VERSION || (param_value && param_value_size < sizeof version))
        return CL_INVALID_VALUE;
    if (param_value)
        memcpy(param_value, &version, sizeof version);
    if (param_value_size_ret)
        *param_value_size_ret = sizeof version;
    return CL_SUCCESS;
}

EXPORTED cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                            cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
{
    static cl_icd_dispatch table;
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&lock, &attributes);
    pthread_mutexattr_destroy(&attributes);

    size_t bytes = num_entries * sizeof(void *);
    bytes = bytes < sizeof table ? bytes : sizeof table;
    memcpy(&driver, target_dispatch, bytes);
    table = driver;
    EACH_CALL(INSTALL)
    *num_entries_ret = (cl_uint)(bytes / sizeof(void *));
    *layer_dispatch_ret = &table;
    return CL_SUCCESS;
}
