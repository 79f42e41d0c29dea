/* Batches: launches in a row that share one event and one flush, which on some drivers cost as
 * much as a small launch does. A batch is open until a marker is enqueued behind it. */
#ifndef ASH_DEVICE_BATCH_H
#define ASH_DEVICE_BATCH_H

#include "lib/device/job.h"

#define ASH_BATCH_MARKS 32

typedef struct ash_batch {
    pthread_mutex_t lock; /* taken after the scheduler's */
    /* Launches since anyone last needed a command's own event. Batching starts only after some,
     * so that a pipeline, whose other queues wait for each launch, keeps its precise order. */
    atomic_int streak;
    atomic_int count;
    ash_mark *marks[ASH_BATCH_MARKS]; /* all of one lane, each with a reference */
} ash_batch;

/* Counts a launch, and tells whether it may go without an event. */
bool ash_batch_admits(ash_batch *batch);

/* Takes the mark of a command that has been enqueued without an event. */
void ash_batch_add(ash_batch *batch, ash_mark *mark);

/* Closes the batch, and ends the streak. */
void ash_batch_break(ash_batch *batch);

/* The mark whose event and outcome stand for this one's; its batch is closed first. */
ash_mark *ash_batch_leader(ash_mark *mark);

#endif
