/* A variant: a user's kernel as it is compiled for one piece's arrays. */
#ifndef ASH_LAUNCH_VARIANT_H
#define ASH_LAUNCH_VARIANT_H

#include "lib/array/operand.h"
#include "lib/codegen/walk.h"
#include "lib/launch/call.h"

typedef struct ash_variant {
    const ash_call *call;
    ashlar_box box;
    ash_walk_form walk;
    ash_words walk_words;
    cl_mem faults; /* in checked mode */
    ash_operand operands[ASHLAR_MAX_BINDINGS];
} ash_variant;

/* Sets the call, the box and the operands, with all their segments and no flags of a walk. */
void ash_variant_init(ash_variant *variant, const ash_call *call, const ash_piece *piece,
                      const ashlar_box *box);

ashlar_status ash_variant_build(const ash_variant *variant, ash_device *device,
                                ash_kernel **kernel);

/* Appends the arguments of one binding's a_PARAM. */
void ash_variant_pass_array(const ash_variant *variant, int slot, ash_args *args);

/* Sets all arguments, in the order of the kernel's parameters. `values` gets a bit for each of the
 * first 64 that is one of the call's values. */
ashlar_status ash_variant_pass(const ash_variant *variant, const ash_kernel *kernel, ash_args *args,
                               uint64_t *values);

#endif
