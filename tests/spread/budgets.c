/* Launches under a budget that they share with kept copies, other threads and older arrays. */
#include "tests/launch/rig.h"

#include <pthread.h>
#include <time.h>

enum { EDGE = 144, CELLS = EDGE * EDGE, BYTES = CELLS * 4, SOURCES = 4, THREADS = 4, ROUNDS = 3 };

static const ashlar_shape square = {2, {EDGE, EDGE}};
static const ashlar_reach across = {.rank = 2, .axes = {{1}, {0}}};
static uint32_t cells[CELLS], transposed[CELLS];

static ashlar_kernel *transposer(ashlar_context *context)
{
    for (int i = 0; i < CELLS; i++)
        cells[i] = transposed[i % EDGE * EDGE + i / EDGE] = (uint32_t)i;
    return rig_source(context, "kernel void k(src_PARAM, dst_PARAM)"
                               "{ dst_FOREACH(y, x) dst_SET(y, x, src_GET(x, y)); }");
}

static ashlar_status transpose_by_tiles(ashlar_kernel *kernel, ashlar_array *to, ashlar_array *from)
{
    return LAUNCH(kernel, READS("src", from, .reach = &across),
                  WRITES("dst", to, .reach = ASHLAR_AROUND(0)));
}

/* The halves of five arrays take 2.5 arrays on a device, and each launch one more for its copy.
 * The budget is `_i` arrays. */
START_TEST(kept_copies_make_way_for_launches_and_arrays)
{
    ashlar_context *context = test_devices(2, NULL);
    ashlar_kernel *kernel = transposer(context);
    const ashlar_array_params split = {.shape = square, .split = ASHLAR_PARAMS(ashlar_split, 0)};
    const uint64_t budget_bytes = (uint64_t)_i * BYTES;
    ashlar_array *arrays[SOURCES + 1];
    for (int device = 0; device < 2; device++)
        OK(ashlar_device_set_budget(context, device, budget_bytes));
    for (int i = 0; i <= SOURCES; i++)
        arrays[i] = rig_array(context, split, cells);
    for (int i = 0; i < SOURCES; i++) {
        OK(LAUNCH(kernel, READS("src", arrays[i]),
                  WRITES("dst", arrays[SOURCES], .reach = ASHLAR_AROUND(0))));
        rig_expect(arrays[SOURCES], transposed);
    }
    ashlar_shape rest = {1, {(int64_t)budget_bytes - 3 * BYTES}};
    test_array(context, "u8", rest, NULL);
    ck_assert_uint_le(rig_stats(context, 0).peak_bytes, budget_bytes);
    ashlar_context_release(context);
}
END_TEST

static ashlar_array *host_array(ashlar_context *context, const uint32_t *content)
{
    ashlar_array_params params = {.shape = square};
    OK(ashlar_pool_named(context, "host", &params.pool));
    return rig_array(context, params, content);
}

typedef struct streamer {
    ashlar_context *context;
    ashlar_kernel *kernel;
    ashlar_array *to, *from;
    ashlar_status status;
} streamer;

/* Between launches it takes half of the budget, which no stream leaves. */
static void *stream_often(void *user)
{
    streamer *self = user;
    const ashlar_array_params half = {sizeof half, ashlar_type_named("u8"), {1, {BYTES / 4}}};
    for (int round = 0; round < ROUNDS && self->status == ASHLAR_OK; round++) {
        self->status = transpose_by_tiles(self->kernel, self->to, self->from);
        ashlar_array *array = NULL;
        if (self->context && self->status == ASHLAR_OK)
            self->status = ashlar_array_create(self->context, &half, &array);
        ashlar_array_release(array);
    }
    return NULL;
}

START_TEST(threads_that_stream_under_one_budget_all_find_room)
{
    ashlar_context *context =
        test_context(ASHLAR_PARAMS(ashlar_context_params, .budget_bytes = BYTES / 2));
    ashlar_kernel *kernel = transposer(context);
    streamer streamers[THREADS];
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        streamers[i] = (streamer){i ? NULL : context, kernel, host_array(context, NULL),
                                  host_array(context, cells)};
    for (int i = 0; i < THREADS; i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, stream_often, &streamers[i]), 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < THREADS; i++) {
        ck_assert_int_eq(streamers[i].status, ASHLAR_OK);
        rig_expect(streamers[i].to, transposed);
    }
    ck_assert_uint_le(rig_stats(context, 0).peak_bytes, BYTES / 2);
    ashlar_context_release(context);
}
END_TEST

