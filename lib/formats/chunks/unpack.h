/* The steps of decoding that Zarr and HDF5 share. Any thread may call them. */
#ifndef ASH_FORMATS_CHUNKS_UNPACK_H
#define ASH_FORMATS_CHUNKS_UNPACK_H

#include "lib/formats/format.h"

/* What a step takes, and room for what it gives. It sets `to_bytes` to what it gave. */
typedef struct ashf_unpacking {
    const uint8_t *from;
    size_t from_bytes;
    uint8_t *to;
    size_t to_bytes;
    void **context; /* for a decoder that keeps one from call to call */
} ashf_unpacking;

/* The most that any compressor makes of so many bytes, with a wide margin. */
static inline size_t ashf_packed_bound(size_t bytes)
{
    return bytes + bytes / 16 + 65536;
}

/* The failures of a decompressor. */
ashlar_status ashf_refuse_corrupt(const char *codec, const char *why);
ashlar_status ashf_refuse_long(const ashf_unpacking *job);

/* A zlib stream, or gzip members. */
ashlar_status ashf_inflate(ashf_unpacking *job);

/* Gathers numbers whose first bytes all come first, then their second ones, and so on. */
ashlar_status ashf_unshuffle(ashf_unpacking *job, size_t number_bytes);

typedef uint32_t ashf_checksum(const uint8_t *data, size_t bytes);

/* HDF5's form of it, over big-endian words. */
uint32_t ashf_fletcher32(const uint8_t *data, size_t bytes);

/* Checks and drops a little-endian checksum of four bytes. */
ashlar_status ashf_drop_checksum(ashf_unpacking *job, const char *name, ashf_checksum *checksum,
                                 bool at_start);

uint32_t ashf_little32(const uint8_t *bytes);

/* Puts "WHERE: " before the thread's message, unless `status` is a success. */
ashlar_status ashf_say_where(ashlar_status status, const char *where, ...) ASHLAR_PRINTF(2, 3);

#endif
