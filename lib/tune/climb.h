/* Choosing which traversal of a launch to time next, from the times so far. It needs no device. */
#ifndef ASH_TUNE_CLIMB_H
#define ASH_TUNE_CLIMB_H

#include <ashlar/kernel.h>

#define ASH_CLIMB_AXES 3

/* How far a climb goes. Each includes those before it. */
typedef enum ash_effort {
    ASH_EFFORT_NONE,   /* only the start */
    ASH_EFFORT_GROUPS, /* other work-groups, which need no build */
    ASH_EFFORT_CELLS,  /* other cells an item, which do */
    ASH_EFFORT_ALL     /* every combination in a fixed range, whatever the times say */
} ash_effort;

typedef struct ash_attempt {
    ashlar_traversal traversal;
    double seconds; /* infinite if it failed */
} ash_attempt;

/* All zeros has nothing to vary. The owner frees `attempts`. */
typedef struct ash_climb {
    ashlar_traversal start; /* with no zeros within the rank */
    int axis_count;
    int axes[ASH_CLIMB_AXES]; /* those that vary */
    int64_t extent[ASH_CLIMB_AXES];
    bool tiles; /* whether one item loops over a tile, which is staged if it is given as `cells` */
    ash_attempt *attempts;
    size_t count, best;
} ash_climb;

ash_climb ash_climb_begin(const ashlar_traversal *start, const ashlar_shape *shape, bool tiles);

/* Finds a traversal still to try, else gives false and the best. `hint` did well elsewhere. */
bool ash_climb_next(const ash_climb *climb, ash_effort effort, const ashlar_traversal *hint,
                    ashlar_traversal *next);

ashlar_status ash_climb_record(ash_climb *climb, const ashlar_traversal *traversal, double seconds);

/* Whether an attempt had these cells. */
bool ash_climb_is_built(const ash_climb *climb, const ashlar_traversal *traversal);

const ashlar_traversal *ash_climb_best(const ash_climb *climb);

#endif
