/* Objects: choosing a route for a buffer, taking turns on it, and the order of its end. */
#include "lib/gl/object.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static const ash_gl_route *const routes[] = {[ASHLAR_GL_SHARING] = &ash_gl_sharing,
                                             [ASHLAR_GL_EXPORTABLE] = &ash_gl_exportable,
                                             [ASHLAR_GL_MAPPED] = &ash_gl_mapped,
                                             [ASHLAR_GL_COPY] = &ash_gl_copy};

/* A failure whose message is to outlast the calls that clean up after it. */
typedef struct failure {
    ashlar_status status;
    char message[2048];
} failure;

static failure keep(ashlar_status status)
{
    failure kept = {status};
    snprintf(kept.message, sizeof kept.message, "%s", ashlar_error_message());
    return kept;
}

static ashlar_status raise_again(const failure *kept)
{
    return ASH_FAIL(kept->status, "%s", kept->message);
}

/* Gives what was bound. */
static GLuint bind_buffer(GLuint name)
{
    GLuint former = (GLuint)ash_gl_integer(GL_COPY_WRITE_BUFFER_BINDING);
    glBindBuffer(ASH_GL_TARGET, name);
    return former;
}

static void drop(void *user)
{
    ashlar_gl_object *object = user;
    if (--object->holders == 0)
        free(object);
}

static void clear_buffer(ashlar_gl_object *object, bool gl_lives)
{
    ash_gl_buffer *buffer = &object->buffer;
    if (object->route->destroy)
        object->route->destroy(buffer, gl_lives);
    if (gl_lives)
        glDeleteBuffers(1, &buffer->name);
    free(buffer->state);
    buffer->state = NULL;
}

static ashlar_status try_route(ashlar_gl_object *object, ashlar_gl_route number,
                               ashlar_context *context, const ashlar_device_info *device,
                               const ashlar_array_params *params)
{
    ash_gl_buffer *buffer = &object->buffer;
    const ash_gl_route *route = routes[number];
    if (route->wraps && params->pool)
        return ASH_FAIL(ASHLAR_ERROR_UNSUPPORTED, "its memory is OpenGL's, so it takes no `pool`");
    buffer->state = calloc(1, route->state_bytes + 1);
    if (!buffer->state)
        return ASH_FAIL_MEMORY();
    object->route = route;
    object->route_number = number;
    glGenBuffers(1, &buffer->name);
    GLuint former = bind_buffer(buffer->name);
    ashlar_status status = route->create(buffer, context, device, *params);
    bind_buffer(former);
    if (status == ASHLAR_OK)
        status = ashlar_array_on_release(buffer->array, drop, object);
    if (status == ASHLAR_OK)
        return ASHLAR_OK;
    const failure kept = keep(status);
    ashlar_array_release(buffer->array);
    buffer->array = NULL;
    clear_buffer(object, true);
    return raise_again(&kept);
}

static ashlar_status check_array(ash_gl_buffer *buffer, ashlar_context *context,
                                 const ashlar_array_params *params, ashlar_device_info *device)
{
    if (params->host || params->cl_buffer || params->store || params->split || params->read_only)
        return ASH_FAIL(
            ASHLAR_ERROR_ARGUMENT,
            "a buffer's array takes no `host`, `cl_buffer`, `store`, `split` or `read_only`; "
            "copy such an array into it, or make a texture");
    ASH_TRY(ashlar_device_describe(context, params->device, device));
    ASH_TRY(buffer->calls->measure(context, params, &buffer->size));
    if (buffer->size.bytes == 0)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "a buffer's array needs at least one cell");
    if (buffer->size.bytes > device->max_alloc_bytes)
        return ASH_FAIL(ASHLAR_ERROR_MEMORY,
                        "a buffer of %" PRIu64 " bytes passes the allocation limit of %" PRIu64
                        " on %s",
                        buffer->size.bytes, device->max_alloc_bytes, device->name);
    return ASHLAR_OK;
}

static ashlar_status build(ashlar_gl_object *object, ashlar_context *context,
                           const ashlar_array_params *params, ashlar_gl_route wanted)
{
    ashlar_device_info device = {sizeof device};
    if ((unsigned)wanted > ASHLAR_GL_COPY)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "%d is no ashlar_gl_route", (int)wanted);
    ASH_TRY(ash_gl_require(&object->buffer.gl));
    ASH_TRY(check_array(&object->buffer, context, params, &device));
    ash_gl_clear_errors();
    for (ashlar_gl_route route = wanted ? wanted : ASHLAR_GL_SHARING;; route++) {
        ashlar_status status = try_route(object, route, context, &device, params);
        if (status != ASHLAR_ERROR_UNSUPPORTED)
            return status;
        if (wanted || route == ASHLAR_GL_COPY)
            return ASH_FAIL(ASHLAR_ERROR_UNSUPPORTED, "cannot reach OpenGL by %s: %s",
                            routes[route]->name, keep(status).message);
    }
}

