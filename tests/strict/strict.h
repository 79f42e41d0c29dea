/* The strict layer's controls, for tests that link it. Others get it through OPENCL_LAYERS. */
#ifndef ASHLAR_TESTS_STRICT_H
#define ASHLAR_TESTS_STRICT_H

#include <ashlar/base.h>

/* What to make of the real device. A zero leaves that property alone. */
typedef struct strict_device {
    /* A GPU with memory of its own: host pointers and maps are copies, nothing starts until it
     * is flushed, and a buffer takes its memory when a command first uses it. */
    bool discrete;
    /* It offers cl_khr_gl_sharing, imports file descriptors, and has a stand-in for CUDA. */
    bool shares;
    uint64_t memory_bytes;
    uint64_t max_alloc_bytes;
    uint64_t local_bytes;
    size_t argument_bytes;
    size_t group_items;
    unsigned alignment_bytes;
    unsigned address_bits;
    size_t item_sizes;   /* the most that a work-group has along each dimension */
    bool claims_unified; /* a discrete device reports unified memory, and still copies */
    bool lacks_f64;
    bool lacks_clang; /* its compiler has OpenCL C 1.2 alone */
    bool is_rusticl;  /* it has that platform's name, and cannot be trusted with always_inline */
} strict_device;

/* What ASHLAR_STRICT=discrete selects: the least that OpenCL promises, in most respects. */
#define STRICT_LEAST \
    .discrete = true, .memory_bytes = 2048ULL << 20, .max_alloc_bytes = 128 << 20, \
    .local_bytes = 32 << 10, .argument_bytes = 1024, .group_items = 256, .alignment_bytes = 4096
#define STRICT_DISCRETE ((strict_device){STRICT_LEAST, .shares = true})

/* What ASHLAR_STRICT=mobile selects: the same, with the liberties that phones' GPUs take. */
#define STRICT_MOBILE \
    ((strict_device){STRICT_LEAST, .item_sizes = 64, .claims_unified = true, .lacks_f64 = true})

/* The UUID of a device that `shares`. */
#define STRICT_UUID "the strict layer"

/* Has the loader use the layer, before the process's first OpenCL call; false if it does not. */
ASHLAR_API bool strict_start(strict_device device);

/* Ends the program as skipped if the loader takes no layers, as that of CUDA's toolkit does not. */
ASHLAR_API void strict_skip_without_layers(void);

/* The same, and also if an OpenCL driver loads CUDA's real one, which leaves no room for a
 * stand-in. */
ASHLAR_API void strict_skip_without_stand_in(void);

/* From now on a broken rule is kept for strict_take_report(), and does not abort. */
ASHLAR_API void strict_keep_reports(void);

/* The first report since the last call, or "". */
ASHLAR_API const char *strict_take_report(void);

/* Reports the OpenCL objects that are still held, as also happens when the process exits. */
ASHLAR_API void strict_check_leaks(void);

typedef enum strict_fault {
    STRICT_CALL,    /* a call returns an error; retaining and releasing never do */
    STRICT_COMMAND, /* a command is accepted, and fails instead of running */
    STRICT_DEVICE   /* so does every later command in its cl_context */
} strict_fault;

/* Plans a fault for the `nth` call or command from now; 0 plans none, and mends a lost device. */
ASHLAR_API void strict_fail(strict_fault fault, long nth);

/* The call that the planned fault has hit, or NULL. */
ASHLAR_API const char *strict_failed_call(void);

/* Another program takes all of a discrete device's free memory but `bytes`. */
ASHLAR_API void strict_leave_memory(uint64_t bytes);

#endif
