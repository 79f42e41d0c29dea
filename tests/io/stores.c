/* Stores, alone and behind arrays. The model test takes them through every other command. */
#include "tests/io/memory_store.h"
#include "tests/io/scratch.h"

#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

#define U32 ashlar_type_named("u32")
#define TABLE(...) ASHLAR_PARAMS(ashlar_store_params, U32, __VA_ARGS__)
#define BOX(...) ASHLAR_PARAMS(ashlar_transfer_params, &(ashlar_box){__VA_ARGS__})
#define OVER(the_store, ...) ASHLAR_PARAMS(ashlar_array_params, .store = (the_store), __VA_ARGS__)

typedef struct made {
    ashlar_store *store;
    memory_store *memory;
    uint32_t *cells;
    size_t count;
} made;

/* Each cell holds its row-major position, if `numbered`. */
static made make(const ashlar_store_params *table, bool numbered)
{
    made one = {.count = 1};
    OK(memory_store_create(table, &one.memory, &one.store));
    one.cells = (uint32_t *)(void *)one.memory->cells;
    for (int axis = 0; axis < table->shape.rank; axis++)
        one.count *= (size_t)table->shape.extent[axis];
    for (size_t i = 0; numbered && i < one.count; i++)
        one.cells[i] = (uint32_t)i;
    return one;
}

static void expect_numbered(const uint32_t *cells, size_t count)
{
    size_t right = 0;
    while (right < count && cells[right] == right)
        right++;
    ck_assert_uint_eq(right, count);
}

static void move_random_box(const made *one, uint32_t *model, uint64_t *random)
{
    const int64_t *extent = one->memory->table.shape.extent;
    ashlar_box box = {0};
    for (int axis = 0; axis < 3; axis++) {
        box.origin[axis] = (int64_t)(test_random(random) % (uint64_t)extent[axis]);
        box.extent[axis] =
            (int64_t)(test_random(random) % (uint64_t)(extent[axis] - box.origin[axis] + 1));
    }
    ashlar_transfer_params params = {sizeof params, &box};
    bool writes = test_random(random) % 2;
    uint32_t *host = test_random_bytes(one->count * sizeof *host, test_random(random)), *at = host;
    OK(writes ? ashlar_store_write(one->store, host, &params)
              : ashlar_store_read(one->store, host, &params));
    size_t wrong = 0;
    for (int64_t z = box.origin[0]; z < box.origin[0] + box.extent[0]; z++)
        for (int64_t y = box.origin[1]; y < box.origin[1] + box.extent[1]; y++)
            for (int64_t x = box.origin[2]; x < box.origin[2] + box.extent[2]; x++, at++) {
                uint32_t *cell = &model[(z * extent[1] + y) * extent[2] + x];
                wrong += !writes && *cell != *at;
                *cell = *at;
            }
    ck_assert_uint_eq(wrong, 0);
    free(host);
}

START_TEST(any_boxes_agree_with_plain_memory)
{
    static const int64_t chunks[][3] = {{0}, {4, 3, 5}, {1}, {99, 99, 99}};
    ashlar_store_params table = {sizeof table,
                                 U32,
                                 {3, {9, 11, 13}},
                                 .column_major = _i & 4,
                                 .cache_bytes = _i & 8 ? 700 : 0};
    memcpy(table.chunk, chunks[_i % 4], sizeof chunks[0]);
    made one = make(&table, false);
    uint32_t *model = test_allocate(one.count * sizeof *model);
    uint64_t random = (uint64_t)_i;
    for (int i = 0; i < 200; i++)
        move_random_box(&one, model, &random);
    OK(ashlar_store_flush(one.store));
    ck_assert_mem_eq(one.cells, model, one.count * sizeof *model);
    ashlar_store_release(one.store);
    free(model);
}

START_TEST(the_cache_keeps_what_fits_and_no_more)
{
    made one = make(TABLE({1, {40}}, {10}, .cache_bytes = 80), true);
    static const int cells[] = {0, 11, 1, 12, 25, 13, 2}, reads[] = {1, 2, 2, 2, 3, 3, 4};
    for (size_t i = 0; i < COUNT(cells); i++) {
        uint32_t value = 0;
        OK(ashlar_store_read(one.store, &value, BOX({cells[i]}, {1})));
        ck_assert_int_eq(value, cells[i]);
        ck_assert_int_eq(one.memory->reads, reads[i]);
    }
    ashlar_store_release(one.store);
}

