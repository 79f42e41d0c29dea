/* A kernel's text run as plain OpenCL, which gives the figure to beat and the right result. */
#ifndef ASHLAR_TOOLS_BENCH_PLAIN_H
#define ASHLAR_TOOLS_BENCH_PLAIN_H

#include "tools/bench/bench.h"

#define PLAIN_MOST_INPUTS 3

/* The arrays of a job have one element and one shape, whose extents are all `edge`. */
typedef struct plain_job {
    const char *source; /* in which -DWITH_NAME shows the kernel NAME */
    const char *kernel; /* takes the inputs, the output, and `radius` unless that is 0 */
    const char *scalar; /* as OpenCL C calls it */
    size_t scalar_bytes;
    int items; /* scalars in a cell; several make up the field `f` of a struct */
    int rank;  /* 2 to 4 */
    int edge;
    int inputs;
    int radius;
} plain_job;

typedef struct plain {
    bench *rig;
    plain_job job;
    cl_kernel kernel;
    cl_mem buffers[PLAIN_MOST_INPUTS + 1]; /* the inputs, then the output */
    cl_mem wrong;                          /* a counter */
    ashlar_kernel *exchange;
    double ratio; /* of copy */
} plain;

/* Makes random inputs, and runs and times the job, unless it is the one that was run last. */
ashlar_status plain_measure(plain *self, const plain_job *job);
void plain_clear(plain *self);

/* The bytes that the job must read plus those that it writes. */
double plain_bytes(const plain *self);

/* Sets an array to one of the inputs. */
ashlar_status plain_give_input(plain *self, int input, ashlar_array *array);

/* Fails unless an array equals the output. */
ashlar_status plain_check(plain *self, ashlar_array *array);

#endif
