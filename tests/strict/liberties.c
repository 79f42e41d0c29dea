/* The library on devices that do what OpenCL allows, and common drivers do not. */
#include "tests/query/rig.h"
#include "tests/strict/strict.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { CELLS = 4096 };

/* A cached program would not show the layer its source. */
static ashlar_context *start_uncached(strict_device device)
{
    ck_assert(strict_start(device));
    ashlar_context *context = test_context(NULL);
    setenv("XDG_CACHE_HOME", "/dev/null/cache", 1);
    return context;
}

static ashlar_query_run_params range(void)
{
    return (ashlar_query_run_params){sizeof(ashlar_query_run_params), .source = ASHLAR_FROM_RANGE,
                                     .shape = {1, {CELLS}}};
}

START_TEST(a_driver_that_copies_host_pointers_still_writes_a_mapped_file)
{
    ck_assert(strict_start(STRICT_MOBILE));
    ashlar_context *context = test_context(NULL);
    char path[] = "/tmp/ashlar-mapped-XXXXXX";
    int file = mkstemp(path);
    ck_assert_int_eq(ftruncate(file, CELLS * sizeof(uint32_t)), 0);
    uint32_t *cells =
        mmap(NULL, CELLS * sizeof *cells, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    ck_assert_ptr_ne(cells, MAP_FAILED);
    ashlar_array_params params = {sizeof params,
                                  ashlar_type_named("u32"),
                                  {1, {CELLS}},
                                  .host = cells,
                                  .host_bytes = CELLS * sizeof *cells,
                                  .zero_copy = true};
    ashlar_array *array = NULL;
    REFUSED(ashlar_array_create(context, &params, &array), ASHLAR_ERROR_UNSUPPORTED, "zero-copy");
    params.zero_copy = false;
    OK(ashlar_array_create(context, &params, &array));
    ashlar_array_info info = {sizeof info};
    OK(ashlar_array_describe(array, &info));
    ck_assert(!info.zero_copy);
    OK(ashlar_fill(array, &(uint32_t){7}, NULL));
    ashlar_context_release(context);
    uint32_t last = 0;
    ck_assert_int_eq(pread(file, &last, sizeof last, (CELLS - 1) * sizeof last), sizeof last);
    ck_assert_uint_eq(last, 7);
    munmap(cells, CELLS * sizeof *cells);
    close(file);
    unlink(path);
}
END_TEST

START_TEST(moves_keep_to_narrow_work_groups)
{
    ck_assert(strict_start(STRICT_MOBILE));
    ashlar_context *context = test_context(NULL);
    /* So large that it is moved in tiles, where the layouts allow. */
    const ashlar_shape shape = {3, {128, 256, 256}};
    uint32_t *cells = test_random_bytes(rig_cells(shape) * sizeof *cells, 1);
    ashlar_array *linear = rig_array(context, (ashlar_array_params){.shape = shape}, cells);
    const char *layouts[] = {"morton", "brick:4+aosoa:8"};
    for (size_t i = 0; i < COUNT(layouts); i++) {
        ashlar_array *other = test_array(context, "u32", shape, layouts[i]);
        OK(ashlar_copy(other, linear, NULL));
        rig_expect(other, cells);
    }
    free(cells);
    ashlar_context_release(context);
}
END_TEST

START_TEST(a_mean_needs_neither_f64_nor_wide_work_groups)
{
    ck_assert(strict_start(STRICT_MOBILE));
    ashlar_context *context = test_context(NULL);
    rig_expect_result(rig_run(QUERY(context, ASHLAR_STEP(ASHLAR_MEAN)), range()), "f32", 1,
                      &(float){(CELLS - 1) / 2.0f});
    ashlar_context_release(context);
}
END_TEST

START_TEST(steps_with_types_are_plain_opencl_c)
{
    ashlar_context *context = start_uncached((strict_device){.lacks_clang = true});
    ashlar_query *query =
        QUERY(context, SELECT("it % 4", ashlar_type_named("f16")), WHERE("it > 1"),
              SELECT("it * 2", ashlar_type_named("u8")), ASHLAR_STEP(ASHLAR_SUM));
    rig_expect_result(rig_run(query, range()), "u64", 1, &(uint64_t){CELLS / 4 * 10});
    const ashlar_query_run_params params = range();
    REFUSED(ashlar_query_run(QUERY(context, SELECT("it / 2")), &params, NULL, NULL),
            ASHLAR_ERROR_BUILD, "give each select a type");
    ashlar_context_release(context);
}
END_TEST

START_TEST(rusticl_is_not_asked_to_inline)
{
    ashlar_context *context = start_uncached((strict_device){.is_rusticl = true});
    rig_expect_result(rig_run(QUERY(context, ASHLAR_STEP(ASHLAR_SUM)), range()), "i64", 1,
                      &(int64_t){CELLS / 2 * (CELLS - 1)});
    ashlar_context_release(context);
}
END_TEST

Suite *test_suite(void)
{
    strict_skip_without_layers();
    Suite *suite = suite_create("liberties");
    TCase *tests = test_case(suite, "liberties");
    tcase_add_test(tests, a_driver_that_copies_host_pointers_still_writes_a_mapped_file);
    tcase_add_test(tests, moves_keep_to_narrow_work_groups);
    tcase_add_test(tests, a_mean_needs_neither_f64_nor_wide_work_groups);
    tcase_add_test(tests, steps_with_types_are_plain_opencl_c);
    tcase_add_test(tests, rusticl_is_not_asked_to_inline);
    return suite;
}
