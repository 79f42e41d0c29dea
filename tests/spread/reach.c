/* The boxes that a reach gives, against cell-by-cell counts along one axis. */
#include "lib/spread/binding.h"

#include "tests/launch/rig.h"

#include <stdlib.h>

#define ROUNDS 20000
#define MOST 12

static uint64_t seed = 1;

static int below(int limit)
{
    return (int)(test_random(&seed) % (uint64_t)limit);
}

static ash_binding random_binding(void)
{
    return (ash_binding){.part.view.shape = {1, {1 + below(MOST)}},
                         .boundary = (ashlar_boundary)below(4),
                         .declared = true,
                         .axes = {{0, below(2) * below(30), below(2) * below(30), 1 + below(3),
                                   1 + below(2) * below(3)}}};
}

static int64_t centre(const ash_binding *binding, int64_t c)
{
    return c * binding->axes->scale / binding->axes->divisor;
}

START_TEST(a_need_is_the_least_box_that_holds_every_cell_read)
{
    for (int round = 0; round < ROUNDS; round++) {
        ash_binding binding = random_binding();
        int64_t extent = binding.part.view.shape.extent[0];
        ashlar_box box = {{below(MOST)}, {1 + below(MOST)}};
        ashlar_box need = ash_binding_need(&binding, &box);
        /* A read of the constant loads the nearest cell, and drops it. */
        ashlar_boundary mode =
            binding.boundary == ASHLAR_CONSTANT ? ASHLAR_CLAMP : binding.boundary;
        unsigned read = 0, held = 0;
        for (int64_t c = centre(&binding, box.origin[0]) - binding.axes->below;
             c <= centre(&binding, box.origin[0] + box.extent[0] - 1) + binding.axes->above; c++)
            read |= 1U << rig_bound(c, extent, mode);
        for (int64_t c = need.origin[0]; c < need.origin[0] + need.extent[0]; c++)
            held |= 1U << rig_bound(c, extent, ASHLAR_WRAP);
        if (read != held || need.extent[0] > extent || llabs(need.origin[0]) >= extent)
            ck_abort_msg("round %d: cells %#x are read, and %#x held", round, read, held);
    }
}
END_TEST

START_TEST(two_pieces_own_what_the_launch_may_write_and_share_nothing)
{
    for (int round = 0; round < ROUNDS; round++) {
        ash_binding binding = random_binding();
        binding.axes->divisor = 1;
        ashlar_box launch = {{below(4)}, {2 + below(MOST)}};
        int64_t cut = 1 + below((int)launch.extent[0] - 1);
        ashlar_box pieces[] = {{{launch.origin[0]}, {cut}},
                               {{launch.origin[0] + cut}, {launch.extent[0] - cut}}};
        int owners[MOST] = {0};
        for (int i = 0; i < 2; i++) {
            ashlar_box owned = ash_binding_owned(&binding, &pieces[i], &launch);
            for (int64_t c = 0; c < owned.extent[0]; c++)
                owners[owned.origin[0] + c]++;
        }
        for (int64_t c = launch.origin[0]; c < launch.origin[0] + launch.extent[0]; c++)
            for (int64_t at = 0; at < binding.part.view.shape.extent[0]; at++)
                if (at >= centre(&binding, c) - binding.axes->below &&
                    at <= centre(&binding, c) + binding.axes->above && owners[at] != 1)
                    ck_abort_msg("round %d: cell %d has %d owners", round, (int)at, owners[at]);
    }
}
END_TEST

START_TEST(confining_keeps_just_the_cells_that_stay_within)
{
    for (int round = 0; round < ROUNDS; round++) {
        ash_binding binding = random_binding();
        ashlar_box box = {{below(MOST)}, {1 + below(40)}}, kept = box;
        int64_t begin = below(20) - 5, end = begin + below(80);
        ash_binding_confine(&binding, 0, begin, end, &kept);
        for (int64_t c = box.origin[0]; c < box.origin[0] + box.extent[0]; c++)
            if ((c >= kept.origin[0] && c < kept.origin[0] + kept.extent[0]) !=
                (centre(&binding, c) - binding.axes->below >= begin &&
                 centre(&binding, c) + binding.axes->above < end))
                ck_abort_msg("round %d: cell %d is on the wrong side", round, (int)c);
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("reach");
    TCase *cases = test_case(suite, "reach");
    tcase_add_test(cases, a_need_is_the_least_box_that_holds_every_cell_read);
    tcase_add_test(cases, two_pieces_own_what_the_launch_may_write_and_share_nothing);
    tcase_add_test(cases, confining_keeps_just_the_cells_that_stay_within);
    return suite;
}
