/* Kernels that are no stencils, split over devices and streamed; and what cannot be split. */
#include "tests/launch/rig.h"

#include <stdlib.h>

enum { EDGE = 66, HALF = EDGE / 2, CELLS = EDGE * EDGE, BUDGET_BYTES = 16384 };

/* Split over three devices, or streamed through a budget below one square's size. */
typedef struct world {
    ashlar_context *context;
    ashlar_array_params params;
    ashlar_split split;
    uint32_t *cells; /* random, enough for any input */
    uint32_t expected[CELLS];
} world;

static world *start(bool streamed)
{
    world *w = test_allocate(sizeof *w);
    w->cells = test_random_bytes(sizeof(uint32_t) * 2 * CELLS, 5);
    w->split.struct_size = sizeof w->split;
    w->context =
        streamed ? test_context(ASHLAR_PARAMS(ashlar_context_params, .budget_bytes = BUDGET_BYTES))
                 : test_devices(3, NULL);
    if (streamed)
        OK(ashlar_pool_named(w->context, "host", &w->params.pool));
    else
        w->params.split = &w->split;
    return w;
}

static ashlar_array *array_of(world *w, ashlar_shape shape, const uint32_t *cells)
{
    w->params.shape = shape;
    return rig_array(w->context, w->params, cells);
}

static ashlar_array *square(world *w, int64_t edge, const uint32_t *cells)
{
    return array_of(w, (ashlar_shape){2, {edge, edge}}, cells);
}

static void finish(world *w, ashlar_array *result)
{
    rig_expect(result, w->expected);
    ashlar_context_release(w->context);
    free(w->cells);
    free(w);
}

START_TEST(a_blur_along_one_axis)
{
    world *w = start(_i);
    ashlar_array *dst = square(w, EDGE, NULL);
    OK(LAUNCH(rig_kernel(w->context, "blur"), WRITES("dst", dst),
              READS("src", square(w, EDGE, w->cells), .boundary = ASHLAR_MIRROR,
                    .reach = &(ashlar_reach){0, 2, {{0, 5, 3}, {1}}})));
    for (int i = 0; i < CELLS; i++)
        for (int dy = -5; dy <= 3; dy++)
            w->expected[i] =
                3 * w->expected[i] +
                w->cells[rig_bound(i / EDGE + dy, EDGE, ASHLAR_MIRROR) * EDGE + i % EDGE];
    finish(w, dst);
}
END_TEST

static const ashlar_reach twice = {0, 2, {{0, 0, 1, 2}, {1, 0, 1, 2}}};

START_TEST(a_downsample)
{
    world *w = start(_i);
    ashlar_array *dst = square(w, HALF, NULL);
    OK(LAUNCH(rig_kernel(w->context, "downsample"), WRITES("dst", dst),
              READS("src", square(w, EDGE, w->cells), .reach = &twice)));
    for (int i = 0; i < HALF * HALF; i++) {
        const uint32_t *at = &w->cells[i / HALF * 2 * EDGE + i % HALF * 2];
        w->expected[i] = at[0] + 3 * at[1] + 5 * at[EDGE] + 7 * at[EDGE + 1];
    }
    finish(w, dst);
}
END_TEST

START_TEST(an_upsample_into_an_array_that_is_split_another_way)
{
    world *w = start(_i);
    ashlar_array *src = square(w, HALF, w->cells);
    w->split.parts[1] = 3;
    ashlar_array *dst = square(w, EDGE, NULL);
    OK(LAUNCH(rig_kernel(w->context, "upsample"), WRITES("dst", dst, .reach = &twice),
              READS("src", src)));
    for (uint32_t i = 0; i < CELLS; i++)
        w->expected[i] = w->cells[i / EDGE / 2 * HALF + i % EDGE / 2] + i / EDGE % 2 * 2 + i % 2;
    finish(w, dst);
}
END_TEST