START_TEST(a_failed_write_keeps_its_cells_for_the_next_flush)
{
    made one = make(TABLE({1, {20}}, {10}, .cache_bytes = 1), false);
    uint32_t value = 7;
    OK(ashlar_store_write(one.store, &value, BOX({3}, {1})));
    one.memory->broken = true;
    REFUSED(ashlar_store_read(one.store, &value, BOX({15}, {1})), ASHLAR_ERROR_FILE, "on fire");
    REFUSED(ashlar_store_flush(one.store), ASHLAR_ERROR_FILE, "on fire");
    one.memory->broken = false;
    OK(ashlar_store_flush(one.store));
    ck_assert_uint_eq(one.cells[3], 7);
    ashlar_store_release(one.store);
}

/* The first call returns only once a second has begun, so one thread alone would time out. */
static void wait_for_company(memory_store *self)
{
    static atomic_int arrived;
    (void)self;
    for (arrived++; arrived < 2;)
        sched_yield();
}

START_TEST(chunks_are_read_on_several_threads_only_if_the_table_allows)
{
    made one = make(TABLE({2, {512, 512}}, {128, 256}, .concurrent = _i), true);
    one.memory->on_call = _i && sysconf(_SC_NPROCESSORS_ONLN) > 1 ? wait_for_company : NULL;
    uint32_t *host = test_allocate(one.count * sizeof *host);
    OK(ashlar_store_read(one.store, host, NULL));
    expect_numbered(host, one.count);
    ck_assert_int_eq(one.memory->reads, 8);
    OK(ashlar_store_flush(one.store));
    one.memory->broken = true;
    REFUSED(ashlar_store_read(one.store, host, NULL), ASHLAR_ERROR_FILE, "on fire");
    ashlar_store_release(one.store);
    free(host);
}

START_TEST(a_copy_changes_order_and_chunks)
{
    made from = make(TABLE({3, {9, 11, 13}}, {2, 11, 3}, .column_major = true), true);
    made to = make(TABLE({3, {9, 11, 13}}, {5, 4, 0}), false);
    made other = make(TABLE({2, {9, 11}}), false);
    OK(ashlar_store_copy(to.store, from.store));
    expect_numbered(to.cells, to.count);
    ck_assert_int_eq(to.memory->writes, 2 * 3);
    ck_assert_int_eq(to.memory->reads, 0);
    REFUSED(ashlar_store_copy(other.store, from.store), ASHLAR_ERROR_ARGUMENT, "9x11 u32");
    ashlar_store_release(from.store);
    ashlar_store_release(to.store);
    ashlar_store_release(other.store);
}

static ashlar_status read_nothing(void *user, const ashlar_box *box, void *cells)
{
    (void)user, (void)box, (void)cells;
    return ASHLAR_OK;
}

START_TEST(wrong_tables_and_uses_are_refused)
{
    ashlar_store *store = NULL;
    ashlar_array *array = NULL;
    const ashlar_status wrong = ASHLAR_ERROR_ARGUMENT;
    REFUSED(ashlar_store_create(TABLE({1, {4}}), &store), wrong, "`read`");
    REFUSED(ashlar_store_create(TABLE({1, {4}}, {-1}, .read = read_nothing), &store), wrong,
            "negative");
    REFUSED(ashlar_store_create(TABLE({2, {4, 1 << 30}}, {1}, .read = read_nothing), &store), wrong,
            "passes the limit");
    OK(ashlar_store_create(TABLE({1, {4}}, .read = read_nothing), &store));
    REFUSED(ashlar_store_write(store, (uint32_t[4]){0}, NULL), wrong, "read-only");
    REFUSED(ashlar_store_read(store, (uint32_t[4]){0}, BOX({2}, {3})), wrong, "");
    ashlar_context *context = test_context(NULL);
    REFUSED(ashlar_array_create(context, OVER(store, .shape = {1, {5}}), &array), wrong, "4 u32");
    REFUSED(ashlar_array_create(context, OVER(store, .layout = "morton"), &array), wrong, "layout");
    OK(ashlar_array_create(context, OVER(store, .name = "fixed"), &array));
    ashlar_store_release(store);
    REFUSED(ashlar_fill(array, NULL, NULL), wrong, "fixed");
    REFUSED(ashlar_map(array, ASHLAR_READ, NULL), ASHLAR_ERROR_UNSUPPORTED, "store");
    ashlar_context_release(context);
}

static const char shift_source[] = "kernel void shift(src_PARAM, dst_PARAM)\n"
                                   "{ dst_FOREACH(y, x) dst_SET(y, x, src_NEAR(y, x, 1, 1)); }";

