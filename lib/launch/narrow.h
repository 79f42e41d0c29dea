/* Narrowing a call's bindings to what its kernel's text shows, so that passes move less. Guards
 * still enforce a reach. */
#ifndef ASH_LAUNCH_NARROW_H
#define ASH_LAUNCH_NARROW_H

#include "lib/launch/stepping.h"

/* One of the call's bindings, with the least reach that the text shows on each axis. */
ash_binding ash_narrow_binding(const ash_call *call, int slot);

/* Makes arrays that the call plainly replaces ASHLAR_WRITE. Where the call is cut, it also gives
 * arrays the reach that they lack, and narrows those that integer arguments such as a radius
 * settle. */
ashlar_status ash_narrow_step(ash_step *step);

#endif
