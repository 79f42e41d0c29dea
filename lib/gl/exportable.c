/* The route of the "exportable" pool, whose memory OpenGL imports by GL_EXT_memory_object_fd. */
#include "lib/gl/route.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* What the header of the core profile lacks. */
enum { HANDLE_TYPE_OPAQUE_FD = 0x9586, NUM_DEVICE_UUIDS = 0x9596, DEVICE_UUID = 0x9597 };
typedef void APIENTRY get_bytes(GLenum name, GLuint index, GLubyte *bytes);
typedef void APIENTRY create_memory(GLsizei count, GLuint *memory);
typedef void APIENTRY delete_memory(GLsizei count, const GLuint *memory);
typedef void APIENTRY import_fd(GLuint memory, GLuint64 bytes, GLenum type, GLint fd);
typedef void APIENTRY use_memory(GLenum target, GLsizeiptr bytes, GLuint memory, GLuint64 offset);

/* With the dispatch library that is linked, what EGL gives holds in a GLX context too. */
#define CALL(type, name, ...) ((type *)eglGetProcAddress(#name))(__VA_ARGS__)

static bool runs_on(const ashlar_external_memory *memory)
{
    for (GLint i = ash_gl_integer(NUM_DEVICE_UUIDS); i-- > 0;) {
        GLubyte uuid[sizeof memory->uuid] = {0};
        CALL(get_bytes, glGetUnsignedBytei_vEXT, DEVICE_UUID, (GLuint)i, uuid);
        if (memcmp(uuid, memory->uuid, sizeof uuid) == 0)
            return true;
    }
    return false;
}

static ashlar_status import(const ashlar_external_memory *memory, GLuint *imported)
{
    int fd = fcntl(memory->fd, F_DUPFD_CLOEXEC, 0);
    if (fd < 0)
        return ASH_FAIL(ASHLAR_ERROR_MEMORY, "there is no file descriptor to give to OpenGL: %s",
                        strerror(errno));
    CALL(create_memory, glCreateMemoryObjectsEXT, 1, imported);
    CALL(import_fd, glImportMemoryFdEXT, *imported, memory->memory_bytes, HANDLE_TYPE_OPAQUE_FD,
         fd);
    ashlar_status status = ash_gl_check("import memory");
    if (status != ASHLAR_OK)
        close(fd);
    return status;
}

static ashlar_status create(ash_gl_buffer *buffer, ashlar_context *context,
                            const ashlar_device_info *device, ashlar_array_params params)
{
    GLuint *imported = buffer->state;
    if (!ash_gl_has_extension("GL_EXT_memory_object_fd"))
        return ASH_FAIL(ASHLAR_ERROR_UNSUPPORTED, "OpenGL lacks GL_EXT_memory_object_fd");
    if (!params.pool)
        ASH_TRY(ashlar_pool_named(context, "exportable", &params.pool));
    ASH_TRY(ashlar_array_create(context, &params, &buffer->array));
    ashlar_external_memory memory = {sizeof memory};
    ASH_TRY(ashlar_array_export(buffer->array, 0, 0, &memory));
    if (!runs_on(&memory))
        return ASH_FAIL(ASHLAR_ERROR_UNSUPPORTED, "by their UUIDs, OpenGL's device is not %s",
                        device->name);
    ASH_TRY(import(&memory, imported));
    CALL(use_memory, glBufferStorageMemEXT, ASH_GL_TARGET, (GLsizeiptr)buffer->size.bytes,
         *imported, memory.offset_bytes);
    return ash_gl_check("make a buffer in imported memory");
}

static void destroy(ash_gl_buffer *buffer, bool gl_lives)
{
    const GLuint *imported = buffer->state;
    if (gl_lives && *imported)
        CALL(delete_memory, glDeleteMemoryObjectsEXT, 1, imported);
}

const ash_gl_route ash_gl_exportable = {"the exportable pool", sizeof(GLuint), .create = create,
                                        .destroy = destroy};
