/* One suite over every layout: any rank and extents, and the same indexes on host and device. */
#include "lib/base/number.h"
#include "lib/validate/probe.h"
#include "tests/layouts/cases.h"

#include <stdlib.h>

#define BIG (INT64_C(1) << 32)
#define SAMPLES 512

/* Each suits every rank. */
static const char *const specs[] = {
    "linear",  "linear:order=F",       "linear:pitch=24",  "morton",    "brick:1",
    "brick:2", "brick:2,order=morton", "overlap:2,halo=0", "indexed:2", "hilbert:2",
};

/* These need a rank of at most 4. */
static const char *const low_rank_specs[] = {
    "brick:8",          "brick:3",          "brick:5,order=morton",
    "overlap:4,halo=1", "overlap:3,halo=2", "overlap:1,halo=2",
    "indexed:7",        "hilbert",
};

#define SPEC_COUNT (int)(COUNT(specs) + COUNT(low_rank_specs))

/* NULL if that spec does not suit the rank. */
static const char *spec_at(int number, int rank)
{
    size_t i = (size_t)number;
    return i < COUNT(specs) ? specs[i] : rank <= 4 ? low_rank_specs[i - COUNT(specs)] : NULL;
}

static const ashlar_shape small_shapes[] = {
    {1, {0}},       {3, {5, 0, 7}},   {1, {1}},          {4, {1, 1, 1, 1}}, {1, {97}},
    {2, {48, 48}},  {2, {31, 37}},    {3, {7, 11, 13}},  {3, {16, 4, 8}},   {2, {1, 2003}},
    {2, {2003, 1}}, {3, {2, 509, 1}}, {4, {3, 2, 5, 2}}, {2, {65, 33}},
};

static const ashlar_shape huge_shapes[] = {
    {1, {BIG + 1}},
    {1, {5 * BIG}},
    {2, {3, BIG + 7}},
    {2, {BIG + 7, 3}},
    {2, {65536, 65536}},
    {2, {65535, 65537}},
    {3, {2048, 2048, 2048}},
    {3, {1601, 2003, 1999}},
    {3, {1024, 1024, 1024}},
    {3, {4, 1 << 20, 1 << 12}},
    {16, {4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 5, 8}},
};

/* Counts places itself, so that the suite does not rest on the validator alone. */
static void check_every_cell(const char *spec, ashlar_shape shape)
{
    ashlar_layout *layout = test_layout(spec, shape);
    uint64_t places = ashlar_layout_get_plan(layout)->cells, distinct = 0;
    uint64_t cells = ash_cell_count(shape.rank, shape.extent);
    bool *taken = test_allocate(places);
    int64_t cell[ASHLAR_MAX_RANK] = {0};
    for (uint64_t i = 0; i < cells; i++, ash_next_cell(shape.rank, shape.extent, cell)) {
        uint64_t index = ashlar_layout_index(layout, cell);
        if (index < places && !taken[index])
            distinct += taken[index] = true;
    }
    ck_assert_msg(distinct == cells && (cells || !places), "%s on %s", spec,
                  ash_format(shape.rank, shape.extent, "x").text);
    OK(ashlar_layout_validate(layout, NULL));
    free(taken);
    ashlar_layout_release(layout);
}

START_TEST(each_cell_has_its_own_place_on_awkward_extents)
{
    for (size_t i = 0; i < COUNT(small_shapes); i++)
        check_every_cell(spec_at(_i, small_shapes[i].rank), small_shapes[i]);
}
END_TEST

static ashlar_shape random_shape(int rank, uint64_t *seed)
{
    ashlar_shape shape = {rank};
    for (int axis = 0; axis < rank; axis++)
        shape.extent[axis] = 1;
    for (int i = 0; i < 6; i++) {
        int64_t *extent = &shape.extent[test_random(seed) % (uint64_t)rank];
        *extent += 1 + (int64_t)(test_random(seed) % 3);
    }
    return shape;
}

START_TEST(each_cell_has_its_own_place_at_every_rank)
{
    uint64_t seed = (uint64_t)_i;
    for (int rank = 1; rank <= ASHLAR_MAX_RANK && spec_at(_i, rank); rank++)
        check_every_cell(spec_at(_i, rank), random_shape(rank, &seed));
}
END_TEST

/* Coordinates gather at the ends and around powers of two, where arithmetic goes wrong. */
static int64_t *sample_points(const ashlar_layout_plan *plan, bool near)
{
    int rank = plan->shape.rank, width = near ? 2 * rank : rank;
    int64_t *points = test_allocate(SAMPLES * (size_t)width * sizeof *points);
    uint64_t seed = plan->cells;
    for (int row = 0; row < SAMPLES; row++)
        for (int axis = 0; axis < rank; axis++) {
            uint64_t extent = (uint64_t)plan->shape.extent[axis], dice = test_random(&seed);
            uint64_t power = UINT64_C(1) << dice / 8 % 36;
            uint64_t choices[] = {extent - 1, 0, power, power - 1, test_random(&seed)};
            points[row * width + axis] =
                (int64_t)(choices[row ? ASH_MIN(dice % 8, 4) : 0] % extent);
            if (near)
                points[row * width + rank + axis] =
                    (int64_t)(test_random(&seed) % (uint64_t)(2 * plan->halo[axis] + 1)) -
                    plan->halo[axis];
        }
    return points;
}

