/* A launch gives the bytes that it would on one device with no reach, or an error that says why. */
#include "tests/launch/ways.h"

#include <stdio.h>
#include <stdlib.h>

#define KERNELS "launch/guards.cl"
#define HELPER "launch/guards_helper.cl"
#define NUMBER(name, value) ASHLAR_VALUE_ARG(name, "i32", &(int){value})
#define EACH_CELL for (int i = 0, y = 0, x = 0; i < CELLS; i++, y = i / COLUMNS, x = i % COLUMNS)
#define FOREIGN "is a write to a cell that this shard or tile does not own"
#define BEYOND "is past the declared reach"

enum { ROWS = 96, COLUMNS = 64, CELLS = ROWS * COLUMNS, CUT = ROWS / 2 };

static const ashlar_array_params plane = {.shape = {2, {ROWS, COLUMNS}}};
static uint32_t input[ROWS][COLUMNS], before[ROWS][COLUMNS], expected[ROWS][COLUMNS];

static struct {
    ashlar_context *context;
    ashlar_array *src, *dst;
} on;

static void begin(way how)
{
    uint64_t seed = 15;
    EACH_CELL
    {
        input[y][x] = (uint32_t)test_random(&seed);
        expected[y][x] = before[y][x] = (uint32_t)test_random(&seed);
    }
    on.context = way_context(how, sizeof input);
    on.src = way_array(on.context, how, plane, input);
    on.dst = way_array(on.context, how, plane, before);
}

/* The body is on line 4, where `above` has one line. */
static ashlar_status create(const char *above, const char *body, ashlar_kernel **kernel)
{
    char source[1024];
    snprintf(source, sizeof source,
             "%s\nkernel void k(src_PARAM, dst_PARAM) {\ndst_FOREACH(y, x) {\n%s\n}\ndone:;\n}\n",
             above, body);
    return ashlar_kernel_create(
        on.context, ASHLAR_PARAMS(ashlar_kernel_params, .source = source, .path = "user.cl"),
        kernel);
}

static ashlar_kernel *with_body(const char *above, const char *body)
{
    ashlar_kernel *kernel = NULL;
    OK(create(above, body, &kernel));
    return kernel;
}

/* `cell` may be only the start of one. */
static void expect_fault(ashlar_status status, int line, const char *array, const char *cell,
                         const char *cause)
{
    char words[128];
    snprintf(words, sizeof words, "%d: the access to '%s' at (%s", line, array, cell);
    REFUSED(status, ASHLAR_ERROR_ACCESS, words);
    REFUSED(status, ASHLAR_ERROR_ACCESS, cause);
}

/* Each writes the rows upside down. */
static const struct {
    const char *above, *body;
    int line;
} flips[] = {
    {"#define PUT(y, x, v) \\ \n dst_SET(95 - (y), x, v)", "PUT(y, x, src_GET(y, x));", 5},
    {"",
     "int to = y;\n#ifdef __ENDIAN_LITTLE__\nto = 95 - y;\n#endif\n"
     "dst_SET(to, x, src_GET(y, x));",
     8},
    {"void flip(int *c) { *c = 95 - *c; }", "uint v = src_GET(y, x); flip(&y); dst_SET(y, x, v);",
     4},
    {"", "dst_SET(-1 < 1u ? y : 95 - y, x, src_GET(y, x));", 4},
};

