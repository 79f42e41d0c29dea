/* Shapes, boxes and text. */
#include "lib/base/box.h"
#include "lib/base/params.h"
#include "lib/base/text.h"
#include "tests/support/support.h"

#include <stdlib.h>

static bool holds(const ashlar_box *box, const int64_t *cell)
{
    for (int axis = 0; axis < 3; axis++)
        if (cell[axis] < box->origin[axis] || cell[axis] >= box->origin[axis] + box->extent[axis])
            return false;
    return true;
}

START_TEST(subtraction_covers_each_remaining_cell_once)
{
    uint64_t seed = (uint64_t)_i;
    ashlar_box boxes[2] = {0};
    for (int i = 0; i < 6; i++) {
        boxes[i / 3].origin[i % 3] = (int64_t)(test_random(&seed) % 3);
        boxes[i / 3].extent[i % 3] = (int64_t)(test_random(&seed) % 6);
    }
    ashlar_box rest[6];
    int count = ash_box_subtract(3, &boxes[0], &boxes[1], rest);
    int64_t cell[3] = {0};
    do {
        int covered = 0;
        for (int i = 0; i < count; i++)
            covered += holds(&rest[i], cell);
        ck_assert_int_eq(covered, holds(&boxes[0], cell) && !holds(&boxes[1], cell));
    } while (ash_next_cell(3, (int64_t[]){8, 8, 8}, cell));
}
END_TEST

START_TEST(bad_shapes_and_boxes_are_refused)
{
    REFUSED(ash_shape_check(&(ashlar_shape){17, {1}}, 1), ASHLAR_ERROR_ARGUMENT, "rank 17");
    REFUSED(ash_shape_check(&(ashlar_shape){2, {3, -1}}, 1), ASHLAR_ERROR_ARGUMENT, "3x-1");
    REFUSED(ash_shape_check(&(ashlar_shape){3, {0, 1LL << 32, 1LL << 32}}, 1),
            ASHLAR_ERROR_ARGUMENT, "overflows");
    REFUSED(ash_box_check(&(ashlar_box){{INT64_MAX}, {2}}, &(ashlar_shape){1, {4}}),
            ASHLAR_ERROR_ARGUMENT, "out of range on axis 0");
}
END_TEST

START_TEST(structs_of_other_releases_are_read_by_their_size)
{
    size_t ours[3];
    size_t older[3] = {2 * sizeof(size_t), 7, 8};
    OK(ASH_READ_PARAMS(&ours, older));
    ck_assert(ours[1] == 7 && ours[2] == 0);
    size_t newer[4] = {sizeof newer, 7, 8, 0};
    OK(ASH_READ_PARAMS(&ours, newer));
    newer[3] = 1;
    REFUSED(ASH_READ_PARAMS(&ours, newer), ASHLAR_ERROR_UNSUPPORTED, "does not have");
    newer[0] = 0;
    REFUSED(ASH_READ_PARAMS(&ours, newer), ASHLAR_ERROR_ARGUMENT, "struct_size");
}
END_TEST

START_TEST(templates_take_their_terms)
{
    ashlar_text text = {0};
    ash_text_expand(&text, "${a}_T $ab(", (ash_term[]){{"ab", "two"}, {"a", "$ab"}, {0}});
    ck_assert_str_eq(text.data, "$ab_T two(");
    free(text.data);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("base");
    TCase *tests = test_case(suite, "base");
    tcase_add_loop_test(tests, subtraction_covers_each_remaining_cell_once, 0, 40);
    tcase_add_test(tests, bad_shapes_and_boxes_are_refused);
    tcase_add_test(tests, structs_of_other_releases_are_read_by_their_size);
    tcase_add_test(tests, templates_take_their_terms);
    return suite;
}
