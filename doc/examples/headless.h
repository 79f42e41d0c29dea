/* OpenGL with no window. */
#ifndef HEADLESS_H
#define HEADLESS_H

#define EGL_NO_X11
#include <EGL/egl.h>
#define GL_GLEXT_PROTOTYPES
#include <GL/glcorearb.h>
#include <stdbool.h>

/* Makes a context of that version of OpenGL current, through EGL's surfaceless platform. */
bool headless_start(int major, int minor);

/* Draws into a new image from now on. */
void headless_canvas(GLenum format, int width, int height);

/* Links shaders, or prints why not and gives 0. */
GLuint headless_program(const char *vertex, const char *fragment);

#endif
