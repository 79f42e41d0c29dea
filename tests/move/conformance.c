/* Every layout, in every kind of storage, holds what a plain array would. */
#include "tests/move/model.h"
#include "tests/share/cuda.h"

#include <stdlib.h>

static const char *const layouts[] = {
    "linear",     "linear:order=2x0x1,pitch=64",
    "morton",     "brick:4x2x8,order=morton",
    "indexed:4",  "overlap:4,halo=1",
    "linear+soa", "brick:3+aosoa:4",
};

typedef struct storage {
    const char *pool;
    uint64_t max_alloc_bytes;
    uint64_t budget_bytes;
    int devices;
} storage;

static const storage storages[] = {
    {"device"},
    {"host"},
    {"shared"},
    {"subbuffer"},
    {"device", .max_alloc_bytes = 16384},
    {"host", .budget_bytes = 4096}, /* too small for the array, which is detached */
    {"device", .devices = 4},
    {"exportable"}, /* last, since few devices have it */
};

static const ashlar_shape shape = {3, {11, 13, 21}};
static const window inside = {{{1, 2, 3}, {9, 8, 17}}, {1, 1, 1}, {0, 1, 2}};
static const window turned = {{{2, 0, 1}, {9, 13, 19}}, {2, -1, -3}, {2, 0, 1}};

static ashlar_context *context;
static ashlar_array_params params;
static model subject;

static void make_subject(size_t layout, const storage *kind)
{
    static const ashlar_split grid = {sizeof grid, .parts = {2, 1, 2}, .halo = 1};
    context = test_devices(kind->devices ? kind->devices : 1,
                           ASHLAR_PARAMS(ashlar_context_params, .budget_bytes = kind->budget_bytes,
                                         .max_alloc_bytes = kind->max_alloc_bytes));
    params = (ashlar_array_params){
        .struct_size = sizeof params,
        .type = strchr(layouts[layout], '+') ? model_struct() : ashlar_type_named("u32"),
        .shape = shape,
        .layout = layouts[layout],
        .pool = model_pool(context, kind->pool),
        .split = kind->devices ? &grid : NULL,
    };
    if (kind->max_alloc_bytes && !strchr(layouts[layout], '+'))
        params.type = ashlar_type_named("u32x4");
    subject = model_create(context, &params, layout);
}

static void make_case(int index)
{
    make_subject((size_t)index % COUNT(layouts), &storages[(size_t)index / COUNT(layouts)]);
}

static void tear_down(void)
{
    model_release(&subject);
    ashlar_type_release(params.type);
    ashlar_context_release(context);
}

/* Checks each cell of a mapped array, and changes it if `sets`. */
static void visit_mapped(const model *self, bool sets)
{
    char value[16];
    int64_t wrong = 0;
    for (int64_t z = 0; z < self->extent[0]; z++)
        for (int64_t y = 0; y < self->extent[1]; y++)
            for (int64_t x = 0; x < self->extent[2]; x++) {
                char *expected = model_cell(self, z, y, x);
                wrong += ashlar_mapped_get(self->array, (int64_t[]){z, y, x}, value) != ASHLAR_OK ||
                         memcmp(value, expected, self->element_bytes) != 0;
                for (size_t i = 0; sets && i < self->element_bytes; i++)
                    expected[i] = (char)~expected[i];
                if (sets)
                    wrong += ashlar_mapped_set(self->array, (int64_t[]){z, y, x}, expected) != 0;
            }
    ck_assert_int_eq(wrong, 0);
}

START_TEST(transfers_and_mappings_agree_on_every_cell)
{
    make_case(_i);
    model_check(&subject);
    model box = model_view(&subject, &inside);
    model_check(&box);
    model_upload(&box, 100);
    OK(ashlar_map(subject.array, ASHLAR_READ, NULL));
    visit_mapped(&subject, false);
    OK(ashlar_unmap(subject.array, NULL));

    model view = model_view(&subject, &turned);
    OK(ashlar_map(view.array, ASHLAR_WRITE, NULL));
    visit_mapped(&view, true);
    OK(ashlar_unmap(view.array, NULL));
    model_check(&subject);
}
END_TEST

START_TEST(a_view_with_steps_and_turned_axes_moves_only_its_own_cells)
{
    make_subject((size_t)_i % COUNT(layouts), &storages[_i < (int)COUNT(layouts) ? 5 : 6]);
    model view = model_view(&subject, &turned);
    model_check(&view);
    model_upload(&view, 100);
    model_check(&subject);
}
END_TEST

