/* Steps and chains that take one pass over tiles or shards, against single steps on the host. */
#include "tests/launch/ways.h"
#include "tests/spread/cuts.h"

#include <stdlib.h>

enum { OLD, SRC, DST, ARRAYS, ROUNDS = 8, FOUND = 3 /* as a reach */, CONSTANT = 77 };

/* Arrays and their copies on the host. */
typedef struct field {
    ashlar_shape shape;
    size_t cells;
    ashlar_boundary boundary;
    ashlar_array *arrays[ARRAYS], *gain;
    uint32_t *host[ARRAYS], *gains;
    bool undeclared; /* launches give no reach */
} field;

static int draw(uint64_t *random, int low, int high)
{
    return low + (int)(test_random(random) % (uint64_t)(high - low + 1));
}

static field field_create(ashlar_context *context, cut_kind cut, ashlar_array_params params,
                          ashlar_boundary boundary, uint64_t seed)
{
    field f = {params.shape, rig_cells(params.shape), boundary};
    for (int i = 0; i < ARRAYS; i++) {
        f.host[i] = test_random_bytes(f.cells * sizeof(uint32_t), seed + (uint64_t)i);
        f.arrays[i] = cut_array(context, cut, params, f.host[i]);
    }
    f.gains = test_random_bytes((size_t)f.shape.extent[2] * sizeof(uint32_t), seed + ARRAYS);
    f.gain = rig_array(context, (ashlar_array_params){.shape = {1, {f.shape.extent[2]}}}, f.gains);
    return f;
}

static void field_release(field *f)
{
    for (int i = 0; i < ARRAYS; i++) {
        ashlar_array_release(f->arrays[i]);
        free(f->host[i]);
    }
    ashlar_array_release(f->gain);
    free(f->gains);
}

static uint32_t at(const field *f, const uint32_t *cells, int64_t z, int64_t y, int64_t x)
{
    const int64_t *extent = f->shape.extent;
    z = rig_bound(z, extent[0], f->boundary);
    y = rig_bound(y, extent[1], f->boundary);
    x = rig_bound(x, extent[2], f->boundary);
    return z < 0 || y < 0 || x < 0 ? CONSTANT : cells[(z * extent[1] + y) * extent[2] + x];
}

static void mix_on_host(const field *f, uint32_t *const *as, const ashlar_box *box, bool updates,
                        uint32_t step)
{
    const int64_t *extent = f->shape.extent, *from = box->origin;
    for (int64_t z = from[0]; z < from[0] + box->extent[0]; z++)
        for (int64_t y = from[1]; y < from[1] + box->extent[1]; y++)
            for (int64_t x = from[2]; x < from[2] + box->extent[2]; x++) {
                int64_t i = (z * extent[1] + y) * extent[2] + x;
                uint32_t sum = as[OLD][i] + 3 * as[SRC][i] + 5 * at(f, as[SRC], z - 1, y, x) +
                               7 * at(f, as[SRC], z + 2, y, x) +
                               11 * at(f, as[SRC], z, y - 1, x + 1) +
                               13 * at(f, as[SRC], z + 1, y + 1, x - 1) + f->gains[x] * step +
                               (uint32_t)(17 * z + 19 * y);
                as[DST][i] = !updates ? sum : sum >> 30 ? as[DST][i] + sum : as[DST][i];
            }
}

static void shift_on_host(const field *f, const uint32_t *src, uint32_t *dst, int by)
{
    const int64_t *extent = f->shape.extent;
    for (int64_t z = 0; z < extent[0]; z++)
        for (int64_t y = 0; y < extent[1]; y++)
            for (int64_t x = 0; x < extent[2]; x++)
                *dst++ = at(f, src, z + by, y, x) + 3 * at(f, src, z, y - by, x);
}

static ashlar_box whole(const field *f)
{
    return (ashlar_box){{0}, {f->shape.extent[0], f->shape.extent[1], f->shape.extent[2]}};
}

