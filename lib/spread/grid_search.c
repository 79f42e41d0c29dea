/* Searching the grids of equal boxes for the cheapest that fits, by trading edge against edge. */
#include "lib/spread/grid_search.h"

#include "lib/base/number.h"

#include <math.h>
#include <string.h>

/* A round of trades that leaves more than this share of the cost is the last. */
#define SETTLED 0.99
#define MOST_SETS 63U /* of axes to cut; past these, only the first so many axes are tried */

typedef struct grid {
    int64_t edge[ASHLAR_MAX_RANK];
    double cost;
} grid;

/* The shortest edge that makes no more boxes than this one. */
static int64_t even_edge(int64_t extent, int64_t edge)
{
    return ash_ceil_divide(extent, ash_ceil_divide(extent, edge));
}

/* About three quarters of an edge; 0 after 1. */
static int64_t shorter_edge(int64_t extent, int64_t edge)
{
    return edge > 1 ? even_edge(extent, edge - ash_ceil_divide(edge, 4)) : 0;
}

/* Makes one edge as long as fits, and returns whether any length does. */
static bool stretch(const ash_grid_problem *problem, int64_t *edge, int axis)
{
    int64_t fitting = 0;
    int64_t too_long = edge[axis] = problem->extent[axis];
    if (problem->fits(edge, problem->user))
        return true;
    while (too_long - fitting > 1) {
        edge[axis] = fitting ? fitting + (too_long - fitting) / 2 : 1;
        *(problem->fits(edge, problem->user) ? &fitting : &too_long) = edge[axis];
    }
    edge[axis] = even_edge(problem->extent[axis], ASH_MAX(fitting, 1));
    return fitting > 0;
}

static void try_stretched(const ash_grid_problem *problem, grid trial, int axis, grid *best)
{
    if (best->cost <= problem->good_cost || !stretch(problem, trial.edge, axis))
        return;
    trial.cost = problem->cost(trial.edge, problem->user);
    if (trial.cost < best->cost)
        *best = trial;
}

/* Tries the whole range of one edge, since a reach makes the cost far from convex. */
static void trade(const ash_grid_problem *problem, int given, int stretched, grid *best)
{
    grid trial = *best;
    int64_t extent = problem->extent[given];
    for (int64_t edge = extent; edge > 0; edge = shorter_edge(extent, edge)) {
        trial.edge[given] = edge;
        try_stretched(problem, trial, stretched, best);
    }
}

static void settle(const ash_grid_problem *problem, grid *best)
{
    for (double before = NAN; !(best->cost >= before * SETTLED);) {
        before = best->cost;
        for (int i = 0; i < problem->axis_count; i++)
            for (int k = 0; k < i; k++)
                trade(problem, problem->axes[i], problem->axes[k], best);
    }
}

/* Cuts just the axes of a set, which has a bit for each of `axes`, into boxes near to cubes. */
static void try_cubes(const ash_grid_problem *problem, unsigned set, grid *best)
{
    grid trial = {0};
    memcpy(trial.edge, problem->extent, sizeof trial.edge);
    int longest = -1;
    while (longest < 0 || (trial.edge[longest] > 1 && !problem->fits(trial.edge, problem->user))) {
        if (longest >= 0)
            trial.edge[longest] = shorter_edge(problem->extent[longest], trial.edge[longest]);
        for (int i = 0; i < problem->axis_count; i++)
            if ((set >> i & 1) &&
                (longest < 0 || trial.edge[problem->axes[i]] > trial.edge[longest]))
                longest = problem->axes[i];
    }
    for (int i = 0; i < problem->axis_count; i++)
        if (set >> i & 1)
            try_stretched(problem, trial, problem->axes[i], best);
}

double ash_grid_search(const ash_grid_problem *problem, int64_t *edge)
{
    grid best = {.cost = INFINITY};
    memcpy(best.edge, problem->extent, sizeof best.edge);
    for (int i = 0; i < problem->axis_count; i++)
        best.edge[problem->axes[i]] = 1;
    /* An axis that is left whole has no halo, which no trade of two edges need come upon. */
    unsigned all = (1U << problem->axis_count) - 1;
    for (unsigned set = 1; set <= all && best.cost > problem->good_cost;
         set = set < MOST_SETS ? set + 1 : 2 * set + 1)
        try_cubes(problem, set, &best);
    settle(problem, &best);
    memcpy(edge, best.edge, (size_t)problem->rank * sizeof *edge);
    return best.cost;
}
