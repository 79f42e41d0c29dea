/* Searching the grids of equal boxes for the cheapest that fits. It knows nothing of arrays. */
#ifndef ASH_SPREAD_GRID_SEARCH_H
#define ASH_SPREAD_GRID_SEARCH_H

#include <ashlar/base.h>

typedef struct ash_grid_problem {
    int rank;
    int64_t extent[ASHLAR_MAX_RANK]; /* each at least 1 */
    int axis_count;                  /* at least 1 */
    int axes[ASHLAR_MAX_RANK];       /* those that may be cut; among equals the first is */
    /* If an edge that is not the whole extent fits, so must a shorter one. */
    bool (*fits)(const int64_t *edge, const void *user);
    double (*cost)(const int64_t *edge, const void *user);
    const void *user;
    double good_cost; /* the search ends with any grid that costs no more */
} ash_grid_problem;

/* Gives the cost of the edges that it finds. If none fit, that is INFINITY and they are the least
 * possible. */
double ash_grid_search(const ash_grid_problem *problem, int64_t *edge);

#endif
