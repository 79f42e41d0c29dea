/* Objects: a buffer with its route, which a texture also has, to be fed from. */
#ifndef ASH_GL_OBJECT_H
#define ASH_GL_OBJECT_H

#include "lib/gl/route.h"

#include <ashlar/gl.h>

#include <stdatomic.h>

typedef struct ash_gl_texture {
    GLuint name;
    GLenum target, format, component; /* the last two as glTexSubImage takes them */
    ashlar_array *source;             /* a handle of its own */
} ash_gl_texture;

struct ashlar_gl_object {
    ash_gl_buffer buffer;
    const ash_gl_route *route;
    ashlar_gl_route route_number;
    ashlar_access access;   /* of the latest hand-over */
    GLsync token;           /* tells its OpenGL context from a later one at the same address */
    ash_gl_texture texture; /* zeros for a buffer */
    /* The caller and the array's storage, which goes first only with its ashlar_context. */
    atomic_int holders;
};

ashlar_status ash_gl_object_create(const ash_gl_calls *calls, ashlar_context *context,
                                   const ashlar_array_params *params, ashlar_gl_route route,
                                   ashlar_gl_object **made);

/* Releases an object that failed in the making, and passes on `status` with its message. */
ashlar_status ash_gl_object_abandon(ashlar_gl_object *object, ashlar_status status);

/* Refuses an object of the other kind, or one that cannot be used from this thread or at all. */
ashlar_status ash_gl_object_check(const ashlar_gl_object *object, bool is_texture);

/* The public calls, past their checks. */
ashlar_status ash_gl_hand_over(ashlar_gl_object *object, ashlar_access access,
                               const ashlar_async *async);
ashlar_status ash_gl_take_back(ashlar_gl_object *object, const ashlar_async *async);

#endif
