/* Arrays, objects and both kinds of context are released in every order. */
#include "tests/gl/rig.h"
#include "tests/gl/start.h"
#include "tests/share/cuda.h"

static void expect_buffer(GLuint name)
{
    uint32_t got[CELLS] = {0};
    read_buffer(name, sizeof got, got);
    ck_assert_mem_eq(got, cells, sizeof got);
}

/* It is used in place of memory that has just been freed, if the pool thinks that it may be. */
static void scribble(void)
{
    shared other = share(LIKE("u32", {2, {ROWS, COLUMNS}}), routes[0]);
    OK(ashlar_fill(other.array, NULL, NULL));
    unshare_cells(&other);
}

static void release_the_array_first(ashlar_gl_route route)
{
    shared both = share_cells("linear", route);
    ashlar_array_release(both.array);
    scribble();
    OK(ashlar_gl_hand_over(both.buffer, ASHLAR_READ, NULL));
    expect_buffer(both.info.name);
    OK(ashlar_gl_release(both.buffer));
    ck_assert(!glIsBuffer(both.info.name));
}

static void release_the_buffer_first(ashlar_gl_route route)
{
    shared both = share_cells("linear", route);
    OK(ashlar_gl_hand_over(both.buffer, ASHLAR_UPDATE, NULL));
    cells[5]++;
    write_buffer(both.info.name);
    OK(ashlar_gl_release(both.buffer));
    ck_assert(!glIsBuffer(both.info.name));
    scribble();
    expect_cells(both.array);
}

static void leave_the_array_to_a_list(ashlar_gl_route route)
{
    shared both = share_cells("linear", route);
    ashlar_list *list = NULL;
    uint32_t got[CELLS] = {0};
    OK(ashlar_list_create(context, &list));
    OK(ashlar_download(both.array, got, NULL, ON(.list = list)));
    unshare_cells(&both);
    scribble();
    OK(ashlar_list_run(list, NULL));
    ck_assert_mem_eq(got, cells, sizeof got);
    ashlar_list_release(list);
}

static void release_the_context_first(ashlar_gl_route route)
{
    shared both = share_cells("linear", route), kept = share_cells("linear", route);
    ashlar_gl_object *texture = NULL;
    OK(ashlar_gl_texture_create(kept.array, BY(route), &texture));
    OK(ashlar_gl_hand_over(both.buffer, ASHLAR_READ, NULL));
    open_context(NULL);
    expect_buffer(both.info.name);
    REFUSED(ashlar_gl_take_back(both.buffer, NULL), ASHLAR_ERROR_STATE, "has been released");
    REFUSED(ashlar_gl_texture_update(texture, NULL), ASHLAR_ERROR_STATE, "has been released");
    OK(ashlar_gl_release(both.buffer));
    OK(ashlar_gl_release(kept.buffer));
    OK(ashlar_gl_release(texture));
}

START_TEST(either_side_outlives_the_other)
{
    EACH_ROUTE(route)
    {
        release_the_array_first(*route);
        release_the_buffer_first(*route);
        leave_the_array_to_a_list(*route);
        release_the_context_first(*route);
    }
}
END_TEST

START_TEST(buffers_give_back_their_file_descriptors)
{
    int before = 0;
    for (int round = 0; round < 16; round++) {
        shared both = share_cells("linear", routes[round % ROUTES]);
        unshare_cells(&both);
        before = round == 3 ? open_file_count() : before;
    }
    ck_assert_int_le(open_file_count(), before + 2);
}
END_TEST

static void use_from_another_context(const shared *both)
{
    EGLDisplay display = eglGetCurrentDisplay();
    EGLContext own = eglGetCurrentContext();
    ck_assert(gl_start());
    EGLContext other = eglGetCurrentContext();
    REFUSED(ashlar_gl_hand_over(both->buffer, ASHLAR_READ, NULL), ASHLAR_ERROR_STATE,
            "not current");
    REFUSED(ashlar_gl_release(both->buffer), ASHLAR_ERROR_STATE, "not current");
    ck_assert(eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, own));
    eglDestroyContext(display, other);
}

/* The array is large, so that the system takes its memory away if OpenGL frees it. */
START_TEST(an_array_outlives_opengl)
{
    const ashlar_shape shape = {1, {1 << 20}};
    shared small[ROUTES], large[ROUTES];
    for (int i = 0; i < ROUTES; i++) {
        small[i] = share_cells("linear", routes[i]);
        large[i] = share(LIKE("u32", shape), routes[i]);
        use_from_another_context(&small[i]);
        OK(ashlar_gl_hand_over(small[i].buffer, ASHLAR_READ, NULL));
    }
    gl_stop();
    shared none;
    REFUSED(ashlar_gl_array_create(context, LIKE("u8", shape), NULL, &none.array, &none.buffer),
            ASHLAR_ERROR_STATE, "no OpenGL context");
    for (int i = 0; i < ROUTES; i++) {
        OK(ashlar_fill(large[i].array, NULL, NULL));
        OK(ashlar_gl_release(large[i].buffer));
        OK(ashlar_gl_release(small[i].buffer));
        expect_cells(small[i].array);
    }
    ck_assert(gl_start());
}
END_TEST

void add_lifetime_tests(TCase *tests, TCase *large)
{
    tcase_add_test(tests, either_side_outlives_the_other);
    tcase_add_test(large, buffers_give_back_their_file_descriptors);
    tcase_add_test(tests, an_array_outlives_opengl);
}