ashlar_status ash_gl_object_create(const ash_gl_calls *calls, ashlar_context *context,
                                   const ashlar_array_params *params, ashlar_gl_route route,
                                   ashlar_gl_object **made)
{
    ashlar_gl_object *object = calloc(1, sizeof *object);
    if (!object)
        return ASH_FAIL_MEMORY();
    object->buffer.calls = calls;
    object->holders = 2;
    ashlar_status status = build(object, context, params, route);
    if (status != ASHLAR_OK) {
        free(object);
        return status;
    }
    object->token = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    *made = object;
    return ASHLAR_OK;
}

static bool is_current(const ashlar_gl_object *object)
{
    return ash_gl_current().handle == object->buffer.gl.handle && glIsSync(object->token);
}

static bool has_array(const ashlar_gl_object *object)
{
    return object->holders == 2;
}

static void destroy(ashlar_gl_object *object, bool gl_lives)
{
    if (has_array(object)) {
        ashlar_array_release(object->texture.source);
        ashlar_array_release(object->buffer.array);
    }
    clear_buffer(object, gl_lives);
    if (gl_lives) {
        glDeleteTextures(1, &object->texture.name);
        glDeleteSync(object->token);
    }
    drop(object);
}

ashlar_status ash_gl_object_abandon(ashlar_gl_object *object, ashlar_status status)
{
    const failure kept = keep(status);
    /* A fault that has passed must not leave behind an object that nobody can release. */
    for (int tries = 0; tries < 2 && ashlar_gl_release(object) != ASHLAR_OK; tries++)
        continue;
    return raise_again(&kept);
}

ashlar_status ashlar_gl_array_create(ashlar_context *context,
                                     const ashlar_array_params *array_params,
                                     const ashlar_gl_params *params, ashlar_array **array,
                                     ashlar_gl_object **buffer)
{
    ASH_NEED(array);
    *array = NULL;
    ASH_NEED(buffer);
    *buffer = NULL;
    ASH_NEED(context);
    ASH_NEED(array_params);
    const ash_gl_calls *calls = NULL;
    ashlar_array_params like;
    ashlar_gl_params ours;
    ashlar_gl_object *made = NULL;
    ASH_TRY(ashlar_private_gl_calls(PACKAGE_VERSION, &calls));
    ASH_TRY(calls->read_params(&like, sizeof like, array_params, "array_params"));
    ASH_TRY(calls->read_params(&ours, sizeof ours, params, "params"));
    ASH_TRY(ash_gl_object_create(calls, context, &like, ours.route, &made));
    ashlar_status status = ashlar_array_view(made->buffer.array, NULL, array);
    if (status != ASHLAR_OK)
        return ash_gl_object_abandon(made, status);
    *buffer = made;
    return ASHLAR_OK;
}

ashlar_status ash_gl_object_check(const ashlar_gl_object *object, bool is_texture)
{
    if (is_texture != (object->texture.target != 0))
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "%s",
                        is_texture ? "the object is a buffer, which is handed over, not updated"
                                   : "the object is a texture, which is updated, not handed over");
    if (!has_array(object))
        return ASH_FAIL(ASHLAR_ERROR_STATE, "the object's ashlar_context has been released");
    if (!is_current(object))
        return ASH_FAIL(ASHLAR_ERROR_STATE,
                        "the OpenGL context that the object was made in is not current");
    if (is_texture ? !glIsTexture(object->texture.name) : !glIsBuffer(object->buffer.name))
        return ASH_FAIL(ASHLAR_ERROR_STATE, "the object has been deleted in OpenGL");
    return ASHLAR_OK;
}

/* Calls a route's `to_gl` or `from_gl`, if it has one. */
static ashlar_status cross(ashlar_gl_object *object,
                           ashlar_status (*step)(ash_gl_buffer *, ashlar_access),
                           ashlar_access access)
{
    if (!step)
        return ASHLAR_OK;
    GLuint former = bind_buffer(object->buffer.name);
    GLint mapped = GL_FALSE;
    glGetBufferParameteriv(ASH_GL_TARGET, GL_BUFFER_MAPPED, &mapped);
    ashlar_status status =
        mapped ? ashlar_fail(ASHLAR_ERROR_STATE, "the buffer is mapped in OpenGL; unmap it first")
               : step(&object->buffer, access);
    bind_buffer(former);
    return status;
}

/* Shaders' stores and OpenGL's caches are not coherent with others' use of the memory. */
static void synchronise_caches(const ashlar_gl_object *object)
{
    if (object->buffer.gl.has_barrier)
        glMemoryBarrier(GL_ALL_BARRIER_BITS);
}

