/* A variant: a user's kernel as it is compiled for one box of a piece. */
#ifndef ASH_LAUNCH_VARIANT_H
#define ASH_LAUNCH_VARIANT_H

#include "lib/codegen/levels.h"
#include "lib/launch/call.h"
#include "lib/launch/walker.h"

typedef struct ash_variant_params {
    const ash_call *call;
    const ash_piece *piece;
    ashlar_box box;
    bool narrow; /* only the segments that the box needs are passed */
    bool plain;  /* as in ash_walker */
    bool lean;   /* ...and with no zones either, which takes the fewest arguments */
    bool hinted; /* it passes the source's hints on, and does not compile if those are wrong */
    const ash_levels *levels; /* if set, these take the place of a walk */
} ash_variant_params;

typedef struct ash_variant {
    ash_variant_params params;
    ash_walker walker;
    ash_walk walk;
    ash_operand operands[ASHLAR_MAX_BINDINGS];
} ash_variant;

/* Makes each array's storage and footprint, and then the walk. */
ashlar_status ash_variant_init(ash_variant *variant, const ash_variant_params *params);

/* The cells of the piece that a binding's storage is there for. */
const ashlar_box *ash_variant_served(const ash_variant *variant, int slot);

bool ash_variant_reports(const ash_variant *variant);
bool ash_variant_is_dry(const ash_variant *variant);

/* Where wrong hints keep it from compiling, it becomes the variant without them. */
ashlar_status ash_variant_build(ash_variant *variant, ash_kernel **kernel);

/* What a launch passes beside the arrays' storage and the call's values. */
typedef struct ash_variant_extras {
    const ash_words *walk;
    cl_mem record;
    cl_mem spans[ASHLAR_MAX_BINDINGS]; /* these two are a dry run's: survey.h */
    ash_words blocks;
    size_t local_bytes; /* of levels */
} ash_variant_extras;

/* At least the bytes of its arguments. `args` is room to work in. */
size_t ash_variant_argument_bytes(const ash_variant *variant, ash_args *args);

/* Sets all arguments, in the order of the kernel's parameters. `values` gets a bit for each of the
 * first 64 that is one of the call's values. */
ashlar_status ash_variant_pass(const ash_variant *variant, const ash_kernel *kernel,
                               const ash_variant_extras *extras, ash_args *args, uint64_t *values);

#endif
