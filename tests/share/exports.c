/* The exportable pool and imports, with CUDA as the other side. It is built twice: for the device
 * as it is, and with LAYERED for the strict layer's stand-in. */
#include "tests/share/cuda.h"
#include "tests/strict/strict.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define ROWS 24
#define COLUMNS 40
#define CELLS (ROWS * COLUMNS)
#define TURNS 1000
#define MIB ((int64_t)1 << 20)
#define ON(...) ASHLAR_PARAMS(ashlar_async, __VA_ARGS__)
#define LIKE(...) ASHLAR_PARAMS(ashlar_array_params, ashlar_type_named("u32"), __VA_ARGS__)

static const ashlar_shape shape = {2, {ROWS, COLUMNS}};
static ashlar_context *context;
static ashlar_pool *pool;
static uint32_t cells[CELLS], got[CELLS];

static void open_context(int device_count, uint64_t max_alloc_bytes)
{
    ashlar_context_release(context);
    context = test_devices(
        device_count, ASHLAR_PARAMS(ashlar_context_params, .max_alloc_bytes = max_alloc_bytes));
    OK(ashlar_pool_named(context, "exportable", &pool));
}

static void set_up(void)
{
#ifdef LAYERED
    ck_assert(strict_start(STRICT_DISCRETE));
#endif
    open_context(1, 0);
    uint64_t random = 1;
    for (int i = 0; i < CELLS; i++)
        cells[i] = (uint32_t)test_random(&random);
}

static void tear_down(void)
{
    ashlar_context_release(context);
    context = NULL;
}

static ashlar_array *make(ashlar_array_params *params)
{
    ashlar_array *array = NULL;
    params->pool = pool;
    OK(ashlar_array_create(context, params, &array));
    return array;
}

static ashlar_array *make_filled(const char *layout, const ashlar_split *split)
{
    ashlar_array *array = make(LIKE(shape, layout, .split = split));
    OK(ashlar_upload(array, cells, NULL, NULL));
    return array;
}

static ashlar_external_memory export(ashlar_array *array, int shard, int segment)
{
    ashlar_external_memory memory = {sizeof memory};
    OK(ashlar_array_export(array, shard, segment, &memory));
    return memory;
}

static uint32_t word_at(const ashlar_external_memory *memory, int64_t offset_bytes)
{
    uint32_t word = 0;
    cuda_read(memory, offset_bytes, sizeof word, &word);
    return word;
}

/* Each cell becomes three times that of `from`, which is in the next row or its own, plus one. */
static void step(ashlar_array *to, ashlar_array *from, int below, const ashlar_async *async)
{
    static const char source[] = "kernel void step(to_PARAM, from_PARAM, int below) {\n"
                                 "  to_FOREACH(y, x)\n"
                                 "    to_SET(y, x, 3 * from_NEAR(y, x, below, 0) + 1);\n"
                                 "}";
    ashlar_kernel *kernel = NULL;
    OK(ashlar_kernel_create(context, ASHLAR_PARAMS(ashlar_kernel_params, source), &kernel));
    const ashlar_arg args[] = {
        ASHLAR_ARRAY_ARG("to", to, .access = ASHLAR_WRITE, .reach = ASHLAR_AROUND(0)),
        ASHLAR_ARRAY_ARG("from", from, .access = ASHLAR_READ, .reach = ASHLAR_AROUND(1)),
        ASHLAR_VALUE_ARG("below", "i32", &below)};
    OK(ashlar_launch(kernel, ASHLAR_PARAMS(ashlar_launch_params, args, 3), async));
    ashlar_kernel_release(kernel);
}

static uint64_t moved_bytes(void)
{
    ashlar_device_stats stats = {sizeof stats};
    OK(ashlar_device_get_stats(context, 0, &stats));
    return stats.uploaded_bytes + stats.downloaded_bytes;
}

