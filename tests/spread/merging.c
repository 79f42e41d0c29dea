/* Writes that pieces share: by operators, and plain ones that are promised not to collide. */
#include "tests/spread/cuts.h"

#include <math.h>
#include <stdlib.h>

enum { ROWS = 150, COLUMNS = 131, CELLS = ROWS * COLUMNS, BINS = 16, ITEMS = 3 };

static const ashlar_shape plane = {2, {ROWS, COLUMNS}};

static const char scatter_source[] = "kernel void k(src_PARAM, dst_PARAM) { src_FOREACH(y, x) {\n"
                                     "    uint v = src_GET(y, x);\n"
                                     "    dst_COMBINE(y + (int)(v % 5) - 2, x + (int)(v / 5 % 5) - "
                                     "2, (dst_T)((int)(v >> 25) - 60));\n"
                                     "} }";

static const struct operator_case {
    const char *type, *layout;
    ashlar_combine combine;
    ashlar_boundary boundary;
    ashlar_access access;
    int bytes, components;
    double identity;
} operators[] = {
    {"i32", "linear", ASHLAR_COMBINE_ADD, ASHLAR_WRAP, ASHLAR_UPDATE, 4, 1, 0},
    {"f32", "brick:4", ASHLAR_COMBINE_ADD, ASHLAR_CONSTANT, ASHLAR_WRITE, 4, 1, 0},
    {"i8x2", "linear", ASHLAR_COMBINE_MIN, ASHLAR_MIRROR, ASHLAR_WRITE, 1, 2, INT8_MAX},
    {"i16", "morton", ASHLAR_COMBINE_ADD, ASHLAR_CLAMP, ASHLAR_UPDATE, 2, 1, 0},
    {"i64", "linear", ASHLAR_COMBINE_MAX, ASHLAR_WRAP, ASHLAR_UPDATE, 8, 1, 0},
    {"f32", "overlap:4", ASHLAR_COMBINE_MAX, ASHLAR_CLAMP, ASHLAR_WRITE, 4, 1, -INFINITY},
};

/* All values here are small whole numbers, which every type holds and adds exactly. */
static char *encode(const struct operator_case *c, const double *values)
{
    size_t count = CELLS * (size_t)c->components;
    char *cells = test_allocate(count * (size_t)c->bytes);
    for (size_t i = 0; i < count; i++) {
        double value = values[i / (size_t)c->components];
        float real = (float)value;
        int64_t whole = *c->type == 'f' ? 0 : (int64_t)value;
        memcpy(cells + i * (size_t)c->bytes, *c->type == 'f' ? (void *)&real : (void *)&whole,
               (size_t)c->bytes);
    }
    return cells;
}

static void scatter_on_host(const struct operator_case *c, const uint32_t *src, double *dst)
{
    for (int i = 0; i < CELLS && c->access == ASHLAR_WRITE; i++)
        dst[i] = c->identity;
    for (int i = 0; i < CELLS; i++) {
        int64_t y = rig_bound(i / COLUMNS + (int)(src[i] % 5) - 2, ROWS, c->boundary);
        int64_t x = rig_bound(i % COLUMNS + (int)(src[i] / 5 % 5) - 2, COLUMNS, c->boundary);
        if (y < 0 || x < 0)
            continue;
        double *cell = &dst[y * COLUMNS + x], value = (int)(src[i] >> 25) - 60;
        *cell = c->combine == ASHLAR_COMBINE_ADD   ? *cell + value
                : c->combine == ASHLAR_COMBINE_MIN ? fmin(*cell, value)
                                                   : fmax(*cell, value);
    }
}

