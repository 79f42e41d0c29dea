/* a_SAMPLE through the texture hardware, against interpolation on the host. */
#include "lib/array/array.h"

#include "tests/launch/rig.h"

#include <math.h>
#include <stdlib.h>

#define ROWS 6
#define COLUMNS 10
#define POINTS 24

/* Its positions are quarters, which weights of 8 bits hold exactly. */
static const char source[] =
    "kernel void k(src_PARAM, dst_PARAM) { dst_FOREACH(i) {\n"
    "#if src_RANK == 2\n dst_SET(i, src_SAMPLE(0.5f * i - 2.25f, 11 - 0.75f * i));\n"
    "#else\n dst_SET(i, src_SAMPLE(1, 0.5f * i - 2.25f, 11 - 0.75f * i));\n#endif\n} }";

static const struct texture_case {
    const char *type, *layout;
    int rank;
    ashlar_boundary boundary;
    double tolerance; /* what filtering in fixed point may lose */
} cases[] = {
    {"f32", "linear", 3, ASHLAR_CLAMP, 0.01},
    {"u8", "brick:4", 2, ASHLAR_WRAP, 0.5},
    {"i16", "morton", 3, ASHLAR_MIRROR, 1},
    {"f32", "linear:order=F", 2, ASHLAR_CONSTANT, 0.01},
};

static int value_at(int row, int column, int round)
{
    return (row * 37 + column * 11 + round * 5) % 100;
}

static double expected_at(int point, ashlar_boundary boundary, int round)
{
    const double y = 0.5 * point - 2.25, x = 11 - 0.75 * point;
    double sum = 0;
    for (int corner = 0; corner < 4; corner++) {
        int64_t top = (int64_t)floor(y) + corner / 2, left = (int64_t)floor(x) + corner % 2;
        int64_t row = rig_bound(top, ROWS, boundary), column = rig_bound(left, COLUMNS, boundary);
        if (row >= 0 && column >= 0)
            sum += (1 - fabs(y - (double)top)) * (1 - fabs(x - (double)left)) *
                   value_at((int)row, (int)column, round);
    }
    return sum;
}

typedef struct filling {
    const struct texture_case *of;
    int round;
} filling;

static void fill_cell(void *user, const int64_t *cell, void *element)
{
    const filling *f = user;
    int value = value_at((int)cell[f->of->rank - 2], (int)cell[f->of->rank - 1], f->round);
    if (*f->of->type == 'f')
        *(float *)element = (float)value;
    else if (*f->of->type == 'u')
        *(uint8_t *)element = (uint8_t)value;
    else
        *(int16_t *)element = (int16_t)value;
}

/* Returns whether the array has an image afterwards. */
static bool check_rounds(ashlar_context *context, const struct texture_case *c, double tolerance)
{
    ashlar_shape shape =
        c->rank == 2 ? (ashlar_shape){2, {ROWS, COLUMNS}} : (ashlar_shape){3, {3, ROWS, COLUMNS}};
    ashlar_array *src = test_array(context, c->type, shape, c->layout);
    ashlar_array *dst = test_array(context, "f32", (ashlar_shape){1, {POINTS}}, NULL);
    ashlar_kernel *kernel = rig_source(context, source);
    for (int round = 0; round < 2; round++) {
        float got[POINTS];
        OK(ashlar_fill_with(src, fill_cell, &(filling){c, round}, NULL));
        OK(LAUNCH(kernel, READS("src", src, .boundary = c->boundary, .texture = true),
                  WRITES("dst", dst)));
        OK(ashlar_download(dst, got, NULL, NULL));
        for (int i = 0; i < POINTS; i++)
            ck_assert_msg(fabs(got[i] - expected_at(i, c->boundary, round)) <= tolerance,
                          "point %d is %g, not %g", i, got[i], expected_at(i, c->boundary, round));
    }
    return src->part.store->shards->image != NULL;
}

START_TEST(a_texture_interpolates_the_cells_as_they_now_are)
{
    ashlar_context *context = test_context(NULL);
    if (!check_rounds(context, &cases[_i], cases[_i].tolerance))
        test_skip("the device has no images of this type");
    ashlar_context_release(context);
}
END_TEST

START_TEST(under_a_budget_the_exact_path_serves)
{
    ashlar_context *context =
        test_context(ASHLAR_PARAMS(ashlar_context_params, .budget_bytes = 1 << 24));
    ck_assert(!check_rounds(context, cases, 0));
    ashlar_context_release(context);
}
END_TEST

START_TEST(a_written_array_is_no_texture)
{
    ashlar_context *context = test_context(NULL);
    ashlar_array *src = test_array(context, "f32", (ashlar_shape){2, {ROWS, COLUMNS}}, NULL);
    ashlar_array *dst = test_array(context, "f32", (ashlar_shape){1, {POINTS}}, NULL);
    REFUSED(LAUNCH(rig_source(context, source), ASHLAR_ARRAY_ARG("src", src, .texture = true),
                   WRITES("dst", dst)),
            ASHLAR_ERROR_ARGUMENT, "only if it is bound for reading");
    ashlar_context_release(context);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("textures");
    TCase *tests = test_case(suite, "textures");
    tcase_add_loop_test(tests, a_texture_interpolates_the_cells_as_they_now_are, 0, COUNT(cases));
    tcase_add_test(tests, under_a_budget_the_exact_path_serves);
    tcase_add_test(tests, a_written_array_is_no_texture);
    return suite;
}