/* Pads rows and slices, reverses the middle axis, and leaves a gap after each element. */
START_TEST(a_box_moves_at_any_pitches_and_leaves_the_gaps_alone)
{
    make_case(_i);
    int64_t element = (int64_t)subject.element_bytes;
    int64_t row = 40 * element + 3;
    int64_t slice = 9 * row + 1;
    ashlar_transfer_params transfer = {sizeof transfer, &inside.box, {slice, -row, 2 * element}};
    model box = model_view(&subject, &inside);
    size_t bytes = (size_t)(9 * slice);
    char *host = test_random_bytes(bytes, 1);
    char *expected = test_random_bytes(bytes, 2);
    char *got = test_random_bytes(bytes, 2);
    for (int64_t z = 0; z < 9; z++)
        for (int64_t y = 0; y < 8; y++)
            for (int64_t x = 0; x < 17; x++) {
                int64_t at = z * slice + (7 - y) * row + x * 2 * element;
                memcpy(model_cell(&box, z, y, x), host + at, subject.element_bytes);
                memcpy(expected + at, host + at, subject.element_bytes);
            }
    OK(ashlar_upload(subject.array, host + 7 * row, &transfer, NULL));
    model_check(&subject);
    OK(ashlar_download(subject.array, got + 7 * row, &transfer, NULL));
    ck_assert(memcmp(got, expected, bytes) == 0);
    free(host);
    free(expected);
    free(got);
}
END_TEST

START_TEST(a_fill_sets_a_box_and_no_more)
{
    make_subject((size_t)_i % COUNT(layouts), &storages[_i < (int)COUNT(layouts) ? 5 : 6]);
    model box = model_view(&subject, &inside);
    model_fill(&box, "0123456789abcdef");
    model_check(&subject);
}
END_TEST

START_TEST(a_copy_converts_between_kinds_of_storage)
{
    make_subject((size_t)_i, &storages[6]);
    params.split = ASHLAR_PARAMS(ashlar_split, .devices = (int[]){1, 2, 3}, .device_count = 3,
                                 .parts = {1, 3, 1});
    params.layout = "linear";
    model other = model_create(context, &params, 100);
    model_copy(&other, &subject);
    model_check(&other);
    model_upload(&other, 101);
    model to = model_view(&subject, &inside);
    model from = model_view(&other, &(window){{{2, 5, 0}, {9, 8, 17}}, {1, 1, 1}, {0, 1, 2}});
    model_copy(&to, &from);
    model_check(&subject);
    model_release(&other);
}
END_TEST

START_TEST(detached_arrays_convert_between_any_two_layouts)
{
    make_subject((size_t)_i, &storages[5]);
    for (size_t i = 0; i < COUNT(layouts); i++) {
        params.layout = layouts[i];
        model other = model_create(context, &params, 100);
        model to = model_view(&other, &turned);
        model from = model_view(&subject, &(window){{{4, 1, 3}, {7, 5, 13}}, {1, 1, 1}, {0, 1, 2}});
        model_copy(&to, &from);
        model_check(&other);
        model_copy(&other, &subject);
        model_check(&other);
        model_release(&other);
    }
}
END_TEST

/* Enough for several threads, rows of several strips, and rows that cross segments. */
START_TEST(long_rows_of_any_element_size_arrive_whole)
{
    static const char *const types[] = {"u8", "u16", "u32", "u64"};
    context = test_context(ASHLAR_PARAMS(ashlar_context_params, .max_alloc_bytes = 1 << 20));
    params = (ashlar_array_params){
        sizeof params, ashlar_type_named(types[_i % 4]), {3, {19, 27, 2100}}, layouts[_i]};
    subject = model_create(context, &params, 1);
    OK(ashlar_map(subject.array, ASHLAR_UPDATE, NULL));
    model sample = model_view(&subject, &(window){{{0}, {19, 27, 2100}}, {3, 2, 7}, {0, 1, 2}});
    visit_mapped(&sample, true);
    OK(ashlar_unmap(subject.array, NULL));
    model_check(&subject);
}
END_TEST

static void number_cell(void *user, const int64_t *cell, void *value)
{
    const ashlar_shape *whole = user;
    uint32_t *number = value;
    for (int axis = 0; axis < whole->rank; axis++)
        *number = *number * (uint32_t)whole->extent[axis] + (uint32_t)cell[axis];
}

