/* The fault sweep's scenes of launches that specialise, guard and merge. */
#include "tests/faults/launch_scenes.h"

#include "tests/faults/props.h"

#include <string.h>

static const char shift_text[] = "kernel void k(src_PARAM, dst_PARAM, int dy)"
                                 "{ dst_FOREACH(y, x) dst_SET(y, x, src_NEAR(y, x, dy, 0)); }";

/* Copies each row of `kept` from `dy` rows below, and declares a reach of 1. */
static ashlar_status shift(stage *s, int dy, bool compiled)
{
    if (!s->kernel)
        TRY(ashlar_kernel_create(s->context, ASHLAR_PARAMS(ashlar_kernel_params, shift_text),
                                 &s->kernel));
    ashlar_arg args[] = {
        ASHLAR_ARRAY_ARG("src", s->kept, .access = ASHLAR_READ, .reach = ASHLAR_AROUND(1)),
        ASHLAR_ARRAY_ARG("dst", s->arrays[0], .access = ASHLAR_WRITE),
        ASHLAR_VALUE_ARG("dy", "i32", &dy)};
    args[2].compiled = compiled;
    return ashlar_launch(s->kernel, ASHLAR_PARAMS(ashlar_launch_params, args, 3), NULL);
}

static ashlar_status shift_once(stage *s, bool compiled)
{
    TRY(shift(s, 1, compiled));
    memmove(s->expected.cell[0], s->expected.cell[1], (ROWS - 1) * sizeof s->expected.cell[0]);
    return ashlar_download(s->arrays[0], &s->result, NULL, NULL);
}

ashlar_status compiled_value(stage *s)
{
    TRY(make(s, 0, "linear", "device", NULL));
    return shift_once(s, true);
}

ashlar_status short_forms(stage *s)
{
    const ashlar_type *u32 = ashlar_type_named("u32");
    const uint32_t constant = 0;
    const ashlar_arg stated = ASHLAR_ARRAY_ARG("src", NULL, ASHLAR_READ, ASHLAR_CONSTANT,
                                               .type = u32, .value = &constant);
    TRY(ashlar_kernel_create(s->context,
                             ASHLAR_PARAMS(ashlar_kernel_params, shift_text, ASHLAR_ARGS(stated)),
                             &s->kernel));
    TRY(ashlar_array_create_from(s->context, &s->original,
                                 ASHLAR_PARAMS(ashlar_array_params, u32, {2, {ROWS, COLUMNS}}),
                                 &s->arrays[0]));
    TRY(ashlar_array_create_like(s->kept, NULL, &s->arrays[1]));
    TRY(ASHLAR_LAUNCH(s->kernel, ASHLAR_ARG("src", s->arrays[0]), ASHLAR_ARG("dst", s->arrays[1]),
                      ASHLAR_ARG("dy", 1)));
    TRY(ashlar_array_convert(s->arrays[1], NULL, &s->arrays[2]));
    double sum = 0;
    TRY(ashlar_query_number(s->arrays[2], ASHLAR_SUM, NULL, &sum));
    memmove(s->expected.cell[0], s->expected.cell[1], (ROWS - 1) * sizeof s->expected.cell[0]);
    memset(s->expected.cell[ROWS - 1], 0, sizeof s->expected.cell[0]);
    for (int y = 0; y < ROWS; y++)
        for (int x = 0; x < COLUMNS; x++)
            sum -= s->expected.cell[y][x];
    /* With a wrong sum the scene ends with no result, which is a wrong one. */
    return sum == 0 ? ashlar_download(s->arrays[2], &s->result, NULL, NULL) : ASHLAR_OK;
}

/* If a fault lets the first launch succeed, the scene ends with no result, which is a wrong one. */
ashlar_status caught_access(stage *s)
{
    TRY(make(s, 0, "linear", "device", &(ashlar_split){sizeof(ashlar_split)}));
    ashlar_status status = shift(s, -2, false);
    return status == ASHLAR_ERROR_ACCESS ? shift_once(s, false) : status;
}

/* A shard reads another's cells, and the boundary constant, through their addresses. */
ashlar_status loans(stage *s)
{
    static const char text[] =
        "kernel void k(p_PARAM)"
        "{ p_FOREACH(y, x) p_FIELD(a, y, x) = p_NEAR_ITEM(b, 1, y, x, 1, 0); }";
    TRY(make_pair_type(s));
    TRY(make(s, 0, "linear", "device", &(ashlar_split){sizeof(ashlar_split)}));
    TRY(ashlar_upload(s->arrays[0], &s->original, NULL, NULL));
    TRY(ashlar_kernel_create(s->context, ASHLAR_PARAMS(ashlar_kernel_params, text), &s->kernel));
    const ashlar_arg arg =
        ASHLAR_ARRAY_ARG("p", s->arrays[0], .boundary = ASHLAR_CONSTANT, .reach = ASHLAR_AROUND(1));
    TRY(ashlar_launch(s->kernel, ASHLAR_PARAMS(ashlar_launch_params, &arg, 1), NULL));
    for (int y = 0; y < ROWS; y++)
        for (int x = 0; x < COLUMNS; x++)
            s->expected.cell[y][x] = (s->original.cell[y][x] & 0xffff0000) |
                                     (y + 1 < ROWS ? s->original.cell[y + 1][x] >> 24 : 0);
    return ashlar_download(s->arrays[0], &s->result, NULL, NULL);
}

