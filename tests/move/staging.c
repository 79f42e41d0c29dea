/* Transfers to a device with memory of its own, which the strict layer makes of any device. */
#include "lib/move/copy.h"
#include "lib/move/exchange.h"
#include "tests/move/model.h"
#include "tests/strict/strict.h"

static ashlar_context *context;

static void start(int devices)
{
    ck_assert(strict_start(STRICT_DISCRETE));
    context = test_devices(devices, NULL);
}

static void tear_down(void)
{
    ashlar_context_release(context);
}

static model make(ashlar_shape shape, const char *layout, int device, ashlar_pool *pool)
{
    static uint64_t seed;
    return model_create(context,
                        ASHLAR_PARAMS(ashlar_array_params, .type = ashlar_type_named("u32"),
                                      .shape = shape, .layout = layout, .device = device,
                                      .pool = pool),
                        ++seed);
}

static model box_of(const model *whole, ashlar_box box)
{
    return model_view(whole, &(window){box, {1, 1, 1}, {0, 1, 2}});
}

/* A mapping shows the storage by another way than the one that a download shares with an upload. */
static void check_both_ways(const model *array)
{
    model_check(array);
    OK(ashlar_map(array->array, ASHLAR_READ, NULL));
    uint64_t state = 1;
    for (int i = 0; i < 500; i++) {
        int64_t cell[3];
        for (int axis = 0; axis < 3; axis++)
            cell[axis] = (int64_t)(test_random(&state) % (uint64_t)array->extent[axis]);
        uint32_t value = 0;
        OK(ashlar_mapped_get(array->array, cell, &value));
        ck_assert_mem_eq(&value, model_cell(array, cell[0], cell[1], cell[2]), sizeof value);
    }
    OK(ashlar_unmap(array->array, NULL));
}

START_TEST(an_array_larger_than_the_pipeline_arrives_whole)
{
    start(1);
    model array = make((ashlar_shape){3, {43, 509, 515}}, _i ? "brick:8" : "linear", 0, NULL);
    ck_assert_uint_eq(model_stats(context, 0).uploaded_bytes, model_bytes(&array));
    check_both_ways(&array);
    model_release(&array);
}
END_TEST

/* With a little room the pieces shrink; with none the array is mapped. */
START_TEST(staging_stays_within_the_budget)
{
    start(1);
    uint64_t budget_bytes = (1 << 20) + (_i ? 0 : 100 << 10);
    OK(ashlar_device_set_budget(context, 0, budget_bytes));
    model array = make((ashlar_shape){3, {64, 64, 64}}, "brick:8", 0, NULL);
    check_both_ways(&array);
    uint64_t peak_bytes = model_stats(context, 0).peak_bytes;
    ck_assert_uint_le(peak_bytes, budget_bytes);
    ck_assert(_i || peak_bytes > model_bytes(&array));
    model_release(&array);
}
END_TEST

START_TEST(a_contiguous_box_of_pinned_memory_needs_no_staging)
{
    start(1);
    ashlar_pool *pinned = NULL;
    OK(ashlar_pool_create(
        context, ASHLAR_PARAMS(ashlar_pool_params, .kind = "host", .pinned = true), &pinned));
    model host = make((ashlar_shape){3, {12, 300, 500}}, NULL, 0, pinned);
    model tile = make((ashlar_shape){3, {5, 300, 500}}, NULL, 0, NULL);
    uint64_t peak_bytes = model_stats(context, 0).peak_bytes;
    model low = box_of(&host, (ashlar_box){{1}, {5, 300, 500}});
    model high = box_of(&host, (ashlar_box){{7}, {5, 300, 500}});
    model_copy(&tile, &low);
    model_copy(&high, &tile);
    model_check(&host);
    ck_assert_uint_eq(model_stats(context, 0).peak_bytes, peak_bytes);
    model slabs = box_of(&host, (ashlar_box){{2, 9}, {5, 200, 500}});
    model part = box_of(&tile, (ashlar_box){{0, 50}, {5, 200, 500}});
    model_copy(&part, &slabs);
    model_check(&tile);
    model_release(&host);
    model_release(&tile);
}
END_TEST

