/* Marker groups: launches in a row that share one event and one flush, which on some drivers cost
 * as much as a small launch does. A marker group is open until a marker is enqueued behind it. */
#ifndef ASH_SCHEDULE_MARKER_GROUP_H
#define ASH_SCHEDULE_MARKER_GROUP_H

#include "lib/schedule/mark.h"

#include <pthread.h>

#define ASH_MARKER_GROUP_MARKS 128

typedef struct ash_marker_group {
    ash_marker marker;
    pthread_mutex_t lock; /* taken after the scheduler's */
    /* Launches since anyone last needed a command's own event. Grouping starts only after some,
     * so that a pipeline, whose other queues wait for each launch, keeps its precise order. */
    atomic_int streak;
    atomic_int count;
    ash_mark *marks[ASH_MARKER_GROUP_MARKS]; /* all of one lane, each with a reference */
} ash_marker_group;

void ash_marker_group_init(ash_marker_group *group); /* of one that is all zeros */
void ash_marker_group_destroy(ash_marker_group *group);

/* Counts a launch, and tells whether it may go without an event. */
bool ash_marker_group_admits(ash_marker_group *group);

/* Takes the mark of a command that has been enqueued without an event. */
void ash_marker_group_add(ash_marker_group *group, ash_mark *mark);

/* Closes the marker group, and ends the streak. */
void ash_marker_group_break(ash_marker_group *group);

#endif
