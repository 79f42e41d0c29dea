/* Jobs that stand in for commands, so that the scheduler is tested with no kernels. */
#ifndef ASHLAR_TESTS_DEVICE_PROBE_H
#define ASHLAR_TESTS_DEVICE_PROBE_H

#include "lib/schedule/submit.h"
#include "tests/support/support.h"

#define QUEUES 3
#define ASYNC(...) ASHLAR_PARAMS(ashlar_async, __VA_ARGS__)

/* A fixture: a context, three queues, two cells that are 0, and a fence yet to be signalled. */
extern ashlar_context *context;
extern ashlar_queue *queues[QUEUES];
extern ashlar_fence *gate;

typedef struct cell {
    ash_resource resource;
    long value;
} cell;

extern cell a;
extern cell b;

TCase *probe_case(Suite *suite, const char *name);

/* What one job does. It reads before it writes. */
typedef struct probe {
    cell *from;
    long *seen; /* receives the value of `from` */
    cell *to;
    int digit; /* is appended to the value of `to`, in decimal, so that the order shows */
    bool overwrites;
    bool blocks;
    bool fails;       /* with ASHLAR_ERROR_FILE, "the probe failed" */
    cl_event command; /* stands for what it enqueues */
    pthread_t *thread;
} probe;

ashlar_status probe_submit(probe what, const ashlar_async *async);

/* Submits without blocking, behind `wait` unless that is NULL. */
ashlar_fence *probe_start(probe what, ashlar_queue *queue, ashlar_fence *wait);

/* A user event, which the fixture releases. No real command waits for it. */
cl_event probe_command(void);
void probe_end(cl_event command, cl_int status);

ashlar_status wait_for(ashlar_fence *fence);
bool has_ended(ashlar_fence *fence);

#endif