static ashlar_arg reads(const field *f, const char *name, ashlar_array *array, int64_t reach)
{
    static const uint32_t constant = CONSTANT;
    static const ashlar_reach reaches[] = {{0}, {1}, {2}, {ASHLAR_AUTO}};
    return (ashlar_arg)ASHLAR_ARRAY_ARG(name, array, ASHLAR_READ, f->boundary,
                                        f->undeclared ? NULL : &reaches[reach],
                                        .value = f->boundary == ASHLAR_CONSTANT ? &constant : NULL);
}

/* Launches `mix`, does the same on the host, and compares all that is specified. */
static void mix_and_compare(ashlar_kernel *kernel, field *f, ashlar_launch_params params,
                            bool rotates, bool updates)
{
    const ashlar_reach along_x = {.rank = 1, .axes = {{2}}};
    const uint32_t first = 1000;
    const ashlar_arg args[] = {
        reads(f, "old", f->arrays[OLD], 0), reads(f, "src", f->arrays[SRC], 2),
        ASHLAR_ARRAY_ARG("dst", f->arrays[DST]), READS("gain", f->gain, .reach = &along_x),
        ASHLAR_VALUE_ARG("step", "u32", &first)};
    params.swap = rotates ? "old:src, src:dst" : "src:dst";
    params.counter = "step";
    OK(rig_launch(kernel, args, COUNT(args), &params));
    uint32_t *as[ARRAYS] = {f->host[OLD], f->host[SRC], f->host[DST]};
    ashlar_box box = params.box ? *params.box : whole(f);
    for (uint32_t step = 0; step < params.steps; step++) {
        mix_on_host(f, as, &box, updates, first + step);
        uint32_t *spent = as[rotates ? OLD : SRC];
        as[OLD] = as[rotates ? SRC : OLD];
        as[SRC] = as[DST];
        as[DST] = spent;
    }
    bool overwrites =
        !updates && params.steps > 1 && !memcmp(&box, &(ashlar_box[]){whole(f)}, sizeof box);
    for (int i = 0; i < ARRAYS; i++)
        if (f->host[i] != as[DST] || !overwrites)
            rig_expect(f->arrays[i], f->host[i]);
}

static const struct mixing {
    cut_kind cut;
    ashlar_boundary boundary;
    const char *layout;
    bool updates;
} mixings[] = {
    {CUT_STREAMED, ASHLAR_CLAMP, "linear"}, {CUT_STREAMED, ASHLAR_WRAP, "brick:4"},
    {CUT_BOTH, ASHLAR_MIRROR, "overlap:4"}, {CUT_STREAMED, ASHLAR_WRAP, "linear", true},
    {CUT_BOTH, ASHLAR_WRAP, "linear"},      {CUT_DEVICES, ASHLAR_CONSTANT, "morton", true},
    {CUT_DEVICES, ASHLAR_WRAP, "linear"},   {CUT_DEVICES, ASHLAR_CLAMP, "overlap:4"},
};

START_TEST(steps_give_the_bytes_of_single_launches)
{
    const struct mixing *c = &mixings[_i];
    uint64_t random = (uint64_t)_i;
    ashlar_context *context = cut_context(c->cut, 200000);
    ashlar_kernel *kernel =
        way_kernel(context, "launch/passes.cl", "mix", c->updates ? "-DUPDATES" : NULL);
    const char *more = getenv("ASHLAR_PASS_ROUNDS");
    for (long round = 0; round < (more ? strtol(more, NULL, 10) : ROUNDS); round++) {
        ashlar_shape shape = {3,
                              {draw(&random, 12, 60), draw(&random, 5, 40), draw(&random, 5, 30)}};
        field f = field_create(context, c->cut, (ashlar_array_params){.shape = shape, c->layout},
                               c->boundary, test_random(&random));
        ashlar_box box = {{draw(&random, 0, 5), draw(&random, 0, 2), draw(&random, 0, 2)}};
        for (int axis = 0; axis < shape.rank; axis++)
            box.extent[axis] = shape.extent[axis] - box.origin[axis] - draw(&random, 0, 2);
        ashlar_launch_params params = {.steps = draw(&random, 1, 9),
                                       .depth = draw(&random, 0, 5),
                                       .box = round % 4 == 3 ? &box : NULL};
        mix_and_compare(kernel, &f, params, draw(&random, 0, 1), c->updates);
        field_release(&f);
    }
    ashlar_context_release(context);
}
END_TEST

