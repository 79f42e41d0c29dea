/* Kernels and OpenGL take turns on one buffer. */
#include "tests/gl/rig.h"
#include "tests/share/cuda.h"

#include <pthread.h>
#include <stdio.h>
#include <time.h>

#define TEXT(number) #number
#define NUMBER(number) TEXT(number)

/* Each stored cell is a point, at the pixel that has its coordinates. */
static const char points[] =
    "#version 430\n"
    "const ivec2 size = ivec2(" NUMBER(COLUMNS) ", " NUMBER(
        ROWS) ");\n"
              "layout(location = 0) uniform int edge;\n"
              "layout(location = 0) in uint cell;\n"
              "flat out uint value;\n"
              "void main() {\n"
              "    int brick = gl_VertexID / (edge * edge), within = gl_VertexID % (edge * edge);\n"
              "    int across = size.x / edge;\n"
              "    ivec2 at = ivec2(brick % across, brick / across) * edge + ivec2(within % edge, "
              "within / edge);\n"
              "    gl_Position = vec4((vec2(at) + 0.5) / vec2(size) * 2 - 1, 0, 1);\n"
              "    value = cell;\n"
              "}\n";
static const char paint[] = "#version 430\n"
                            "layout(location = 1) uniform uint salt;\n"
                            "flat in uint value;\n"
                            "out uint pixel;\n"
                            "void main() { pixel = value + salt * uint(gl_FragCoord.x); }\n";
static const char scramble[] =
    "#version 430\n"
    "layout(local_size_x = 1) in;\n"
    "layout(binding = 0) buffer storage { uint cells[]; };\n"
    "void main() { cells[gl_WorkGroupID.x] ^= cells[gl_WorkGroupID.x] >> 7; }\n";

static GLuint prepare_drawing(void)
{
    GLuint program = headless_program(points, paint);
    ck_assert_uint_ne(program, 0);
    headless_canvas(GL_R32UI, COLUMNS, ROWS);
    glEnableVertexAttribArray(0);
    return program;
}

static void draw(GLuint program, GLuint buffer, int edge, GLuint salt)
{
    glUseProgram(program);
    glUniform1i(0, edge);
    glUniform1ui(1, salt);
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    glVertexAttribIPointer(0, 1, GL_UNSIGNED_INT, 0, NULL);
    glDrawArrays(GL_POINTS, 0, CELLS);
}

static bool pixels_are_cells(void)
{
    uint32_t pixels[CELLS] = {0};
    glReadPixels(0, 0, COLUMNS, ROWS, GL_RED_INTEGER, GL_UNSIGNED_INT, pixels);
    return memcmp(pixels, cells, sizeof pixels) == 0;
}

static ashlar_status step(ashlar_array *array, const ashlar_async *async)
{
    static const char source[] =
        "kernel void step(a_PARAM) { a_FOREACH(y, x) a_SET(y, x, 3 * a_GET(y, x) + y); }";
    ashlar_kernel *kernel = NULL;
    OK(ashlar_kernel_create(context, ASHLAR_PARAMS(ashlar_kernel_params, source), &kernel));
    const ashlar_arg arg = ASHLAR_ARRAY_ARG("a", array);
    ashlar_status status =
        ashlar_launch(kernel, ASHLAR_PARAMS(ashlar_launch_params, &arg, 1), async);
    ashlar_kernel_release(kernel);
    for (uint32_t i = 0; i < CELLS && status == ASHLAR_OK; i++)
        cells[i] = 3 * cells[i] + i / COLUMNS;
    return status;
}

static uint64_t moved_bytes(void)
{
    ashlar_device_stats stats = {sizeof stats};
    OK(ashlar_device_get_stats(context, 0, &stats));
    return stats.uploaded_bytes + stats.downloaded_bytes;
}

START_TEST(opengl_draws_what_a_kernel_wrote)
{
    GLuint program = prepare_drawing();
    EACH_ROUTE(route)
    {
        shared both = share_cells(_i ? "brick:8" : "linear", *route);
        OK(step(both.array, ON(NULL)));
        OK(ashlar_gl_hand_over(both.buffer, ASHLAR_READ, NULL));
        draw(program, both.info.name, _i ? 8 : 1, 0);
        ck_assert(pixels_are_cells());
        REFUSED(step(both.array, NULL), ASHLAR_ERROR_STATE, "handed over");
        unshare_cells(&both);
    }
}
END_TEST

