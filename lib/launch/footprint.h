/* A binding's footprint in one piece of a launch: where its accesses are expected, and what the
 * generated code has to guard. */
#ifndef ASH_LAUNCH_FOOTPRINT_H
#define ASH_LAUNCH_FOOTPRINT_H

#include "lib/codegen/form.h"
#include "lib/launch/call.h"

/* `box` is the part of the piece whose cells the storage has. With `lean`, there is no zone. */
ash_footprint ash_footprint_of(const ash_call *call, const ash_piece *piece, int slot,
                               const ashlar_box *box, bool narrowed, bool lean);

/* Whether a piece may read a binding's image, if it has one. */
bool ash_footprint_wants_image(const ash_call *call, const ash_piece *piece, int slot);

/* Whether a binding may have to report to a record in any piece, for which its launch waits. */
bool ash_footprint_may_report(const ash_call *call, int slot);

#endif
