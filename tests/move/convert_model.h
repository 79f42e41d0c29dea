/* Moves on a device, checked byte for byte against the same moves made on the host. */
#ifndef ASHLAR_TESTS_MOVE_CONVERT_MODEL_H
#define ASHLAR_TESTS_MOVE_CONVERT_MODEL_H

#include "tests/support/support.h"

/* An array, and the view of it that a move uses. */
typedef struct model_side {
    const char *layout;
    ashlar_shape shape; /* by default, the other side's */
    ashlar_box box;     /* by default, all */
    int64_t step[ASHLAR_MAX_RANK];
    int rank;
    int axes[ASHLAR_MAX_RANK];
    bool sparse; /* every third brick of `indexed:4` is absent */
} model_side;

typedef enum model_path {
    MODEL_COPY,  /* whichever the library chooses */
    MODEL_TILES, /* which must take the move */
    MODEL_CELLS,
    MODEL_FILL,
    MODEL_REFRESH
} model_path;

typedef struct model_move {
    /* A built-in type, or a struct's fields as in "{u8 f32*3}", which are packed. */
    const char *type;
    model_side from;
    model_side to;
    uint64_t max_alloc_bytes;
} model_move;

/*
 * Makes a move between arrays of random bytes, with the kernels for a CPU if `loops`, else with
 * those for a GPU. Cells outside the move must not change; nor must padding, unless the whole
 * array is written. Gives the number of programs that the move needed.
 */
uint64_t model_check(const model_move *move, model_path path, bool loops);

/* The same in a context of the caller's, whose quirks are left as they are. */
void model_check_in(ashlar_context *context, const model_move *move, model_path path);

uint64_t model_programs(ashlar_context *context);

#endif