START_TEST(a_maximum_intensity_projection)
{
    world *w = start(_i);
    ashlar_array *dst = square(w, HALF, NULL);
    OK(LAUNCH(rig_kernel(w->context, "project"), WRITES("dst", dst),
              READS("src", array_of(w, (ashlar_shape){3, {7, HALF, HALF}}, w->cells),
                    .reach = &(ashlar_reach){0, 3, {{ASHLAR_WHOLE_AXIS}, {0}, {1}}})));
    for (int i = 0; i < 7 * HALF * HALF; i++)
        if (w->cells[i] > w->expected[i % (HALF * HALF)])
            w->expected[i % (HALF * HALF)] = w->cells[i];
    finish(w, dst);
}
END_TEST

START_TEST(a_matrix_product)
{
    world *w = start(_i);
    ashlar_array *dst = square(w, EDGE, NULL);
    OK(LAUNCH(rig_kernel(w->context, "product"), WRITES("dst", dst),
              READS("a", square(w, EDGE, w->cells),
                    .reach = &(ashlar_reach){0, 2, {{0}, {ASHLAR_WHOLE_AXIS}}}),
              READS("b", square(w, EDGE, w->cells + CELLS),
                    .reach = &(ashlar_reach){0, 2, {{ASHLAR_WHOLE_AXIS}, {1}}})));
    for (int i = 0; i < CELLS; i++)
        for (int k = 0; k < EDGE; k++)
            w->expected[i] += w->cells[i / EDGE * EDGE + k] * w->cells[CELLS + k * EDGE + i % EDGE];
    finish(w, dst);
}
END_TEST

START_TEST(an_input_with_no_reach_is_replicated_anew_once_written)
{
    world *w = start(false);
    ashlar_kernel *kernel = rig_kernel(w->context, "transpose");
    w->split.device_count = 1;
    ashlar_array *src = square(w, EDGE, w->cells + CELLS);
    w->split.device_count = 3;
    ashlar_array *dst = square(w, EDGE, NULL);
    uint64_t before = rig_stats(w->context, 2).uploaded_bytes;
    for (int round = 0; round < 3; round++) {
        if (round == 2)
            OK(ashlar_upload(src, w->cells, NULL, NULL));
        OK(LAUNCH(kernel, READS("src", src), WRITES("dst", dst)));
    }
    ck_assert_uint_eq(rig_stats(w->context, 2).uploaded_bytes - before, 2 * sizeof w->expected);
    for (int i = 0; i < CELLS; i++)
        w->expected[i] = w->cells[i % EDGE * EDGE + i / EDGE];
    finish(w, dst);
}
END_TEST

START_TEST(a_launch_on_one_shard_writes_only_its_cells)
{
    world *w = start(false);
    ashlar_array *array = array_of(w, (ashlar_shape){1, {12}}, (uint32_t[12]){[4] = 1, 2, 3, 4});
    const ashlar_arg add[] = {WRITES("a", array), ASHLAR_VALUE_ARG("amount", "u32", &(int){9})};
    OK(rig_launch(rig_kernel(w->context, "add"), add, 2,
                  &(ashlar_launch_params){.shard = &(int){2}}));
    ashlar_kernel *reverse = rig_kernel(w->context, "reverse_groups");
    ashlar_arg args[] = {ASHLAR_ARRAY_ARG("a", array), {sizeof *args, "shared", .local_bytes = 16}};
    ashlar_launch_params range = {.dimensions = 1, .global = {4}, .local = {4}, .offset = {4}};
    REFUSED(rig_launch(reverse, args, 2, &range), ASHLAR_ERROR_ARGUMENT, "must name a shard");
    range.shard = &(int){1};
    REFUSED(rig_launch(reverse, args, 2, &range), ASHLAR_ERROR_UNSUPPORTED, "declare");
    args[0].reach = ASHLAR_AROUND(0);
    OK(rig_launch(reverse, args, 2, &range));
    memcpy(&w->expected[4], (uint32_t[]){4, 3, 2, 1, 9, 9, 9, 9}, 8 * sizeof(uint32_t));
    finish(w, array);
}
END_TEST

