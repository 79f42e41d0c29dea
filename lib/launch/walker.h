/* What a walk is chosen from, and the table that each kind of walk fills in. */
#ifndef ASH_LAUNCH_WALKER_H
#define ASH_LAUNCH_WALKER_H

#include "lib/array/operand.h"
#include "lib/codegen/words.h"
#include "lib/source/summary.h"

/* The most for any one number of an ashlar_traversal. */
#define ASH_MAX_TRAVERSAL_EDGE 65536
/* From here on, a zone is so wide along an axis that it decides the shape of a GPU's items. */
#define ASH_WIDE_SPAN 4

typedef struct ash_walker {
    const ash_device *device;
    int count;
    int driver;
    const ash_operand *operands; /* with their storage and footprints */
    const ash_source_array *arrays;
    ash_body_hints body;
    const ashlar_traversal *wanted;
    const ashlar_box *box;
    bool plain;   /* each cell on its own, and straight from storage */
    bool guesses; /* a route may be one that does not compile if the hints are wrong */
} ash_walker;

/* A walk over one box. */
typedef struct ash_walk_launch {
    ash_words argument;
    ash_range range;
    bool fits; /* false if the box has too many groups for one launch */
    ashlar_traversal taken;
} ash_walk_launch;

/* How a kind of walk takes numbered cells: see walk_numbers.h. */
typedef struct ash_numbering_rules {
    int group_items;
    int lanes; /* these three as in ash_numbering */
    int depth;
    int strip;
    int row_bits;        /* of a block, where the layout has no tiles */
    int busy_items;      /* that keep a compute unit busy to the end of a launch */
    uint64_t unit_cells; /* the least that a group takes */
    bool aligns;         /* whether the compiler must know a vector's alignment to load it whole */
} ash_numbering_rules;

typedef struct ash_walk_table {
    ash_walk_kind kind;
    /* From this size on, launches that each lie within one segment are worth their number. */
    uint64_t halved_cells;
    /* Fills in a walk that has its kind, rank, width and order, and a zeroed route for each array.
     */
    ashlar_status (*choose)(const ash_walker *walker, ash_walk *walk, ash_route *routes);
    /* Lays the groups over a box. None of this is compiled in. */
    ashlar_status (*plan)(const ash_walker *walker, const ash_walk *walk, const ash_kernel *kernel,
                          ash_walk_launch *launch);
    ash_numbering_rules numbering;
    const struct ash_march *march; /* for several steps in one kernel: levels_tile.h */
    /* What an exchange of halos costs, in bytes that a kernel could have moved meanwhile. */
    double exchange_bytes;
    double kernel_cost; /* of a kernel's byte, in bytes of a transfer */
} ash_walk_table;

/* Groups, or tiles, lie on a grid that starts at cell 0, and so match the layout's own tiles. */
typedef struct ash_group_grid {
    int64_t edge[ASHLAR_MAX_RANK]; /* in cells */
    int64_t first[ASHLAR_MAX_RANK];
    int64_t count[ASHLAR_MAX_RANK];
    uint64_t total;
} ash_group_grid;

/* Fills in a grid that has its edges. */
void ash_group_grid_lay(ash_group_grid *grid, int rank, const ashlar_box *box);

/* Starts a walk's argument. */
void ash_group_grid_pass(const ash_group_grid *grid, const ash_walk *walk, const ashlar_box *box,
                         ash_words *argument);

/* The product of a walk's `cells`, up to 2^32 - 1. */
uint64_t ash_walk_cells(const ash_walk *walk);

static inline bool ash_has_any(const int *numbers, int rank)
{
    bool any = false;
    for (int axis = 0; axis < rank; axis++)
        any |= numbers[axis] != 0;
    return any;
}

static inline const ashlar_layout_plan *ash_operand_plan(const ash_operand *operand)
{
    return &operand->place.shard->layout->plan;
}

static inline bool ash_operand_is_strided(const ash_operand *operand)
{
    return ash_operand_plan(operand)->traits & ASHLAR_LAYOUT_STRIDED;
}

/* The view's axis that is the storage's fastest, if it has no steps and wraps nowhere; else -1. */
int ash_operand_row(const ash_operand *operand);

/* The axes along which an array has the cells that are the walk's own. */
uint16_t ash_walker_covered(const ash_walker *walker, int slot);

/* Whether a_SET may hold an array's values back. */
bool ash_walker_may_hold(const ash_walker *walker, const ash_walk *walk, int slot);

/* Whether a_NEAR may use the layout's own copies. */
bool ash_walker_may_use_copies(const ash_walker *walker, int slot);

/* Whether loops that stay loops lead away from the cell, as a ray does and a radius does not. */
bool ash_walker_roams(const ash_walker *walker);

#endif
