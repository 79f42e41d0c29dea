/* Runs and their marks, as the scheduler sees them. */
#ifndef ASH_SCHEDULE_RUN_H
#define ASH_SCHEDULE_RUN_H

#include "lib/schedule/job.h"

/* Marks in order, each with a reference. All zeros is empty. */
typedef struct ash_marks {
    ash_mark *first;
    ash_mark *last;
    size_t count;
} ash_marks;

struct ash_run {
    ashlar_queue *queue; /* whose lanes it uses */
    ash_marks marks;
    bool unwatched; /* nobody has its fence, and it will not wait for its own commands */
};

/* A mark with one reference and no event; NULL if memory ran out. */
ash_mark *ash_mark_new(ash_device *device, cl_command_queue queue);

/* Moves all of `more` to the end. */
void ash_marks_append(ash_marks *marks, ash_marks *more);

/* Drops the marks at the front that have succeeded. */
void ash_marks_prune(ash_marks *marks);

bool ash_marks_poll(const ash_marks *marks);
void ash_marks_wait(const ash_marks *marks);

/* The first failure among marks that have ended. */
ashlar_status ash_marks_status(const ash_marks *marks);

/* From the first start to the last end, on the device where that is longest. */
ashlar_status ash_marks_time(const ash_marks *marks, double *seconds);

void ash_marks_clear(ash_marks *marks);

#endif