static void check_samples(const ashlar_layout *layout)
{
    size_t rank = (size_t)layout->plan.shape.rank;
    int64_t *points = sample_points(&layout->plan, false);
    uint64_t indexes[SAMPLES];
    size_t wrong = 0;
    for (size_t i = 0; i < SAMPLES; i++) {
        indexes[i] = ashlar_layout_index(layout, points + i * rank);
        wrong += indexes[i] >= layout->plan.cells;
        for (size_t j = 0; j < i; j++)
            wrong += indexes[i] == indexes[j] &&
                     memcmp(points + i * rank, points + j * rank, rank * sizeof *points) != 0;
    }
    ck_assert_msg(!wrong, "%s on %s", layout->spec,
                  ash_format((int)rank, layout->plan.shape.extent, "x").text);
    free(points);
}

START_TEST(sampled_cells_have_their_own_places_past_32_bits)
{
    for (size_t i = 0; i < COUNT(huge_shapes) && spec_at(_i, huge_shapes[i].rank); i++) {
        ashlar_layout *layout = test_layout(spec_at(_i, huge_shapes[i].rank), huge_shapes[i]);
        check_samples(layout);
        ashlar_layout_release(layout);
    }
}
END_TEST

/* Layouts with the same code share a function, so all of a spec's shapes take one small build. */
static void compare_on_device(ashlar_layout **layouts, int count)
{
    ashlar_context *context = test_context(NULL);
    const ashlar_layout *distinct[64];
    int numbers[64], distinct_count = 0;
    for (int i = 0; i < count; i++) {
        for (numbers[i] = 0; numbers[i] < distinct_count; numbers[i]++)
            if (distinct[numbers[i]]->digest == layouts[i]->digest)
                break;
        distinct_count += numbers[i] == distinct_count;
        distinct[numbers[i]] = layouts[i];
    }
    ashlar_kernel *kernel = NULL;
    OK(ash_probe_kernel(context, distinct, distinct_count, &kernel));
    for (int i = 0; i < count; i++)
        for (int near = 0; near <= ash_layout_has_halo(layouts[i]); near++) {
            ash_probe probe = {layouts[i], numbers[i], near, sample_points(&layouts[i]->plan, near),
                               SAMPLES};
            OK(ash_probe_compare(context, kernel, &probe));
            free(probe.points);
        }
    ashlar_context_release(context);
}

/* One of each family of device code. */
static const char *const device_specs[] = {
    "linear",    "linear:order=F,pitch=24", "morton",
    "brick:2",   "brick:2,order=morton",    "overlap:3,halo=2",
    "hilbert:2",
};

START_TEST(the_device_computes_the_hosts_indexes)
{
    ashlar_layout *layouts[64];
    int count = 0;
    uint64_t seed = 1;
    /* Huge ones first: the last layout of a kind decides whether it gets 32-bit code too. */
    for (size_t i = 0; i < COUNT(huge_shapes) + COUNT(small_shapes) + ASHLAR_MAX_RANK; i++) {
        size_t small = i - COUNT(huge_shapes);
        ashlar_shape shape = i < COUNT(huge_shapes) ? huge_shapes[i]
                             : small < COUNT(small_shapes)
                                 ? small_shapes[small]
                                 : random_shape((int)(small - COUNT(small_shapes)) + 1, &seed);
        bool wanted = shape.rank <= 5 || (shape.rank == 16 && !strstr(device_specs[_i], "halo"));
        if (wanted && ash_cell_count(shape.rank, shape.extent))
            layouts[count++] = test_layout(device_specs[_i], shape);
    }
    compare_on_device(layouts, count);
    while (count)
        ashlar_layout_release(layouts[--count]);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("conformance");
    TCase *tests = test_case(suite, "host");
    tcase_add_loop_test(tests, each_cell_has_its_own_place_on_awkward_extents, 0, SPEC_COUNT);
    tcase_add_loop_test(tests, each_cell_has_its_own_place_at_every_rank, 0, SPEC_COUNT);
    tcase_add_loop_test(tests, sampled_cells_have_their_own_places_past_32_bits, 0, SPEC_COUNT);
    tcase_add_loop_test(test_case(suite, "device"), the_device_computes_the_hosts_indexes, 0,
                        COUNT(device_specs));
    return suite;
}
