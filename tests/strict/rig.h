/* Plain OpenCL objects for the tests of the strict layer. */
#ifndef ASHLAR_TESTS_STRICT_RIG_H
#define ASHLAR_TESTS_STRICT_RIG_H

#include "tests/strict/strict.h"
#include "tests/support/support.h"

#include <CL/cl.h>

#define RIG_BYTES 16384

#define CL(call) ck_assert_int_eq((call), CL_SUCCESS)
#define REPORTED(words) rig_expect(words, __LINE__)

/* `buffer` has RIG_BYTES. The kernel copies the int `from[0]` plus 1 to `to[0]`. */
extern struct rig {
    cl_device_id device;
    cl_context context;
    cl_command_queue queue, other_queue;
    cl_mem buffer;
    cl_program program;
    cl_kernel kernel; /* (global int *to, global const int *from, local int *scratch) */
} rig;

void rig_up(strict_device device);

/* Fails if a report was not expected, or anything has leaked. */
void rig_down(void);

void rig_expect(const char *words, int line);
cl_mem rig_sub_buffer(cl_mem parent, size_t origin, size_t bytes);
void rig_set_arguments(cl_mem to, cl_mem from);
cl_int rig_launch(cl_command_queue queue, size_t global, size_t local);
cl_int rig_fill(cl_command_queue queue, cl_mem buffer, int value, cl_event wait, cl_event *event);
int rig_read(cl_command_queue queue, cl_mem buffer);
int *rig_map(cl_mem buffer, cl_map_flags flags);
void rig_unmap(cl_mem buffer, void *pointer);
cl_int rig_status(cl_event event);

#endif
