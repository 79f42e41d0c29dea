/* The layer offers cl_khr_gl_sharing, and reports each way to misuse it. */
#include "doc/examples/headless.h"
#include "tests/gl/start.h"
#include "tests/strict/rig.h"

#include <CL/cl_gl.h>

static GLuint name;
static cl_context sharing;
static cl_command_queue queue;
static cl_mem buffer;

static void set_up(void)
{
    ck_assert(gl_start());
    rig_up(STRICT_DISCRETE);
    glCreateBuffers(1, &name);
    glNamedBufferData(name, sizeof(int), &(int){5}, GL_DYNAMIC_COPY);
    const cl_context_properties properties[] = {
        CL_GL_CONTEXT_KHR, (cl_context_properties)eglGetCurrentContext(), CL_EGL_DISPLAY_KHR,
        (cl_context_properties)eglGetCurrentDisplay(), 0};
    sharing = clCreateContext(properties, 1, &rig.device, NULL, NULL, NULL);
    queue = clCreateCommandQueue(sharing, rig.device, 0, NULL);
    buffer = clCreateFromGLBuffer(sharing, CL_MEM_READ_WRITE, name, NULL);
    ck_assert_ptr_nonnull(buffer);
}

static void tear_down(void)
{
    CL(clFinish(queue));
    CL(clReleaseMemObject(buffer));
    CL(clReleaseCommandQueue(queue));
    CL(clReleaseContext(sharing));
    rig_down();
    gl_stop();
}

static cl_int acquire(void)
{
    return clEnqueueAcquireGLObjects(queue, 1, &buffer, 0, NULL, NULL);
}

static cl_int release(void)
{
    return clEnqueueReleaseGLObjects(queue, 1, &buffer, 0, NULL, NULL);
}

static int seen_by_opengl(void)
{
    int value = 0;
    glGetNamedBufferSubData(name, 0, sizeof value, &value);
    return value;
}

START_TEST(opengl_sees_a_write_only_after_a_release_that_was_waited_for)
{
    CL(acquire());
    ck_assert_int_eq(rig_read(queue, buffer), 5);
    ck_assert_int_ne(seen_by_opengl(), 5);
    CL(rig_fill(queue, buffer, 6, NULL, NULL));
    CL(release());
    CL(clFlush(queue));
    ck_assert_int_ne(seen_by_opengl(), 6);
    CL(clFinish(queue));
    ck_assert_int_eq(seen_by_opengl(), 6);
}
END_TEST

START_TEST(each_side_must_keep_to_its_turn)
{
    rig_fill(queue, buffer, 6, NULL, NULL);
    REPORTED("not acquired");
    release();
    REPORTED("not acquired");
    CL(acquire());
    acquire();
    REPORTED("acquired already");
    glNamedBufferSubData(name, 0, sizeof(int), &(int){7});
    release();
    REPORTED("OpenGL wrote");
    CL(clFinish(queue));
    glDeleteBuffers(1, &name);
    acquire();
    REPORTED("has deleted");
    clEnqueueAcquireGLObjects(rig.queue, 1, &rig.buffer, 0, NULL, NULL);
    REPORTED("not OpenGL's");
    ck_assert_ptr_null(clCreateFromGLBuffer(rig.context, CL_MEM_READ_WRITE, name, NULL));
    REPORTED("not made from OpenGL's");
}
END_TEST

START_TEST(a_buffer_must_not_be_freed_while_it_is_acquired)
{
    CL(acquire());
    CL(clFinish(queue));
    clReleaseMemObject(buffer);
    REPORTED("while it is acquired");
    buffer = clCreateFromGLBuffer(sharing, CL_MEM_READ_WRITE, name, NULL);
}
END_TEST

Suite *test_suite(void)
{
    gl_skip_without_context();
    strict_skip_without_layers();
    Suite *suite = suite_create("gl rules");
    TCase *tests = test_case(suite, "rules");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, opengl_sees_a_write_only_after_a_release_that_was_waited_for);
    tcase_add_test(tests, each_side_must_keep_to_its_turn);
    tcase_add_test(tests, a_buffer_must_not_be_freed_while_it_is_acquired);
    return suite;
}
