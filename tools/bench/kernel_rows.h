/* The table of kernels as users write them, which the cases `kernels` and `steps` share. */
#ifndef ASHLAR_TOOLS_BENCH_KERNEL_ROWS_H
#define ASHLAR_TOOLS_BENCH_KERNEL_ROWS_H

#include "tools/bench/bench.h"

#define KERNEL_LAYOUTS 3

typedef struct kernel_element {
    const char *type, *scalar;
    size_t scalar_bytes;
    int items; /* several make up a site of a lattice */
} kernel_element;

typedef struct kernel_size {
    int rank;
    int gpu_edge, cpu_edge, small_edge;
} kernel_size;

typedef struct kernel_row {
    const char *name;
    const char *kernel;
    const kernel_element *element;
    const kernel_size *size;
    const ashlar_reach *reach; /* of `src`; with NULL, no array declares one */
    const char *plain;         /* the kernel to run as plain OpenCL, if it is another */
    int more_inputs;           /* which are read cell by cell */
    int radius;                /* an argument, unless 0 */
} kernel_row;

/* The last has no name. */
extern const kernel_row kernel_rows[];

/* In it, -DWITH_NAME shows the kernel NAME. */
const char *kernel_row_source(const kernel_row *row);

int kernel_row_edge(const bench *rig, const kernel_row *row);

/* Whether the device has the row's type. */
bool kernel_row_runs(const bench *rig, const kernel_row *row);

/* The spec of a layout below KERNEL_LAYOUTS. */
const char *kernel_row_layout(const kernel_row *row, int number);

/* Makes the row's arrays, whose cells are unspecified: the inputs, then the output. Any radius
 * follows them in `args`. */
ashlar_status kernel_row_bind(bench *rig, const kernel_row *row, const char *layout,
                              ashlar_arg *args, size_t *arg_count);

#endif