START_TEST(short_rows_of_pinned_memory_go_straight_to_their_places)
{
    start(1);
    ashlar_pool *pinned = NULL;
    OK(ashlar_pool_create(
        context, ASHLAR_PARAMS(ashlar_pool_params, .kind = "host", .pinned = true), &pinned));
    model host = make((ashlar_shape){3, {14, 300, 500}}, NULL, 0, pinned);
    model tile = make((ashlar_shape){3, {9, 290, 410}}, NULL, 0, NULL);
    uint64_t peak_bytes = model_stats(context, 0).peak_bytes;
    model low = box_of(&host, (ashlar_box){{0, 11, 93}, {7, 280, 401}});
    model high = box_of(&host, (ashlar_box){{7, 2, 5}, {7, 280, 401}});
    model part = box_of(&tile, (ashlar_box){{2, 10, 9}, {7, 280, 401}});
    model_copy(&part, &low);
    model_copy(&high, &part);
    ck_assert_uint_eq(model_stats(context, 0).peak_bytes, peak_bytes);
    model_check(&host);
    model_check(&tile);
    model_release(&host);
    model_release(&tile);
}
END_TEST

START_TEST(wrapped_memory_stays_coherent_through_kernels_and_the_host)
{
    static _Alignas(4096) int32_t numbers[1024] = {1};
    static const char source[] =
        "kernel void add(a_PARAM) { a_FOREACH(x) { a_SET(x, a_GET(x) + 1); } }";
    start(1);
    ashlar_kernel *kernel = NULL;
    ashlar_array *array = NULL;
    OK(ashlar_kernel_create(context, ASHLAR_PARAMS(ashlar_kernel_params, .source = source),
                            &kernel));
    OK(ashlar_array_create(context,
                           ASHLAR_PARAMS(ashlar_array_params, .type = ashlar_type_named("i32"),
                                         .shape = {1, {1024}}, .host = numbers,
                                         .host_bytes = sizeof numbers),
                           &array));
    ashlar_arg arg = ASHLAR_ARRAY_ARG("a", array);
    ashlar_launch_params launch = {sizeof launch, &arg, 1};
    OK(ashlar_launch(kernel, &launch, NULL));
    OK(ashlar_map(array, ASHLAR_UPDATE, NULL));
    numbers[0]++;
    OK(ashlar_unmap(array, NULL));
    OK(ashlar_launch(kernel, &launch, NULL));
    OK(ashlar_map(array, ASHLAR_READ, NULL));
    ck_assert_int_eq(numbers[0], 4);
}
END_TEST

#define THREADS 8

static ashlar_status pass_through(ash_run *run, int part, void *user)
{
    const model *arrays = (const model *)user + 3 * part;
    ASH_TRY(ash_copy(run, &arrays[1].array->part, &arrays[0].array->part));
    return ash_copy(run, &arrays[2].array->part, &arrays[1].array->part);
}

static ashlar_status pass_all_through(ash_run *run, void *user)
{
    return ash_run_parallel(run, THREADS, pass_through, user);
}

/* Together the threads ask for more chunks than there are. */
START_TEST(threads_copy_at_once_between_host_arrays_and_their_own_windows)
{
    start(1);
    ashlar_shape shape = {3, {17, 512, 512}};
    model from = make(shape, NULL, 0, model_pool(context, "host"));
    model arrays[3 * THREADS];
    for (int i = 0; i < 3 * THREADS; i++) {
        arrays[i] = from;
        ashlar_array_params params = {sizeof params, ashlar_type_named("u32"), shape};
        params.pool = i % 3 == 2 ? model_pool(context, "host") : NULL;
        if (i % 3)
            OK(ashlar_array_create(context, &params, &arrays[i].array));
    }
    OK(ash_run_now(context, pass_all_through, arrays));
    for (int i = 0; i < THREADS; i++)
        model_check(&arrays[3 * i + 2]);
    model_release(&from);
}
END_TEST

