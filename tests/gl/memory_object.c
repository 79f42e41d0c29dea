/* A stand-in for GL_EXT_memory_object_fd that takes the files of the strict layer's CUDA, by way of
 * GL_AMD_pinned_memory. The linker wraps eglGetProcAddress() with it. */
#include "doc/examples/headless.h"
#include "tests/strict/strict.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define PINNED_MEMORY_TARGET 0x9160
#define MOST_OBJECTS 16

static struct {
    char *address; /* NULL if it is free */
    size_t bytes;
} objects[MOST_OBJECTS];

static void get_uuid(GLenum name, GLuint index, GLubyte *uuid)
{
    (void)name, (void)index;
    memcpy(uuid, STRICT_UUID, sizeof STRICT_UUID - 1);
}

static void create(GLsizei count, GLuint *name)
{
    (void)count;
    for (*name = 1; objects[*name].address; ++*name)
        if (*name + 1 == MOST_OBJECTS)
            abort();
}

static void import(GLuint name, GLuint64 bytes, GLenum type, GLint fd)
{
    (void)type;
    objects[name].address = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    objects[name].bytes = bytes;
    if (objects[name].address == MAP_FAILED || close(fd) != 0)
        abort();
}

static void use(GLenum target, GLsizeiptr bytes, GLuint name, GLuint64 offset)
{
    GLint buffer = 0;
    glGetIntegerv(target, &buffer); /* the target for copies is its own query */
    glBindBuffer(PINNED_MEMORY_TARGET, (GLuint)buffer);
    glBufferData(PINNED_MEMORY_TARGET, bytes, objects[name].address + offset, GL_DYNAMIC_COPY);
    glBindBuffer(PINNED_MEMORY_TARGET, 0);
}

static void delete (GLsizei count, const GLuint *name)
{
    (void)count;
    glFinish();
    munmap(objects[*name].address, objects[*name].bytes);
    objects[*name].address = NULL;
}

typedef void function(void);
function *__real_eglGetProcAddress(const char *name); /* NOLINT */
function *__wrap_eglGetProcAddress(const char *name); /* NOLINT */

function *__wrap_eglGetProcAddress(const char *name) /* NOLINT */
{
    static const struct {
        const char *name;
        function *address;
    } ours[] = {{"glGetUnsignedBytei_vEXT", (function *)get_uuid},
                {"glCreateMemoryObjectsEXT", (function *)create},
                {"glImportMemoryFdEXT", (function *)import},
                {"glBufferStorageMemEXT", (function *)use},
                {"glDeleteMemoryObjectsEXT", (function *)delete}};
    for (size_t i = 0; i < sizeof ours / sizeof *ours; i++)
        if (strcmp(name, ours[i].name) == 0)
            return ours[i].address;
    return __real_eglGetProcAddress(name);
}
