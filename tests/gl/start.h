/* An OpenGL context for tests. */
#ifndef ASHLAR_TESTS_GL_START_H
#define ASHLAR_TESTS_GL_START_H

#include <stdbool.h>

/* Makes a new context of OpenGL 4.5 current. */
bool gl_start(void);

/* Destroys the current one, if any, and all else that EGL has. */
void gl_stop(void);

/* Ends the program as skipped if there is no such context, or it cannot be used. */
void gl_skip_without_context(void);

#endif
