/* The promised storage orders, against references that walk the storage from its start. */
#include "lib/base/box.h"
#include "lib/layout/layout.h"
#include "tests/layouts/cases.h"

#include <stdlib.h>

static uint64_t cells_of(const char *spec, ashlar_shape shape)
{
    ashlar_layout *layout = test_layout(spec, shape);
    uint64_t cells = layout->plan.cells;
    ashlar_layout_release(layout);
    return cells;
}

static uint64_t index_of(const char *spec, ashlar_shape shape, const int64_t *cell)
{
    ashlar_layout *layout = test_layout(spec, shape);
    uint64_t index = ashlar_layout_index(layout, cell);
    ashlar_layout_release(layout);
    return index;
}

static const struct {
    const char *spec;
    int order[3];
    int64_t row_cells;
} linears[] = {
    {"linear", {0, 1, 2}, 7},
    {"linear:order=C", {0, 1, 2}, 7},
    {"linear:order=F", {2, 1, 0}, 3},
    {"linear:order=2x0x1", {2, 0, 1}, 5},
    {"linear:pitch=128", {0, 1, 2}, 32},
    {"linear:pitch=10", {0, 1, 2}, 10}, /* a multiple of 10 and of 4 bytes */
    {"linear:pitch=16,order=F", {2, 1, 0}, 4},
};

START_TEST(linear_nests_its_axes_in_the_order_given)
{
    ashlar_shape shape = {3, {3, 5, 7}};
    ashlar_layout *layout = test_layout(linears[_i].spec, shape);
    const int *order = linears[_i].order;
    int64_t cell[3], *slow = cell + order[0], *middle = cell + order[1], *fast = cell + order[2];
    uint64_t next = 0;
    for (*slow = 0; *slow < shape.extent[order[0]]; ++*slow)
        for (*middle = 0; *middle < shape.extent[order[1]]; ++*middle)
            for (*fast = 0; *fast < linears[_i].row_cells; ++*fast, next++)
                if (*fast < shape.extent[order[2]])
                    ck_assert_uint_eq(ashlar_layout_index(layout, cell), next);
    ck_assert_uint_eq(layout->plan.cells, next);
    ashlar_layout_release(layout);
}
END_TEST

static const struct {
    const char *spec;
    int64_t edge[3], halo[3];
} grids[] = {
    {"brick:4", {4, 4, 4}},
    {"brick:2x3x5", {2, 3, 5}},
    {"indexed:2x3x5", {2, 3, 5}},
    {"overlap:4", {4, 4, 4}, {1, 1, 1}},
    {"overlap:2x3x5,halo=0x1x2", {2, 3, 5}, {0, 1, 2}},
};

START_TEST(bricks_are_row_major_within_and_between)
{
    ashlar_shape shape = {3, {5, 7, 11}};
    ashlar_layout *layout = test_layout(grids[_i].spec, shape);
    const int64_t *edge = grids[_i].edge, *halo = grids[_i].halo;
    int64_t counts[6], at[6] = {0}, cell[3]; /* the brick, then the place in it */
    for (int axis = 0; axis < 3; axis++) {
        counts[axis] = (shape.extent[axis] + edge[axis] - 1) / edge[axis];
        counts[3 + axis] = edge[axis] + 2 * halo[axis];
    }
    uint64_t next = 0;
    do {
        bool owned = true;
        for (int axis = 0; axis < 3; axis++) {
            int64_t inside = at[3 + axis] - halo[axis];
            cell[axis] = at[axis] * edge[axis] + inside;
            owned &= inside >= 0 && inside < edge[axis] && cell[axis] < shape.extent[axis];
        }
        if (owned)
            ck_assert_uint_eq(ashlar_layout_index(layout, cell), next);
        next++;
    } while (ash_next_cell(6, counts, at));
    ck_assert_uint_eq(layout->plan.cells, next);
    ashlar_layout_release(layout);
}
END_TEST

/* Deals an index's bits out to the axes, last axis first, while they have room. */
static void deal_bits(const ashlar_shape *shape, uint64_t index, int64_t *cell)
{
    memset(cell, 0, ASHLAR_MAX_RANK * sizeof *cell);
    for (int64_t bit = 1; index; bit *= 2)
        for (int axis = shape->rank - 1; axis >= 0; axis--)
            if (bit < shape->extent[axis]) {
                cell[axis] += index % 2 ? bit : 0;
                index /= 2;
            }
}