/* Small arrays share a slab, and large ones have one each. */
START_TEST(a_thousand_hand_overs_never_show_stale_cells)
{
    const ashlar_shape size = {2, {_i ? 1 << 17 : ROWS, COLUMNS}};
    const int64_t last_bytes = (size.extent[0] * COLUMNS - CELLS) * 4;
    ashlar_array *in = make(LIKE(size)), *out = make(LIKE(size));
    const ashlar_external_memory to = export(in, 0, 0), from = export(out, 0, 0);
    ashlar_queue *queues[2] = {0};
    OK(ashlar_queue_create(context, NULL, &queues[1]));
    for (int turn = 0; turn < TURNS; turn++) {
        ashlar_fence *ready = NULL;
        for (int i = 0; i < CELLS; i++)
            cells[i] += (uint32_t)(turn + i);
        OK(ashlar_hand_over(in, ASHLAR_UPDATE, NULL));
        cuda_write(&to, last_bytes, sizeof cells, cells);
        OK(ashlar_take_back(in, turn % 3 ? ON(queues[turn % 2]) : NULL));
        step(out, in, 0, ON(queues[turn / 2 % 2]));
        OK(ashlar_hand_over(out, ASHLAR_READ, turn % 5 ? ON(.fence = &ready) : NULL));
        OK(ashlar_fence_wait(&ready, ready != NULL, NULL));
        ashlar_fence_release(ready);
        cuda_read(&from, last_bytes, sizeof got, got);
        OK(ashlar_take_back(out, ON(NULL)));
        for (int i = 0; i < CELLS; i++)
            if (got[i] != 3 * cells[i] + 1)
                ck_abort_msg("turn %d: cell %d is stale", turn, i);
    }
    ck_assert_uint_eq(moved_bytes(), 0);
}
END_TEST

START_TEST(pitches_find_the_cells_of_a_view)
{
    static const char *const layouts[] = {"linear", "linear:order=F", "linear:pitch=256"};
    ashlar_array *view = NULL;
    const ashlar_box box = {{2, 3}, {9, 20}};
    OK(ashlar_array_view(
        make_filled(layouts[_i], NULL),
        ASHLAR_PARAMS(ashlar_view_params, &box, .step = {-1, 2}, .rank = 2, .axes = {1, 0}),
        &view));
    OK(ashlar_hand_over(view, ASHLAR_READ, NULL));
    const ashlar_external_memory memory = export(view, 0, 0);
    ck_assert(memory.strided);
    for (int64_t i = 0; i < 10; i++)
        for (int64_t j = 0; j < 9; j++)
            ck_assert_uint_eq(word_at(&memory, (int64_t)memory.first_bytes +
                                                   i * memory.pitch_bytes[0] +
                                                   j * memory.pitch_bytes[1]),
                              cells[(10 - j) * COLUMNS + 3 + 2 * i]);
}
END_TEST

START_TEST(bricks_have_no_pitches)
{
    ashlar_array *array = make_filled("brick:8", NULL);
    OK(ashlar_hand_over(array, ASHLAR_READ, NULL));
    const ashlar_external_memory memory = export(array, 0, 0);
    ck_assert(!memory.strided);
    ck_assert_uint_eq(memory.bytes, sizeof cells);
    ck_assert_uint_eq(word_at(&memory, (64 + 8 + 2) * sizeof *cells), cells[COLUMNS + 8 + 2]);
}
END_TEST

START_TEST(each_segment_has_its_own_place)
{
    open_context(1, 2048);
    ashlar_array *array = make_filled("linear", NULL), *rows = NULL;
    OK(ashlar_hand_over(array, ASHLAR_READ, NULL));
    const ashlar_external_memory second = export(array, 0, 1);
    ck_assert(!second.strided);
    ck_assert_uint_eq(word_at(&second, 0), cells[512]);
    const ashlar_box box = {{20, 0}, {2, COLUMNS}};
    OK(ashlar_array_view(array, ASHLAR_PARAMS(ashlar_view_params, &box), &rows));
    ck_assert(!export(rows, 0, 0).strided);
    ck_assert_uint_eq(word_at(&second, (int64_t) export(rows, 0, 1).first_bytes), cells[800]);
    ashlar_external_memory memory = {sizeof memory};
    REFUSED(ashlar_array_export(array, 0, 2, &memory), ASHLAR_ERROR_ARGUMENT, "no segment 2");
    REFUSED(ashlar_array_export(array, 1, 0, &memory), ASHLAR_ERROR_ARGUMENT, "no shard 1");
}
END_TEST