START_TEST(a_write_to_another_piece_fails_however_it_is_hidden)
{
    begin(_i % 2 ? STREAMED : SPLIT);
    ashlar_kernel *kernel = with_body(flips[_i / 2].above, flips[_i / 2].body);
    const ashlar_arg src = READS("src", on.src, .reach = ASHLAR_AROUND(0));
    expect_fault(LAUNCH(kernel, src, WRITES("dst", on.dst, .reach = ASHLAR_AROUND(0))),
                 flips[_i / 2].line, "dst", "", BEYOND);
    ashlar_status status = LAUNCH(kernel, src, WRITES("dst", on.dst));
    if (_i / 2 < 3)
        REFUSED(status, _i % 2 ? ASHLAR_ERROR_MEMORY : ASHLAR_ERROR_UNSUPPORTED,
                _i % 2 ? "'dst' has no declared reach" : "may write any cell of 'dst'");
    else
        expect_fault(status, 4, "dst", "", "the array needs a reach");
    rig_expect(on.src, input);
    ashlar_context_release(on.context);
}
END_TEST

START_TEST(a_hidden_write_is_right_on_one_device)
{
    begin(_i ? SEGMENTED : WHOLE);
    OK(LAUNCH(with_body("", flips[3].body), READS("src", on.src), WRITES("dst", on.dst)));
    EACH_CELL expected[ROWS - 1 - y][x] = input[y][x];
    rig_expect(on.dst, expected);
    ashlar_context_release(on.context);
}
END_TEST

static ashlar_status help(ashlar_kernel *kernel, int what, int row, bool checked)
{
    const ashlar_arg args[] = {READS("src", on.src, .reach = ASHLAR_AROUND(1)),
                               ASHLAR_ARRAY_ARG("dst", on.dst, .reach = ASHLAR_AROUND(1)),
                               NUMBER("what", what), NUMBER("row", row)};
    return rig_launch(kernel, args, COUNT(args), &(ashlar_launch_params){.checked = checked});
}

START_TEST(an_included_helper_is_guarded_and_its_line_is_named)
{
    begin(SPLIT);
    ashlar_kernel *kernel = way_kernel(on.context, KERNELS, "helped", "-DINCLUDES=1");
    OK(help(kernel, 0, 10, _i));
    OK(help(kernel, 1, CUT, _i));
    expected[11][5] = 7;
    expected[CUT + 1][5]++;
    rig_expect(on.dst, expected);
    ashlar_status status = help(kernel, 0, CUT - 1, _i);
    expect_fault(status, way_line(HELPER, "dst_SET"), "dst", "48, 5)", FOREIGN);
    REFUSED(status, ASHLAR_ERROR_ACCESS, "guards.cl: in an included file, line ");
    expect_fault(help(kernel, 1, CUT - 1, _i), way_line(HELPER, "atomic_inc"), "dst", "48, 5)",
                 FOREIGN);
    expect_fault(help(kernel, 2, CUT - 1, _i), way_line(HELPER, "src_READ"), "src", "49, 5)",
                 BEYOND);
    ashlar_context_release(on.context);
}
END_TEST

typedef struct site {
    uint8_t tag;
    uint32_t count;
    uint16_t items[3];
    uint32_t mark;
} site;

static const ashlar_type *site_type(void)
{
    const ashlar_field fields[] = {ASHLAR_FIELD(site, tag, "u8"),
                                   ASHLAR_FIELD(site, count, "u32"),
                                   {"items", ashlar_type_named("u16"), offsetof(site, items), {3}},
                                   ASHLAR_FIELD(site, mark, "u32")};
    const ashlar_type *type = NULL;
    OK(ashlar_type_create(ASHLAR_PARAMS(ashlar_type_params, NULL, sizeof(site), fields, 4), &type));
    return type;
}

static void expect_counts(ashlar_array *array, site (*sites)[COLUMNS], ashlar_boundary boundary)
{
    site(*got)[COLUMNS] = test_allocate(CELLS * sizeof(site));
    OK(ashlar_download(array, got, NULL, NULL));
    int wrong = 0;
    EACH_CELL
    {
        const site *above = &sites[y ? y - 1 : 0][x];
        wrong +=
            got[y][x].count !=
            above->tag + 14U * above->items[2] +
                5U * sites[rig_bound(y + 1, ROWS, boundary)][rig_bound(x + 1, COLUMNS, boundary)]
                         .tag +
                7U * sites[rig_bound(y - 1, ROWS, boundary)][x].items[1];
    }
    free(got);
    ck_assert_int_eq(wrong, 0);
}

