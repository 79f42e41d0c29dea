/* The route that always works: a copy between the array's mapping and an ordinary buffer. */
#include "lib/gl/route.h"

static ashlar_status create(ash_gl_buffer *buffer, ashlar_context *context,
                            const ashlar_device_info *device, ashlar_array_params params)
{
    (void)device;
    glBufferData(ASH_GL_TARGET, (GLsizeiptr)buffer->size.bytes, NULL, GL_DYNAMIC_DRAW);
    ASH_TRY(ash_gl_check("make a buffer"));
    return ashlar_array_create(context, &params, &buffer->array);
}

static ashlar_status to_gl(ash_gl_buffer *buffer, ashlar_access access)
{
    if (access != ASHLAR_WRITE)
        glBufferSubData(ASH_GL_TARGET, 0, (GLsizeiptr)buffer->size.bytes,
                        buffer->calls->address(buffer->array));
    return ASHLAR_OK;
}

static ashlar_status from_gl(ash_gl_buffer *buffer, ashlar_access access)
{
    if (access != ASHLAR_READ)
        glGetBufferSubData(ASH_GL_TARGET, 0, (GLsizeiptr)buffer->size.bytes,
                           buffer->calls->address(buffer->array));
    return ASHLAR_OK;
}

const ash_gl_route ash_gl_copy = {"a copy",         .maps = true,   .copies = true,
                                  .create = create, .to_gl = to_gl, .from_gl = from_gl};
