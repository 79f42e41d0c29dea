/* Loans: a kernel may read another piece's cell through its address, as a_FIELD does, but C does
 * not tell that from a write. So the host compares those cells before and after. */
#ifndef ASH_LAUNCH_LOANS_H
#define ASH_LAUNCH_LOANS_H

#include "lib/launch/variant.h"

/* All zeros is empty. */
typedef struct ash_loans {
    char *before[ASHLAR_MAX_BINDINGS];
    bool any;
} ash_loans;

/* Copies the cells that a variant may lend, if there are any. Free it also after a failure. */
ashlar_status ash_loans_open(ash_run *run, const ash_variant *variant, ash_loans *loans);

/* Fails if the kernel has changed one of them, at an address that it took on `line`. */
ashlar_status ash_loans_check(ash_run *run, const ash_variant *variant, const ash_loans *loans,
                              int line);

void ash_loans_free(ash_loans *loans);

#endif