START_TEST(a_copy_between_two_such_devices_goes_by_the_host)
{
    start(2);
    model from = make((ashlar_shape){3, {9, 20, 30}}, "brick:8", 0, NULL);
    model to = make((ashlar_shape){3, {9, 20, 30}}, NULL, 1, NULL);
    model_copy(&to, &from);
    model_check(&to);
    model_release(&from);
    model_release(&to);
}
END_TEST

static ashlar_status exchange_cells(ash_run *run, void *user)
{
    ash_exchange *exchange = user;
    ASH_TRY(ash_exchange_start(run, exchange));
    return ash_exchange_finish(run, exchange);
}

/* A slab is packed already and a box is not. In the last case no device has room for staging. */
START_TEST(an_exchange_gathers_from_every_shard_and_moves_only_what_it_must)
{
    start(3);
    for (int device = 0; _i == 2 && device < 3; device++)
        OK(ashlar_device_set_budget(context, device, device ? 16384 : 16384 + 49152));
    ashlar_shape shape = {3, {12, 32, 32}};
    model from =
        model_create(context,
                     ASHLAR_PARAMS(ashlar_array_params, .type = ashlar_type_named("u32"),
                                   .shape = shape, .split = ASHLAR_PARAMS(ashlar_split, .halo = 0)),
                     100);
    model to = make(shape, NULL, 0, NULL);
    ashlar_box box = {{3, 0, 0}, {7, 32, _i ? 20 : 32}};
    model source = box_of(&from, box);
    model target = box_of(&to, box);
    ash_place place = ash_part_place(&target.array->part, to.array->part.store->shards);
    uint64_t before_bytes = model_stats(context, 0).uploaded_bytes;
    ash_exchange *exchange = NULL;
    OK(ash_exchange_add(&exchange, &place, &source.array->part));
    OK(ash_run_now(context, exchange_cells, exchange));
    ash_exchange_release(exchange);
    uint64_t slice_bytes = model_bytes(&source) / 7;
    ck_assert_uint_eq(model_stats(context, 0).uploaded_bytes - before_bytes, 6 * slice_bytes);
    ck_assert_uint_eq(model_stats(context, 1).downloaded_bytes, 4 * slice_bytes);
    for (int64_t z = 0; z < 7; z++)
        for (int64_t y = 0; y < 32; y++)
            memcpy(model_cell(&target, z, y, 0), model_cell(&source, z, y, 0), slice_bytes / 32);
    model_check(&to);
    model_release(&from);
    model_release(&to);
}
END_TEST

Suite *test_suite(void)
{
    strict_skip_without_layers();
    Suite *suite = suite_create("staging");
    TCase *tests = test_case(suite, "staging");
    tcase_add_checked_fixture(tests, NULL, tear_down);
    tcase_add_loop_test(tests, staging_stays_within_the_budget, 0, 2);
    tcase_add_test(tests, a_contiguous_box_of_pinned_memory_needs_no_staging);
    tcase_add_test(tests, short_rows_of_pinned_memory_go_straight_to_their_places);
    tcase_add_test(tests, wrapped_memory_stays_coherent_through_kernels_and_the_host);
    tcase_add_test(tests, a_copy_between_two_such_devices_goes_by_the_host);
    tcase_add_loop_test(tests, an_exchange_gathers_from_every_shard_and_moves_only_what_it_must, 0,
                        3);
    tcase_add_test(tests, threads_copy_at_once_between_host_arrays_and_their_own_windows);
    TCase *large = test_case(suite, "large");
    tcase_add_checked_fixture(large, NULL, tear_down);
    tcase_add_loop_test(large, an_array_larger_than_the_pipeline_arrives_whole, 0, 2);
    return suite;
}
