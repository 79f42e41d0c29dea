/* Batches: the boxes of a piece that one launch of a query's kernel takes. */
#ifndef ASH_QUERY_BATCH_H
#define ASH_QUERY_BATCH_H

#include "lib/array/operand.h"
#include "lib/query/pipeline.h"

/* What a batch's kernels are compiled for, beside its operands. It has no padding. */
typedef struct ash_batch_form {
    uint8_t order[ASHLAR_MAX_RANK]; /* of the cells' numbers: axes, slowest first */
    uint8_t operand_count;
    uint8_t lanes;
    bool flat;    /* a cell's number is its index in every operand, less that operand's first */
    bool aligned; /* those firsts are multiples of 4 */
    bool wide_numbers;
    bool loops;
    uint16_t group_items; /* the most */
    uint64_t depth;       /* runs that an item loads at once */
} ash_batch_form;

typedef struct ash_batch {
    ash_run *run;
    const ash_request *request;
    ash_device *device;
    ashlar_box box;
    uint64_t cells;
    ash_batch_form form;
    ash_operand operands[ASHLAR_MAX_BINDINGS]; /* the inputs, and maybe the array `out` */
    int64_t first[ASHLAR_MAX_BINDINGS];
    ash_args args;
} ash_batch;

/* How a query ends: the kernels that follow batch.cl. */
typedef struct ash_ending {
    const char *source;
    void (*add_terms)(ash_template *terms, const ash_batch *batch); /* may be NULL */
    bool row_major; /* whether cells must be numbered in that order */
    int cpu_lanes;  /* of a flat batch */
    ashlar_status (*run)(ash_batch *batch, void *user);
    bool one_run; /* whether a GPU's item is to take just one */
} ash_ending;

/* Runs an ending on each batch of a piece, in row-major order. The piece's bindings are the
 * request's inputs and maybe `out`. A piece with no cells is one batch. */
ashlar_status ash_run_batches(ash_run *run, const ash_request *request, const ash_piece *piece,
                              int binding_count, const ash_ending *ending, void *user);

/* Makes a place with coordinates of its own the array `out`, of which a box is written. */
void ash_batch_add_output(ash_batch *batch, const ash_place *place, const ashlar_box *touched);

ashlar_status ash_batch_build(const ash_batch *batch, const ash_ending *ending, const char *name,
                              ash_kernel **kernel);

/* The items of a kernel's groups. */
size_t ash_batch_items(const ash_batch *batch, const ash_kernel *kernel);

/* Sets `args` to PARAMS for at most `most_units` units, and gives their number. The units are the
 * same for every kernel of a batch. */
size_t ash_batch_pass(ash_batch *batch, uint64_t most_units);

/* Launches a group for each unit, with `args`. */
ashlar_status ash_batch_launch(ash_batch *batch, ash_kernel *kernel, size_t units);

#endif
