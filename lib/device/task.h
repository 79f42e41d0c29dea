/* Tasks: jobs as the scheduler and lists keep them. */
#ifndef ASH_DEVICE_TASK_H
#define ASH_DEVICE_TASK_H

#include "lib/device/scheduler.h"

typedef struct ash_claim {
    ash_resource *resource;
    bool reads;
    bool writes;
} ash_claim;

typedef struct ash_task {
    atomic_int references;
    ash_job *job;
    size_t claim_count;
    ash_claim claims[]; /* one for each resource, in the order in which they are locked */
} ash_task;

/* Takes over the job, also on failure. */
ashlar_status ash_task_create(ash_job *job, ash_task **task);
void ash_task_release(ash_task *task);

/* Refuses a task that cannot run while one of its resources is mapped. */
ashlar_status ash_task_check(const ash_task *task);

void ash_task_lock(const ash_task *task);
bool ash_task_try_lock(const ash_task *task);
void ash_task_unlock(const ash_task *task);

/*
 * Under the scheduler's lock: the first ties a fence to the jobs that the task conflicts with, and
 * changes nothing else that shows. The second, which cannot fail, has later jobs follow the fence.
 */
ashlar_status ash_task_follow(const ash_task *task, ashlar_fence *fence);
void ash_task_claim(const ash_task *task, ashlar_fence *fence);

/* Puts a task in a queue under a new fence, which has its explicit dependencies already. It
 * takes over one reference to the task. If the task is run at once and fails, so does the call. */
ashlar_status ash_task_queue(ash_task *task, ashlar_queue *queue, ashlar_fence *fence);

/* A job that does nothing. */
ashlar_status ash_task_create_empty(ashlar_context *context, ash_task **task);

/* Copies a caller's `async`, and refuses what is wrong with it. */
ashlar_status ash_async_read(ashlar_context *context, const ashlar_async *async,
                             ashlar_async *ours);

/* Makes a fence with its waits; the caller drops it, also after a failure. */
ashlar_status ash_async_begin(ashlar_context *context, const ashlar_async *async,
                              ashlar_fence **fence);

/* Gives the caller a handle to the fence, or NULL, if `async` asks for one. */
void ash_async_end(const ashlar_async *async, ashlar_fence *fence);

/* list.c. Takes over one reference to the task. */
ashlar_status ash_list_record(ash_task *task, const ashlar_async *async);

#endif
