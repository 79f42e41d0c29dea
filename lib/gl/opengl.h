/* The caller's OpenGL context: which one it is, what it offers, and how its calls fail. */
#ifndef ASH_GL_OPENGL_H
#define ASH_GL_OPENGL_H

#include "lib/base/error.h"

#define EGL_NO_X11
#include <EGL/egl.h>
#define GL_GLEXT_PROTOTYPES
#include <GL/glcorearb.h>

typedef struct ash_gl_context {
    void *display, *handle;
    bool glx;
    bool has_barrier; /* glMemoryBarrier() */
} ash_gl_context;

/* With no `handle` if none is current. It leaves out `has_barrier`. */
ash_gl_context ash_gl_current(void);

/* The current context, if it is of a kind and version that will do. */
ashlar_status ash_gl_require(ash_gl_context *context);

bool ash_gl_has_extension(const char *name);

void ash_gl_clear_errors(void);

/* Fails if OpenGL has an error flag set, and clears them. */
ashlar_status ash_gl_check(const char *what);

GLint ash_gl_integer(GLenum name);

#endif
