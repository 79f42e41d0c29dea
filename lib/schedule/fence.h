/* Fences: how each is tied to earlier ones, and how it ends. */
#ifndef ASH_SCHEDULE_FENCE_H
#define ASH_SCHEDULE_FENCE_H

#include "lib/schedule/mark.h"
#include "lib/schedule/scheduler.h"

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

TAILQ_HEAD(ash_fences, ashlar_fence);

/* Fences that are issued, and end, in order, as those of one queue do. Each has a reference. */
typedef struct ash_sequence {
    struct ash_fences open; /* not ended */
    size_t open_count;
    ashlar_fence *unissued;     /* the first of those that is pending */
    struct ash_fences failures; /* ended, and perhaps unreported */
    pthread_cond_t work;        /* `unissued` is held, or the context is closing */
} ash_sequence;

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

    ash_sequence *sequence;         /* NULL for a blocking job */
    TAILQ_ENTRY(ashlar_fence) link; /* among its sequence's open fences, then its failures */
    struct ash_submission *held;    /* what the queue's thread is to run */
    const ashlar_fence *gate;       /* for a list's run: what its submitter has yet to signal */
    bool stalled;                   /* back-pressure has waited for it in vain */
    bool unwatched;                 /* the user has not asked for it */
    bool timed;
    double host_s; /* how long a timed job that blocks took to run */

    int handles;
    LIST_ENTRY(ashlar_fence) handle_link;
};

/* A new fence is pending, with one reference. */
ashlar_status ash_fence_new(ash_scheduler *scheduler, ash_fence_kind kind, ashlar_fence **fence);
ashlar_status ash_fence_depend(ashlar_fence *fence, ashlar_fence *earlier, ash_tie tie);

/* References to a fence other than the user's handle, and a poll that reports no failure. */
ashlar_fence *ash_fence_retain(ashlar_fence *fence);
void ash_fence_drop(ashlar_fence *fence);
bool ash_fence_done(ashlar_fence *fence);

/* Waits until it ends, which gives true, or until the deadline. */
bool ash_fence_await(ashlar_fence *fence, double deadline_s, bool sleep);

/* The status of an ended fence, which thereby counts as reported, as do its causes and parts. */
ashlar_status ash_fence_report(ashlar_fence *fence);

/* Refuses NULL among fences to wait for. */
ashlar_status ash_fences_check(ashlar_fence *const *fences, size_t count);

void ash_sequence_init(ash_sequence *sequence);
void ash_sequence_destroy(ash_sequence *sequence); /* once all of it has ended */

/* The rest need the scheduler's lock. */

void ash_fence_inherit(ashlar_fence *fence); /* a failure, from its dependencies so far */
void ash_fence_issue(ashlar_fence *fence);
void ash_fence_end(ashlar_fence *fence);
/* Ends what can end on the way to a fence, and gives the one still in the way, or NULL. */
ashlar_fence *ash_fence_advance(ashlar_fence *fence);
void ash_fence_hand_out(ashlar_fence *fence); /* one more handle for the user */

/* Adds a pending fence, whose `sequence` is set, to the end of that. */
void ash_sequence_add(ashlar_fence *fence);

static inline ashlar_fence *ash_sequence_last(const ash_sequence *sequence)
{
    return TAILQ_LAST(&sequence->open, ash_fences);
}

/* Takes out the oldest failure, with its reference, or gives NULL. */
ashlar_fence *ash_sequence_take_failure(ash_sequence *sequence);

#endif
