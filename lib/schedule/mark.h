/* Marks: the events of enqueued commands, singly and in lists. */
#ifndef ASH_SCHEDULE_MARK_H
#define ASH_SCHEDULE_MARK_H

#include "lib/device/device.h"

#include <sys/queue.h>

/* A marker that has yet to be enqueued behind commands that have no event of their own. */
typedef struct ash_marker {
    void (*enqueue)(struct ash_marker *marker); /* and gives their marks their leader */
} ash_marker;

/* One enqueued command's event, with a reference count that costs no call to the driver. */
typedef struct ash_mark {
    atomic_int references;
    cl_event event;         /* to read it, call ash_mark_event() */
    cl_command_queue queue; /* flushed by then; retained by the context for its whole life */
    ash_device *device;

    /* This folder's own. */
    TAILQ_ENTRY(ash_mark) link; /* in its run */
    atomic_int outcome;         /* an execution status, which is final unless it is positive */
    atomic_int lapses;          /* times that the driver would not tell the status */
    atomic_bool waited;
    ash_marker *_Atomic marker; /* until that is enqueued */
    struct ash_mark *leader;    /* after that, the mark with the marker's event */
} ash_mark;

/* A mark with one reference and no event; NULL if memory ran out. */
ash_mark *ash_mark_new(ash_device *device, cl_command_queue queue);

ash_mark *ash_mark_retain(ash_mark *mark);
void ash_mark_release(ash_mark *mark);       /* NULL is allowed */
ashlar_status ash_mark_wait(ash_mark *mark); /* so it is here */
bool ash_mark_done(ash_mark *mark);          /* ended, well or not; it never blocks */

/* Whether the driver says that it has started and not ended. NULL is allowed. */
bool ash_mark_is_running(ash_mark *mark);

cl_event ash_mark_event(ash_mark *mark); /* one that ends no sooner than the command */

/* The rest is this folder's own. */

/* Marks in order, each with a reference. It cannot be copied. */
typedef struct ash_marks {
    TAILQ_HEAD(ash_mark_list, ash_mark) list;
    size_t count;
} ash_marks;

void ash_marks_init(ash_marks *marks);

/* Adds a new mark, whose one reference is the list's; NULL if memory ran out. */
ash_mark *ash_marks_add(ash_marks *marks, ash_device *device, cl_command_queue queue);

static inline ash_mark *ash_marks_last(const ash_marks *marks)
{
    return TAILQ_LAST(&marks->list, ash_mark_list);
}

/* Moves all of `more` to the end. */
void ash_marks_append(ash_marks *marks, ash_marks *more);

/* Drops the marks at the front that have succeeded. */
void ash_marks_prune(ash_marks *marks);

bool ash_marks_poll(const ash_marks *marks);
void ash_marks_wait(const ash_marks *marks);

/* The first failure among marks that have ended. The second polls them all before. */
ashlar_status ash_marks_status(const ash_marks *marks);
ashlar_status ash_marks_status_now(const ash_marks *marks);

/* From the first start to the last end, on the device where that is longest. */
ashlar_status ash_marks_time(const ash_marks *marks, double *seconds);

void ash_marks_clear(ash_marks *marks);

#endif
