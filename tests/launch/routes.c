/* The conformance suite of walks: every walk and route gives the bytes that the host does.
 *
 * ASHLAR_ROUTE_SEEDS=FIRST-LAST adds trials that are drawn at random, each a build or a few.
 */
#include "lib/launch/variant.h"

#include "tests/launch/trial.h"

#include <stdio.h>
#include <stdlib.h>

#define ITEMS false
#define ROWS true

enum {
    LANES = 1,
    HELD = 2,
    STAGED = 4,
    ADDITIVE = 8,
    ALIGNED = 16,
    COPIES = 32,
    LINES = 64,
    EDGES = 128,
    GUARDED = 256,
    UNHINTED = 512,
    ALIASES = 1024,
    MASKED = 2048
};

static atomic_int taken;

/* The linker's --wrap sends the library's calls here, so a trial cannot miss its route unseen. */
ashlar_status __real_ash_variant_build(ash_variant *variant, ash_kernel **kernel);
ashlar_status __wrap_ash_variant_build(ash_variant *variant, ash_kernel **kernel);
ashlar_status __wrap_ash_variant_build(ash_variant *variant, ash_kernel **kernel)
{
    ashlar_status status = __real_ash_variant_build(variant, kernel);
    taken |= EDGES * variant->walk.edges | MASKED * variant->walk.masked |
             UNHINTED * !variant->params.hinted;
    for (int i = 0; i < variant->walker.count; i++) {
        const ash_form *form = &variant->operands[i].form;
        const ash_route *route = &form->route;
        taken |= LANES * !!route->lanes | HELD * route->held | STAGED * route->staged |
                 ADDITIVE * route->additive | ALIGNED * route->aligned | COPIES * route->copies |
                 LINES * route->fills_lines | ALIASES * !!route->aliases |
                 GUARDED * !!form->footprint.guarded;
    }
    return status;
}

#define LINE \
    { \
        1, \
        { \
            208 \
        } \
    }
#define PLANE \
    { \
        2, \
        { \
            22, 48 \
        } \
    }
#define WIDE_PLANE \
    { \
        2, \
        { \
            96, 128 \
        } \
    }
#define VOLUME \
    { \
        3, \
        { \
            6, 10, 32 \
        } \
    }
#define ODD_VOLUME \
    { \
        3, \
        { \
            7, 11, 37 \
        } \
    }