static const ashlar_array_params tall = {.shape = {3, {1200, 24, 20}}};

static uint64_t uploads_of_mix(cut_kind cut, ashlar_launch_params params)
{
    ashlar_context *context = cut_context(cut, 1000000);
    field f = field_create(context, cut, tall, ASHLAR_CLAMP, 1);
    uint64_t before = rig_stats(context, 0).uploaded_bytes;
    mix_and_compare(way_kernel(context, "launch/passes.cl", "mix", NULL), &f, params, false, false);
    uint64_t bytes = rig_stats(context, 0).uploaded_bytes - before;
    field_release(&f);
    ashlar_context_release(context);
    return bytes;
}

START_TEST(a_tile_takes_several_steps_for_one_upload)
{
    uint64_t single = uploads_of_mix(CUT_STREAMED, (ashlar_launch_params){.steps = 8, .depth = 1});
    ck_assert_uint_lt(uploads_of_mix(CUT_STREAMED, (ashlar_launch_params){.steps = 8}), single / 2);
    ck_assert_uint_lt(uploads_of_mix(CUT_STREAMED, (ashlar_launch_params){.steps = 8, .depth = 4}),
                      single / 2);
}
END_TEST

START_TEST(a_step_that_is_left_over_needs_no_more_than_a_pass)
{
    ashlar_context *context = cut_context(CUT_STREAMED, 1000000);
    field f = field_create(context, CUT_STREAMED, tall, ASHLAR_CLAMP, 7);
    f.undeclared = true;
    mix_and_compare(way_kernel(context, "launch/passes.cl", "mix", NULL), &f,
                    (ashlar_launch_params){.steps = 5, .depth = 4}, false, false);
    field_release(&f);
    ashlar_context_release(context);
}
END_TEST

START_TEST(a_depth_with_no_room_falls_back)
{
    ashlar_context *context = cut_context(CUT_STREAMED, 120000);
    field f = field_create(context, CUT_STREAMED, tall, ASHLAR_CLAMP, 2);
    mix_and_compare(way_kernel(context, "launch/passes.cl", "mix", NULL), &f,
                    (ashlar_launch_params){.steps = 17, .depth = ASHLAR_MAX_DEPTH}, true, false);
    field_release(&f);
    ashlar_context_release(context);
}
END_TEST

typedef struct link {
    ashlar_arg args[3];
    int32_t by;
} link;

static ashlar_launch_params shift_link(link *room, const field *f, ashlar_array *from,
                                       ashlar_array *to, int by, int reach)
{
    *room = (link){{reads(f, "src", from, reach), ASHLAR_ARRAY_ARG("dst", to),
                    ASHLAR_VALUE_ARG("by", "i32", &room->by)},
                   by};
    return (ashlar_launch_params){sizeof(ashlar_launch_params), room->args, COUNT(room->args)};
}

static ashlar_array *transient(ashlar_context *context, ashlar_shape shape)
{
    ashlar_array *array = NULL;
    OK(ashlar_array_create(context,
                           ASHLAR_PARAMS(ashlar_array_params, ashlar_type_named("u32"), shape,
                                         .name = "between", .transient = true),
                           &array));
    return array;
}

static void note_progress(void *user, uint64_t done, uint64_t total)
{
    double *share = user, now = (double)done / (double)total;
    *share = now >= *share ? now : 2;
}