/* Each cell holds its row-major number, so what a view must show follows from its parameters. */
static void check_random_view(ashlar_array *array, const ashlar_shape *whole, uint64_t *state)
{
    ashlar_box box = {0};
    ashlar_view_params shown = {sizeof shown, &box, .rank = whole->rank};
    int64_t extent[ASHLAR_MAX_RANK], stride[ASHLAR_MAX_RANK];
    int64_t first = 0, pitch = 1, cells = 1;
    for (int axis = whole->rank - 1; axis >= 0; pitch *= whole->extent[axis--]) {
        int64_t step = shown.step[axis] = (int64_t[]){1, 1, 1, -1, 2, -3}[test_random(state) % 6];
        box.origin[axis] = (int64_t)(test_random(state) % (uint64_t)whole->extent[axis]) / 2;
        box.extent[axis] = whole->extent[axis] - box.origin[axis];
        first += pitch * (step < 0 ? whole->extent[axis] - 1 : box.origin[axis]);
        stride[axis] = pitch * step;
        cells *= extent[axis] = (box.extent[axis] + llabs(step) - 1) / llabs(step);
        int other = axis + (int)(test_random(state) % (uint64_t)(whole->rank - axis));
        shown.axes[axis] = shown.axes[other];
        shown.axes[other] = axis;
    }
    ashlar_array *view = NULL;
    uint32_t *got = test_allocate((size_t)cells * sizeof *got);
    OK(ashlar_array_view(array, &shown, &view));
    OK(ashlar_download(view, got, NULL, NULL));
    int64_t wrong = 0;
    for (int64_t cell = 0; cell < cells; cell++) {
        int64_t expected = first, rest = cell;
        for (int i = whole->rank - 1; i >= 0; rest /= extent[shown.axes[i--]])
            expected += rest % extent[shown.axes[i]] * stride[shown.axes[i]];
        wrong += got[cell] != expected;
    }
    ck_assert_int_eq(wrong, 0);
    ashlar_array_release(view);
    free(got);
}

START_TEST(random_views_of_every_rank_show_their_cells)
{
    static const char *const any_rank[] = {"linear", "linear:order=F", "morton", "brick:2"};
    uint64_t state = (uint64_t)_i;
    context = test_context(ASHLAR_PARAMS(ashlar_context_params, .budget_bytes = 1));
    params = (ashlar_array_params){
        sizeof params, ashlar_type_named("u32"), {_i}, .pool = model_pool(context, "host")};
    subject = (model){0};
    for (int axis = 0; axis < _i; axis++)
        params.shape.extent[axis] =
            1 + (int64_t)(test_random(&state) % (uint64_t)(2 + 60 / (_i * _i)));
    for (size_t i = 0; i < COUNT(any_rank); i++) {
        ashlar_array *array = NULL;
        params.layout = any_rank[i];
        OK(ashlar_array_create(context, &params, &array));
        OK(ashlar_fill_with(array, number_cell, &params.shape, NULL));
        for (int round = 0; round < 10; round++)
            check_random_view(array, &params.shape, &state);
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("conformance");
    TCase *tests = test_case(suite, "conformance");
    int count = (int)COUNT(layouts);
    int all = count * ((int)COUNT(storages) - !cuda_is_there());
    tcase_add_checked_fixture(tests, NULL, tear_down);
    tcase_add_loop_test(tests, transfers_and_mappings_agree_on_every_cell, 0, all);
    tcase_add_loop_test(tests, a_box_moves_at_any_pitches_and_leaves_the_gaps_alone, 0, all);
    tcase_add_loop_test(tests, a_view_with_steps_and_turned_axes_moves_only_its_own_cells, 0,
                        2 * count);
    tcase_add_loop_test(tests, a_fill_sets_a_box_and_no_more, 0, 2 * count);
    tcase_add_loop_test(tests, a_copy_converts_between_kinds_of_storage, 0, count);
    tcase_add_loop_test(tests, detached_arrays_convert_between_any_two_layouts, 0, count);
    tcase_add_loop_test(tests, random_views_of_every_rank_show_their_cells, 1, ASHLAR_MAX_RANK + 1);
    TCase *large = test_case(suite, "large");
    tcase_add_checked_fixture(large, NULL, tear_down);
    tcase_add_loop_test(large, long_rows_of_any_element_size_arrive_whole, 0, 6);
    return suite;
}
