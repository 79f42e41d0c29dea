/* cl_khr_gl_sharing, on a device whose memory is not OpenGL's.
 *
 * An acquire copies the buffer object and leaves rubbish in it. A release copies back, but OpenGL
 * sees that only once the host has waited for it. Both use the calling thread's OpenGL context.
 */
#include "tests/strict/sharing.h"

#define GL_GLEXT_PROTOTYPES
#include <CL/cl_gl.h>
#include <GL/glcorearb.h>
#include <stdlib.h>
#include <string.h>

#define RUBBISH 0xdb

typedef struct share {
    struct share *next;
    cl_mem handle;
    GLuint name;
    size_t bytes;
    unsigned char *copy;
    bool returning; /* a release that the host has not waited for, at this place in a queue */
    size_t queue;
    uint64_t tick;
} share;

static cl_icd_dispatch inner; /* the rest of the layer */
static share *shares;         /* under the lock */

static bool has_gl(void)
{
    return glGetString(GL_VERSION) != NULL;
}

static cl_context create_context(const cl_context_properties *properties, cl_uint count,
                                 const cl_device_id *devices,
                                 void (*callback)(const char *, const void *, size_t, void *),
                                 void *user, cl_int *code)
{
    cl_context_properties others[16] = {0}, gl = 0;
    int kept = 0, displays = 0;
    for (const cl_context_properties *at = properties; at && *at; at += 2)
        if (*at == CL_GL_CONTEXT_KHR)
            gl = at[1];
        else if (*at == CL_EGL_DISPLAY_KHR || *at == CL_GLX_DISPLAY_KHR)
            displays += at[1] != 0;
        else if (kept < 14)
            others[kept++] = at[0], others[kept++] = at[1];
    if (gl && refused(!pretended.shares ? CL_INVALID_PROPERTY
                      : displays != 1   ? report("clCreateContext needs one display for OpenGL")
                                        : CL_SUCCESS,
                      code))
        return NULL;
    cl_context made =
        inner.clCreateContext(gl ? others : properties, count, devices, callback, user, code);
    if (made)
        ((context_record *)look_up(CONTEXT, made, "clCreateContext"))->gl_context = gl;
    return made;
}

static cl_int get_context_info(cl_context handle, cl_context_info name, size_t room, void *to,
                               size_t *needed)
{
    lock();
    const context_record *context = record_find(CONTEXT, handle);
    unlock();
    if (name != CL_CONTEXT_PROPERTIES || !context || !context->gl_context)
        return inner.clGetContextInfo(handle, name, room, to, needed);
    TRY(injected("clGetContextInfo"));
    const cl_context_properties properties[] = {CL_GL_CONTEXT_KHR, context->gl_context, 0};
    return answer(properties, sizeof properties, room, to, needed);
}

static cl_int check_source(cl_context handle, GLuint name, GLint64 *bytes)
{
    const context_record *context = look_up(CONTEXT, handle, "clCreateFromGLBuffer");
    if (!pretended.shares)
        return report("clCreateFromGLBuffer on a device that does not list cl_khr_gl_sharing");
    if (!context || !context->gl_context)
        return report("clCreateFromGLBuffer in a cl_context that was not made from OpenGL's");
    if (glIsBuffer(name))
        glGetNamedBufferParameteri64v(name, GL_BUFFER_SIZE, bytes);
    return *bytes ? CL_SUCCESS : report("clCreateFromGLBuffer of no buffer, or an empty one");
}

static cl_mem create_from_buffer(cl_context context, cl_mem_flags flags, GLuint name, cl_int *code)
{
    GLint64 bytes = 0;
    if (refused(check_source(context, name, &bytes), code))
        return NULL;
    cl_mem handle = inner.clCreateBuffer(context, flags, (size_t)bytes, NULL, code);
    if (!handle)
        return NULL;
    share *made = grow(NULL, 0, sizeof *made);
    lock();
    *made = (share){shares, handle, name, (size_t)bytes, grow(NULL, 0, (size_t)bytes)};
    shares = made;
    buffer_record *buffer = record_find(BUFFER, handle);
    buffer->borrowed = buffer->given_back = true;
    unlock();
    return handle;
}

/* Under the lock. */
static share **find(cl_mem handle)
{
    share **link = &shares;
    while (*link && (*link)->handle != handle)
        link = &(*link)->next;
    return link;
}

static share *share_of(cl_mem handle)
{
    lock();
    share *found = *find(handle);
    unlock();
    return found;
}

static void free_copy(cl_mem handle, void *copy)
{
    (void)handle;
    free(copy);
}

