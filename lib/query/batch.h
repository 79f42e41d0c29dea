/* Batches: the boxes of a piece that one launch of a query's kernel takes. */
#ifndef ASH_QUERY_BATCH_H
#define ASH_QUERY_BATCH_H

#include "lib/array/operand.h"
#include "lib/launch/walk_numbers.h"
#include "lib/query/pipeline.h"

typedef struct ash_batch {
    ash_run *run;
    const ash_request *request;
    ash_device *device;
    ash_numbered walk;
    int operand_count;
    ash_operand operands[ASHLAR_MAX_BINDINGS]; /* the inputs, and maybe the array `out` */
    ash_args args;
} ash_batch;

/* How a query ends. */
typedef struct ash_ending {
    /* Writes the kernels that follow batch.cl, with its terms and the walk's. */
    void (*emit)(ashlar_text *text, ash_template *terms, const ash_batch *batch);
    ashlar_status (*run)(ash_batch *batch, void *user);
    bool row_major; /* these three as in ash_numbering_needs */
    bool lanes_apart;
    bool one_run;
} ash_ending;

/* Runs an ending on each batch of a piece, in row-major order. The piece's bindings are the
 * request's inputs and maybe `out`. A piece with no cells is one batch. */
ashlar_status ash_run_batches(ash_run *run, const ash_request *request, const ash_piece *piece,
                              int binding_count, const ash_ending *ending, void *user);

/* Makes a place with coordinates of its own the array `out`, of which a box is written. */
void ash_batch_add_output(ash_batch *batch, const ash_place *place, const ashlar_box *touched);

ashlar_status ash_batch_build(const ash_batch *batch, const ash_ending *ending, const char *name,
                              ash_kernel **kernel);

/* Sets `args` to PARAMS for at most `most_units` units, and gives their number. The units are the
 * same for every kernel of a batch. */
size_t ash_batch_pass(ash_batch *batch, uint64_t most_units);

/* Launches so many groups, with `args`. */
ashlar_status ash_batch_launch(ash_batch *batch, ash_kernel *kernel, size_t groups);

#endif