static const struct {
    way how;
    const char *layout;
    ashlar_boundary boundary;
    bool checked;
} lenders[] = {
    {SPLIT, "linear+soa", ASHLAR_CLAMP},     {SPLIT, "linear", ASHLAR_WRAP},
    {STREAMED, "linear", ASHLAR_WRAP},       {SPLIT, "linear", ASHLAR_MIRROR, true},
    {SPLIT, "brick:4+aosoa:4", ASHLAR_WRAP}, {STREAMED, "linear", ASHLAR_CLAMP, true},
};

START_TEST(another_pieces_cell_may_be_read_through_its_address_but_not_written)
{
    way how = lenders[_i].how;
    ashlar_context *context = way_context(how, CELLS * sizeof(site));
    site(*sites)[COLUMNS] = test_random_bytes(CELLS * sizeof(site), 3);
    ashlar_array_params params = {.type = site_type(), plane.shape, lenders[_i].layout};
    ashlar_array *array = way_array(context, how, params, sites);
    ashlar_kernel *kernel =
        way_kernel(context, KERNELS, "members",
                   strchr(params.layout, '+') ? "-DINCLUDES=0 -DWHOLE_STRUCTS=0"
                                              : "-DINCLUDES=0 -DWHOLE_STRUCTS=1");
    for (int what = 0; what <= 5; what++) {
        const ashlar_arg args[] = {
            ASHLAR_ARRAY_ARG("a", array, .boundary = lenders[_i].boundary, ASHLAR_AROUND(1)),
            NUMBER("what", what)};
        ashlar_status status =
            rig_launch(kernel, args, 2, &(ashlar_launch_params){.checked = lenders[_i].checked});
        char marker[16];
        snprintf(marker, sizeof marker, "write %d", what);
        if (what % 5) {
            expect_fault(status, way_line(KERNELS, marker), "a", how == SPLIT ? "48, 5)" : "",
                         ", 5) " FOREIGN);
            OK(ashlar_upload(array, sites, NULL, NULL));
        } else {
            OK(status);
            expect_counts(array, sites, lenders[_i].boundary);
        }
    }
    free(sites);
    ashlar_type_release(params.type);
    ashlar_context_release(context);
}
END_TEST

/* The kernel goes two cells along each axis in turn, which is constant, and declares one. */
START_TEST(too_small_a_reach_costs_no_cell_in_place_and_fails_in_pieces)
{
    begin((way)_i);
    const ashlar_arg src = READS("src", on.src, .reach = ASHLAR_AROUND(1));
    ashlar_status status =
        LAUNCH(with_body("", "dst_SET(y, x, src_NEAR(y, x, 0, 2) ^ src_NEAR(y, x, 2, 0));"), src,
               WRITES("dst", on.dst));
    EACH_CELL expected[y][x] = input[y][rig_bound(x + 2, COLUMNS, ASHLAR_CLAMP)] ^
                               input[rig_bound(y + 2, ROWS, ASHLAR_CLAMP)][x];
    if (_i == SPLIT || _i == STREAMED) {
        expect_fault(status, 4, "src", "", BEYOND);
    } else {
        OK(status);
        rig_expect(on.dst, expected);
    }
    ashlar_context_release(on.context);
}
END_TEST

