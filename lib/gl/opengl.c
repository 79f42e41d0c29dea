/* The caller's OpenGL context: which one it is, what it offers, and how its calls fail. */
#include "lib/gl/opengl.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#define OLDEST_VERSION 32
#define MOST_ERROR_FLAGS 16

static void *ask(void *library, const char *name)
{
    void *(*function)(void) = NULL;
    void *address = dlsym(library, name);
    memcpy((void *)&function, &address, sizeof address);
    return function ? function() : NULL;
}

/* GLX is not linked, since it brings X11. A program that has a context of it has loaded it. */
ash_gl_context ash_gl_current(void)
{
    ash_gl_context context = {eglGetCurrentDisplay(), eglGetCurrentContext()};
    void *glx = context.handle ? NULL : dlopen("libGLX.so.0", RTLD_LAZY | RTLD_NOLOAD);
    if (glx) {
        context = (ash_gl_context){ask(glx, "glXGetCurrentDisplay"),
                                   ask(glx, "glXGetCurrentContext"), .glx = true};
        dlclose(glx);
    }
    return context;
}

ashlar_status ash_gl_require(ash_gl_context *context)
{
    *context = ash_gl_current();
    const char *text = context->handle ? (const char *)glGetString(GL_VERSION) : NULL;
    if (!text)
        return ASH_FAIL(ASHLAR_ERROR_STATE, "no OpenGL context is current on this thread");
    char *rest = NULL;
    long major = strtol(text, &rest, 10); /* that of OpenGL ES begins with a word */
    if (10 * major + (*rest == '.' ? strtol(rest + 1, NULL, 10) : 0) < OLDEST_VERSION)
        return ASH_FAIL(ASHLAR_ERROR_UNSUPPORTED,
                        "the current context is \"%.80s\", and desktop OpenGL 3.2 is needed", text);
    context->has_barrier = ash_gl_has_extension("GL_ARB_shader_image_load_store");
    return ASHLAR_OK;
}

bool ash_gl_has_extension(const char *name)
{
    for (GLint i = ash_gl_integer(GL_NUM_EXTENSIONS); i-- > 0;)
        if (strcmp((const char *)glGetStringi(GL_EXTENSIONS, (GLuint)i), name) == 0)
            return true;
    return false;
}

void ash_gl_clear_errors(void)
{
    for (int i = 0; i < MOST_ERROR_FLAGS && glGetError() != GL_NO_ERROR; i++)
        continue;
}

ashlar_status ash_gl_check(const char *what)
{
    GLenum error = glGetError();
    if (error == GL_NO_ERROR)
        return ASHLAR_OK;
    ash_gl_clear_errors();
    if (error == GL_OUT_OF_MEMORY)
        return ASH_FAIL(ASHLAR_ERROR_MEMORY, "OpenGL has no memory to %s", what);
    return ASH_FAIL(ASHLAR_ERROR_UNSUPPORTED, "OpenGL failed to %s, with error 0x%04x", what,
                    error);
}

GLint ash_gl_integer(GLenum name)
{
    GLint value = 0;
    glGetIntegerv(name, &value);
    return value;
}
