/* What the readers of other formats give: column-major cells, as a stream of bytes. */
#ifndef ASHLAR_TOOLS_VOLUME_READER_H
#define ASHLAR_TOOLS_VOLUME_READER_H

#include "tools/command.h"

/* All zeros holds nothing. Messages leave the file's name to the caller. */
typedef struct volume_reader {
    const ashlar_type *stored; /* the element in the file, which the reader holds */
    ashlar_shape shape;
    bool swapped; /* its byte order is not the host's */
    bool scaled;  /* a cell stands for stored * slope + intercept */
    double slope;
    double intercept;
    /* The bytes come from one of these. */
    FILE *file;
    struct gzFile_s *gzip;
    char *memory;
    size_t memory_used_bytes;
} volume_reader;

/* Both leave the reader at its first cell. Without `cells`, it need only describe the volume. */
ashlar_status volume_open_nifti(volume_reader *reader, const char *path, bool cells);
ashlar_status volume_open_nrrd(volume_reader *reader, const char *path, bool cells);

/* Whether a file, once unpacked, starts with a NIfTI header. */
bool volume_is_packed_nifti(const char *path);

/*
 * Takes the cells from a file, after skipping `skip_bytes` of what it holds from `start_bytes` on,
 * and refuses at once a file that is too short for them. The descriptor stays the caller's.
 */
ashlar_status volume_attach(volume_reader *reader, int descriptor, bool gzip, uint64_t start_bytes,
                            uint64_t skip_bytes);

/* The bytes of all the stored cells; refuses a shape that overflows. */
ashlar_status volume_stored_bytes(const volume_reader *reader, uint64_t *bytes);

ashlar_status volume_next_bytes(volume_reader *reader, void *data, size_t bytes);

/* After the last cell: checks a packed file's checksum. */
ashlar_status volume_finish(volume_reader *reader);

void volume_close(volume_reader *reader);

/* Gives a volume's type and shape, or refuses those that `params` asks for instead. */
ashlar_status volume_match(const volume_reader *reader, ashlar_array_params *params);

/* Reads every cell into an array that matches. */
ashlar_status volume_upload(volume_reader *reader, ashlar_array *array);

static inline ashlar_type_info volume_type_info(const ashlar_type *type)
{
    ashlar_type_info info = {sizeof info};
    ashlar_type_describe(type, &info);
    return info;
}

#endif
