/* Spreading work over shards, devices and tiles, so that each piece finds its cells in place. */
#ifndef ASH_SPREAD_SPREAD_H
#define ASH_SPREAD_SPREAD_H

#include "lib/spread/task.h"

/* Where a task with no shards to follow runs: with the first array that it writes, if any. */
ash_device *ash_task_device(const ash_task *task);

/* Whether ash_spread() may wait for a device, as ash_job::blocks asks. */
bool ash_task_blocks(const ash_task *task);

/* Notes which stores have changed, once a task has come to `status`. ash_spread() calls it. */
void ash_task_done(const ash_task *task, ashlar_status status);

/* Visits pieces that cover the task's box, within a job that uses the bindings' stores. What
 * cannot be split is refused before anything is written. */
ashlar_status ash_spread(ash_run *run, const ash_task *task);

#endif
