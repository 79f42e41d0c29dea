/* Bundles: launches in a row that share one event and one flush, which on some drivers cost as
 * much as a small launch does. A bundle is open until a marker is enqueued behind it. */
#ifndef ASH_DEVICE_BUNDLE_H
#define ASH_DEVICE_BUNDLE_H

#include "lib/device/job.h"

#define ASH_BUNDLE_MARKS 32

typedef struct ash_bundle {
    pthread_mutex_t lock; /* taken after the scheduler's */
    /* Launches since anyone last needed a command's own event. Bundleing starts only after some,
     * so that a pipeline, whose other queues wait for each launch, keeps its precise order. */
    atomic_int streak;
    atomic_int count;
    ash_mark *marks[ASH_BUNDLE_MARKS]; /* all of one lane, each with a reference */
} ash_bundle;

/* Counts a launch, and tells whether it may go without an event. */
bool ash_bundle_admits(ash_bundle *bundle);

/* Takes the mark of a command that has been enqueued without an event. */
void ash_bundle_add(ash_bundle *bundle, ash_mark *mark);

/* Closes the bundle, and ends the streak. */
void ash_bundle_break(ash_bundle *bundle);

/* The mark whose event and outcome stand for this one's; its bundle is closed first. */
ash_mark *ash_bundle_leader(ash_mark *mark);

#endif
