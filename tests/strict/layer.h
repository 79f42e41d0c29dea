/* What the parts of the strict layer share: a record for each OpenCL object, and commands. */
#ifndef ASHLAR_TESTS_STRICT_LAYER_H
#define ASHLAR_TESTS_STRICT_LAYER_H

#include "tests/strict/strict.h"

#include <CL/cl_layer.h>
#include <pthread.h>

extern cl_icd_dispatch driver;
extern strict_device pretended;

/* Guards every record. It is not held across calls in which a driver may run callbacks. */
void lock(void);
void unlock(void);

/* Reports a broken rule, and gives the code that its call returns if reports are kept. */
cl_int report(const char *format, ...) ASHLAR_PRINTF(1, 2);

/* Never NULL; what is new is zeroed. */
void *grow(void *memory, size_t old_bytes, size_t new_bytes);

/* Counts a call, and gives the error that is planned for it, if any. */
cl_int injected(const char *call);
bool command_fails(const char *call, cl_context context);

#define TRY(call) \
    do { \
        cl_int tried_ = (call); \
        if (tried_ != CL_SUCCESS) \
            return tried_; \
    } while (0)

/* Stores a code where the caller wants it, and tells whether it is an error. */
bool refused(cl_int code, cl_int *result);

/* Answers a clGet...Info query. */
cl_int answer(const void *value, size_t bytes, size_t room, void *to, size_t *needed);

typedef enum record_kind { CONTEXT, QUEUE, BUFFER, PROGRAM, KERNEL, EVENT } record_kind;

/* The head of every record. A record outlives its handle for as long as it has children. */
typedef struct record {
    struct record *next;
    struct record *parent;
    void *handle;
    record_kind kind;
    uint64_t serial; /* tells a new object from an old one at the same address */
    long references;
    long children;
    void (*clear)(struct record *record);
} record;

/* These need the lock. record_find() gives NULL, and record_need() reports, for a dead handle. */
void *record_add(record_kind kind, void *handle, size_t bytes, void *parent);
void *record_find(record_kind kind, const void *handle);
void *record_need(record_kind kind, const void *handle, const char *call);
void record_collect(record *unused);

/* record_need() for a caller that does not hold the lock. */
void *look_up(record_kind kind, const void *handle, const char *call);

/* A vector clock: how many commands of each of a context's queues come before some point. */
typedef struct ticks {
    size_t count;
    uint64_t *of_queue;
} ticks;

typedef struct context_record {
    record head;
    size_t queue_count;
    ticks synchronised; /* what the host has waited for */
    ticks polled;       /* what it has only seen to be complete */
    long awaited_user_events;
    cl_context_properties gl_context; /* that it was made from, or 0 */
} context_record;

context_record *context_of(void *child);

typedef struct queue_record {
    record head;
    pthread_mutex_t enqueueing;
    cl_device_id device;
    size_t index;
    ticks last;
    uint64_t flushed;
    cl_event gate;   /* holds back what is not flushed */
    bool unknowable; /* it has waited for a user event, behind which the host may do anything */
} queue_record;

typedef struct event_record {
    record head; /* the parent of a user event is its context */
    ticks after;
    bool failed;
    bool unset;
    bool awaited;
} event_record;

/* A command's or a mapping's claim on a range of a buffer that is no sub-buffer. */
typedef struct claim {
    struct claim *next;
    const char *call;
    size_t begin, end;
    bool writes;
    size_t queue;
    uint64_t tick;
    /* For a mapping: */
    cl_mem buffer;
    char *pointer;
    size_t offset, bytes;
    bool excused; /* a planned fault hit the map or its unmap */
} claim;

typedef struct buffer_record {
    record head;
    struct buffer_record *root;
    size_t origin, bytes;
    cl_mem_flags flags;
    char *shadow; /* on a discrete device, where maps of the root appear */
    bool committed;
    bool borrowed, given_back; /* it is another API's; and is not acquired */
    claim *commands;
    claim *mappings;
} buffer_record;

typedef struct use {
    cl_mem buffer;
    bool writes;
} use;

typedef struct command {
    const char *call;
    cl_command_queue queue;
    cl_uint wait_count;
    const cl_event *waits;
    cl_event *event;
    bool blocking;
    bool maps; /* a map or an unmap, which takes effect even if it is to fail */
    const use *uses;
    size_t use_count;
    /* Set by command_begin(): */
    queue_record *on;
    ticks after;
    cl_event *gated_waits;
    cl_event made;
    bool fails;
} command;

/* The arguments that end every clEnqueue function, for a command that has begun. */
#define WAITS(c) (c).wait_count, (c).waits, &(c).made

cl_int command_begin(command *c);
cl_int command_end(command *c, cl_int code);

/* Checks a command, makes the driver's non-blocking `call` unless it is to fail, and records it. */
#define RUN(c, call) \
    do { \
        TRY(command_begin(&(c))); \
        return command_end(&(c), (c).fails && !(c).maps ? enqueue_nothing(&(c)) : (call)); \
    } while (0)

cl_int enqueue_nothing(command *c);

/* These need the lock. */
uint64_t ticks_get(const ticks *clock, size_t queue);
void ticks_merge(ticks *into, const ticks *from);
buffer_record *add_buffer(cl_mem handle, record *parent, size_t bytes, cl_mem_flags flags);
cl_int buffer_admit(const command *c, const use *used);
void buffer_note(const command *c, const use *used);
void buffer_check_release(buffer_record *buffer);

void check_cuda_leaks(void);

void queue_open_gate(queue_record *queue);
cl_int wait_for_events(cl_uint count, const cl_event *events);

extern _Thread_local bool in_callback;
cl_int check_may_block(const char *call);

/* A device's limits, as the layer shows them. */
strict_device device_limits(cl_device_id device);
void device_item_sizes(cl_device_id device, size_t sizes[3]);

/* A program's strings as one, after what hides from it the features that the device lacks. */
char *source_join(cl_uint count, const char **strings, const size_t *lengths);

/* Reports what a source takes for granted, and OpenCL C does not give. */
cl_int source_check(const char *source, const char *options);

void install_devices(cl_icd_dispatch *table);
void install_records(cl_icd_dispatch *table);
void install_queues(cl_icd_dispatch *table);
void install_events(cl_icd_dispatch *table);
void install_buffers(cl_icd_dispatch *table);
void install_maps(cl_icd_dispatch *table);
void install_transfers(cl_icd_dispatch *table);
void install_kernels(cl_icd_dispatch *table);
void install_sharing(cl_icd_dispatch *table); /* last, since it builds on the others */

#endif
