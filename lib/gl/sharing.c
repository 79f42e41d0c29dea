/* The route of cl_khr_gl_sharing, and the cl_context that it needs.
 *
 * Buffers are acquired and released on the caller's thread, as drivers that synchronise with the
 * current OpenGL context expect.
 */
#include <ashlar/gl.h>

#include "lib/gl/route.h"

#include <CL/cl_gl.h>
#include <stdlib.h>
#include <string.h>

#define MOST_PROPERTIES 64

typedef struct sharing {
    cl_context context; /* Intel's driver refuses one that only other objects keep alive */
    cl_command_queue queue;
    cl_mem memory;
    bool acquired;
} sharing;

/* Some drivers that do not list it end the process when one of its functions is called. */
static ashlar_status check_device(const ash_gl_calls *calls, const ashlar_device_info *device)
{
    size_t bytes = 0;
    ASH_TRY(calls->opencl(clGetDeviceInfo(device->cl_device, CL_DEVICE_EXTENSIONS, 0, NULL, &bytes),
                          "clGetDeviceInfo"));
    char *extensions = calloc(bytes + 1, 1);
    if (!extensions)
        return ASH_FAIL_MEMORY();
    ashlar_status status = calls->opencl(
        clGetDeviceInfo(device->cl_device, CL_DEVICE_EXTENSIONS, bytes, extensions, NULL),
        "clGetDeviceInfo");
    if (status == ASHLAR_OK && !strstr(extensions, "cl_khr_gl_sharing"))
        status = ASH_FAIL(ASHLAR_ERROR_UNSUPPORTED, "%s does not list it", device->name);
    free(extensions);
    return status;
}

static ashlar_status check_context(const ash_gl_buffer *buffer, cl_context context)
{
    cl_context_properties properties[MOST_PROPERTIES] = {0};
    ASH_TRY(buffer->calls->opencl(
        clGetContextInfo(context, CL_CONTEXT_PROPERTIES, sizeof properties, properties, NULL),
        "clGetContextInfo"));
    for (int i = 0; i < MOST_PROPERTIES && properties[i]; i += 2)
        if (properties[i] == CL_GL_CONTEXT_KHR &&
            properties[i + 1] == (cl_context_properties)buffer->gl.handle)
            return ASHLAR_OK;
    return ASH_FAIL(ASHLAR_ERROR_UNSUPPORTED,
                    "the cl_context does not share with the current OpenGL context; make the "
                    "context with ashlar_gl_context_create(), on the device that OpenGL uses");
}

static ashlar_status set_acquired(ash_gl_buffer *buffer, bool acquired)
{
    sharing *self = buffer->state;
    if (self->acquired == acquired)
        return ASHLAR_OK;
    const char *call = acquired ? "clEnqueueAcquireGLObjects" : "clEnqueueReleaseGLObjects";
    cl_event event = NULL;
    cl_int code = (acquired ? clEnqueueAcquireGLObjects : clEnqueueReleaseGLObjects)(
        self->queue, 1, &self->memory, 0, NULL, &event);
    ASH_TRY(buffer->calls->opencl(code, call));
    self->acquired = acquired;
    code = clWaitForEvents(1, &event);
    clReleaseEvent(event);
    return buffer->calls->opencl(code, call);
}

static ashlar_status create(ash_gl_buffer *buffer, ashlar_context *context,
                            const ashlar_device_info *device, ashlar_array_params params)
{
    const ash_gl_calls *calls = buffer->calls;
    sharing *self = buffer->state;
    ASH_TRY(check_device(calls, device));
    ASH_TRY(check_context(buffer, device->cl_context));
    glBufferData(ASH_GL_TARGET, (GLsizeiptr)buffer->size.bytes, NULL, GL_DYNAMIC_COPY);
    ASH_TRY(ash_gl_check("make a buffer"));
    glFinish();
    ASH_TRY(calls->opencl(clRetainContext(device->cl_context), "clRetainContext"));
    self->context = device->cl_context;
    cl_int code = CL_SUCCESS;
    self->queue = clCreateCommandQueue(device->cl_context, device->cl_device, 0, &code);
    ASH_TRY(calls->opencl(code, "clCreateCommandQueue"));
    self->memory = clCreateFromGLBuffer(device->cl_context, CL_MEM_READ_WRITE, buffer->name, &code);
    ASH_TRY(calls->opencl(code, "clCreateFromGLBuffer"));
    ASH_TRY(set_acquired(buffer, true));
    params.cl_buffer = self->memory;
    return ashlar_array_create(context, &params, &buffer->array);
}