typedef struct latecomer {
    streamer work;
    bool allocates; /* instead of launching */
    bool started;
    pthread_t thread;
} latecomer;

/* Either needs about half of the budget at once. */
static void *come_late(void *user)
{
    latecomer *self = user;
    streamer *work = &self->work;
    const ashlar_reach wide = {.rank = 2, .axes = {{1, 35, 35}, {0, 35, 35}}};
    const ashlar_array_params half = {sizeof half, ashlar_type_named("u8"), {1, {BYTES / 4}}};
    work->status = self->allocates
                       ? ashlar_array_create(work->context, &half, &(ashlar_array *){NULL})
                       : LAUNCH(work->kernel, READS("src", work->from, .reach = &wide),
                                WRITES("dst", work->to, .reach = ASHLAR_AROUND(0)));
    return NULL;
}

/* Holds a stream, and its tiles, long enough for the latecomer to find no room. */
static void let_latecomer_try(void *user, uint64_t done, uint64_t total)
{
    (void)done, (void)total;
    latecomer *late = user;
    if (late->started)
        return;
    late->started = pthread_create(&late->thread, NULL, come_late, late) == 0;
    nanosleep(&(struct timespec){.tv_nsec = 300000000}, NULL);
}

START_TEST(what_finds_no_room_beside_a_stream_waits_for_its_end)
{
    ashlar_context *context =
        test_context(ASHLAR_PARAMS(ashlar_context_params, .budget_bytes = BYTES / 2));
    ashlar_kernel *kernel = transposer(context);
    latecomer late = {{context, kernel, host_array(context, NULL), host_array(context, cells)}, _i};
    const ashlar_arg args[] = {READS("src", host_array(context, cells), .reach = &across),
                               WRITES("dst", host_array(context, NULL), .reach = ASHLAR_AROUND(0))};
    OK(rig_launch(kernel, args, COUNT(args),
                  &(ashlar_launch_params){.progress = let_latecomer_try, .user = &late}));
    ck_assert(late.started && pthread_join(late.thread, NULL) == 0);
    ck_assert_int_eq(late.work.status, ASHLAR_OK);
    if (!late.allocates)
        rig_expect(late.work.to, transposed);
    ashlar_context_release(context);
}
END_TEST

START_TEST(a_lowered_budget_streams_the_host_arrays_that_exist)
{
    ashlar_context *context = test_context(NULL);
    ashlar_kernel *kernel = transposer(context);
    ashlar_array *from = host_array(context, cells), *to = host_array(context, NULL);
    OK(transpose_by_tiles(kernel, to, from));
    OK(ashlar_fill(to, NULL, NULL));
    OK(ashlar_device_set_budget(context, 0, BYTES / 2));
    ashlar_device_stats before = rig_stats(context, 0);
    OK(transpose_by_tiles(kernel, to, from));
    ashlar_device_stats after = rig_stats(context, 0);
    ck_assert_uint_ge(after.tiles - before.tiles, 4);
    ck_assert_uint_eq(after.uploaded_bytes - before.uploaded_bytes, BYTES);
    ck_assert_uint_eq(after.downloaded_bytes - before.downloaded_bytes, BYTES);
    rig_expect(to, transposed);
    REFUSED(LAUNCH(kernel, READS("src", from), WRITES("dst", to, .reach = ASHLAR_AROUND(0))),
            ASHLAR_ERROR_MEMORY, "'src' has no declared reach");
    ashlar_context_release(context);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("budgets");
    TCase *tests = test_case(suite, "budgets");
    tcase_add_loop_test(tests, kept_copies_make_way_for_launches_and_arrays, 5, 6);
    tcase_add_loop_test(tests, what_finds_no_room_beside_a_stream_waits_for_its_end, 0, 2);
    tcase_add_test(tests, a_lowered_budget_streams_the_host_arrays_that_exist);
    tests = test_case(suite, "large");
    tcase_add_loop_test(tests, kept_copies_make_way_for_launches_and_arrays, 4, 9);
    tcase_add_test(tests, threads_that_stream_under_one_budget_all_find_room);
    return suite;
}
