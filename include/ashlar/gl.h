/** @file
 * Arrays as OpenGL buffers and textures. This header is not part of `ashlar.h`; link with
 * `ashlar-gl`.
 *
 * Every call but ashlar_gl_describe() needs a current context of OpenGL 3.2 or later, through EGL
 * or GLX; for an object, the one that it was made in. Calls leave that context's bindings and
 * pixel storage as they were. Those that make an object clear its error flags.
 */
#ifndef ASHLAR_GL_H
#define ASHLAR_GL_H

#include <ashlar.h>

/** A buffer or a texture. It outlives its ashlar_context, and must still be released after that. */
typedef struct ashlar_gl_object ashlar_gl_object;

/** How cells reach OpenGL. */
typedef enum ashlar_gl_route {
    ASHLAR_GL_BEST = 0,       /**< The first of the others that works. */
    ASHLAR_GL_SHARING = 1,    /**< `cl_khr_gl_sharing`; see ashlar_gl_context_create(). */
    ASHLAR_GL_EXPORTABLE = 2, /**< The "exportable" pool and `GL_EXT_memory_object_fd`. */
    ASHLAR_GL_MAPPED = 3,     /**< A persistently mapped buffer, which the device uses in place. */
    ASHLAR_GL_COPY = 4        /**< A copy through the host. */
} ashlar_gl_route;

/** How to make an object. */
typedef struct ashlar_gl_params {
    size_t struct_size;    /**< The size of this struct. */
    ashlar_gl_route route; /**< The route to take, or else to fail with the reason. */
    bool integer; /**< For a texture: keeps 8 and 16-bit integers, which it would normalise. */
} ashlar_gl_params;

/** What an object is. */
typedef struct ashlar_gl_info {
    size_t struct_size;     /**< The size of this struct, set by the caller. */
    unsigned name;          /**< Its name in OpenGL, lent: do not delete, resize or unmap it. */
    unsigned target;        /**< `GL_TEXTURE_2D` or `GL_TEXTURE_3D`; 0 for a buffer. */
    uint64_t bytes;         /**< The buffer's size; for a texture, that of the one that feeds it. */
    ashlar_gl_route route;  /**< The route that it took. */
    const char *route_name; /**< That in words. */
    bool copies;            /**< Whether cells pass through the host. */
} ashlar_gl_info;

/**
 * ashlar_context_create(), with a `cl_context` that shares with the current OpenGL context where
 * the devices offer that. Only #ASHLAR_GL_SHARING needs one; the other routes take any context.
 */
ASHLAR_API ashlar_status ashlar_gl_context_create(const ashlar_context_params *params,
                                                  ashlar_context **context);

/**
 * Makes an array whose storage is also a buffer object, and which starts as Ashlar's. It must have
 * cells, fit the device's allocation limit, and not be split or wrap. @p params may be NULL.
 */
ASHLAR_API ashlar_status ashlar_gl_array_create(ashlar_context *context,
                                                const ashlar_array_params *array_params,
                                                const ashlar_gl_params *params,
                                                ashlar_array **array, ashlar_gl_object **buffer);

/**
 * Lets OpenGL use a buffer as @p access says. Until ashlar_gl_take_back(), commands on its array
 * are refused. OpenGL cannot wait for a fence, so this call returns only when it is done: @p async
 * puts it in a queue and behind fences.
 */
ASHLAR_API ashlar_status ashlar_gl_hand_over(ashlar_gl_object *buffer, ashlar_access access,
                                             const ashlar_async *async);

/** Waits for OpenGL's commands so far, and then ends a hand-over as ashlar_take_back() does. */
ASHLAR_API ashlar_status ashlar_gl_take_back(ashlar_gl_object *buffer, const ashlar_async *async);

/**
 * Makes a texture of the cells of any array or view with 2 or 3 axes, the last of which is its
 * width. An element has 1 to 4 components of at most 32 bits. @p params may be NULL.
 */
ASHLAR_API ashlar_status ashlar_gl_texture_create(ashlar_array *array,
                                                  const ashlar_gl_params *params,
                                                  ashlar_gl_object **texture);

/**
 * Copies the array's cells into its texture again, for the OpenGL commands that follow. The array
 * stays Ashlar's. It waits, and takes @p async, as ashlar_gl_hand_over() does.
 */
ASHLAR_API ashlar_status ashlar_gl_texture_update(ashlar_gl_object *texture,
                                                  const ashlar_async *async);

/** Describes an object. */
ASHLAR_API ashlar_status ashlar_gl_describe(const ashlar_gl_object *object, ashlar_gl_info *info);

/**
 * Takes a buffer back if need be, and deletes the object; an array that is still in use keeps its
 * cells. It may wait for the array's commands. If it fails, as it does while its OpenGL context is
 * not current, the object stays. An EGL context that has been destroyed need not be current.
 */
ASHLAR_API ashlar_status ashlar_gl_release(ashlar_gl_object *object);

#endif