START_TEST(a_shard_stays_in_place_and_its_neighbour_sees_what_cuda_wrote)
{
    open_context(2, 0);
    const ashlar_split split = {sizeof split, .halo = _i};
    ashlar_array *in = make_filled("linear", &split), *out = make_filled("linear", &split);
    const ashlar_external_memory lower = export(in, 1, 0);
    step(out, in, 1, NULL);
    ck_assert_uint_eq(export(in, 1, 0).cuda_pointer, lower.cuda_pointer);
    OK(ashlar_hand_over(in, ASHLAR_UPDATE, NULL));
    cuda_write(&lower, (int64_t)_i * COLUMNS * 4, 4, &(uint32_t){7});
    OK(ashlar_take_back(in, NULL));
    step(out, in, 1, NULL);
    OK(ashlar_download(out, got, NULL, NULL));
    ck_assert_uint_eq(got[CELLS / 2 - COLUMNS], 22);
}
END_TEST

START_TEST(compaction_leaves_an_exported_array)
{
    OK(ashlar_pool_set_budget(pool, 2 * MIB));
    ashlar_array *gap = make(LIKE({1, {MIB / 8}})), *kept = make_filled("linear", NULL), *large;
    const ashlar_external_memory before = export(kept, 0, 0);
    ashlar_array_release(gap);
    REFUSED(ashlar_array_create(context, LIKE({1, {MIB * 7 / 16}}, .pool = pool), &large),
            ASHLAR_ERROR_MEMORY, "no room");
    ck_assert_uint_eq(export(kept, 0, 0).cuda_pointer, before.cuda_pointer);
}
END_TEST

START_TEST(slabs_and_imports_give_back_their_file_descriptors)
{
    int before = 0;
    for (int round = 0; round < 24; round++) {
        ashlar_array *array = make(LIKE(shape)), *twin = NULL;
        const ashlar_external_memory memory = export(array, 0, 0);
        OK(ashlar_array_import(context, &memory, LIKE(shape), &twin));
        ashlar_array_release(twin);
        ashlar_array_release(array);
        OK(ashlar_finish(context, NULL));
        OK(ashlar_pool_trim(pool));
        before = round == 3 ? open_file_count() : before;
    }
    ck_assert_int_le(open_file_count(), before + 4); /* a slab may still wait for its marker */
}
END_TEST

/* The exporter is another context, whose array is the first or the second of its slab. */
START_TEST(an_import_takes_turns_with_its_exporter_and_outlives_it)
{
    if (_i)
        make(LIKE(shape));
    ashlar_array *original = make_filled("linear", NULL), *imported = NULL;
    const ashlar_external_memory memory = export(original, 0, 0);
    ck_assert_int_eq(memory.offset_bytes > 0, _i);
    OK(ashlar_hand_over(original, ASHLAR_UPDATE, NULL));
    ashlar_context *exporter = context;
    context = test_context(NULL);
    OK(ashlar_array_import(context, &memory, LIKE(shape), &imported));
    ck_assert_int_ne(fcntl(memory.fd, F_GETFD), -1);
    ashlar_array *spare = test_array(context, "u32", shape, "linear");
    for (int turn = 0; turn < TURNS / 10; turn++) {
        step(spare, imported, 0, ON(NULL));
        step(imported, spare, 0, ON(NULL));
        OK(ashlar_hand_over(imported, ASHLAR_UPDATE, NULL));
        cuda_read(&memory, 0, sizeof got, got);
        for (int i = 0; i < CELLS; i++)
            if (got[i] != 9 * cells[i] + 4)
                ck_abort_msg("turn %d: cell %d is stale", turn, i);
            else
                cells[i] ^= got[i] >> 3;
        cuda_write(&memory, 0, sizeof cells, cells);
        OK(ashlar_take_back(imported, turn % 2 ? ON(NULL) : NULL));
    }
    ashlar_context_release(exporter);
    OK(ashlar_download(imported, got, NULL, NULL));
    ck_assert_mem_eq(got, cells, sizeof got);
    OK(ashlar_hand_over(imported, ASHLAR_READ, NULL));
}
END_TEST

