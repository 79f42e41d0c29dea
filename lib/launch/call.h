/* A call: a launch's parameters, checked and copied. */
#ifndef ASH_LAUNCH_CALL_H
#define ASH_LAUNCH_CALL_H

#include "lib/launch/kernel.h"
#include "lib/pool/command.h"
#include "lib/spread/spread.h"

/* An argument that is no array. */
typedef struct ash_value {
    char name[ASHLAR_MAX_NAME + 1];
    cl_kernel_arg_address_qualifier space;
    const ashlar_type *type; /* NULL unless the space is private */
    const void *data;        /* the value as the kernel takes it, or a retained cl_mem's address */
    size_t bytes;
    bool converts; /* to its parameter's type */
    bool counts;
    uint64_t last; /* the bits that a counter has in the last step, which must convert too */
} ash_value;

/* Where the first piece of a call to be planned leaves its traversal. */
typedef struct ash_inquiry {
    atomic_bool answered;
    ashlar_traversal *traversal;
} ash_inquiry;

/* Plain values that planning reads, beside the task's. A memo compares them as bytes. */
typedef struct ash_call_plan {
    ashlar_traversal traversal;
    ash_range range; /* for a kernel with no a_FOREACH */
} ash_call_plan;

/* What makes a call stand for several launches. */
typedef struct ash_stepping {
    int64_t count; /* at least 1 */
    int depth;     /* 0 unless the user has fixed it */
    int counter;   /* among the values, or -1 */
    /* For each binding, the one whose array it takes after a step, or -1 if it keeps its own. It
     * is a permutation, and may have cycles of more than two. */
    int8_t partner[ASHLAR_MAX_BINDINGS];
} ash_stepping;

/* It is one allocation, and does not change while it is submitted. */
typedef struct ash_call {
    ash_job job;
    ashlar_kernel *kernel;
    ash_prepared *home; /* if set, the kernel keeps it for another launch */
    ash_task task;      /* its bindings are in the order of the source's arrays */
    ash_call_plan plan;
    ash_stepping stepping;
    bool checked;
    ash_inquiry *inquiry; /* if set, the call is only planned */
    ash_use *uses;
    const void **constants; /* of `constant` boundaries, as kernels take them */
    ash_value *values;
    size_t value_count;
} ash_call;

/* A blocking ashlar_launch() that other processes make too. */
ashlar_status ash_launch_with(ashlar_kernel *kernel, const ashlar_launch_params *params,
                              ash_remote *remote);

#endif
