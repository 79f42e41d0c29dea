/* The fault sweep's scenes for libashlar-gl. The best route is a mapped buffer on the real device;
 * on a discrete one it is cl_khr_gl_sharing in a context of its own, and else the exportable pool.
 */
#include "tests/faults/scenes.h"

#include "doc/examples/headless.h"
#include "tests/gl/start.h"
#include "tests/support/support.h"

#include <ashlar/gl.h>

#define MOST_RELEASES 4

#define TRY(call) \
    do { \
        ashlar_status tried_ = (call); \
        if (tried_ != ASHLAR_OK) \
            return tried_; \
    } while (0)

static ashlar_gl_object *object;

__attribute__((constructor)) static void skip_without_opengl(void)
{
    gl_skip_without_context();
}

void stage_clear(stage *s)
{
    ashlar_array_release(s->arrays[0]);
    for (int tries = 0; ashlar_gl_release(object) != ASHLAR_OK; tries++)
        ck_assert_msg(tries < MOST_RELEASES, "it cannot be released: %s", ashlar_error_message());
    ashlar_context_release(s->own_context);
    object = NULL;
    s->arrays[0] = NULL;
    s->own_context = NULL;
}

/* OpenGL copies the first row over the second, and then the array outlives its buffer. */
static ashlar_status take_turns(stage *s, ashlar_context *context, ashlar_gl_route route)
{
    const ashlar_array_params like = {sizeof like, ashlar_type_named("u32"), {2, {ROWS, COLUMNS}}};
    const size_t row_bytes = sizeof *s->expected.cell;
    ashlar_gl_info info = {sizeof info};
    TRY(ashlar_gl_array_create(context, &like, ASHLAR_PARAMS(ashlar_gl_params, route), s->arrays,
                               &object));
    TRY(ashlar_gl_describe(object, &info));
    TRY(ashlar_upload(s->arrays[0], &s->original, NULL, NULL));
    TRY(ashlar_gl_hand_over(object, ASHLAR_UPDATE, ASHLAR_PARAMS(ashlar_async, 0)));
    glCopyNamedBufferSubData(info.name, info.name, 0, (GLintptr)row_bytes, (GLsizeiptr)row_bytes);
    memcpy(s->expected.cell[1], s->expected.cell[0], row_bytes);
    TRY(ashlar_gl_take_back(object, NULL));
    TRY(ashlar_gl_release(object));
    object = NULL;
    return ashlar_download(s->arrays[0], &s->result, NULL, NULL);
}

static void need_opengl(void)
{
    if (!eglGetCurrentContext())
        ck_assert(gl_start());
}

static ashlar_status shared_context(stage *s)
{
    need_opengl();
    TRY(ashlar_gl_context_create(NULL, &s->own_context));
    return take_turns(s, s->own_context, ASHLAR_GL_BEST);
}

static ashlar_status best_route(stage *s)
{
    need_opengl();
    return take_turns(s, s->context, ASHLAR_GL_BEST);
}

static ashlar_status copies(stage *s)
{
    need_opengl();
    return take_turns(s, s->context, ASHLAR_GL_COPY);
}

static ashlar_status texture(stage *s)
{
    ashlar_gl_info info = {sizeof info};
    need_opengl();
    TRY(ashlar_gl_texture_create(s->kept, ASHLAR_PARAMS(ashlar_gl_params, ASHLAR_GL_COPY),
                                 &object));
    TRY(ashlar_gl_texture_update(object, NULL));
    TRY(ashlar_gl_describe(object, &info));
    glGetTextureImage(info.name, 0, GL_RED_INTEGER, GL_UNSIGNED_INT, sizeof s->result, &s->result);
    return ASHLAR_OK;
}

const scene scenes[] = {{"shared context", shared_context, 1, .slow = true},
                        {"best route", best_route, 1},
                        {"copies", copies, 1, .slow = true},
                        {"texture", texture, 1, .slow = true}};
const int scene_count = sizeof scenes / sizeof *scenes;