/* A launch this large is given only the segments that its reach names. */
START_TEST(too_small_a_reach_fails_where_segments_are_left_out)
{
    const ashlar_array_params params = {.shape = {2, {1024, 512}}};
    size_t cells = rig_cells(params.shape);
    ashlar_context *context = way_context(SEGMENTED, cells * sizeof(uint32_t));
    way_loop_cells(context, true);
    uint32_t *numbers = test_random_bytes((cells + 512) * sizeof *numbers, 4);
    memcpy(numbers + cells, numbers + cells - 512, 512 * sizeof *numbers);
    ashlar_kernel *kernel = way_kernel(context, KERNELS, "shift", "-DINCLUDES=0");
    const ashlar_arg src =
        READS("src", rig_array(context, params, numbers), .reach = ASHLAR_AROUND(1));
    const ashlar_arg dst = WRITES("dst", rig_array(context, params, NULL));
    expect_fault(LAUNCH(kernel, src, dst, NUMBER("dy", 600), NUMBER("dx", 0)),
                 way_line(KERNELS, "shifts"), "src", "", BEYOND);
    OK(LAUNCH(kernel, src, dst, NUMBER("dy", 1), NUMBER("dx", 0)));
    rig_expect(dst.array, numbers + 512);
    free(numbers);
    ashlar_context_release(context);
}
END_TEST

START_TEST(a_downsample_needs_its_scale)
{
    begin(_i ? SPLIT : STREAMED);
    ashlar_kernel *kernel = with_body("", "dst_SET(y, x, src_GET(2 * y, 2 * x));");
    ashlar_array_params half = {.shape = {2, {ROWS / 2, COLUMNS / 2}}};
    const ashlar_arg dst = WRITES("dst", way_array(on.context, _i ? SPLIT : STREAMED, half, NULL));
    expect_fault(LAUNCH(kernel, READS("src", on.src, .reach = ASHLAR_AROUND(1)), dst), 4, "src", "",
                 BEYOND);
    const ashlar_reach scaled = {.rank = 2, .axes = {{0, .scale = 2}, {1, .scale = 2}}};
    OK(LAUNCH(kernel, READS("src", on.src, .reach = &scaled), dst));
    uint32_t small[ROWS / 2][COLUMNS / 2];
    EACH_CELL small[y / 2][x / 2] = input[y & ~1][x & ~1];
    rig_expect(dst.array, small);
    ashlar_context_release(on.context);
}
END_TEST

START_TEST(a_write_binding_that_is_read_or_partly_set_keeps_its_cells_when_streamed)
{
    static const char *const bodies[] = {"dst_SET(y, x, dst_GET(y, x) + 1);",
                                         "if (x % 3) dst_SET(y, x, src_GET(y, x));"};
    begin(STREAMED);
    OK(LAUNCH(with_body("", bodies[_i]), READS("src", on.src, .reach = ASHLAR_AROUND(0)),
              WRITES("dst", on.dst)));
    EACH_CELL expected[y][x] = !_i ? before[y][x] + 1 : x % 3 ? input[y][x] : before[y][x];
    rig_expect(on.dst, expected);
    ck_assert_uint_gt(rig_stats(on.context, 0).tiles, 1);
    ashlar_context_release(on.context);
}
END_TEST

START_TEST(return_break_and_continue_end_only_their_cell)
{
    static const ashlar_traversal traversals[] = {{{0}}, {.cells = {2, 4}}};
    begin(WHOLE);
    way_loop_cells(on.context, !_i);
    ashlar_kernel *kernel = with_body("uint twice(uint v) { if (v) return 2 * v; else return 0; }",
                                      "if (x == 0) return;\n"
                                      "if (x % 7 == 1) break;\n"
                                      "if (x % 7 == 2) continue;\n"
                                      "for (int i = 3; i < 5; i++) if (x % 7 == i) return;\n"
                                      "if (y % 2) goto set;\n"
                                      "switch (x % 7) { case 5: return; default: break; }\n"
                                      "set: dst_SET(y, x, twice(src_GET(y, x)));");
    const ashlar_arg args[] = {READS("src", on.src), ASHLAR_ARRAY_ARG("dst", on.dst)};
    OK(rig_launch(kernel, args, 2, &(ashlar_launch_params){.traversal = traversals[_i]}));
    EACH_CELL if (x && (x % 7 == 0 || x % 7 == 6 || (x % 7 == 5 && y % 2))) expected[y][x] =
        2 * input[y][x];
    rig_expect(on.dst, expected);
    ashlar_context_release(on.context);
}
END_TEST