static cl_int release_buffer(cl_mem handle)
{
    lock();
    const record *buffer = record_find(BUFFER, handle);
    share **link = find(handle), *last = buffer && buffer->references == 1 ? *link : NULL;
    if (last)
        *link = last->next;
    unlock();
    if (last)
        driver.clSetMemObjectDestructorCallback(handle, free_copy, last->copy);
    free(last);
    return inner.clReleaseMemObject(handle);
}

/* Only llvmpipe is known to signal a fence at once if nothing comes before it. */
static bool is_busy(void)
{
    if (!strstr((const char *)glGetString(GL_RENDERER), "llvmpipe"))
        return false;
    GLsync fence = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    bool busy = glClientWaitSync(fence, 0, 0) == GL_TIMEOUT_EXPIRED;
    glDeleteSync(fence);
    return busy;
}

static cl_int copy_in(command *c, cl_mem handle)
{
    share *self = share_of(handle);
    if (has_gl()) {
        if (!self->returning)
            glGetNamedBufferSubData(self->name, 0, (GLsizeiptr)self->bytes, self->copy);
        glClearNamedBufferData(self->name, GL_R8UI, GL_RED_INTEGER, GL_UNSIGNED_BYTE,
                               &(GLubyte){RUBBISH});
    }
    self->returning = false;
    return driver.clEnqueueWriteBuffer(c->queue, handle, CL_FALSE, 0, self->bytes, self->copy,
                                       WAITS(*c));
}

static cl_int copy_out(command *c, cl_mem handle)
{
    share *self = share_of(handle);
    lock();
    self->returning = true;
    self->queue = c->on->index;
    self->tick = ticks_get(&c->after, c->on->index);
    unlock();
    return driver.clEnqueueReadBuffer(c->queue, handle, CL_FALSE, 0, self->bytes, self->copy,
                                      WAITS(*c));
}

static cl_int check_share(const char *call, cl_uint count, const cl_mem *buffers, share **found)
{
    *found = count ? share_of(*buffers) : NULL;
    if (!*found) {
        report("%s is given a buffer that is not OpenGL's", call);
        return CL_INVALID_GL_OBJECT;
    }
    if (has_gl() && !glIsBuffer((*found)->name))
        return report("%s is given a buffer that OpenGL has deleted", call);
    return CL_SUCCESS;
}

static cl_int acquire(cl_command_queue queue, cl_uint count, const cl_mem *buffers,
                      cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    command c = {"clEnqueueAcquireGLObjects", queue, wait_count, waits, event};
    share *self = NULL;
    TRY(check_share(c.call, count, buffers, &self));
    if (has_gl() && is_busy())
        return report("%s while OpenGL has not finished its commands", c.call);
    return turn_over(&c, count, buffers, true, copy_in);
}

static bool is_untouched(const share *self)
{
    unsigned char *bytes = grow(NULL, 0, self->bytes);
    glGetNamedBufferSubData(self->name, 0, (GLsizeiptr)self->bytes, bytes);
    bool same = *bytes == RUBBISH && memcmp(bytes, bytes + 1, self->bytes - 1) == 0;
    free(bytes);
    return same;
}

static cl_int release(cl_command_queue queue, cl_uint count, const cl_mem *buffers,
                      cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    command c = {"clEnqueueReleaseGLObjects", queue, wait_count, waits, event};
    share *self = NULL;
    TRY(check_share(c.call, count, buffers, &self));
    TRY(turn_over(&c, count, buffers, false, copy_out));
    if (has_gl() && !is_untouched(self))
        report("OpenGL wrote to a buffer that OpenCL had acquired");
    return CL_SUCCESS;
}

/* Shows OpenGL the releases that the host has now waited for. */
static cl_int deliver(cl_int code)
{
    lock();
    for (share *each = shares; each; each = each->next) {
        const context_record *context = context_of(record_find(BUFFER, each->handle));
        if (each->returning && ticks_get(&context->synchronised, each->queue) >= each->tick &&
            has_gl()) {
            glNamedBufferSubData(each->name, 0, (GLsizeiptr)each->bytes, each->copy);
            each->returning = false;
        }
    }
    unlock();
    return code;
}

static cl_int wait(cl_uint count, const cl_event *events)
{
    return deliver(inner.clWaitForEvents(count, events));
}

static cl_int finish(cl_command_queue queue)
{
    return deliver(inner.clFinish(queue));
}

void install_gl(cl_icd_dispatch *table)
{
    inner = *table;
    table->clCreateContext = create_context;
    table->clGetContextInfo = get_context_info;
    table->clCreateFromGLBuffer = create_from_buffer;
    table->clReleaseMemObject = release_buffer;
    table->clEnqueueAcquireGLObjects = acquire;
    table->clEnqueueReleaseGLObjects = release;
    table->clWaitForEvents = wait;
    table->clFinish = finish;
}
