/* Any box of the cells that lie in a file with no gaps. */
#ifndef ASH_IO_PLAIN_H
#define ASH_IO_PLAIN_H

#include <ashlar/base.h>

typedef struct ash_plain_file {
    int descriptor;
    uint64_t offset_bytes; /* of the first cell */
    size_t cell_bytes;
    ashlar_shape shape;
    bool column_major;
} ash_plain_file;

/* The box has cells, and `cells` has them packed in the file's order. */
ashlar_status ash_plain_read(const ash_plain_file *file, const ashlar_box *box, void *cells);
ashlar_status ash_plain_write(const ash_plain_file *file, const ashlar_box *box, const void *cells);

/* Whether a box is one run of the file; if so, gives its place and length. */
bool ash_plain_is_run(const ash_plain_file *file, const ashlar_box *box, uint64_t *offset_bytes,
                      size_t *bytes);

#endif
