/* The tiles of a streamed launch, against a search of every grid of equal boxes. */
#include "lib/spread/tiling.h"

#include "tests/launch/rig.h"

#include <math.h>

#define ROUNDS 1000

/* A copy of u32 that reads so far around each cell. */
typedef struct copy {
    ashlar_shape shape;
    int64_t reach[4];
    bool wraps;
    uint64_t room_bytes;
} copy;

/* Along one axis: the cells that all tiles read, and the most that one does. */
static void count_along(const copy *c, int axis, int64_t edge, double *all, double *most)
{
    double extent = (double)c->shape.extent[axis], reach = (double)c->reach[axis];
    *all = *most = 0;
    for (int64_t begin = 0; begin < c->shape.extent[axis]; begin += edge) {
        double low = (double)begin - reach, high = fmin((double)(begin + edge), extent) + reach;
        double cells = c->wraps ? fmin(high - low, extent) : fmin(high, extent) - fmax(low, 0);
        *all += cells;
        *most = fmax(*most, cells);
    }
}

/* The bytes that a grid moves; INFINITY if so many of its tiles do not fit. */
static double moved_by(const copy *c, const int64_t *edge, int at_once)
{
    double read = 1, window = 1, tile = 1;
    for (int axis = 0; axis < c->shape.rank; axis++) {
        double all, most;
        count_along(c, axis, edge[axis], &all, &most);
        read *= all;
        window *= most;
        tile *= (double)edge[axis];
    }
    return 4 * (window + tile) * at_once <= (double)c->room_bytes
               ? 4 * (read + (double)rig_cells(c->shape))
               : INFINITY;
}

static double least_moved(const copy *c, int64_t *edge, int axis)
{
    if (axis == c->shape.rank)
        return moved_by(c, edge, 1);
    double least = INFINITY;
    for (edge[axis] = 1; edge[axis] <= c->shape.extent[axis]; edge[axis]++)
        least = fmin(least, least_moved(c, edge, axis + 1));
    return least;
}

static ashlar_status fit(ashlar_context *context, const copy *c, ash_tiling *tiling)
{
    ashlar_array *array = test_array(context, "u32", c->shape, NULL);
    ash_binding bindings[] = {
        {"dst", array->part, ASHLAR_WRITE},
        {"src", array->part, ASHLAR_READ, c->wraps ? ASHLAR_WRAP : ASHLAR_CLAMP}};
    ashlar_reach reach = {.rank = c->shape.rank};
    ash_share share = {context->devices};
    for (int axis = 0; axis < reach.rank; axis++) {
        reach.axes[axis] = (ashlar_reach_axis){axis, c->reach[axis], c->reach[axis]};
        share.box.extent[axis] = c->shape.extent[axis];
    }
    OK(ash_binding_set_reach(&bindings[0], ASHLAR_AROUND(0), &c->shape));
    OK(ash_binding_set_reach(&bindings[1], &reach, &c->shape));
    const ash_task task = {.binding_count = 2,
                           .rank = reach.rank,
                           .box = share.box,
                           .context = context,
                           .bindings = bindings};
    ashlar_status status = ash_tiling_fit(&task, &share, c->room_bytes, tiling);
    ashlar_array_release(array);
    return status;
}

static copy draw_copy(uint64_t *seed)
{
    static const uint64_t longest[] = {0, 2000, 120, 30, 11};
    copy c = {{1 + (int)(test_random(seed) % 4)}, .wraps = test_random(seed) % 3 == 0};
    uint64_t most = longest[c.shape.rank], around = test_random(seed) % (most / 3);
    bool alike = test_random(seed) % 2;
    double least_cells = 1;
    for (int axis = 0; axis < c.shape.rank; axis++) {
        c.shape.extent[axis] = 2 + (int64_t)(test_random(seed) % most);
        c.reach[axis] = (int64_t)(alike ? around : test_random(seed) % (around + 1));
        least_cells *= fmin(2 * (double)c.reach[axis] + 1, (double)c.shape.extent[axis]);
    }
    double share = (double)(test_random(seed) % 1000) / 1000;
    c.room_bytes = 4 * (uint64_t)((least_cells + 1) *
                                  pow(2 * (double)rig_cells(c.shape) / (least_cells + 1), share));
    return c;
}

START_TEST(tiles_fit_and_move_at_most_twice_what_the_best_grid_does)
{
    ashlar_context *context = test_context(NULL);
    uint64_t seed = 1;
    for (int round = 0; round < ROUNDS; round++) {
        copy c = draw_copy(&seed);
        ash_tiling tiling;
        OK(fit(context, &c, &tiling));
        double moved = moved_by(&c, tiling.edge, tiling.threads);
        double least = least_moved(&c, (int64_t[4]){0}, 0);
        if (!(moved <= 2 * least))
            ck_abort_msg("round %d moves %g bytes, where %g would do", round, moved, least);
    }
    ashlar_context_release(context);
}
END_TEST

START_TEST(a_small_reach_gets_overlapped_slabs)
{
    ashlar_context *context = test_context(NULL);
    ash_tiling tiling;
    OK(fit(context, &(copy){{3, {256, 32, 32}}, {1, 1, 1}, .room_bytes = 1 << 19}, &tiling));
    ck_assert_int_eq(tiling.threads, ASH_TILE_THREADS);
    ck_assert_int_eq(tiling.edge[1] * tiling.edge[2], 32 * 32);
    ashlar_context_release(context);
}
END_TEST

static void count_warnings(void *user, const char *message)
{
    *(int *)user += strstr(message, "times its data") != NULL;
}

START_TEST(a_loop_of_launches_that_move_far_too_much_is_told_once)
{
    enum { EDGE = 64, BYTES = 4 * EDGE * EDGE };
    int warnings = 0;
    ashlar_context *context = test_context(ASHLAR_PARAMS(
        ashlar_context_params, .budget_bytes = 13000, .log = count_warnings, .user = &warnings));
    ashlar_array_params params = {.shape = {2, {EDGE, EDGE}}};
    OK(ashlar_pool_named(context, "host", &params.pool));
    ashlar_array *src = rig_array(context, params, NULL), *dst = rig_array(context, params, NULL);
    ashlar_kernel *kernel = rig_kernel(context, "blur");
    for (int round = 0; round < 3; round++) {
        ashlar_device_stats before = rig_stats(context, 0);
        OK(LAUNCH(
            kernel, WRITES("dst", dst),
            READS("src", src, .boundary = ASHLAR_MIRROR, .reach = ASHLAR_AROUND(round ? 23 : 5))));
        ashlar_device_stats after = rig_stats(context, 0);
        uint64_t moved = after.uploaded_bytes - before.uploaded_bytes + BYTES;
        ck_assert_uint_gt(after.tiles, before.tiles + 1);
        ck_assert_int_eq(moved > (uint64_t)20 * 2 * BYTES, round > 0);
        ck_assert_int_eq(warnings, round > 0);
    }
    ashlar_context_release(context);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("tiling");
    TCase *cases = test_case(suite, "tiling");
    tcase_add_test(cases, a_small_reach_gets_overlapped_slabs);
    TCase *large = test_case(suite, "large");
    tcase_add_test(large, tiles_fit_and_move_at_most_twice_what_the_best_grid_does);
    tcase_add_test(large, a_loop_of_launches_that_move_far_too_much_is_told_once);
    return suite;
}
