/* Choosing how a_FOREACH shares out cells, and the launch that does so. */
#ifndef ASH_LAUNCH_TRAVERSAL_H
#define ASH_LAUNCH_TRAVERSAL_H

#include "lib/array/operand.h"
#include "lib/codegen/walk.h"
#include "lib/launch/kernel.h"
#include "lib/spread/binding.h"

/* What the choice is made from. */
typedef struct ash_walker {
    const ash_device *device;
    const ash_source *source;
    const ash_binding *bindings; /* these and the operands are in the source's order */
    ash_operand *operands;
    const ashlar_traversal *wanted;
    const ashlar_box *box;
    ashlar_traversal *taken; /* if set, ash_walk_plan() tells there what it did */
} ash_walker;

/* Refuses a traversal that no device could take. */
ashlar_status ash_traversal_check(const ashlar_traversal *traversal, int rank);

/* Settles what the walk is compiled for, and sets the operands' flags that go with it. */
ashlar_status ash_walk_choose(const ash_walker *walker, ash_walk_form *walk);

/* Shapes the work-groups, and gives the walk's argument and the range. Sets `*fits` to false if
 * the box has too many groups for one launch. */
ashlar_status ash_walk_plan(const ash_walker *walker, const ash_walk_form *walk,
                            const ash_kernel *kernel, ash_words *words, ash_range *range,
                            bool *fits);

#endif