static ashlar_status shift(ashlar_context *context, const made *to, const made *from)
{
    const ashlar_split all = {sizeof all};
    ashlar_array *src = NULL, *dst = NULL;
    ashlar_kernel *kernel = NULL;
    OK(ashlar_array_create(context, OVER(from->store, .split = &all), &src));
    OK(ashlar_array_create(context, OVER(to->store, .split = &all), &dst));
    OK(ashlar_kernel_create(context, ASHLAR_PARAMS(ashlar_kernel_params, shift_source), &kernel));
    const ashlar_arg args[] = {ASHLAR_ARRAY_ARG("src", src, .access = ASHLAR_READ,
                                                .boundary = ASHLAR_WRAP, .reach = ASHLAR_AROUND(1)),
                               ASHLAR_ARRAY_ARG("dst", dst, .access = ASHLAR_WRITE)};
    return ashlar_launch(kernel, ASHLAR_PARAMS(ashlar_launch_params, args, 2), NULL);
}

/* With room for one chunk, a tile that cut one would have to read it back. */
START_TEST(a_launch_writes_each_chunk_once_and_whole)
{
    enum { ROWS = 203, COLUMNS = 190 };
    ashlar_context *context =
        test_devices(1 + _i, ASHLAR_PARAMS(ashlar_context_params, .budget_bytes = 128 << 10));
    made from = make(TABLE({2, {ROWS, COLUMNS}}, {50, 7}, true, true), true);
    made to = make(TABLE({2, {ROWS, COLUMNS}}, {23, 31}, .cache_bytes = 1), false);
    OK(shift(context, &to, &from));
    size_t wrong = 0;
    for (uint32_t i = 0; i < to.count; i++)
        wrong += to.cells[i] != (i / COLUMNS + 1) % ROWS * COLUMNS + (i + 1) % COLUMNS;
    ck_assert_uint_eq(wrong, 0);
    ck_assert_int_eq(to.memory->writes, 9 * 7);
    ck_assert_int_eq(to.memory->reads, 0);
    OK(ashlar_store_flush(from.store));
    from.memory->broken = true;
    REFUSED(shift(context, &to, &from), ASHLAR_ERROR_FILE, "on fire");
    ashlar_store_release(from.store);
    ashlar_store_release(to.store);
    ashlar_context_release(context);
}

START_TEST(a_npy_or_raw_file_is_a_store)
{
    const ashlar_array_params pixels = {sizeof pixels, ashlar_type_named("u8x3"), {1, {2}}};
    ashlar_store *store = NULL;
    char cells[8];
    OK(ashlar_file_open("a.npy", &pixels, NULL, ASHLAR_WRITE, &store));
    OK(ashlar_store_write(store, "def?", BOX({1}, {1})));
    ashlar_store_release(store);
    scratch_expect("a.npy", 128 + 6, "\0\0\0def", 6);
    OK(ashlar_file_open("a.npy", &pixels, NULL, ASHLAR_UPDATE, &store));
    OK(ashlar_store_write(store, "abc?", BOX({0}, {1})));
    ashlar_store_release(store);
    ashlar_file_params raw = {sizeof raw, true, .offset_bytes = 128};
    OK(ashlar_file_open("a.npy", &pixels, &raw, ASHLAR_READ, &store));
    OK(ashlar_store_read(store, cells, NULL));
    ck_assert_mem_eq(cells, "abc\0def", 8);
    ashlar_store_release(store);
    raw.offset_bytes = 200;
    REFUSED(ashlar_file_open("a.npy", &pixels, &raw, ASHLAR_READ, &store), ASHLAR_ERROR_FILE,
            "offset of 200");
    scratch_npy("b.npy", 1, "{'descr': '>u2', 'fortran_order': False, 'shape': (1,), }", "ab", 2);
    REFUSED(ashlar_file_open("b.npy", NULL, NULL, ASHLAR_UPDATE, &store), ASHLAR_ERROR_UNSUPPORTED,
            "byte order");
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("stores");
    TCase *tests = scratch_case(suite, "stores");
    tcase_add_loop_test(tests, any_boxes_agree_with_plain_memory, 0, 16);
    tcase_add_test(tests, the_cache_keeps_what_fits_and_no_more);
    tcase_add_test(tests, a_failed_write_keeps_its_cells_for_the_next_flush);
    tcase_add_loop_test(tests, chunks_are_read_on_several_threads_only_if_the_table_allows, 0, 2);
    tcase_add_test(tests, a_copy_changes_order_and_chunks);
    tcase_add_test(tests, wrong_tables_and_uses_are_refused);
    tcase_add_loop_test(tests, a_launch_writes_each_chunk_once_and_whole, 0, 2);
    tcase_add_test(tests, a_npy_or_raw_file_is_a_store);
    return suite;
}