/* Ends a hand-over that OpenGL had no part in, or whose part is lost. */
static ashlar_status recall(ashlar_gl_object *object)
{
    ash_gl_buffer *buffer = &object->buffer;
    if (object->route->from_gl)
        ASH_TRY(object->route->from_gl(buffer, ASHLAR_READ));
    return buffer->calls->take_back(buffer->array, object->route->maps, NULL);
}

ashlar_status ash_gl_hand_over(ashlar_gl_object *object, ashlar_access access,
                               const ashlar_async *async)
{
    ash_gl_buffer *buffer = &object->buffer;
    ashlar_async ours;
    ashlar_fence *fence = NULL;
    ASH_TRY(buffer->calls->read_params(&ours, sizeof ours, async, "async"));
    ashlar_fence **wanted = ours.fence;
    ours.fence = &fence;
    if (wanted)
        *wanted = NULL;
    access = access == ASHLAR_WRITE && buffer->size.has_background ? ASHLAR_UPDATE : access;
    ASH_TRY(
        buffer->calls->hand_over(buffer->array, object->route->maps, access, async ? &ours : NULL));
    object->access = access;
    ashlar_status status = fence ? ashlar_fence_wait(&fence, 1, NULL) : ASHLAR_OK;
    if (status == ASHLAR_OK)
        status = cross(object, object->route->to_gl, access);
    if (status == ASHLAR_OK && wanted)
        *wanted = fence;
    else
        ashlar_fence_release(fence);
    if (status == ASHLAR_OK) {
        synchronise_caches(object);
        return ASHLAR_OK;
    }
    const failure kept = keep(status);
    (void)recall(object); /* if this fails too, the buffer is still to be taken back */
    return raise_again(&kept);
}

ashlar_status ash_gl_take_back(ashlar_gl_object *object, const ashlar_async *async)
{
    ash_gl_buffer *buffer = &object->buffer;
    /* The last call refuses an array that is not handed over. */
    if (buffer->calls->is_handed_over(buffer->array)) {
        synchronise_caches(object);
        if (!object->route->copies)
            glFinish();
        ASH_TRY(cross(object, object->route->from_gl, object->access));
    }
    return buffer->calls->take_back(buffer->array, object->route->maps, async);
}

ashlar_status ashlar_gl_hand_over(ashlar_gl_object *buffer, ashlar_access access,
                                  const ashlar_async *async)
{
    ASH_NEED(buffer);
    ASH_TRY(ash_gl_object_check(buffer, false));
    return ash_gl_hand_over(buffer, access, async);
}

ashlar_status ashlar_gl_take_back(ashlar_gl_object *buffer, const ashlar_async *async)
{
    ASH_NEED(buffer);
    ASH_TRY(ash_gl_object_check(buffer, false));
    return ash_gl_take_back(buffer, async);
}

ashlar_status ashlar_gl_describe(const ashlar_gl_object *object, ashlar_gl_info *info)
{
    ASH_NEED(object);
    const ash_gl_texture *texture = &object->texture;
    const ashlar_gl_info ours = {.name = texture->target ? texture->name : object->buffer.name,
                                 .target = texture->target,
                                 .bytes = object->buffer.size.bytes,
                                 .route = object->route_number,
                                 .route_name = object->route->name,
                                 .copies = object->route->copies};
    return object->buffer.calls->write_params(info, &ours, sizeof ours, "info");
}

/* GLX ends the process when it is asked about a context that is gone. */
static bool may_be_elsewhere(const ash_gl_context *gl)
{
    EGLint config = 0;
    return ash_gl_current().handle != gl->handle &&
           (gl->glx || eglQueryContext(gl->display, gl->handle, EGL_CONFIG_ID, &config));
}

/* Leaves the array as Ashlar's, and in no memory of OpenGL's. */
static ashlar_status withdraw(ashlar_gl_object *object, bool gl_lives)
{
    ash_gl_buffer *buffer = &object->buffer;
    if (buffer->calls->is_handed_over(buffer->array)) {
        bool intact = gl_lives && glIsBuffer(buffer->name);
        if (gl_lives && !intact)
            glFinish();
        ASH_TRY(intact ? ash_gl_take_back(object, NULL) : recall(object));
    }
    return object->route->wraps ? buffer->calls->vacate(buffer->array) : ASHLAR_OK;
}

ashlar_status ashlar_gl_release(ashlar_gl_object *object)
{
    if (!object)
        return ASHLAR_OK;
    if (may_be_elsewhere(&object->buffer.gl))
        return ASH_FAIL(ASHLAR_ERROR_STATE,
                        "the OpenGL context that the object was made in is not current");
    bool gl_lives = is_current(object);
    if (has_array(object))
        ASH_TRY(withdraw(object, gl_lives));
    destroy(object, gl_lives);
    return ASHLAR_OK;
}