/* SRC, through two transient arrays, to DST; then on to OLD, with DST kept. */
START_TEST(a_chain_gives_the_bytes_of_its_launches)
{
    cut_kind cut = (cut_kind)(_i / 2);
    ashlar_context *context = cut_context(cut, 1000000);
    field f = field_create(context, cut, tall, cut == CUT_BOTH ? ASHLAR_WRAP : ASHLAR_CLAMP, 3);
    ashlar_kernel *kernel = way_kernel(context, "launch/passes.cl", "shift", NULL);
    ashlar_array *stops[] = {f.arrays[SRC], transient(context, f.shape),
                             transient(context, f.shape), f.arrays[DST], f.arrays[OLD]};
    uint32_t *host[] = {f.host[SRC], f.host[DST], f.host[OLD], f.host[DST], f.host[OLD]};
    link links[4];
    ashlar_launch_params params[4];
    for (int i = 0; i < 4; i++) {
        int by = i % 2 ? -1 : 2;
        params[i] = shift_link(&links[i], &f, stops[i], stops[i + 1], by, i < 2 ? FOUND : 2);
        shift_on_host(&f, host[i], host[i + 1], by);
    }
    double share = 0;
    params[0].progress = note_progress;
    params[0].user = &share;
    params[0].depth = _i % 2;
    uint64_t before = rig_stats(context, 0).uploaded_bytes;
    OK(ashlar_launch_chain((ashlar_kernel *[]){kernel, kernel, kernel, kernel}, params, 4, NULL));
    if (cut == CUT_STREAMED && !params[0].depth)
        ck_assert_uint_lt(rig_stats(context, 0).uploaded_bytes - before, f.cells * 4 * 3 / 2);
    ck_assert_double_eq(share, 1);
    for (int i = 0; i < ARRAYS; i++)
        rig_expect(f.arrays[i], f.host[i]);
    field_release(&f);
    ashlar_context_release(context);
}
END_TEST

START_TEST(a_chain_may_end_in_its_input_and_a_transient_starts_as_zeros)
{
    ashlar_context *context = cut_context((cut_kind)_i, 300000);
    field f = field_create(context, (cut_kind)_i, tall, ASHLAR_CLAMP, 4);
    ashlar_kernel *kernel = way_kernel(context, "launch/passes.cl", "shift", NULL);
    ashlar_array *between = transient(context, f.shape);
    link links[3];
    ashlar_launch_params params[] = {shift_link(&links[0], &f, between, f.arrays[OLD], 1, 1),
                                     shift_link(&links[1], &f, f.arrays[SRC], between, 2, 2),
                                     shift_link(&links[2], &f, between, f.arrays[SRC], -1, 1)};
    OK(ashlar_launch_chain((ashlar_kernel *[]){kernel, kernel, kernel}, params, 3, NULL));
    shift_on_host(&f, f.host[SRC], f.host[DST], 2);
    shift_on_host(&f, f.host[DST], f.host[SRC], -1);
    memset(f.host[OLD], 0, f.cells * sizeof(uint32_t));
    rig_expect(f.arrays[SRC], f.host[SRC]);
    rig_expect(f.arrays[OLD], f.host[OLD]);
    field_release(&f);
    ashlar_context_release(context);
}
END_TEST

START_TEST(a_reach_that_is_too_small_fails_a_pass)
{
    ashlar_context *context = cut_context((cut_kind)_i, 300000);
    field f = field_create(context, (cut_kind)_i, tall, ASHLAR_CLAMP, 5);
    link room;
    ashlar_launch_params params = shift_link(&room, &f, f.arrays[SRC], f.arrays[DST], 2, 1);
    params.steps = params.depth = 4;
    params.swap = "src:dst";
    REFUSED(ashlar_launch(way_kernel(context, "launch/passes.cl", "shift", NULL), &params, NULL),
            ASHLAR_ERROR_ACCESS, "'src'");
    field_release(&f);
    ashlar_context_release(context);
}
END_TEST

