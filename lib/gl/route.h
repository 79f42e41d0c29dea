/* Routes: the ways in which an array's storage becomes a buffer object. */
#ifndef ASH_GL_ROUTE_H
#define ASH_GL_ROUTE_H

#include "lib/gl/opengl.h"
#include "lib/share/bridge.h"

/* Where the buffer is bound while a route makes it or moves its cells. */
#define ASH_GL_TARGET GL_COPY_WRITE_BUFFER

typedef struct ash_gl_buffer {
    const ash_gl_calls *calls;
    ash_gl_context gl;
    GLuint name;
    ash_storage_size size;
    ashlar_array *array; /* a handle of its own */
    void *state;         /* the route's: `state_bytes` of zeros at first */
} ash_gl_buffer;

typedef struct ash_gl_route {
    const char *name;
    size_t state_bytes;
    bool maps;   /* the array is mapped while OpenGL has it */
    bool wraps;  /* the array's memory is OpenGL's */
    bool copies; /* OpenGL has memory of its own */
    /* Gives the buffer storage, and makes its array. ASHLAR_ERROR_UNSUPPORTED passes the turn. */
    ashlar_status (*create)(ash_gl_buffer *buffer, ashlar_context *context,
                            const ashlar_device_info *device, ashlar_array_params params);
    /* The rest may be NULL. These two run while no command uses the array, and may be repeated. */
    ashlar_status (*to_gl)(ash_gl_buffer *buffer, ashlar_access access);
    ashlar_status (*from_gl)(ash_gl_buffer *buffer, ashlar_access access);
    /* Comes before the buffer is deleted, and also after a `create` that failed. */
    void (*destroy)(ash_gl_buffer *buffer, bool gl_lives);
} ash_gl_route;

extern const ash_gl_route ash_gl_sharing, ash_gl_exportable, ash_gl_mapped, ash_gl_copy;

#endif