START_TEST(a_jump_that_would_leave_the_walk_is_refused_with_its_line)
{
    begin(WHOLE);
    ashlar_kernel *kernel = NULL;
    REFUSED(create("", "if (x == 0) goto done;", &kernel), ASHLAR_ERROR_BUILD,
            "line 4 has a goto out of dst_FOREACH");
    REFUSED(create("#define BAIL goto done", "if (x == 0) BAIL;", &kernel), ASHLAR_ERROR_BUILD,
            "line 4 has a goto out of dst_FOREACH");
    kernel = with_body("#define NEED(c) if (!(c)) return", "NEED(x); dst_SET(y, x, 1);");
    ashlar_status status = LAUNCH(kernel, READS("src", on.src), ASHLAR_ARRAY_ARG("dst", on.dst));
    REFUSED(status, ASHLAR_ERROR_BUILD, "return_in_FOREACH_must_be_continue");
    if (test_compiler_tells_lines(on.context))
        REFUSED(status, ASHLAR_ERROR_BUILD, "user.cl:4:");
    rig_expect(on.dst, before);
    ashlar_context_release(on.context);
}
END_TEST

static ashlar_status run_on_shard(ashlar_kernel *kernel, int shard, int reads, int writes)
{
    const ashlar_arg args[] = {READS("src", on.src, .reach = ASHLAR_AROUND(1)),
                               ASHLAR_ARRAY_ARG("dst", on.dst, .reach = ASHLAR_AROUND(1)),
                               NUMBER("reads", reads), NUMBER("writes", writes)};
    return rig_launch(kernel, args, COUNT(args),
                      &(ashlar_launch_params){.dimensions = 2,
                                              .global = {COLUMNS, CUT},
                                              .offset = {0, (size_t)shard * CUT},
                                              .shard = &shard});
}

START_TEST(a_kernel_with_its_own_range_is_kept_to_its_shard)
{
    begin(SPLIT);
    ashlar_kernel *kernel = way_kernel(on.context, KERNELS, "by_item", "-DINCLUDES=0");
    for (int shard = 0; shard < 2; shard++)
        OK(run_on_shard(kernel, shard, 1, 0));
    EACH_CELL expected[y][x] = input[y + (x == 5 && y < ROWS - 1)][x];
    rig_expect(on.dst, expected);
    expect_fault(run_on_shard(kernel, 0, 2, 0), way_line(KERNELS, "item reads"), "src", "49, 5)",
                 BEYOND);
    expect_fault(run_on_shard(kernel, 1, 0, -1), way_line(KERNELS, "item writes"), "dst", "47, 5)",
                 FOREIGN);
    ashlar_context_release(on.context);
}
END_TEST

START_TEST(a_fault_reaches_the_fence_and_spoils_no_later_launch)
{
    begin(SPLIT);
    ashlar_kernel *kernel = way_kernel(on.context, KERNELS, "shift", "-DINCLUDES=0");
    ashlar_arg args[] = {READS("src", on.src, .reach = ASHLAR_AROUND(1)), WRITES("dst", on.dst),
                         NUMBER("dy", -2), NUMBER("dx", 0)};
    ashlar_fence *done = NULL;
    OK(ashlar_launch(kernel, ASHLAR_PARAMS(ashlar_launch_params, args, 4),
                     ASHLAR_PARAMS(ashlar_async, .fence = &done)));
    expect_fault(ashlar_fence_wait(&done, 1, NULL), way_line(KERNELS, "shifts"), "src", "", BEYOND);
    OK(LAUNCH(kernel, args[0], args[1], NUMBER("dy", -1), NUMBER("dx", 0)));
    EACH_CELL expected[y][x] = input[y ? y - 1 : 0][x];
    rig_expect(on.dst, expected);
    ashlar_context_release(on.context);
}
END_TEST

