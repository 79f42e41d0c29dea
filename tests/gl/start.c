/* An OpenGL context for tests. */
#include "tests/gl/start.h"

#include "doc/examples/headless.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define EXIT_SKIPPED 77

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#else
#define __lsan_disable() /* NOLINT */
#define __lsan_enable()  /* NOLINT */
#endif

/* Mesa leaks a little as it starts, which cannot be suppressed by name once it is unloaded. */
bool gl_start(void)
{
    __lsan_disable();
    bool started = headless_start(4, 5);
    __lsan_enable();
    return started;
}

void gl_stop(void)
{
    EGLDisplay display = eglGetCurrentDisplay();
    if (!display)
        return;
    eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    eglTerminate(display);
}

/* A child asks, since a driver that has started does not survive the fork of each test. */
void gl_skip_without_context(void)
{
    const char *vendors = getenv("OCL_ICD_VENDORS");
    if (vendors && strstr(vendors, "oclgrind")) {
        puts("Skipped: Oclgrind's LLVM and Mesa's crash in one process");
        exit(EXIT_SKIPPED);
    }
    pid_t child = fork();
    if (child == 0)
        _exit(gl_start() ? EXIT_SUCCESS : EXIT_SKIPPED);
    int status = 0;
    if (child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status) &&
        WEXITSTATUS(status) == EXIT_SKIPPED) {
        puts("Skipped: EGL gives no surfaceless context of OpenGL 4.5");
        exit(EXIT_SKIPPED);
    }
}