START_TEST(a_take_back_whose_fence_fails_leaves_an_import_usable)
{
    ashlar_array *imported = NULL;
    ashlar_fence *gate = NULL;
    const ashlar_external_memory memory = export(make_filled("linear", NULL), 0, 0);
    OK(ashlar_array_import(context, &memory, LIKE(shape), &imported));
    OK(ashlar_fence_create(context, &gate));
    OK(ashlar_hand_over(imported, ASHLAR_UPDATE, NULL));
    OK(ashlar_take_back(imported, ON(NULL, &gate, 1)));
    OK(ashlar_fence_signal(gate, ASHLAR_ERROR_FILE));
    REFUSED(ashlar_download(imported, got, NULL, NULL), ASHLAR_ERROR_FILE, "");
    OK(ashlar_download(imported, got, NULL, NULL));
    ck_assert_mem_eq(got, cells, sizeof got);
}
END_TEST

START_TEST(a_wrong_import_is_refused_with_the_cause)
{
    const ashlar_external_memory good = export(make(LIKE(shape)), 0, 0);
    ashlar_external_memory bad = good;
    ashlar_array *made = NULL;
#define IMPORT(...) ashlar_array_import(context, &bad, LIKE(__VA_ARGS__), &made)
    REFUSED(IMPORT(shape, .pool = pool), ASHLAR_ERROR_ARGUMENT, "`pool`");
    REFUSED(IMPORT({1, {MIB}}), ASHLAR_ERROR_ARGUMENT, "the layout needs 4194304");
    bad.uuid[3] ^= 1;
    REFUSED(IMPORT(shape), ASHLAR_ERROR_ARGUMENT, "another device");
    bad = good, bad.offset_bytes = 4;
    REFUSED(IMPORT(shape), ASHLAR_ERROR_ARGUMENT, "must be a multiple");
    bad = good, bad.offset_bytes = good.memory_bytes;
    REFUSED(IMPORT(shape), ASHLAR_ERROR_ARGUMENT, "below memory_bytes");
    bad = good, bad.memory_bytes = UINT64_MAX;
    REFUSED(IMPORT(shape), ASHLAR_ERROR_ARGUMENT, "allocation limit");
    bad = good, bad.fd = -1;
    REFUSED(IMPORT(shape), ASHLAR_ERROR_ARGUMENT, "file descriptor -1");
    bad.fd = open("/dev/null", O_RDWR);
    ck_assert_int_ne(IMPORT(shape), ASHLAR_OK);
    ck_assert_ptr_nonnull(strstr(ashlar_error_message(), "cannot import"));
    ck_assert_int_eq(close(bad.fd), 0);
}
END_TEST

Suite *test_suite(void)
{
#ifdef LAYERED
    strict_skip_without_stand_in();
#else
    if (!cuda_is_there()) {
        puts("Skipped: the exportable pool does not serve this device");
        exit(77);
    }
#endif
    Suite *suite = suite_create("exports");
    TCase *tests = test_case(suite, "exports"), *large = test_case(suite, "large");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_checked_fixture(large, set_up, tear_down);
    tcase_add_loop_test(tests, a_thousand_hand_overs_never_show_stale_cells, 0, 1);
#ifndef LAYERED
    tcase_add_loop_test(large, a_thousand_hand_overs_never_show_stale_cells, 1, 2);
#endif
    tcase_add_loop_test(tests, pitches_find_the_cells_of_a_view, 0, 3);
    tcase_add_test(tests, bricks_have_no_pitches);
    tcase_add_test(tests, each_segment_has_its_own_place);
    tcase_add_loop_test(large, a_shard_stays_in_place_and_its_neighbour_sees_what_cuda_wrote, 0, 2);
    tcase_add_test(tests, compaction_leaves_an_exported_array);
    tcase_add_test(tests, slabs_and_imports_give_back_their_file_descriptors);
    tcase_add_loop_test(tests, an_import_takes_turns_with_its_exporter_and_outlives_it, 0, 2);
    tcase_add_test(tests, a_take_back_whose_fence_fails_leaves_an_import_usable);
    tcase_add_test(tests, a_wrong_import_is_refused_with_the_cause);
    return suite;
}