static ashlar_status to_gl(ash_gl_buffer *buffer, ashlar_access access)
{
    (void)access;
    return set_acquired(buffer, false);
}

static ashlar_status from_gl(ash_gl_buffer *buffer, ashlar_access access)
{
    (void)access;
    return set_acquired(buffer, true);
}

static void destroy(ash_gl_buffer *buffer, bool gl_lives)
{
    sharing *self = buffer->state;
    (void)gl_lives;
    /* There is no later chance, so it tries twice. */
    for (int tries = 0; tries < 2; tries++)
        set_acquired(buffer, false);
    if (self->memory)
        clReleaseMemObject(self->memory);
    if (self->queue)
        clReleaseCommandQueue(self->queue);
    if (self->context)
        clReleaseContext(self->context);
}

const ash_gl_route ash_gl_sharing = {"cl_khr_gl_sharing", sizeof(sharing), .wraps = true,
                                     .create = create,    .to_gl = to_gl,  .from_gl = from_gl,
                                     .destroy = destroy};

/* Lists a context's devices if they all offer sharing and are in one cl_context. */
static ashlar_status list_devices(const ash_gl_calls *calls, ashlar_context *context,
                                  cl_device_id *ids, int *count)
{
    cl_context common = NULL;
    ASH_TRY(ashlar_device_count(context, count));
    for (int i = 0; i < *count; i++) {
        ashlar_device_info device = {sizeof device};
        ASH_TRY(ashlar_device_describe(context, i, &device));
        ASH_TRY(check_device(calls, &device));
        if (common && device.cl_context != common)
            return ASHLAR_ERROR_UNSUPPORTED;
        common = device.cl_context;
        ids[i] = device.cl_device;
    }
    return ASHLAR_OK;
}

/* Makes a context with the devices of `plain`, or returns ASHLAR_ERROR_UNSUPPORTED. */
static ashlar_status create_shared(const ash_gl_calls *calls, const ash_gl_context *gl,
                                   ashlar_context *plain, ashlar_context_params params,
                                   ashlar_context **shared)
{
    cl_device_id ids[ASHLAR_MAX_DEVICES] = {0};
    cl_platform_id platform = NULL;
    ASH_TRY(list_devices(calls, plain, ids, &params.cl_device_count));
    ASH_TRY(calls->opencl(
        clGetDeviceInfo(*ids, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), (void *)&platform, NULL),
        "clGetDeviceInfo"));
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)platform,
                                                CL_GL_CONTEXT_KHR,
                                                (cl_context_properties)gl->handle,
                                                gl->glx ? CL_GLX_DISPLAY_KHR : CL_EGL_DISPLAY_KHR,
                                                (cl_context_properties)gl->display,
                                                0};
    cl_int code = CL_SUCCESS;
    params.cl_context =
        clCreateContext(properties, (cl_uint)params.cl_device_count, ids, NULL, NULL, &code);
    /* Drivers refuse an OpenGL context of another device or window system with all sorts of codes.
     */
    if (code != CL_SUCCESS && code != CL_OUT_OF_HOST_MEMORY)
        return ASHLAR_ERROR_UNSUPPORTED;
    ASH_TRY(calls->opencl(code, "clCreateContext"));
    params.devices = NULL;
    params.cl_devices = ids;
    ashlar_status status = ashlar_context_create(&params, shared);
    clReleaseContext(params.cl_context);
    return status;
}

ashlar_status ashlar_gl_context_create(const ashlar_context_params *params,
                                       ashlar_context **context)
{
    ASH_NEED(context);
    *context = NULL;
    const ash_gl_calls *calls = NULL;
    ashlar_context_params ours;
    ash_gl_context gl;
    ashlar_context *plain = NULL;
    ASH_TRY(ashlar_private_gl_calls(PACKAGE_VERSION, &calls));
    ASH_TRY(calls->read_params(&ours, sizeof ours, params, "params"));
    ASH_TRY(ash_gl_require(&gl));
    ASH_TRY(ashlar_context_create(&ours, &plain));
    ashlar_status status = ours.cl_context || ours.cl_queue
                               ? ASHLAR_ERROR_UNSUPPORTED
                               : create_shared(calls, &gl, plain, ours, context);
    if (status == ASHLAR_ERROR_UNSUPPORTED) {
        *context = plain;
        return ASHLAR_OK;
    }
    ashlar_context_release(plain);
    return status;
}