START_TEST(operators_fold_alike_however_the_launch_is_cut)
{
    const struct operator_case *c = &operators[_i / CUT_KINDS];
    cut_kind cut = (cut_kind)(_i % CUT_KINDS);
    ashlar_context *context = cut_context(cut, 40000);
    uint32_t *cells = test_random_bytes(CELLS * sizeof *cells, 1);
    double *model = test_allocate(CELLS * sizeof *model);
    for (int i = 0; i < CELLS; i++)
        model[i] = i % 7;
    char *start = encode(c, model);
    ashlar_array *src = cut_array(context, cut, (ashlar_array_params){.shape = plane}, cells);
    ashlar_array *dst =
        cut_array(context, cut,
                  (ashlar_array_params){0, ashlar_type_named(c->type), plane, c->layout}, start);
    ashlar_kernel *kernel = rig_source(context, scatter_source);
    for (int round = 0; round < 2; round++) {
        OK(LAUNCH(kernel, READS("src", src),
                  ASHLAR_ARRAY_ARG("dst", dst, .access = c->access, .boundary = c->boundary,
                                   .reach = ASHLAR_AROUND(2), .combine = c->combine)));
        scatter_on_host(c, cells, model);
        char *expected = encode(c, model);
        rig_expect(dst, expected);
        free(expected);
    }
    free(start);
    free(model);
    free(cells);
    ashlar_context_release(context);
}
END_TEST

START_TEST(histograms_and_projections_need_no_owner)
{
    ashlar_context *context = cut_context((cut_kind)_i, 30000);
    uint32_t *cells = test_random_bytes(CELLS * sizeof *cells, 2);
    uint32_t counts[BINS] = {0}, highest[COLUMNS] = {0};
    for (int i = 0; i < CELLS; i++) {
        counts[cells[i] % BINS]++;
        highest[i % COLUMNS] = cells[i] > highest[i % COLUMNS] ? cells[i] : highest[i % COLUMNS];
    }
    ashlar_array *src =
        cut_array(context, (cut_kind)_i, (ashlar_array_params){.shape = plane}, cells);
    ashlar_array *bins = test_array(context, "u32", (ashlar_shape){1, {BINS}}, NULL);
    ashlar_array *top =
        cut_array(context, (cut_kind)_i, (ashlar_array_params){.shape = {1, {COLUMNS}}}, cells);
    OK(LAUNCH(
        rig_source(context, "kernel void k(src_PARAM, bins_PARAM, top_PARAM) {"
                            " src_FOREACH(y, x) { bins_COMBINE(src_GET(y, x) % 16, 1);"
                            " top_COMBINE(x, src_GET(y, x)); } }"),
        READS("src", src), WRITES("bins", bins, .combine = ASHLAR_COMBINE_ADD),
        WRITES("top", top, .reach = ASHLAR_AROUND(ASHLAR_AUTO), .combine = ASHLAR_COMBINE_MAX)));
    rig_expect(bins, counts);
    rig_expect(top, highest);
    free(cells);
    ashlar_context_release(context);
}
END_TEST

/* Item `i` of a cell belongs to the cell that lies `i - 1` rows and columns before it. */
START_TEST(disjoint_writes_reach_their_owners)
{
    cut_kind cut = (cut_kind)(_i % CUT_KINDS);
    ashlar_context *context = cut_context(cut, 100000);
    const ashlar_type *type = NULL;
    const ashlar_field field = {"f", ashlar_type_named("u32"), 0, {ITEMS}};
    OK(ashlar_type_create(ASHLAR_PARAMS(ashlar_type_params, .name = "site", .fields = &field,
                                        .field_count = 1, .size_bytes = ITEMS * sizeof(uint32_t)),
                          &type));
    uint32_t *cells = test_random_bytes(sizeof *cells * CELLS * ITEMS, 3);
    ashlar_array *a = cut_array(
        context, cut,
        (ashlar_array_params){0, type, plane, _i < CUT_KINDS ? "linear+soa" : "brick:4"}, cells);
    ashlar_kernel *kernel =
        rig_source(context, "kernel void k(a_PARAM) { a_FOREACH(y, x) for (int i = 0; i < 3; i++)"
                            " a_NEAR_ITEM(f, i, y, x, i - 1, i - 1) += y * 1000 + x; }");
    const ashlar_arg arg =
        ASHLAR_ARRAY_ARG("a", a, .access = ASHLAR_UPDATE, .boundary = ASHLAR_WRAP,
                         .reach = ASHLAR_AROUND(1), .combine = ASHLAR_COMBINE_DISJOINT);
    for (int round = 0; round < 2; round++) {
        OK(rig_launch(kernel, &arg, 1,
                      &(ashlar_launch_params){.checked = _i >= CUT_KINDS && round}));
        for (int i = 0; i < CELLS * ITEMS; i++)
            cells[i] +=
                (uint32_t)(rig_bound(i / ITEMS / COLUMNS + 1 - i % ITEMS, ROWS, ASHLAR_WRAP) *
                               1000 +
                           rig_bound(i / ITEMS % COLUMNS + 1 - i % ITEMS, COLUMNS, ASHLAR_WRAP));
        rig_expect(a, cells);
    }
    free(cells);
    ashlar_context_release(context);
    ashlar_type_release(type);
}
END_TEST

