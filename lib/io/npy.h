/* The header of a .npy file, in memory. */
#ifndef ASH_IO_NPY_H
#define ASH_IO_NPY_H

#include "lib/io/dtype.h"

/* With the magic string and the length. NumPy itself stops at 10,000 bytes by default. */
#define ASH_NPY_MAX_HEADER_BYTES ((size_t)1 << 20)

typedef struct ash_npy_header {
    const ashlar_type *type; /* no vector */
    uint8_t *swaps;          /* as ash_dtype_read() sets them; NULL if there are none */
    bool fortran;
    int rank;                            /* 0 too, and maybe more than `extent` holds */
    int64_t extent[ASHLAR_MAX_RANK + 1]; /* one more axis may be a vector's components */
    size_t bytes;                        /* where the data start */
} ash_npy_header;

/* Reads a header from a file's first bytes: all of them, or ASH_NPY_MAX_HEADER_BYTES. */
ashlar_status ash_npy_parse(const char *start, size_t bytes, ash_npy_header *header);

/* Also after a failure. */
void ash_npy_free(ash_npy_header *header);

/* Makes the header of a row-major file, as NumPy would. The caller frees `header->data`. */
ashlar_status ash_npy_format(const ashlar_type *type, const ashlar_shape *shape,
                             ashlar_text *header);

/* Fails for a file that is no .npy file, and says what it is if its first bytes tell. */
ashlar_status ash_refuse_other_format(const char *start, size_t bytes);

#endif
