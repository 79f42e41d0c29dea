/* The commands that last used a block. */
#ifndef ASH_POOL_HISTORY_H
#define ASH_POOL_HISTORY_H

#include "lib/schedule/mark.h"

#define ASH_HISTORY_MARKS 7
#define ASH_MAX_WAITS 64

/* The last writer, then the last reader since on each queue. All zeros is none. */
typedef struct ash_history {
    ash_mark *marks[ASH_HISTORY_MARKS];
} ash_history;

typedef struct ash_waits {
    cl_uint count;
    cl_event events[ASH_MAX_WAITS];
} ash_waits;

/* Adds what a command on `queue` must wait for. Lanes are in order, so its own need no wait. */
void ash_history_order(ash_history *history, cl_command_queue queue, bool writes, ash_waits *waits);

/* Records a command that was ordered so. */
void ash_history_add(ash_history *history, ash_mark *mark, bool writes);

/* Forgets the commands that are done, after a `wait` all of them, and tells if none is left. */
bool ash_marks_settle(ash_mark **marks, size_t count, bool wait);

#endif
