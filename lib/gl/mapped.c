/* The route of a persistently mapped buffer, which a device with no memory of its own uses in
 * place.
 *
 * The memory is OpenGL's, and kernels must not find it gone. EGL frees nothing that a current
 * context uses, even in eglTerminate(), so a thread that only sleeps keeps one current.
 */
#include "lib/gl/route.h"

#include <pthread.h>

#define MAP_FLAGS (GL_MAP_READ_BIT | GL_MAP_WRITE_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT)

typedef struct keeper {
    EGLDisplay display;
    EGLContext context;
    GLuint buffer;
    pthread_t thread;
    pthread_barrier_t meeting; /* once when it has the buffer, and once to let go */
    bool started, holds;
} keeper;

static void *keep(void *user)
{
    keeper *self = user;
    self->holds = eglBindAPI(EGL_OPENGL_API) &&
                  eglMakeCurrent(self->display, EGL_NO_SURFACE, EGL_NO_SURFACE, self->context);
    if (self->holds)
        glBindBuffer(ASH_GL_TARGET, self->buffer);
    eglDestroyContext(self->display, self->context); /* as soon as it is no longer current */
    pthread_barrier_wait(&self->meeting);
    pthread_barrier_wait(&self->meeting);
    eglReleaseThread();
    return NULL;
}

static ashlar_status start_keeper(keeper *self, const ash_gl_buffer *buffer)
{
    *self = (keeper){buffer->gl.display, .buffer = buffer->name};
    self->context = eglCreateContext(self->display, NULL, buffer->gl.handle, NULL);
    if (self->context == EGL_NO_CONTEXT)
        return ASH_FAIL(ASHLAR_ERROR_UNSUPPORTED,
                        "EGL gives no second context to keep the memory, with error 0x%04x",
                        (unsigned)eglGetError());
    pthread_barrier_init(&self->meeting, NULL, 2);
    self->started = pthread_create(&self->thread, NULL, keep, self) == 0;
    if (!self->started) {
        pthread_barrier_destroy(&self->meeting);
        eglDestroyContext(self->display, self->context);
        return ASH_FAIL(ASHLAR_ERROR_MEMORY, "cannot start a thread");
    }
    pthread_barrier_wait(&self->meeting);
    if (!self->holds)
        return ASH_FAIL(ASHLAR_ERROR_UNSUPPORTED, "EGL makes no context current with no surface");
    return ASHLAR_OK;
}

static ashlar_status create(ash_gl_buffer *buffer, ashlar_context *context,
                            const ashlar_device_info *device, ashlar_array_params params)
{
    const GLsizeiptr bytes = (GLsizeiptr)buffer->size.bytes;
    if (!device->unified)
        return ASH_FAIL(ASHLAR_ERROR_UNSUPPORTED, "%s has memory of its own", device->name);
    if (!ash_gl_has_extension("GL_ARB_buffer_storage"))
        return ASH_FAIL(ASHLAR_ERROR_UNSUPPORTED, "OpenGL lacks GL_ARB_buffer_storage");
    glBufferStorage(ASH_GL_TARGET, bytes, NULL, MAP_FLAGS | GL_DYNAMIC_STORAGE_BIT);
    ASH_TRY(ash_gl_check("make a buffer"));
    params.host = glMapBufferRange(ASH_GL_TARGET, 0, bytes, MAP_FLAGS);
    ASH_TRY(ash_gl_check("map a buffer"));
    if (!buffer->gl.glx)
        ASH_TRY(start_keeper(buffer->state, buffer));
    params.host_bytes = (size_t)bytes;
    params.zero_copy = true;
    return ashlar_array_create(context, &params, &buffer->array);
}

static void destroy(ash_gl_buffer *buffer, bool gl_lives)
{
    keeper *self = buffer->state;
    (void)gl_lives;
    if (!self->started)
        return;
    pthread_barrier_wait(&self->meeting);
    pthread_join(self->thread, NULL);
    pthread_barrier_destroy(&self->meeting);
}

const ash_gl_route ash_gl_mapped = {"a mapped buffer", sizeof(keeper),   .maps = true,
                                    .wraps = true,     .create = create, .destroy = destroy};