/* Each cell is added to the one below it, or else takes its place. */
static ashlar_status move_down(stage *s, bool adds)
{
    static const char text[] = "kernel void k(src_PARAM, dst_PARAM)"
                               "{ src_FOREACH(y, x) PUT(min(y + 1, 95), x, src_GET(y, x)); }";
    const ashlar_box all_but_last = {{0, 0}, {ROWS - 1, COLUMNS}};
    for (int i = 0; i < 2; i++) {
        TRY(make(s, i, "linear", "device", &(ashlar_split){sizeof(ashlar_split)}));
        TRY(ashlar_upload(s->arrays[i], &s->original, NULL, NULL));
    }
    TRY(ashlar_kernel_create(s->context,
                             ASHLAR_PARAMS(ashlar_kernel_params, text,
                                           .options = adds ? "-DPUT=dst_COMBINE" : "-DPUT=dst_SET"),
                             &s->kernel));
    const ashlar_arg args[] = {
        ASHLAR_ARRAY_ARG("src", s->arrays[0], ASHLAR_READ),
        ASHLAR_ARRAY_ARG("dst", s->arrays[1], .reach = ASHLAR_AROUND(ASHLAR_AUTO),
                         .combine = adds ? ASHLAR_COMBINE_ADD : ASHLAR_COMBINE_DISJOINT)};
    TRY(ashlar_launch(s->kernel,
                      ASHLAR_PARAMS(ashlar_launch_params, args, 2, &all_but_last, .checked = !adds),
                      NULL));
    for (int y = 1; y < ROWS; y++)
        for (int x = 0; x < COLUMNS; x++)
            s->expected.cell[y][x] = s->original.cell[y - 1][x] + adds * s->original.cell[y][x];
    return ashlar_download(s->arrays[1], &s->result, NULL, NULL);
}

ashlar_status merged_halos(stage *s)
{
    return move_down(s, true);
}

ashlar_status merged_windows(stage *s)
{
    return move_down(s, false);
}

static ashlar_status make_shift(stage *s)
{
    static const char text[] = "kernel void k(src_PARAM, dst_PARAM)"
                               "{ dst_FOREACH(y, x) dst_SET(y, x, src_NEAR(y, x, 1, 0)); }";
    return ashlar_kernel_create(s->context, ASHLAR_PARAMS(ashlar_kernel_params, text), &s->kernel);
}

static void expect_shifts(stage *s, int count)
{
    for (int y = 0; y < ROWS; y++)
        memcpy(s->expected.cell[y], s->original.cell[y + count < ROWS ? y + count : ROWS - 1],
               sizeof s->expected.cell[y]);
}

/* Passes of two steps end in the array that they read. */
static ashlar_status take_steps(stage *s, const char *pool, const ashlar_split *split)
{
    for (int i = 0; i < 2; i++)
        TRY(make(s, i, "linear", pool, split));
    TRY(ashlar_upload(s->arrays[0], &s->original, NULL, NULL));
    TRY(make_shift(s));
    const ashlar_arg args[] = {ASHLAR_ARRAY_ARG("src", s->arrays[0], ASHLAR_READ),
                               ASHLAR_ARRAY_ARG("dst", s->arrays[1], ASHLAR_WRITE)};
    TRY(ashlar_launch(
        s->kernel,
        ASHLAR_PARAMS(ashlar_launch_params, args, 2, .steps = 2, .swap = "src:dst", .depth = 2),
        NULL));
    expect_shifts(s, 2);
    return ashlar_download(s->arrays[0], &s->result, NULL, NULL);
}

ashlar_status split_steps(stage *s)
{
    return take_steps(s, "device", &(ashlar_split){sizeof(ashlar_split)});
}

ashlar_status streamed_steps(stage *s)
{
    return take_steps(s, "host", NULL);
}

/* The same chain in one pass, and then link by link. */
ashlar_status chains(stage *s)
{
    TRY(make(s, 0, "linear", "device", NULL));
    TRY(ashlar_array_create(s->context,
                            ASHLAR_PARAMS(ashlar_array_params, ashlar_type_named("u32"),
                                          {2, {ROWS, COLUMNS}}, .transient = true),
                            &s->arrays[1]));
    TRY(ashlar_upload(s->arrays[0], &s->original, NULL, NULL));
    TRY(make_shift(s));
    const ashlar_arg args[2][2] = {{ASHLAR_ARRAY_ARG("src", s->arrays[0], ASHLAR_READ),
                                    ASHLAR_ARRAY_ARG("dst", s->arrays[1], ASHLAR_WRITE)},
                                   {ASHLAR_ARRAY_ARG("src", s->arrays[1], ASHLAR_READ),
                                    ASHLAR_ARRAY_ARG("dst", s->arrays[0], ASHLAR_WRITE)}};
    ashlar_launch_params links[] = {{sizeof *links, args[0], 2}, {sizeof *links, args[1], 2}};
    for (; links->depth < 2; links->depth++)
        TRY(ashlar_launch_chain((ashlar_kernel *[]){s->kernel, s->kernel}, links, 2, NULL));
    expect_shifts(s, 4);
    return ashlar_download(s->arrays[0], &s->result, NULL, NULL);
}
