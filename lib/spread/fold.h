/* The arithmetic of merging, on cells that lie side by side in the host's memory. */
#ifndef ASH_SPREAD_FOLD_H
#define ASH_SPREAD_FOLD_H

#include "lib/base/type.h"

#include <ashlar/kernel.h>

#define ASH_MAX_FOLDED_BYTES 128 /* of an element with an operator */

static inline bool ash_is_operator(ashlar_combine combine)
{
    return combine != ASHLAR_COMBINE_NONE && combine != ASHLAR_COMBINE_DISJOINT;
}

/* Sets cells to the value that an operator leaves any other unchanged by. */
void ash_fold_identity(ashlar_combine combine, const ashlar_type *type, char *cells, size_t count);

/* Folds each cell of `from` into that of `into`, as combine.cl would. */
void ash_fold(ashlar_combine combine, const ashlar_type *type, char *into, const char *from,
              size_t count);

/* What a piece did to one cell. */
typedef struct ash_change {
    const ashlar_type *type;
    const char *before;
    const char *after;
    uint8_t *changed;   /* NULL, or a bit for each byte of an array that a piece has changed */
    uint64_t first_bit; /* of this cell */
} ash_change;

/* Gives `cell` the items that were changed. Returns whether another piece had changed one too. */
bool ash_fold_change(const ash_change *change, char *cell);

#endif