START_TEST(a_kernel_reads_what_opengl_drew)
{
    GLuint program = prepare_drawing();
    EACH_ROUTE(route)
    {
        shared from = share_cells("linear", *route), to = share_cells("linear", *route);
        OK(ashlar_gl_hand_over(from.buffer, ASHLAR_READ, NULL));
        OK(ashlar_gl_hand_over(to.buffer, ASHLAR_WRITE, NULL));
        draw(program, from.info.name, 1, 5);
        glBindBuffer(GL_PIXEL_PACK_BUFFER, to.info.name);
        glReadPixels(0, 0, COLUMNS, ROWS, GL_RED_INTEGER, GL_UNSIGNED_INT, NULL);
        glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
        OK(ashlar_gl_take_back(to.buffer, NULL));
        for (uint32_t i = 0; i < CELLS; i++)
            cells[i] += 5 * (i % COLUMNS);
        OK(step(to.array, NULL));
        expect_cells(to.array);
        unshare_cells(&from);
        unshare_cells(&to);
    }
}
END_TEST

START_TEST(hand_overs_never_show_stale_cells)
{
    const char *source = scramble;
    GLuint program = prepare_drawing(),
           compute = glCreateShaderProgramv(GL_COMPUTE_SHADER, 1, &source);
    ashlar_queue *queues[2] = {0};
    OK(ashlar_queue_create(context, NULL, &queues[1]));
    EACH_ROUTE(route)
    {
        shared both = share_cells("linear", *route);
        const uint64_t before = moved_bytes();
        for (int turn = 0; turn < _i; turn++) {
            OK(step(both.array, ON(queues[turn % 2])));
            OK(ashlar_gl_hand_over(both.buffer, ASHLAR_UPDATE, turn % 3 ? ON(NULL) : NULL));
            draw(program, both.info.name, 1, 0);
            ck_assert_msg(pixels_are_cells(), "turn %d by %s", turn, both.info.route_name);
            glUseProgram(compute);
            glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, both.info.name);
            glDispatchCompute(CELLS, 1, 1);
            for (int i = 0; i < CELLS; i++)
                cells[i] ^= cells[i] >> 7;
            OK(ashlar_gl_take_back(both.buffer, turn % 5 ? ON(queues[turn / 2 % 2]) : NULL));
        }
        OK(ashlar_finish(context, NULL));
        ashlar_array_info array = {sizeof array};
        OK(ashlar_array_describe(both.array, &array));
        bool crosses = both.info.copies && !array.zero_copy;
        ck_assert_uint_eq(moved_bytes() - before, crosses ? 2 * sizeof cells * (size_t)_i : 0);
        expect_cells(both.array);
        unshare_cells(&both);
    }
}
END_TEST

/* llvmpipe draws nothing until it is flushed, so a take-back that did not wait would show. */
START_TEST(a_take_back_waits_for_drawing_that_reads_the_buffer)
{
    static const char triangle[] = "#version 430\n"
                                   "void main() { gl_Position = vec4(gl_VertexID % 2 * 4 - 1, "
                                   "gl_VertexID / 2 * 4 - 1, 0, 1); }";
    static const char fetch[] = "#version 430\n"
                                "layout(binding = 0) readonly buffer storage { uint cells[]; };\n"
                                "out uint pixel;\n"
                                "void main() { pixel = cells[int(gl_FragCoord.y) * " NUMBER(
                                    COLUMNS) " + int(gl_FragCoord.x)]; }";
    headless_canvas(GL_R32UI, COLUMNS, ROWS);
    glUseProgram(headless_program(triangle, fetch));
    EACH_ROUTE(route)
    {
        cells[0]++;
        shared both = share_cells("linear", *route);
        OK(ashlar_gl_hand_over(both.buffer, ASHLAR_READ, NULL));
        glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, both.info.name);
        glDrawArrays(GL_TRIANGLES, 0, 3);
        OK(ashlar_gl_take_back(both.buffer, NULL));
        OK(ashlar_fill(both.array, NULL, NULL));
        ck_assert(pixels_are_cells());
        unshare_cells(&both);
    }
}
END_TEST

static void *signal_later(void *gate)
{
    nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
    ashlar_fence_signal(gate, ASHLAR_OK);
    return NULL;
}

static void wait_for_a_fill(const shared *both, ashlar_queue *other)
{
    ashlar_fence *gate = NULL, *fence = NULL;
    uint32_t value = 0;
    pthread_t thread;
    OK(ashlar_fence_create(context, &gate));
    OK(ashlar_fill(both->array, &(uint32_t){7}, ON(other, &gate, 1)));
    ck_assert_int_eq(pthread_create(&thread, NULL, signal_later, gate), 0);
    OK(ashlar_gl_hand_over(both->buffer, ASHLAR_UPDATE, ON(.fence = &fence)));
    read_buffer(both->info.name, sizeof value, &value);
    ck_assert_uint_eq(value, 7);
    pthread_join(thread, NULL);
    OK(ashlar_fence_wait(&fence, 1, NULL));
}

