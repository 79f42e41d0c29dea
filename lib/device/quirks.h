/* How drivers differ. */
#ifndef ASH_DEVICE_QUIRKS_H
#define ASH_DEVICE_QUIRKS_H

#include "lib/device/opencl.h"

#include <ashlar/context.h>

/* Where drivers differ in ways that their limits do not tell. */
typedef struct ash_quirks {
    bool loops_cells;        /* a walk's item should loop over many cells, as on a CPU */
    bool moves_in_loops;     /* so should a copy's or a fill's, and its vectors need no alignment */
    bool transfers_on_cores; /* there is no copy engine, so a transfer competes with kernels */
    bool prefers_wide_indexes;  /* 64 bits cost nothing, and 32, which may wrap, do not vectorise */
    bool shares_markers;        /* a failed launch fails every later command, so few need events */
    bool builds_collide;        /* processes that build one program at once break each other */
    bool rereads_includes;      /* its own cache goes by the source with its included files */
    bool aborts_without_memory; /* the host's, in its compiler or at a buffer's first use */
    cl_mem_flags buffer_flags;  /* for an ordinary buffer */
    size_t host_alignment_bytes; /* what a host pointer needs to be used in place; 0: never is */
    const char *build_options;   /* for every program, or NULL */
    /* clCreateBufferNV, where the platform has it */
    cl_mem(CL_API_CALL *create_buffer_nv)(cl_context, cl_mem_flags, cl_bitfield, size_t, void *,
                                          cl_int *);
} ash_quirks;

ashlar_status ash_quirks_find(const ashlar_device_info *info, cl_platform_id platform,
                              ash_quirks *quirks);

#endif