/* clang-format off */
static const struct {
    int routes; /* that it must take */
    trial trial;
} trials[] = {
    /* These run on every driver and under every checker. */
    {LANES | HELD, {ITEMS, {2, 4}, "u32", PLANE, {"linear"}, {"linear"}, ASHLAR_MIRROR, LONG_ROW}},
    {LANES | HELD | ADDITIVE,
     {ITEMS, {1, 2, 4}, "u16", VOLUME, {"brick:4"}, {"brick:4"}, ASHLAR_WRAP, CORNERS}},
    {STAGED | HELD, {ROWS, {2, 4, 16}, "u16", ODD_VOLUME, {"brick:4"}, {"brick:4"}, ASHLAR_CONSTANT,
                     CORNERS, .secret = MISREAD_TAP, .boxed = true}},
    {EDGES | GUARDED, {ROWS, {0}, "u32", PLANE, {"linear"}, {"linear"}, ASHLAR_WRAP, CORNERS, SPLIT}},
#define QUICK_TRIALS 4

    /* A GPU's items. */
    {LANES | HELD, {ITEMS, {16}, "u8", LINE, {"linear"}, {"linear"}, ASHLAR_CLAMP, LONG_ROW,
                    .every_pool = true}},
    {LANES | HELD, {ITEMS, {1, 8}, "f16", PLANE, {"linear", SHIFTED}, {"linear", SHIFTED},
                    ASHLAR_CONSTANT, CORNERS, .boxed = true}},
    {LANES | HELD, {ITEMS, {2, 1, 1, 2}, "u64", {4, {4, 3, 5, 6}}, {"linear", STEPPED}, {"linear"},
                    ASHLAR_WRAP, CORNERS}},
    {LANES | HELD, {ITEMS, {2, 4}, "pair", PLANE, {"linear"}, {"linear"}, ASHLAR_CLAMP, CORNERS,
                    .secret = MISREAD_TAP}},
    {LANES | HELD, {ITEMS, {4, 4}, "u8x4", {2, {20, 48}}, {"linear"}, {"linear"}, ASHLAR_MIRROR,
                    CORNERS, .crossed = true}},
    {LANES | ALIGNED, {ITEMS, {2, 4}, "f32", PLANE, {"linear"}, {"linear"}, ASHLAR_MIRROR, CORNERS,
                       .secret = INCLUDED_TAP}},
    {ALIGNED, {ITEMS, {1, 4}, "triple", {2, {9, 35}}, {"linear:pitch=48"}, {"linear:pitch=48"},
               ASHLAR_CLAMP, CORNERS}},
    {ADDITIVE, {ITEMS, {2, 2, 2}, "u32", ODD_VOLUME, {"morton"}, {"brick:4", TRANSPOSED},
                ASHLAR_CONSTANT, CORNERS, .secret = MISREAD_TAP}},
    {COPIES, {ITEMS, {0}, "u32", PLANE, {"overlap:4,halo=1"}, {"linear", ASKEW}, ASHLAR_MIRROR}},
    {ADDITIVE | LINES, {ITEMS, {2, 1}, "u32", PLANE, {"overlap:4,halo=1"}, {"overlap:4,halo=1"},
                        ASHLAR_WRAP, CORNERS}},
    {LANES | HELD | GUARDED, {ITEMS, {2, 4}, "u32", {2, {24, 48}}, {"linear"}, {"linear"}, ASHLAR_WRAP,
                              CORNERS, SPLIT, MISREAD_TAP}},
    {GUARDED, {ITEMS, {1, 4}, "u32", WIDE_PLANE, {"linear"}, {"linear"}, ASHLAR_CONSTANT, CORNERS,
               STREAMED}},
    {LANES | HELD, {ITEMS, {1, 4}, "u32", WIDE_PLANE, {"brick:8"}, {"linear"}, ASHLAR_CLAMP, CORNERS,
                    SEGMENTED}},
    {0, {ITEMS, {2, 2}, "u32", PLANE, {"indexed:4"}, {"indexed:4"}, ASHLAR_CLAMP, CORNERS}},
    {UNHINTED, {ITEMS, {2, 4}, "u32", PLANE, {"linear"}, {"linear"}, ASHLAR_CLAMP, CORNERS,
                .secret = BROKEN_HINTS}},

    /* A CPU's rows. */
    {EDGES, {ROWS, {0}, "u32x4", {2, {5, 3}}, {"linear"}, {"linear", STEPPED}, ASHLAR_MIRROR, LONG_ROW,
             .secret = MISREAD_TAP}},
    {COPIES, {ROWS, {0}, "u32", PLANE, {"overlap:4,halo=1"}, {"linear"}, ASHLAR_CONSTANT, STAR, SPLIT}},
    {STAGED | HELD, {ROWS, {4, 32}, "u8", {2, {23, 77}}, {"morton"}, {"morton"}, ASHLAR_MIRROR, LONG_ROW,
                     .every_pool = true}},
    {STAGED | HELD, {ROWS, {64}, "f16", LINE, {"brick:8", ASKEW}, {"brick:8", SHIFTED}, ASHLAR_WRAP,
                     LONG_ROW}},
    {STAGED | HELD, {ROWS, {2, 2, 3, 8}, "triple", {4, {3, 4, 5, 19}}, {"brick:2x2x2x4", STEPPED},
                     {"brick:2x2x2x4"}, ASHLAR_CLAMP, CORNERS}},
    {STAGED, {ROWS, {8, 8}, "f32x2", {2, {21, 43}}, {"linear"}, {"linear"}, ASHLAR_WRAP, CORNERS,
              .secret = INCLUDED_TAP, .crossed = true}},
    {STAGED | HELD, {ROWS, {8, 8}, "u32", PLANE, {"overlap:4,halo=1", TRANSPOSED},
                     {"overlap:4,halo=1"}, ASHLAR_CLAMP}},
    {STAGED | HELD | GUARDED, {ROWS, {4, 16}, "u32", PLANE, {"brick:4"}, {"brick:4"}, ASHLAR_WRAP,
                               CORNERS, SPLIT, MISREAD_TAP}},
    {STAGED | GUARDED, {ROWS, {4, 16}, "u32", WIDE_PLANE, {"linear"}, {"linear"}, ASHLAR_MIRROR,
                        CORNERS, STREAMED}},
    {STAGED | HELD, {ROWS, {4, 16}, "u32", WIDE_PLANE, {"linear"}, {"brick:8"}, ASHLAR_CONSTANT,
                     CORNERS, SEGMENTED}},
    {STAGED, {ROWS, {4, 16}, "u32", PLANE, {"indexed:4"}, {"indexed:4"}, ASHLAR_CLAMP, CORNERS}},
    {UNHINTED, {ROWS, {4, 16}, "pair", PLANE, {"brick:4+soa"}, {"brick:4"}, ASHLAR_CLAMP, CORNERS,
                .secret = BROKEN_HINTS}},

    /* What Ashlar chooses by itself. */
    {LANES | HELD, {ITEMS, {0}, "u32", {3, {66, 130, 128}}, {"linear"}, {"linear"}, ASHLAR_CLAMP}},
    {STAGED | HELD, {ROWS, {0}, "u32", {3, {35, 61, 67}}, {"brick:8"}, {"brick:8"}, ASHLAR_WRAP}},
    {ALIASES | MASKED, {ROWS, {0}, "octet", {2, {353, 375}}, {"linear+soa"}, {"linear+soa"},
                        ASHLAR_WRAP, CORNERS}},
};
/* clang-format on */

