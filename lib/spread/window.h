/* Windows: copies, on a device, of a box of a binding that the device cannot use in place. */
#ifndef ASH_SPREAD_WINDOW_H
#define ASH_SPREAD_WINDOW_H

#include "lib/spread/task.h"

/* Makes a linear window for boxes of up to these extents. Release it through its resource. */
ashlar_status ash_window_create(const ash_binding *binding, ash_device *device,
                                const int64_t *extent, ash_store **window);

/* Copies in a box, which may wrap, at the window's origin. A transient array gives zeros. */
ashlar_status ash_window_load(ash_run *run, const ash_binding *binding, ash_store *window,
                              const ashlar_box *held);

/* Copies out a box of the cells that a window holds. */
ashlar_status ash_window_save(ash_run *run, const ash_binding *binding, ash_store *window,
                              const ashlar_box *held, const ashlar_box *box);

/* Makes a window serve a binding of a piece. */
void ash_window_place(const ash_task *task, int binding, ash_store *window, const ashlar_box *held,
                      ash_piece *piece);

/* The room that ash_window_replicate() takes, whether or not it is kept already. */
uint64_t ash_replica_bytes(const ash_binding *binding, const ashlar_box *held);

/* Gives a reference to a loaded window for reading, which may be left from an earlier launch. */
ashlar_status ash_window_replicate(ash_run *run, const ash_binding *binding, ash_device *device,
                                   const ashlar_box *held, ash_store **window);

#endif
