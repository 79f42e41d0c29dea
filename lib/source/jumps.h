/* Jumps out of a_FOREACH's body, which would skip an item's other cells. */
#ifndef ASH_SOURCE_JUMPS_H
#define ASH_SOURCE_JUMPS_H

#include "lib/source/definitions.h"

/* Makes each `return` that follows a walk end its cell, and refuses a `goto` that leaves the body.
 * The generated code has the compiler refuse a `return` that is not seen here. */
ashlar_status ash_mend_jumps(const ash_definition *kernel, const ash_token *walk, char *text);

#endif