/* The two values differ from zero in different bytes. */
START_TEST(checked_mode_reports_a_collision_across_pieces)
{
    ashlar_context *context = cut_context((cut_kind)_i, 30000);
    ashlar_array *a = cut_array(context, (cut_kind)_i, (ashlar_array_params){.shape = plane}, NULL);
    ashlar_kernel *kernel = rig_source(
        context, "kernel void k(a_PARAM) { a_FOREACH(y, x) { a_SET(y, x, 1 + (y + x) % 200);"
                 " if (y && x) a_SET(y - 1, x - 1, 256); } }");
    const ashlar_arg arg =
        ASHLAR_ARRAY_ARG("a", a, .access = ASHLAR_UPDATE, .reach = ASHLAR_AROUND(1),
                         .combine = ASHLAR_COMBINE_DISJOINT);
    REFUSED(rig_launch(kernel, &arg, 1, &(ashlar_launch_params){.checked = true}),
            ASHLAR_ERROR_ACCESS, "write the same item of 'a'");
    ashlar_context_release(context);
}
END_TEST

START_TEST(misuse_is_refused)
{
    ashlar_context *context = test_context(NULL);
    ashlar_array *a = test_array(context, "u32", plane, NULL);
    ashlar_array *half = test_array(context, "f16", plane, NULL);
    ashlar_kernel *folds =
        rig_source(context, "kernel void k(a_PARAM) { a_FOREACH(y, x) a_COMBINE(y, 0, 1); }");
    ashlar_kernel *sets = rig_source(
        context, "kernel void k(a_PARAM) { a_FOREACH(y, x) a_SET(y, x, a_GET(y, x) + 1); }");
    REFUSED(LAUNCH(folds, WRITES("a", a)), ASHLAR_ERROR_BUILD, "no_operator");
    REFUSED(LAUNCH(sets, WRITES("a", a, .combine = ASHLAR_COMBINE_ADD)), ASHLAR_ERROR_BUILD,
            "use_COMBINE");
    REFUSED(LAUNCH(folds, READS("a", a, .combine = ASHLAR_COMBINE_ADD)), ASHLAR_ERROR_ARGUMENT,
            "no writes");
    REFUSED(LAUNCH(folds, WRITES("a", half, .combine = ASHLAR_COMBINE_MIN)),
            ASHLAR_ERROR_UNSUPPORTED, "holds f16");
    REFUSED(LAUNCH(folds, WRITES("a", test_array(context, "c64", plane, NULL),
                                 .combine = ASHLAR_COMBINE_ADD)),
            ASHLAR_ERROR_UNSUPPORTED, "holds c64");
    ashlar_context_release(context);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("merging");
    TCase *all = test_case(suite, "merging");
    test_add_rows(suite, all, operators_fold_alike_however_the_launch_is_cut, 0,
                  COUNT(operators) * CUT_KINDS, 5);
    test_add_rows(suite, all, histograms_and_projections_need_no_owner, 0, CUT_KINDS, 3);
    test_add_rows(suite, all, disjoint_writes_reach_their_owners, 0, 2 * CUT_KINDS, 3);
    tcase_add_loop_test(all, checked_mode_reports_a_collision_across_pieces, CUT_DEVICES,
                        CUT_KINDS);
    tcase_add_test(all, misuse_is_refused);
    return suite;
}
