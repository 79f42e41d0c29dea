/* The scheduler, fences and queues, as this folder's files share them. */
#ifndef ASH_SCHEDULE_SCHEDULER_H
#define ASH_SCHEDULE_SCHEDULER_H

#include "lib/device/clock.h"
#include "lib/schedule/marker_group.h"
#include "lib/schedule/run.h"

/* One for each context. Its fences keep it alive, as another context may still wait for them. */
typedef struct ash_scheduler {
    atomic_int references;
    ashlar_context *context;
    /* Guards fences, queues and who last used each resource. Nobody waits or runs under it. */
    pthread_mutex_t lock;
    pthread_cond_t changed;       /* a fence has left the pending state */
    ashlar_queue *_Atomic queues; /* only ever added to, so it is read without the lock */
    ashlar_queue *own_queue;
    ashlar_fence *handles;    /* fences that the user has yet to release */
    bool closing;             /* the context is being released */
    _Atomic double give_up_s; /* when to stop waiting for what is outside the context */
} ash_scheduler;

typedef enum ash_fence_kind { ASH_FENCE_JOB, ASH_FENCE_HOST, ASH_FENCE_EVENT } ash_fence_kind;

typedef enum ash_fence_state {
    ASH_FENCE_PENDING, /* its job has yet to run, or the host to signal it */
    ASH_FENCE_ISSUED,  /* the driver has its commands, and `marks` no longer changes */
    ASH_FENCE_ENDED    /* nor does `error` */
} ash_fence_state;

/* How a job is tied to an earlier fence. Its own fence always ends after that one. */
typedef enum ash_tie {
    ASH_TIE_ORDER, /* it runs once that is issued */
    ASH_TIE_INPUT, /* and it reads what that wrote, so it takes on an unreported failure */
    ASH_TIE_PART,  /* and it takes on any failure */
    ASH_TIE_WAIT   /* and it runs only once that has ended; this one may be another context's */
} ash_tie;

typedef struct ash_dependency {
    ashlar_fence *fence;
    ash_tie tie;
} ash_dependency;

#define ASH_INLINE_DEPENDENCIES 6

struct ashlar_fence {
    atomic_int references;
    ash_scheduler *scheduler;
    ash_fence_kind kind;
    _Atomic ash_fence_state state;
    ash_marks marks;

    ash_error error;
    ashlar_fence *cause;  /* whose failure this is a copy of */
    atomic_bool reported; /* a wait has returned the failure */

    ash_dependency *dependencies; /* once it has ended, only the parts that failed */
    size_t dependency_count;
    size_t dependency_capacity;
    size_t dependencies_ended;
    ash_dependency inline_dependencies[ASH_INLINE_DEPENDENCIES];

    ashlar_queue *queue;         /* NULL for a blocking job */
    ashlar_fence *next;          /* in its queue; after it has ended, among the queue's failures */
    struct ash_submission *held; /* what the queue's thread is to run */
    const ashlar_fence *gate;    /* for a list's run: what its submitter has yet to signal */
    bool stalled;                /* back-pressure has waited for it in vain */
    bool unwatched;              /* the user has not asked for it */
    bool timed;
    double host_s; /* how long a timed job that blocks took to run */

    int handles;
    ashlar_fence *previous_handle;
    ashlar_fence *next_handle;
};

/* Fences in order, each with a reference. */
typedef struct ash_fence_line {
    ashlar_fence *first;
    ashlar_fence *last;
    size_t count;
} ash_fence_line;

/* Marks name its lanes, so a queue lasts as long as its context. An unused one is used again. */
struct ashlar_queue {
    ash_scheduler *scheduler;
    ashlar_queue *next;
    bool timing;
    cl_command_queue adopted; /* the caller's, which is among the lanes */
    int holders;

    ash_marker_group marker_group;
    /* The user has a lane. A marker group's marker could be stuck there behind the user's commands.
     */
    atomic_bool shared;

    ash_fence_line open;     /* not ended; they are issued, and end, in this order */
    ashlar_fence *unissued;  /* the first of those that is pending */
    ash_fence_line failures; /* ended, and perhaps unreported */
    unsigned submitted;

    bool has_worker;
    pthread_t worker;
    pthread_cond_t work; /* `unissued` is held, or the context is closing */

    _Atomic(cl_command_queue) lanes[]; /* ASH_LANE_COUNT for each device */
};

/* scheduler.c. Close it also if opening failed. */
ashlar_status ash_scheduler_open(ashlar_context *context, cl_command_queue adopted);
void ash_scheduler_drain(ash_scheduler *scheduler); /* ends every job, for good */
void ash_scheduler_close(ash_scheduler *scheduler);
void ash_scheduler_drop(ash_scheduler *scheduler);

/* queue.c */
ashlar_status ash_queue_take(ash_scheduler *scheduler, bool timing, cl_command_queue adopted,
                             ashlar_queue **queue);
void ash_queue_retain(ashlar_queue *queue); /* undone by ashlar_queue_release() */
void ash_queue_destroy(ashlar_queue *queue);
void ash_queue_wait(ashlar_queue *queue);
ashlar_status ash_queue_lane(ashlar_queue *queue, ash_device *device, ash_lane lane,
                             cl_command_queue *found);
/* Takes NULL as the context's own queue, and refuses another context's. */
ashlar_status ash_queue_resolve(ashlar_context *context, ashlar_queue **queue);

/* fence.c. A new fence is pending, with one reference. */
ashlar_status ash_fence_new(ash_scheduler *scheduler, ash_fence_kind kind, ashlar_fence **fence);
ashlar_status ash_fence_depend(ashlar_fence *fence, ashlar_fence *earlier, ash_tie tie);
/* Waits until it ends, which gives true, or until the deadline. */
bool ash_fence_await(ashlar_fence *fence, double deadline_s, bool sleep);
/* The status of an ended fence, which thereby counts as reported, as do its causes and parts. */
ashlar_status ash_fence_report(ashlar_fence *fence);

/* fence_api.c. Refuses NULL among fences to wait for. */
ashlar_status ash_fences_check(ashlar_fence *const *fences, size_t count);

/* These need the scheduler's lock. */
void ash_fence_inherit(ashlar_fence *fence); /* a failure, from its dependencies so far */
void ash_fence_issue(ashlar_fence *fence);
void ash_fence_end(ashlar_fence *fence);
/* Ends what can end on the way to a fence, and gives the one still in the way, or NULL. */
ashlar_fence *ash_fence_advance(ashlar_fence *fence);
void ash_fence_hand_out(ashlar_fence *fence); /* one more handle for the user */
void ash_line_push(ash_fence_line *line, ashlar_fence *fence);
ashlar_fence *ash_line_pop(ash_fence_line *line);

#endif
