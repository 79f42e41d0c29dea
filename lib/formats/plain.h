/* Tables of cells that lie in a file with no gaps, beyond those of format.h. */
#ifndef ASH_FORMATS_PLAIN_H
#define ASH_FORMATS_PLAIN_H

#include "lib/formats/format.h"
#include "lib/io/draft.h"

/* Gives an array whose type, shape and order are set the table of zeros, to read and write, from
 * `offset_bytes` of a file on. The descriptor stays the caller's. */
ashlar_status ashf_reserve_plain(ashf_array *array, int descriptor, uint64_t offset_bytes);

/* Opens a draft in `TMPDIR`, else in /var/tmp, never to be committed. Close it in any case. */
ashlar_status ashf_open_scratch(ash_draft *draft);

/* Opens a regular file to read, and gives its size. Its name is in any message. */
ashlar_status ashf_open_regular(const char *path, int *descriptor, uint64_t *bytes);

/* Reverses the bytes of the numbers in a box of a table's cells. */
void ashf_swap_box(const ashlar_store_params *table, const ashlar_box *box, void *cells);

#endif
