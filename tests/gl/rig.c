/* What the tests of libashlar-gl share, and their suite. */
#include "tests/gl/rig.h"

#include "tests/gl/start.h"
#include "tests/strict/strict.h"

#ifdef LAYERED
const ashlar_gl_route routes[ROUTES] = {ASHLAR_GL_SHARING, ASHLAR_GL_EXPORTABLE};
#else
const ashlar_gl_route routes[ROUTES] = {ASHLAR_GL_BEST, ASHLAR_GL_COPY};
#endif

ashlar_context *context;
uint32_t cells[CELLS];

void open_context(const ashlar_context_params *params)
{
    ashlar_context_release(context);
    OK(ashlar_gl_context_create(params, &context));
}

static void set_up(void)
{
#ifdef LAYERED
    ck_assert(strict_start(STRICT_DISCRETE));
#endif
    ck_assert(gl_start());
    open_context(NULL);
    uint64_t random = 1;
    for (int i = 0; i < CELLS; i++)
        cells[i] = (uint32_t)test_random(&random);
}

static void tear_down(void)
{
    ck_assert_uint_eq(glGetError(), GL_NO_ERROR);
    ashlar_context_release(context);
    context = NULL;
}

shared share(const ashlar_array_params *params, ashlar_gl_route route)
{
    shared both = {.info.struct_size = sizeof both.info};
    OK(ashlar_gl_array_create(context, params, BY(route), &both.array, &both.buffer));
    OK(ashlar_gl_describe(both.buffer, &both.info));
    return both;
}

shared share_cells(const char *layout, ashlar_gl_route route)
{
    shared both = share(LIKE("u32", {2, {ROWS, COLUMNS}}, layout), route);
    OK(ashlar_upload(both.array, cells, NULL, NULL));
    return both;
}

void unshare_cells(shared *both)
{
    ashlar_array_release(both->array);
    OK(ashlar_gl_release(both->buffer));
}

void expect_cells(ashlar_array *array)
{
    uint32_t got[CELLS] = {0};
    OK(ashlar_download(array, got, NULL, NULL));
    ck_assert_mem_eq(got, cells, sizeof got);
}

void read_buffer(GLuint name, size_t bytes, void *host)
{
    GLuint copy = 0;
    glCreateBuffers(1, &copy);
    glNamedBufferData(copy, (GLsizeiptr)bytes, NULL, GL_STREAM_READ);
    glCopyNamedBufferSubData(name, copy, 0, 0, (GLsizeiptr)bytes);
    glGetNamedBufferSubData(copy, 0, (GLsizeiptr)bytes, host);
    glDeleteBuffers(1, &copy);
}

void write_buffer(GLuint name)
{
    GLuint copy = 0;
    glCreateBuffers(1, &copy);
    glNamedBufferData(copy, sizeof cells, cells, GL_STREAM_DRAW);
    glCopyNamedBufferSubData(copy, name, 0, 0, sizeof cells);
    glDeleteBuffers(1, &copy);
}

Suite *test_suite(void)
{
    gl_skip_without_context();
#ifdef LAYERED
    strict_skip_without_stand_in();
#endif
    Suite *suite = suite_create("gl");
    TCase *tests = test_case(suite, "gl"), *large = test_case(suite, "large");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_checked_fixture(large, set_up, tear_down);
    add_buffer_tests(tests, large);
    add_texture_tests(tests, large);
    add_lifetime_tests(tests, large);
    return suite;
}