START_TEST(turns_are_ordered_with_queues_and_fences)
{
    ashlar_queue *other = NULL;
    OK(ashlar_queue_create(context, NULL, &other));
    EACH_ROUTE(route)
    {
        shared both = share_cells("linear", *route);
        ashlar_fence *gate = NULL, *fence = NULL;
        uint32_t got[CELLS] = {0};
        bool done = true;
        wait_for_a_fill(&both, other);
        write_buffer(both.info.name);
        OK(ashlar_fence_create(context, &gate));
        OK(ashlar_gl_take_back(both.buffer, ON(other, &gate, 1)));
        OK(ashlar_download(both.array, got, NULL, ON(.fence = &fence)));
        OK(ashlar_fence_poll(fence, &done));
        ck_assert(!done);
        OK(ashlar_fence_signal(gate, ASHLAR_OK));
        OK(ashlar_fence_wait(&fence, 1, NULL));
        ck_assert_mem_eq(got, cells, sizeof got);

        OK(ashlar_fence_create(context, &gate));
        OK(ashlar_fence_signal(gate, ASHLAR_ERROR_FILE));
        REFUSED(ashlar_gl_hand_over(both.buffer, ASHLAR_UPDATE, ON(NULL, &gate, 1, &fence)),
                ASHLAR_ERROR_FILE, "");
        ck_assert_ptr_null(fence);
        expect_cells(both.array);
        unshare_cells(&both);
    }
}
END_TEST

START_TEST(a_buffer_has_the_fields_copies_and_background_of_its_layout)
{
    const ashlar_field fields[] = {{"a", ashlar_type_named("u32"), 0},
                                   {"b", ashlar_type_named("u32"), 4}};
    const uint32_t placement[] = {ASHLAR_ABSENT, 0}, background = 9;
    ashlar_array_params pairs = {sizeof pairs, .shape = {1, {40}}, .layout = "linear+soa"};
    OK(ashlar_type_create(ASHLAR_PARAMS(ashlar_type_params, "pair", 8, fields, 2), &pairs.type));
    EACH_ROUTE(route)
    {
        uint32_t got[200] = {0};
        shared apart = share(&pairs, *route), bricks = share_cells("overlap:8,halo=1", *route);
        OK(ashlar_upload(apart.array, cells, NULL, NULL));
        OK(ashlar_gl_hand_over(apart.buffer, ASHLAR_READ, NULL));
        ck_assert_uint_eq(apart.info.bytes, 2 * 64 * sizeof *got);
        read_buffer(apart.info.name, apart.info.bytes, got);
        ck_assert(got[39] == cells[78] && got[64 + 39] == cells[79]);

        /* In the first brick of 10 by 10, the cell (2, 8) is a copy. */
        OK(step(bricks.array, NULL));
        OK(ashlar_gl_hand_over(bricks.buffer, ASHLAR_READ, NULL));
        read_buffer(bricks.info.name, sizeof got, got);
        ck_assert_uint_eq(got[3 * 10 + 9], cells[2 * COLUMNS + 8]);

        shared sparse = share(LIKE("u32", {1, {16}}, "indexed:8", .placement = placement,
                                   .placement_count = 2, .background = &background),
                              *route);
        OK(ashlar_gl_hand_over(sparse.buffer, ASHLAR_WRITE, NULL));
        glClearNamedBufferSubData(sparse.info.name, GL_R32UI, 0, 8 * sizeof *got, GL_RED_INTEGER,
                                  GL_UNSIGNED_INT, &(uint32_t){4});
        OK(ashlar_gl_take_back(sparse.buffer, NULL));
        OK(ashlar_download(sparse.array, got, NULL, NULL));
        ck_assert(got[0] == background && got[15] == 4);
        unshare_cells(&apart);
        unshare_cells(&bricks);
        unshare_cells(&sparse);
    }
    ashlar_type_release(pairs.type);
}
END_TEST