START_TEST(a_misread_reach_is_blamed_with_advice_that_works)
{
    ashlar_context *context = cut_context(CUT_DEVICES, 0);
    field f = field_create(context, CUT_DEVICES, tall, ASHLAR_CLAMP, 8);
    ashlar_kernel *kernel = way_kernel(context, "launch/passes.cl", "misread", NULL);
    link room;
    ashlar_launch_params params = shift_link(&room, &f, f.arrays[SRC], f.arrays[DST], 0, 2);
    params.steps = params.depth = 2;
    params.swap = "src:dst";
    REFUSED(ashlar_launch(kernel, &params, NULL), ASHLAR_ERROR_ACCESS, "give a depth of 1");
    params.depth = 1;
    OK(ashlar_launch(kernel, &params, NULL));
    field_release(&f);
    ashlar_context_release(context);
}
END_TEST

START_TEST(wrong_steps_and_chains_are_refused)
{
    static const struct {
        ashlar_launch_params params;
        const char *words;
    } wrongs[] = {
        {{.steps = -1}, "negative"},
        {{.steps = 2, .depth = ASHLAR_MAX_DEPTH + 1}, "can be up to 64"},
        {{.steps = 2, .swap = "src"}, "pairs of names"},
        {{.steps = 2, .swap = "src:dst,"}, "pairs of names"},
        {{.steps = 2, .swap = "src:out"}, "names 'out'"},
        {{.steps = 2, .swap = "src:src"}, "with itself"},
        {{.steps = 2, .counter = "src"}, "integer argument"},
        {{.steps = (int64_t)1 << 31, .counter = "by"}, "overflow"},
    };
    ashlar_context *context = test_context(NULL);
    field f = field_create(context, CUT_NONE, tall, ASHLAR_CLAMP, 6);
    ashlar_kernel *kernel = way_kernel(context, "launch/passes.cl", "shift", NULL);
    link room;
    ashlar_launch_params params = shift_link(&room, &f, f.arrays[SRC], f.arrays[DST], 1, 1);
    for (size_t i = 0; i < COUNT(wrongs); i++)
        REFUSED(rig_launch(kernel, room.args, 3, &wrongs[i].params), ASHLAR_ERROR_ARGUMENT,
                wrongs[i].words);
    REFUSED(ashlar_launch_chain(&kernel, &params, 0, NULL), ASHLAR_ERROR_ARGUMENT, "1 to 64");
    room.args[0].array = test_array(context, "f32", f.shape, NULL);
    REFUSED(
        rig_launch(kernel, room.args, 3, &(ashlar_launch_params){.steps = 2, .swap = "src:dst"}),
        ASHLAR_ERROR_ARGUMENT, "cannot change places");
    room.args[0].array = transient(context, f.shape);
    REFUSED(ashlar_launch(kernel, &params, NULL), ASHLAR_ERROR_ARGUMENT, "only within a chain");
    REFUSED(ashlar_fill(room.args[0].array, NULL, NULL), ASHLAR_ERROR_ARGUMENT, "is transient");
    rig_expect(f.arrays[DST], f.host[DST]);
    field_release(&f);
    ashlar_context_release(context);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("passes");
    TCase *steps = test_case(suite, "steps");
    test_add_rows(suite, steps, steps_give_the_bytes_of_single_launches, 0, COUNT(mixings), 3);
    TCase *others = test_case(suite, "others");
    tcase_add_test(others, a_tile_takes_several_steps_for_one_upload);
    tcase_add_test(others, a_step_that_is_left_over_needs_no_more_than_a_pass);
    tcase_add_test(others, a_depth_with_no_room_falls_back);
    test_add_rows(suite, others, a_chain_gives_the_bytes_of_its_launches, 0, 2 * CUT_KINDS, 4);
    test_add_rows(suite, others, a_chain_may_end_in_its_input_and_a_transient_starts_as_zeros, 0,
                  CUT_KINDS, 2);
    test_add_rows(suite, others, a_reach_that_is_too_small_fails_a_pass, CUT_DEVICES, CUT_KINDS, 3);
    tcase_add_test(others, a_misread_reach_is_blamed_with_advice_that_works);
    tcase_add_test(others, wrong_steps_and_chains_are_refused);
    return suite;
}