START_TEST(a_route_gives_the_hosts_bytes)
{
    taken = 0;
    trial_run(&trials[_i].trial);
    if (trials[_i].routes & MASKED && taken & UNHINTED) {
        test_skip("the device's compiler has no masked loops");
        return;
    }
    ck_assert_msg((taken & trials[_i].routes) == trials[_i].routes,
                  "it took the routes %#x, not %#x", taken, trials[_i].routes);
}
END_TEST

#define DRAW(count) ((int)(test_random(random) % (uint64_t)(count)))
#define DRAW_FROM(array) ((array)[DRAW(COUNT(array))])

static side draw_side(uint64_t *random, way how)
{
    static const char *const layouts[] = {
        "linear", "linear",           "linear:pitch=64", "brick:4", "brick:8",
        "morton", "overlap:4,halo=1", "linear:order=F",  "brick:6", "indexed:4"};
    side s = {layouts[DRAW(COUNT(layouts) - (how != WHOLE))]};
    s.view = DRAW(2) ? NO_VIEW : (view)DRAW(VIEWS);
    return s;
}

static trial draw_trial(uint64_t *random)
{
    static const char *const types[] = {"u8",   "u16",   "u32",   "f32",  "u64",   "f16",
                                        "u8x2", "f32x2", "u32x4", "pair", "triple"};
    static const int edges[TRIAL_RANK] = {600, 40, 12, 5};
    trial t = {DRAW(2)};
    t.how = DRAW(2) ? WHOLE : (way)DRAW(WAYS);
    bool needs_room = t.how == STREAMED || t.how == SEGMENTED;
    int rank = t.shape.rank = 1 + DRAW(needs_room ? 2 : TRIAL_RANK);
    for (int axis = 0; axis < rank; axis++) {
        int least = !needs_room ? 1 : rank == 1 ? 40000 : 200;
        t.shape.extent[axis] = least + DRAW(edges[rank - 1]);
        t.cells[axis] = t.loops ? 1 + DRAW(6) : axis < rank - 3 ? 1 : 1 + DRAW(2);
    }
    t.cells[rank - 1] = t.loops ? 4 * (1 + DRAW(8)) : 1 << DRAW(rank > 2 ? 3 : 5);
    if (DRAW(4))
        t.shape.extent[rank - 1] = (t.shape.extent[rank - 1] + 31) / 16 * 16;
    t.type = DRAW_FROM(types);
    t.from = draw_side(random, t.how);
    t.to = draw_side(random, t.how);
    t.boundary = (ashlar_boundary)DRAW(4);
    t.stencil = (stencil)DRAW(STENCILS);
    t.secret = DRAW(2) ? NO_SECRET : (secret)DRAW(BROKEN_HINTS);
    t.crossed = !DRAW(4);
    t.boxed = !DRAW(3);
    return t;
}

START_TEST(a_random_trial_gives_the_hosts_bytes)
{
    trial t = draw_trial(&(uint64_t){(uint64_t)_i});
    trial_run(&t);
}
END_TEST

Suite *test_suite(void)
{
    setenv("POCL_WORK_GROUP_METHOD", "loopvec", 1); /* routes are there to be vectorised */
    Suite *suite = suite_create("routes");
    char *range = getenv("ASHLAR_ROUTE_SEEDS");
    if (range) {
        int first = (int)strtol(range, &range, 10);
        int last = *range == '-' ? (int)strtol(range + 1, NULL, 10) : first;
        tcase_add_loop_test(test_case(suite, "random"), a_random_trial_gives_the_hosts_bytes, first,
                            last + 1);
    }
    tcase_add_loop_test(test_case(suite, "routes"), a_route_gives_the_hosts_bytes, 0, QUICK_TRIALS);
    test_add_rows(suite, test_case(suite, "large"), a_route_gives_the_hosts_bytes, QUICK_TRIALS,
                  COUNT(trials), 5);
    return suite;
}
