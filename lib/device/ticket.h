/* Tickets: jobs as the scheduler and lists keep them. */
#ifndef ASH_DEVICE_TICKET_H
#define ASH_DEVICE_TICKET_H

#include "lib/device/scheduler.h"

typedef struct ash_claim {
    ash_resource *resource;
    bool reads;
    bool writes;
} ash_claim;

typedef struct ash_ticket {
    atomic_int references;
    ash_job *job;
    size_t claim_count;
    ash_claim claims[]; /* one for each resource, in the order in which they are locked */
} ash_ticket;

/* Takes over the job, also on failure. */
ashlar_status ash_ticket_create(ash_job *job, ash_ticket **ticket);
void ash_ticket_release(ash_ticket *ticket);

/* Refuses a ticket that cannot run while one of its resources is mapped. */
ashlar_status ash_ticket_check(const ash_ticket *ticket);

void ash_ticket_lock(const ash_ticket *ticket);
bool ash_ticket_try_lock(const ash_ticket *ticket);
void ash_ticket_unlock(const ash_ticket *ticket);

/*
 * Under the scheduler's lock: the first ties a fence to the jobs that the ticket conflicts with,
 * and changes nothing else that shows. The second, which cannot fail, has later jobs follow the
 * fence.
 */
ashlar_status ash_ticket_follow(const ash_ticket *ticket, ashlar_fence *fence);
void ash_ticket_claim(const ash_ticket *ticket, ashlar_fence *fence);

/* Puts a ticket in a queue under a new fence, which has its explicit dependencies already. It
 * takes over one reference to the ticket. If the ticket is run at once and fails, so does the call.
 */
ashlar_status ash_ticket_queue(ash_ticket *ticket, ashlar_queue *queue, ashlar_fence *fence);

/* A job that does nothing. */
ashlar_status ash_ticket_create_empty(ashlar_context *context, ash_ticket **ticket);

/* Copies a caller's `async`, and refuses what is wrong with it. */
ashlar_status ash_async_read(ashlar_context *context, const ashlar_async *async,
                             ashlar_async *ours);

/* Makes a fence with its waits; the caller drops it, also after a failure. */
ashlar_status ash_async_begin(ashlar_context *context, const ashlar_async *async,
                              ashlar_fence **fence);

/* Gives the caller a handle to the fence, or NULL, if `async` asks for one. */
void ash_async_end(const ashlar_async *async, ashlar_fence *fence);

/* list.c. Takes over one reference to the ticket. */
ashlar_status ash_list_record(ash_ticket *ticket, const ashlar_async *async);

#endif
