/* Choosing and planning the walk by numbers (lib/codegen/numbering.h) over a box of some places. */
#ifndef ASH_LAUNCH_WALK_NUMBERS_H
#define ASH_LAUNCH_WALK_NUMBERS_H

#include "lib/array/array.h"
#include "lib/codegen/numbering.h"
#include "lib/pool/command.h"

#include <ashlar/kernel.h>

/* What a kernel asks of the walk. */
typedef struct ash_numbering_needs {
    bool row_major;   /* cells must be numbered in that order */
    bool coordinates; /* it uses them */
    bool wide_coordinates;
    bool lanes_apart; /* it has a total for each lane, which a compiler can then keep in vectors */
    bool one_run;     /* an item of a group is to take just one */
    uint16_t reduced; /* as in ash_numbering */
    uint32_t single;  /* likewise */
    size_t value_bytes;
} ash_numbering_needs;

typedef struct ash_numbered {
    ash_numbering form;
    const ash_device *device;
    ashlar_shape shape; /* of which `box` is a part */
    ashlar_box box;
    ashlar_box grid;  /* its first corner, and its extents in blocks */
    uint64_t numbers; /* 0 if the box has no cells */
    int64_t first[ASHLAR_MAX_BINDINGS];
} ash_numbered;

/* Fills in a walk that has its device, shape and box, and is zeros otherwise. */
void ash_numbered_choose(ash_numbered *walk, const ash_place *places, int count,
                         const ash_numbering_needs *needs);

/* The items of a kernel's groups. */
size_t ash_numbered_items(const ash_numbered *walk, const ash_kernel *kernel);

/* Appends the plan_t for at most `most_units` units, and gives their number. */
size_t ash_numbered_pass(const ash_numbered *walk, uint64_t most_units, ash_args *args);

/* Appends the ashlar_shares_t for at most `*slices`, sets their number, and gives that of groups.
 */
size_t ash_numbered_pass_shares(const ash_numbered *walk, size_t items, uint64_t *slices,
                                ash_args *args);

#endif
