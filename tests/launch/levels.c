/* Several steps in one kernel, in a GPU's form and in a CPU's. */
#include "lib/launch/levels.h"
#include "lib/base/box.h"

#include "tests/launch/ways.h"
#include "tests/support/quirks.h"

#include <stdio.h>
#include <stdlib.h>

#define FIRST_STEP 1
#define CONSTANT 77
#define QUICK_SCENES 1

static int steps_in_passes, passes_dropped;

ashlar_status __real_ash_levels_launch(ash_run *run, const ash_call *call, int depth, bool *taken);
ashlar_status __wrap_ash_levels_launch(ash_run *run, const ash_call *call, int depth, bool *taken);

ashlar_status __wrap_ash_levels_launch(ash_run *run, const ash_call *call, int depth, bool *taken)
{
    ashlar_status status = __real_ash_levels_launch(run, call, depth, taken);
    steps_in_passes += *taken ? depth : 0;
    passes_dropped += !*taken;
    return status;
}

typedef struct scene {
    bool loops;
    ashlar_boundary boundary;
    ashlar_shape shape;
    const char *layout;
    int radius;
    bool diagonal;
    int depth;
    int steps;
} scene;

static ashlar_context *context_for(const scene *s)
{
    steps_in_passes = passes_dropped = 0;
    ashlar_context *context = test_context(NULL);
    test_pose_as_cpu(context, s->loops);
    return context;
}

static uint32_t *random_cells(const scene *s)
{
    uint64_t seed = 17;
    uint32_t *cells = test_allocate(rig_cells(s->shape) * sizeof *cells);
    for (size_t i = 0; i < rig_cells(s->shape); i++)
        cells[i] = (uint32_t)test_random(&seed) >> 9 | 0x3f800000; /* a float from 1 to 2 */
    return cells;
}

/* Gives the array that has the result. `other` may be NULL. */
static ashlar_array *take_steps(ashlar_context *context, ashlar_kernel *kernel, const scene *s,
                                const char *type, const uint32_t *cells, ashlar_array *other)
{
    ashlar_array_params params = {.type = ashlar_type_named(type), s->shape, s->layout};
    ashlar_array *pair[] = {rig_array(context, params, cells), rig_array(context, params, NULL)};
    const uint32_t *constant = s->boundary == ASHLAR_CONSTANT ? &(uint32_t){CONSTANT} : NULL;
    ashlar_arg args[] = {
        READS("src", pair[0], .boundary = s->boundary, .value = constant), WRITES("dst", pair[1]),
        ASHLAR_VALUE_ARG("step", "i32", &(int){FIRST_STEP}), READS("other", other)};
    const ashlar_arg plain = ASHLAR_ARG("step", FIRST_STEP);
    args[2] = s->shape.rank == 3 ? plain : args[2];
    OK(rig_launch(kernel, args, COUNT(args) - !other,
                  &(ashlar_launch_params){
                      .steps = s->steps, .swap = "src:dst", .counter = "step", .depth = s->depth}));
    return pair[s->steps % 2];
}

static uint32_t mix(const scene *s, const uint32_t *from, const int64_t *cell, uint32_t sum)
{
    int rank = s->shape.rank;
    const int64_t span[] = {2 * s->radius + 1, 2 * s->radius + 1, 2 * s->radius + 1};
    int64_t tap[ASHLAR_MAX_RANK] = {0};
    sum += (uint32_t)(cell[0] + (rank == 3 ? 3 * cell[1] : 0) + 7 * cell[rank - 1]);
    for (uint64_t i = 0; i < ash_cell_count(rank, span); i++, ash_next_cell(rank, span, tap)) {
        int64_t index = 0;
        int offsets = 0;
        for (int axis = 0; axis < rank; axis++) {
            int64_t extent = s->shape.extent[axis];
            int64_t c = rig_bound(cell[axis] + tap[axis] - s->radius, extent, s->boundary);
            index = c < 0 || index < 0 ? -1 : index * extent + c;
            offsets += tap[axis] != s->radius;
        }
        if (s->diagonal || offsets < 2)
            sum = 31 * sum + (index < 0 ? CONSTANT : from[index]);
    }
    return sum;
}

static void mix_on_host(const scene *s, uint32_t *cells)
{
    size_t count = rig_cells(s->shape);
    uint32_t *other = random_cells(s);
    uint32_t *from = test_allocate(count * sizeof *from);
    for (uint32_t step = FIRST_STEP; step < FIRST_STEP + (uint32_t)s->steps; step++) {
        memcpy(from, cells, count * sizeof *from);
        int64_t cell[ASHLAR_MAX_RANK] = {0};
        for (size_t i = 0; i < count; i++, ash_next_cell(s->shape.rank, s->shape.extent, cell))
            cells[i] = mix(s, from, cell, step + (s->shape.rank == 2 ? other[i] : 0));
    }
    free(from);
    free(other);
}