START_TEST(an_array_of_another_rank_is_refused_in_one_line)
{
    ashlar_context *context = test_context(NULL);
    ashlar_kernel *kernel =
        rig_source(context, "kernel void k(a_PARAM) { a_FOREACH(z, y, x) a_SET(z, y, x, 1); }");
    REFUSED(LAUNCH(kernel,
                   WRITES("a", test_array(context, "u32", (ashlar_shape){4, {5, 6, 7, 1}}, NULL))),
            ASHLAR_ERROR_BUILD,
            "'a' has the shape 5x6x7x1, of rank 4, but kernel 'k' uses it with rank 3");
    ck_assert_ptr_null(strchr(ashlar_error_message(), '\n'));
    ashlar_context_release(context);
}
END_TEST

START_TEST(any_number_but_zero_is_stored_as_true)
{
    static const float numbers[8] = {1.5F, 256, 0.5F, 0, -0.0F, -1, 1e-30F, 65536};
    ashlar_context *context = test_context(NULL);
    way_loop_cells(context, !_i);
    ashlar_shape shape = {1, {8}};
    ashlar_array *src =
        rig_array(context, (ashlar_array_params){.type = ashlar_type_named("f32"), shape}, numbers);
    const ashlar_arg args[] = {READS("src", src),
                               WRITES("dst", test_array(context, "bool", shape, NULL))};
    OK(rig_launch(rig_source(context, "kernel void k(src_PARAM, dst_PARAM)"
                                      "{ dst_FOREACH(x) dst_SET(x, src_GET(x)); }"),
                  args, 2, &(ashlar_launch_params){.traversal.cells = {4 * _i}}));
    rig_expect(args[1].array, (uint8_t[]){1, 1, 1, 0, 0, 1, 1, 1});
    ashlar_context_release(context);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("guards");
    TCase *cases = test_case(suite, "guards");
    tcase_add_loop_test(cases, a_write_to_another_piece_fails_however_it_is_hidden, 6, 8);
    tcase_add_loop_test(cases, another_pieces_cell_may_be_read_through_its_address_but_not_written,
                        0, 1);
    tcase_add_test(cases, a_kernel_with_its_own_range_is_kept_to_its_shard);
    tcase_add_test(cases, a_fault_reaches_the_fence_and_spoils_no_later_launch);
    tcase_add_loop_test(
        cases, a_write_binding_that_is_read_or_partly_set_keeps_its_cells_when_streamed, 0, 2);
    tcase_add_loop_test(cases, return_break_and_continue_end_only_their_cell, 0, 2);
    tcase_add_test(cases, a_jump_that_would_leave_the_walk_is_refused_with_its_line);
    tcase_add_test(cases, an_array_of_another_rank_is_refused_in_one_line);
    TCase *large = test_case(suite, "large");
    test_add_rows(suite, large, a_write_to_another_piece_fails_however_it_is_hidden, 0, 6, 3);
    test_add_rows(suite, large, a_hidden_write_is_right_on_one_device, 0, 2, 2);
    tcase_add_loop_test(large, an_included_helper_is_guarded_and_its_line_is_named, 0, 2);
    test_add_rows(suite, large, another_pieces_cell_may_be_read_through_its_address_but_not_written,
                  1, COUNT(lenders), 3);
    tcase_add_loop_test(large, too_small_a_reach_costs_no_cell_in_place_and_fails_in_pieces, 0,
                        WAYS);
    tcase_add_test(large, too_small_a_reach_fails_where_segments_are_left_out);
    tcase_add_loop_test(large, a_downsample_needs_its_scale, 0, 2);
    test_add_rows(suite, large, any_number_but_zero_is_stored_as_true, 0, 2, 2);
    return suite;
}
