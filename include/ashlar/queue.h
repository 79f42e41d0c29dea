/** @file
 * Queues and fences.
 *
 * Commands that share an array take effect in the order of their calls, on any queues, unless
 * all only read it. A command fails with the same error if a fence that it waits for fails, or if
 * it reads an array whose writer failed and no wait has reported that yet.
 */
#ifndef ASHLAR_QUEUE_H
#define ASHLAR_QUEUE_H

#include <ashlar/base.h>

/**
 * Makes a command non-blocking. With NULL in its place, the call returns when the command is done.
 * Host memory that a non-blocking command reads or writes belongs to it until it is done.
 */
typedef struct ashlar_async {
    size_t struct_size;        /**< The size of this struct. */
    ashlar_queue *queue;       /**< Where it runs; by default, the context's own queue. */
    ashlar_fence *const *wait; /**< Fences to wait for first, of any queue or context. */
    size_t wait_count;         /**< How many there are. */
    ashlar_fence **fence;      /**< Receives the command's fence, if not NULL. */
    ashlar_list *list;         /**< Records the command as a step instead, and gives no fence. */
    const char *name;          /**< The step's name. */
    const char *after;         /**< Earlier steps that it waits for, with commas between. */
} ashlar_async;

/** How to make a queue. */
typedef struct ashlar_queue_params {
    size_t struct_size; /**< The size of this struct. */
    bool timing;        /**< Lets its fences tell how long their commands took. */
    /** The caller's in-order queue, to use for the commands on its device. */
    struct _cl_command_queue *cl_queue;
} ashlar_queue_params;

/** Makes a queue, which serves every device of the context; @p params may be NULL. */
ASHLAR_API ashlar_status ashlar_queue_create(ashlar_context *context,
                                             const ashlar_queue_params *params,
                                             ashlar_queue **queue);

/** Releases a queue without waiting. Its commands still run. */
ASHLAR_API void ashlar_queue_release(ashlar_queue *queue);

/**
 * Waits for a queue, or with NULL for every queue of the context, and returns the first failure
 * there that no wait has reported.
 */
ASHLAR_API ashlar_status ashlar_finish(ashlar_context *context, ashlar_queue *queue);

/** The `cl_command_queue` of a queue (NULL: the context's own) on a device, not retained. */
ASHLAR_API ashlar_status ashlar_queue_get_cl(ashlar_context *context, ashlar_queue *queue,
                                             int device, struct _cl_command_queue **cl_queue);

/** A command that does nothing: its fence joins its queue so far and the fences it waits for. */
ASHLAR_API ashlar_status ashlar_join(ashlar_context *context, const ashlar_async *async);

/** Makes a fence that ashlar_fence_signal() ends. */
ASHLAR_API ashlar_status ashlar_fence_create(ashlar_context *context, ashlar_fence **fence);

/** Ends a fence of ashlar_fence_create(), once. Any @p status but #ASHLAR_OK fails its waiters. */
ASHLAR_API ashlar_status ashlar_fence_signal(ashlar_fence *fence, ashlar_status status);

/** Makes a fence that ends with a `cl_event`. */
ASHLAR_API ashlar_status ashlar_fence_from_cl(ashlar_context *context, struct _cl_event *event,
                                              ashlar_fence **fence);

/**
 * Gives a `cl_event` in a device's `cl_context` that ends with a fence's command. The caller
 * releases it. It may complete though the command fails: only the fence tells.
 */
ASHLAR_API ashlar_status ashlar_fence_to_cl(ashlar_fence *fence, int device,
                                            struct _cl_event **event);

/** Releases a fence. One that is still to be signalled cancels its waiters. */
ASHLAR_API void ashlar_fence_release(ashlar_fence *fence);

/** How to wait. */
typedef struct ashlar_wait_params {
    size_t struct_size; /**< The size of this struct. */
    double timeout_s;   /**< Gives up with #ASHLAR_ERROR_TIMEOUT after this long; 0 is never. */
    bool sleep;         /**< Sleeps, where a driver would spin; it wakes up to 1 ms late. */
    size_t *first;      /**< If not NULL, waits for any one fence and stores its position. */
} ashlar_wait_params;

/** Waits for fences and returns the first failure among them; @p params may be NULL. */
ASHLAR_API ashlar_status ashlar_fence_wait(ashlar_fence *const *fences, size_t count,
                                           const ashlar_wait_params *params);

/** Tells whether a fence has ended, without waiting, and returns its failure if it has one. */
ASHLAR_API ashlar_status ashlar_fence_poll(ashlar_fence *fence, bool *done);

/** Calls @p callback once after a fence ends, from any thread. It must not wait. */
ASHLAR_API ashlar_status ashlar_fence_on_done(ashlar_fence *fence,
                                              void (*callback)(void *user, ashlar_status status),
                                              void *user);

/** Waits for a fence of a timing queue, and tells how long its command took. */
ASHLAR_API ashlar_status ashlar_fence_get_time(ashlar_fence *fence, double *seconds);

#endif