START_TEST(a_write_that_cannot_be_split_is_refused)
{
    world *w = start(_i);
    ashlar_kernel *kernel = rig_kernel(w->context, "scatter");
    ashlar_array *dst = square(w, EDGE, NULL);
    const ashlar_arg src = READS("src", square(w, EDGE, w->cells));
    const ashlar_arg dy = ASHLAR_VALUE_ARG("dy", "i32", &(int){1});
    ashlar_status status = _i ? ASHLAR_ERROR_MEMORY : ASHLAR_ERROR_UNSUPPORTED;
    REFUSED(LAUNCH(kernel, src, dy, ASHLAR_ARRAY_ARG("dst", dst)), status, "declare");
    REFUSED(LAUNCH(kernel, src, dy, ASHLAR_ARRAY_ARG("dst", dst, .reach = ASHLAR_AROUND(1))),
            ASHLAR_ERROR_UNSUPPORTED, "away from its own cell");
    const ashlar_reach whole = {0, 2, {{ASHLAR_WHOLE_AXIS}, {ASHLAR_WHOLE_AXIS}}};
    REFUSED(LAUNCH(kernel, src, dy, ASHLAR_ARRAY_ARG("dst", dst, .reach = &whole)),
            ASHLAR_ERROR_UNSUPPORTED, "same cells of 'dst'");
    finish(w, dst);
}
END_TEST

START_TEST(what_passes_the_budget_is_refused_with_what_to_change)
{
    world *w = start(true);
    ashlar_kernel *kernel = rig_kernel(w->context, "blur");
    ashlar_array *src = square(w, EDGE, w->cells), *dst = square(w, EDGE, NULL);
    REFUSED(LAUNCH(kernel, READS("src", src), WRITES("dst", dst)), ASHLAR_ERROR_MEMORY,
            "'src' has no declared reach");
    REFUSED(LAUNCH(kernel, READS("src", src, .reach = ASHLAR_AROUND(40)), WRITES("dst", dst)),
            ASHLAR_ERROR_MEMORY, "one tile with its halos needs");
    finish(w, dst);
}
END_TEST

START_TEST(one_cell_may_need_more_than_a_good_tile)
{
    enum { LONG = 70 << 20 };
    ashlar_context *context = test_context(NULL);
    /* No device works in place on memory that starts here. */
    uint32_t *cells = (uint32_t *)test_allocate(sizeof *cells * (LONG + 1)) + 1;
    cells[LONG - 1] = 7;
    ashlar_array *src, *dst = test_array(context, "u32", (ashlar_shape){1, {1}}, NULL);
    OK(ashlar_array_create(context,
                           ASHLAR_PARAMS(ashlar_array_params, ashlar_type_named("u32"), {1, {LONG}},
                                         .host = cells, .host_bytes = sizeof *cells * LONG),
                           &src));
    OK(LAUNCH(rig_source(context, "kernel void k(src_PARAM, dst_PARAM)"
                                  "{ dst_FOREACH(x) dst_SET(x, src_GET(src_EXTENT(0) - 1)); }"),
              READS("src", src), WRITES("dst", dst)));
    rig_expect(dst, &cells[LONG - 1]);
    ashlar_context_release(context);
    free(cells - 1);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("shapes");
    TCase *cases = test_case(suite, "shapes");
    tcase_add_loop_test(cases, a_blur_along_one_axis, 0, 2);
    tcase_add_loop_test(cases, a_downsample, 0, 2);
    tcase_add_loop_test(cases, an_upsample_into_an_array_that_is_split_another_way, 0, 2);
    tcase_add_loop_test(cases, a_maximum_intensity_projection, 0, 2);
    tcase_add_loop_test(cases, a_matrix_product, 0, 2);
    tcase_add_test(cases, an_input_with_no_reach_is_replicated_anew_once_written);
    tcase_add_test(cases, a_launch_on_one_shard_writes_only_its_cells);
    tcase_add_loop_test(cases, a_write_that_cannot_be_split_is_refused, 0, 2);
    tcase_add_test(cases, what_passes_the_budget_is_refused_with_what_to_change);
    tcase_add_test(test_case(suite, "large"), one_cell_may_need_more_than_a_good_tile);
    return suite;
}