START_TEST(morton_is_the_classic_interleave_on_powers_of_two)
{
    uint64_t seed = (uint64_t)_i;
    ashlar_shape shape = {1 + _i % ASHLAR_MAX_RANK};
    for (int axis = 0; axis < shape.rank; axis++)
        shape.extent[axis] = INT64_C(1) << test_random(&seed) % (uint64_t)(48 / shape.rank + 1);
    ashlar_layout *layout = test_layout("morton", shape);
    uint64_t cells = ash_cell_count(shape.rank, shape.extent);
    ck_assert_uint_eq(layout->plan.cells, cells);
    for (int i = 0; i < 100; i++) {
        int64_t cell[ASHLAR_MAX_RANK];
        uint64_t index = test_random(&seed) % cells;
        deal_bits(&shape, index, cell);
        ck_assert_uint_eq(ashlar_layout_index(layout, cell), index);
    }
    ashlar_layout_release(layout);
}
END_TEST

START_TEST(morton_takes_at_most_a_quarter_more_than_the_cells)
{
    uint64_t seed = (uint64_t)_i;
    for (int i = 0; i < 300; i++) {
        ashlar_shape shape = {_i};
        for (int axis = 0; axis < _i; axis++) {
            uint64_t most = UINT64_C(1) << test_random(&seed) % (uint64_t)(40 / _i + 1);
            shape.extent[axis] = 1 + (int64_t)(i % 2 ? most : test_random(&seed) % (2 * most));
        }
        ck_assert_uint_le(4 * cells_of("morton", shape), 5 * ash_cell_count(_i, shape.extent));
    }
}
END_TEST

START_TEST(morton_keeps_neighbours_together_on_other_extents)
{
    ashlar_shape scan = {3, {165, 198, 168}};
    ck_assert_uint_eq(index_of("morton", scan, (int64_t[]){7, 7, 7}), 511);
}
END_TEST

START_TEST(bricks_can_be_placed_in_z_order)
{
    ashlar_shape bricks = {2, {8, 4}};
    for (uint64_t slot = 0; slot < 32; slot++) {
        int64_t at[ASHLAR_MAX_RANK];
        deal_bits(&bricks, slot, at);
        ck_assert_uint_eq(index_of("brick:3x2,order=morton", (ashlar_shape){2, {24, 8}},
                                   (int64_t[]){3 * at[0] + 2, 2 * at[1]}),
                          6 * slot + 4);
    }
}
END_TEST

START_TEST(each_step_of_the_hilbert_curve_is_to_a_neighbour)
{
    ashlar_shape shape = {_i, {8, 8, 8, 8}};
    ashlar_layout *layout = test_layout("hilbert:8", shape);
    int64_t(*cells)[4] = test_allocate(layout->plan.cells * sizeof *cells), cell[4] = {0};
    do
        memcpy(cells[ashlar_layout_index(layout, cell)], cell, sizeof cell);
    while (ash_next_cell(_i, shape.extent, cell));
    for (uint64_t i = 1; i < layout->plan.cells; i++) {
        long long distance = 0;
        for (int axis = 0; axis < _i; axis++)
            distance += llabs(cells[i][axis] - cells[i - 1][axis]);
        ck_assert_int_eq(distance, 1);
    }
    free(cells);
    ashlar_layout_release(layout);
}
END_TEST

START_TEST(new_extents_need_no_new_device_code)
{
    const char *specs[] = {"linear",    "linear:order=F", "linear:pitch=64",     "brick:8",
                           "overlap:4", "indexed:4",      "brick:4,order=morton"};
    for (size_t i = 0; i < COUNT(specs); i++) {
        ashlar_layout *a = test_layout(specs[i], (ashlar_shape){3, {1, 2, 3}});
        ashlar_layout *b = test_layout(specs[i], (ashlar_shape){3, {256, 1001, 99}});
        ck_assert_str_eq(a->code, b->code);
        ck_assert_uint_eq(a->digest, b->digest);
        ashlar_layout_release(a);
        ashlar_layout_release(b);
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("orders");
    TCase *tests = test_case(suite, "orders");
    tcase_add_loop_test(tests, linear_nests_its_axes_in_the_order_given, 0, COUNT(linears));
    tcase_add_loop_test(tests, bricks_are_row_major_within_and_between, 0, COUNT(grids));
    tcase_add_loop_test(tests, morton_is_the_classic_interleave_on_powers_of_two, 0, 64);
    tcase_add_loop_test(tests, morton_takes_at_most_a_quarter_more_than_the_cells, 1, 17);
    tcase_add_test(tests, morton_keeps_neighbours_together_on_other_extents);
    tcase_add_test(tests, bricks_can_be_placed_in_z_order);
    tcase_add_loop_test(tests, each_step_of_the_hilbert_curve_is_to_a_neighbour, 1, 5);
    tcase_add_test(tests, new_extents_need_no_new_device_code);
    return suite;
}
