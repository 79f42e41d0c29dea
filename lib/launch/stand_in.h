/* Stand-ins: the storage that transient arrays need where a chain runs link by link. */
#ifndef ASH_LAUNCH_STAND_IN_H
#define ASH_LAUNCH_STAND_IN_H

#include "lib/launch/stepping.h"

#include <sys/queue.h>

/* All zeros is empty. */
typedef SLIST_HEAD(ash_stand_ins, ash_stand_in) ash_stand_ins;

/* Binds the links to stand-ins for their transient arrays. Release those also after a failure. */
ashlar_status ash_stand_ins_bind(ash_run *run, ash_step *const *links, int count,
                                 ash_stand_ins *made);
void ash_stand_ins_release(ash_stand_ins *made);

#endif
