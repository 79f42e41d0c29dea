/* Making a sparse array from a dense one. */
#ifndef ASH_SPARSE_SPARSE_H
#define ASH_SPARSE_SPARSE_H

#include <ashlar/layout.h>

/* Refuses a spec that takes no placement, by trying it on one cell of the array's type and rank. */
ashlar_status ash_check_takes_placement(ashlar_context *context, const ashlar_array_params *params);

#endif