/* Between them, they have several tiles along each axis. */
static const scene scenes[] = {
    {false, ASHLAR_CONSTANT, {2, {9, 131}}, "overlap:8,halo=1", 1, false, 3, 4},
    {false, ASHLAR_CLAMP, {3, {5, 28, 60}}, "linear", 1, false, 3, 3},
    {false, ASHLAR_MIRROR, {2, {131, 254}}, "brick:4", 2, true, 2, 4},
    {false, ASHLAR_WRAP, {3, {7, 13, 15}}, "linear:order=2x0x1", 1, true, 2, 4},
    {true, ASHLAR_CLAMP, {3, {53, 7, 21}}, "brick:4", 1, true, 3, 3},
    {true, ASHLAR_WRAP, {2, {51, 2063}}, "linear", 2, false, 2, 4},
    {true, ASHLAR_MIRROR, {3, {5, 23, 1001}}, "linear", 2, false, 2, 4},
    {true, ASHLAR_CONSTANT, {3, {5, 6, 1027}}, "linear", 1, true, 3, 3},
};

START_TEST(passes_give_the_cells_of_single_steps)
{
    const scene *s = &scenes[_i];
    ashlar_context *context = context_for(s);
    char options[64];
    snprintf(options, sizeof options, "-DRADIUS=%d -DDIAGONAL=%d", s->radius, s->diagonal);
    bool flat = s->shape.rank == 2;
    ashlar_kernel *kernel =
        way_kernel(context, "launch/levels.cl", flat ? "mix_2d" : "mix_3d", options);
    uint32_t *cells = random_cells(s);
    ashlar_array *other =
        flat ? rig_array(context, (ashlar_array_params){.shape = s->shape}, cells) : NULL;
    ashlar_array *result = take_steps(context, kernel, s, "u32", cells, other);
    mix_on_host(s, cells);
    rig_expect(result, cells);
    ck_assert_int_eq(steps_in_passes, s->steps / s->depth * s->depth);
    free(cells);
    ashlar_context_release(context);
}
END_TEST

static void compare_with_single_steps(scene s, const char *name, const char *type)
{
    ashlar_context *context = context_for(&s);
    ashlar_kernel *kernel = way_kernel(context, "launch/levels.cl", name, NULL);
    uint32_t *cells = random_cells(&s);
    ashlar_array *result = take_steps(context, kernel, &s, type, cells, NULL);
    s.depth = 1;
    OK(ashlar_download(take_steps(context, kernel, &s, type, cells, NULL), cells, NULL, NULL));
    rig_expect(result, cells);
    free(cells);
    ashlar_context_release(context);
}

static const scene small = {true, ASHLAR_CLAMP, {2, {9, 300}}, .depth = 2, .steps = 5};

START_TEST(floats_have_the_bits_of_single_steps)
{
    scene s = small;
    s.loops = _i;
    compare_with_single_steps(s, "blur", "f32");
    ck_assert_int_eq(steps_in_passes, 4);
}
END_TEST

START_TEST(only_a_large_array_tries_passes_unasked)
{
    scene s = small;
    s.depth = 0;
    s.steps = 4;
    compare_with_single_steps(s, "blur", "f32");
    ck_assert_int_eq(steps_in_passes, 0);
    s.shape = (ashlar_shape){2, {2048, 2048}};
    compare_with_single_steps(s, "blur", "f32");
    ck_assert_int_eq(steps_in_passes, 4);
}
END_TEST

/* A pass of three steps takes 2.7 s or 2.95 s against a single step's 1, but for some delays. */
START_TEST(a_verdict_goes_by_the_least_time_of_a_step)
{
    ash_verdict verdict = {0};
    const double seconds[] = {90, 50, _i ? 2.7 : 2.95, 7, 8, 1, 5, 2};
    for (size_t i = 0; i < COUNT(seconds); i++) {
        ck_assert(ash_verdict_is_open(&verdict));
        ck_assert_int_eq(ash_verdict_wants_pass(&verdict), i % 2 == 0);
        ash_verdict_note(&verdict, i % 2 ? 1 : 3, seconds[i]);
    }
    ck_assert(!ash_verdict_is_open(&verdict));
    ck_assert_int_eq(ash_verdict_wants_pass(&verdict), _i);
}
END_TEST

START_TEST(a_pass_that_reads_outside_its_tile_gives_way_to_single_steps)
{
    compare_with_single_steps(small, "strays", "u32");
    ck_assert_int_eq(steps_in_passes, 2);
    ck_assert_int_eq(passes_dropped, 1);
}
END_TEST

START_TEST(a_counter_that_is_read_before_the_walk_takes_single_steps)
{
    compare_with_single_steps(small, "counts_early", "u32");
    ck_assert_int_eq(steps_in_passes + passes_dropped, 0);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("levels");
    TCase *cases = test_case(suite, "levels");
    TCase *large = test_case(suite, "large");
    tcase_add_loop_test(cases, passes_give_the_cells_of_single_steps, 0, QUICK_SCENES);
    test_add_rows(suite, large, passes_give_the_cells_of_single_steps, QUICK_SCENES, COUNT(scenes),
                  4);
    test_add_rows(suite, large, floats_have_the_bits_of_single_steps, 0, 2, 2);
    tcase_add_test(large, only_a_large_array_tries_passes_unasked);
    tcase_add_loop_test(cases, a_verdict_goes_by_the_least_time_of_a_step, 0, 2);
    tcase_add_test(cases, a_pass_that_reads_outside_its_tile_gives_way_to_single_steps);
    tcase_add_test(cases, a_counter_that_is_read_before_the_walk_takes_single_steps);
    return suite;
}
