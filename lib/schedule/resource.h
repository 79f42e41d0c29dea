/* Resources: what jobs read and write, and the fences of those that last did. */
#ifndef ASH_SCHEDULE_RESOURCE_H
#define ASH_SCHEDULE_RESOURCE_H

#include "lib/schedule/fence.h"

/* Something that jobs read and write: an array's storage. */
typedef struct ash_resource {
    atomic_int references;
    void (*destroy)(struct ash_resource *resource);
    const char *name;        /* for messages */
    pthread_mutex_t lock;    /* held while any job that uses it runs, a reader too */
    atomic_bool mapped;      /* while set, ash_submit() refuses jobs that are not `while_mapped` */
    atomic_bool handed_over; /* it is `mapped` for another API, which messages tell */
    atomic_bool immovable;   /* it is in use with no lock held, so compaction leaves it */
    bool transient;          /* it has no cells, so ash_submit() refuses every job */
    bool read_only;          /* ash_submit() refuses jobs that write it */

    /* The scheduler's own: the last job that wrote it, and those that have read it since. */
    ashlar_fence *writer;
    ashlar_fence **readers;
    size_t reader_count;
    size_t reader_capacity;
} ash_resource;

/* Starts with one reference. The last release, on any thread, calls `destroy`, which frees it. */
void ash_resource_init(ash_resource *resource, const char *name,
                       void (*destroy)(ash_resource *resource));

/* Whether a job that uses it has yet to run. */
bool ash_resource_is_awaited(ashlar_context *context, const ash_resource *resource);

void ash_resource_retain(ash_resource *resource);
void ash_resource_release(ash_resource *resource);

/* Under the scheduler's lock. */
void ash_resource_forget_users(ash_resource *resource);

#endif
