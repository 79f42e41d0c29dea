/* OpenGL's side of a hand-over. */
#include "tools/bench/sharing.h"

#include <ashlar/gl.h>

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#define GL_GLEXT_PROTOTYPES
#include <GL/glcorearb.h>

static ashlar_gl_object *object;
static ashlar_gl_info info = {sizeof info};
static GLuint own, word_buffer;

ashlar_status opengl_context_create(ashlar_context **context)
{
    const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 4, EGL_CONTEXT_MINOR_VERSION, 5, EGL_NONE};
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    EGLContext made = eglInitialize(display, NULL, NULL) && eglBindAPI(EGL_OPENGL_API)
                          ? eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version)
                          : EGL_NO_CONTEXT;
    if (!made || !eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, made))
        return COMMAND_FAIL(ASHLAR_ERROR_UNSUPPORTED, "EGL gives no surfaceless OpenGL 4.5");
    return ashlar_gl_context_create(NULL, context);
}

static ashlar_status open_side(ashlar_context *context, const ashlar_array_params *like,
                               size_t bytes, ashlar_array **array, const char **route)
{
    BENCH_TRY(ashlar_gl_array_create(context, like, NULL, array, &object));
    BENCH_TRY(ashlar_gl_describe(object, &info));
    *route = info.route_name;
    glCreateBuffers(1, &own);
    glCreateBuffers(1, &word_buffer);
    glNamedBufferData(own, (GLsizeiptr)bytes, NULL, GL_DYNAMIC_DRAW);
    glNamedBufferData(word_buffer, sizeof(uint32_t), NULL, GL_STREAM_READ);
    return glGetError() ? COMMAND_NO_MEMORY() : ASHLAR_OK;
}

static ashlar_status hand_over(ashlar_array *array)
{
    (void)array;
    return ashlar_gl_hand_over(object, ASHLAR_UPDATE, NULL);
}

static ashlar_status take_back(ashlar_array *array)
{
    (void)array;
    return ashlar_gl_take_back(object, NULL);
}

static ashlar_status upload(const void *host)
{
    glNamedBufferSubData(own, 0, (GLsizeiptr)info.bytes, host);
    return ASHLAR_OK;
}

static ashlar_status read_word(bool shared, size_t offset_bytes, uint32_t *word)
{
    glCopyNamedBufferSubData(shared ? info.name : own, word_buffer, (GLintptr)offset_bytes, 0,
                             sizeof *word);
    glGetNamedBufferSubData(word_buffer, 0, sizeof *word, word);
    return ASHLAR_OK;
}

static void close_side(void)
{
    glDeleteBuffers(1, &own);
    glDeleteBuffers(1, &word_buffer);
    ashlar_gl_release(object);
}

const other_side opengl_side = {open_side, hand_over, take_back, upload, read_word, close_side};