START_TEST(the_best_route_is_the_first_that_works)
{
    ashlar_gl_route first = ASHLAR_GL_BEST;
    for (ashlar_gl_route route = ASHLAR_GL_COPY; route > ASHLAR_GL_BEST; route--) {
        shared both = {0};
        ashlar_status status = ashlar_gl_array_create(context, LIKE("u8", {1, {1}}), BY(route),
                                                      &both.array, &both.buffer);
        if (status != ASHLAR_OK)
            REFUSED(status, ASHLAR_ERROR_UNSUPPORTED, "cannot reach OpenGL by");
        else
            first = route;
        unshare_cells(&both);
    }
    shared best = share_cells("linear", ASHLAR_GL_BEST);
    ck_assert_int_eq(best.info.route, first);
    ck_assert_int_eq(best.info.copies, first == ASHLAR_GL_COPY);
    ashlar_array_info plain = {sizeof plain};
    OK(ashlar_array_describe(test_array(context, "u8", (ashlar_shape){1, {1}}, NULL), &plain));
    const char *renderer = (const char *)glGetString(GL_RENDERER);
    if (strstr(renderer, "NVIDIA") ? cuda_serves(context)
                                   : plain.zero_copy && strstr(renderer, "llvmpipe"))
        ck_assert(!best.info.copies);
    printf("%s, by %s\n", renderer, best.info.route_name);
    unshare_cells(&best);
}
END_TEST

START_TEST(what_cannot_be_a_buffer_is_refused_with_the_cause)
{
    shared both;
#define CREATE(like, params) \
    ashlar_gl_array_create(context, like, params, &both.array, &both.buffer)
    open_context(ASHLAR_PARAMS(ashlar_context_params, .max_alloc_bytes = 4096));
    REFUSED(CREATE(LIKE("u8", {1, {4097}}), NULL), ASHLAR_ERROR_MEMORY, "limit of 4096");
    REFUSED(CREATE(LIKE("u8", {1, {0}}), NULL), ASHLAR_ERROR_ARGUMENT, "at least one cell");
    REFUSED(CREATE(LIKE("u8", {1, {8}}, "no-such"), NULL), ASHLAR_ERROR_ARGUMENT, "no-such");
    REFUSED(CREATE(LIKE("u8", {1, {8}}, .host = cells), NULL), ASHLAR_ERROR_ARGUMENT, "`host`");
    REFUSED(CREATE(LIKE("u8", {1, {8}}), BY(5)), ASHLAR_ERROR_ARGUMENT, "no ashlar_gl_route");

    ashlar_pool *pool = NULL;
    OK(ashlar_pool_named(context, "host", &pool));
    both = share(LIKE("u32", {2, {ROWS, COLUMNS}}, .pool = pool), ASHLAR_GL_BEST);
    ck_assert_int_eq(both.info.route, ASHLAR_GL_COPY);
    REFUSED(ashlar_gl_take_back(both.buffer, NULL), ASHLAR_ERROR_STATE, "not with OpenGL");
    REFUSED(ashlar_gl_texture_update(both.buffer, NULL), ASHLAR_ERROR_ARGUMENT, "is a buffer");
    OK(ashlar_gl_hand_over(both.buffer, ASHLAR_WRITE, NULL));
    REFUSED(ashlar_gl_hand_over(both.buffer, ASHLAR_READ, NULL), ASHLAR_ERROR_STATE, "already");
    REFUSED(ashlar_take_back(both.array, NULL), ASHLAR_ERROR_STATE, "but with OpenGL");
    memcpy(glMapNamedBuffer(both.info.name, GL_WRITE_ONLY), cells, sizeof cells);
    REFUSED(ashlar_gl_take_back(both.buffer, NULL), ASHLAR_ERROR_STATE, "mapped in OpenGL");
    glUnmapNamedBuffer(both.info.name);
    OK(ashlar_gl_take_back(both.buffer, NULL));
    expect_cells(both.array);
    unshare_cells(&both);
}
END_TEST

void add_buffer_tests(TCase *tests, TCase *large)
{
    tcase_add_loop_test(large, opengl_draws_what_a_kernel_wrote, 0, 2);
    tcase_add_test(tests, a_kernel_reads_what_opengl_drew);
    tcase_add_loop_test(tests, hand_overs_never_show_stale_cells, 15, 16);
    tcase_add_loop_test(large, hand_overs_never_show_stale_cells, 1000, 1001);
    tcase_add_test(large, a_take_back_waits_for_drawing_that_reads_the_buffer);
    tcase_add_test(tests, turns_are_ordered_with_queues_and_fences);
    tcase_add_test(large, a_buffer_has_the_fields_copies_and_background_of_its_layout);
    tcase_add_test(tests, the_best_route_is_the_first_that_works);
    tcase_add_test(tests, what_cannot_be_a_buffer_is_refused_with_the_cause);
}
