/* Zarr's compressors and checksums. */
#include "lib/formats/zarr/shared.h"

#include <blosc.h>
#include <bzlib.h>
#include <lz4.h>
#include <lzma.h>
#include <pthread.h>
#include <string.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#define CASTAGNOLI 0x82f63b78U
/* Enough for the largest of xz's presets. */
#define LZMA_MEMORY_BYTES (128 << 20)

static uint32_t crc_tables[8][256];

/* Table n carries a byte past n more, so that eight are taken at once. */
static void fill_crc_tables(void)
{
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t crc = byte;
        for (int bit = 0; bit < 64; bit++) {
            crc = crc >> 1 ^ (crc & 1 ? CASTAGNOLI : 0);
            crc_tables[bit / 8][byte] = crc;
        }
    }
}

uint32_t ashf_zarr_crc32c(uint32_t crc, const uint8_t *data, size_t bytes)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_crc_tables);
    uint32_t(*table)[256] = crc_tables;
    crc = ~crc;
    for (; bytes >= 8; data += 8, bytes -= 8)
        crc = table[7][(crc ^ data[0]) & 255] ^ table[6][(crc >> 8 ^ data[1]) & 255] ^
              table[5][(crc >> 16 ^ data[2]) & 255] ^ table[4][crc >> 24 ^ data[3]] ^
              table[3][data[4]] ^ table[2][data[5]] ^ table[1][data[6]] ^ table[0][data[7]];
    for (; bytes; data++, bytes--)
        crc = crc >> 8 ^ table[0][(crc ^ *data) & 255];
    return ~crc;
}

static uint32_t sum_crc32c(const uint8_t *data, size_t bytes)
{
    return ashf_zarr_crc32c(0, data, bytes);
}

static uint32_t sum_crc32(const uint8_t *data, size_t bytes)
{
    return (uint32_t)crc32_z(0, data, bytes);
}

static uint32_t sum_adler32(const uint8_t *data, size_t bytes)
{
    return (uint32_t)adler32_z(1, data, bytes);
}

static const struct {
    const char *name;
    ashf_checksum *sum;
    bool at_start; /* unless its options say otherwise */
} checksums[] = {
    {"crc32c", sum_crc32c},
    {"crc32", sum_crc32, true},
    {"adler32", sum_adler32, true},
    {"fletcher32", ashf_fletcher32},
};

static ashlar_status decode_checksum(const zarr_step *step, ashf_unpacking *job)
{
    size_t i = 0;
    while (checksums[i].name != step->name)
        i++;
    return ashf_drop_checksum(job, step->name, checksums[i].sum, step->at_start);
}

void ashf_zarr_free_context(void *context)
{
    ZSTD_freeDCtx(context);
}

static ashlar_status decode_zstd(const zarr_step *step, ashf_unpacking *job)
{
    if (!*job->context && !(*job->context = ZSTD_createDCtx()))
        return ASHF_NO_MEMORY();
    size_t bytes =
        ZSTD_decompressDCtx(*job->context, job->to, job->to_bytes, job->from, job->from_bytes);
    if (ZSTD_getErrorCode(bytes) == ZSTD_error_memory_allocation)
        return ASHF_NO_MEMORY();
    if (ZSTD_getErrorCode(bytes) == ZSTD_error_dstSize_tooSmall)
        return ashf_refuse_long(job);
    if (ZSTD_isError(bytes))
        return ashf_refuse_corrupt(step->name, ZSTD_getErrorName(bytes));
    job->to_bytes = bytes;
    return ASHLAR_OK;
}

static ashlar_status decode_deflate(const zarr_step *step, ashf_unpacking *job)
{
    (void)step;
    return ashf_inflate(job);
}

static ashlar_status decode_blosc(const zarr_step *step, ashf_unpacking *job)
{
    size_t bytes = 0;
    if (blosc_cbuffer_validate(job->from, job->from_bytes, &bytes) != 0)
        return ashf_refuse_corrupt(step->name, NULL);
    if (bytes > job->to_bytes)
        return ashf_refuse_long(job);
    if (blosc_decompress_ctx(job->from, job->to, bytes, 1) != (int)bytes)
        return ashf_refuse_corrupt(step->name, NULL);
    job->to_bytes = bytes;
    return ASHLAR_OK;
}

/* numcodecs puts the size before a bare block. */
static ashlar_status decode_lz4(const zarr_step *step, ashf_unpacking *job)
{
    if (job->from_bytes < 4 || job->from_bytes > INT_MAX)
        return ashf_refuse_corrupt(step->name, NULL);
    uint32_t bytes = ashf_little32(job->from);
    if (bytes > job->to_bytes || bytes > INT_MAX)
        return ashf_refuse_long(job);
    if (LZ4_decompress_safe((const char *)job->from + 4, (char *)job->to, (int)job->from_bytes - 4,
                            (int)bytes) != (int)bytes)
        return ashf_refuse_corrupt(step->name, NULL);
    job->to_bytes = bytes;
    return ASHLAR_OK;
}

static ashlar_status decode_bz2(const zarr_step *step, ashf_unpacking *job)
{
    unsigned bytes = (unsigned)job->to_bytes;
    int code = BZ2_bzBuffToBuffDecompress((char *)job->to, &bytes, (char *)job->from,
                                          (unsigned)job->from_bytes, 0, 0);
    if (code == BZ_MEM_ERROR)
        return ASHF_NO_MEMORY();
    if (code == BZ_OUTBUFF_FULL)
        return ashf_refuse_long(job);
    job->to_bytes = bytes;
    return code == BZ_OK ? ASHLAR_OK : ashf_refuse_corrupt(step->name, NULL);
}

static ashlar_status decode_lzma(const zarr_step *step, ashf_unpacking *job)
{
    lzma_stream stream = {.next_in = job->from,
                          .avail_in = job->from_bytes,
                          .next_out = job->to,
                          .avail_out = job->to_bytes};
    lzma_ret code = lzma_auto_decoder(&stream, LZMA_MEMORY_BYTES, 0);
    while (code == LZMA_OK)
        code = lzma_code(&stream, LZMA_FINISH);
    size_t bytes = job->to_bytes - stream.avail_out;
    lzma_end(&stream);
    job->to_bytes = bytes;
    if (code == LZMA_MEM_ERROR)
        return ASHF_NO_MEMORY();
    if (code == LZMA_MEMLIMIT_ERROR)
        return ASHF_BAD_FILE("its lzma data needs more than the limit of %d bytes of memory",
                             LZMA_MEMORY_BYTES);
    return code == LZMA_STREAM_END ? ASHLAR_OK : ashf_refuse_corrupt(step->name, NULL);
}

static ashlar_status decode_shuffle(const zarr_step *step, ashf_unpacking *job)
{
    return ashf_unshuffle(job, step->number_bytes);
}

ashlar_status ashf_zarr_prepare_codec(const char *name, json_object *options, zarr_step *step)
{
    static const struct {
        const char *name;
        zarr_decoder *decode;
    } compressors[] = {{"zstd", decode_zstd},   {"gzip", decode_deflate}, {"zlib", decode_deflate},
                       {"blosc", decode_blosc}, {"lz4", decode_lz4},      {"bz2", decode_bz2},
                       {"lzma", decode_lzma}};
    if (strcmp(name, "lzma") == 0 && ashf_json_number(ashf_json_get(options, "format")) == 3)
        return ASHF_BAD_FILE("its codec 'lzma' is in the raw format, which is not supported");
    for (size_t i = 0; i < ASHF_COUNT(compressors); i++)
        if (strcmp(name, compressors[i].name) == 0) {
            step->name = compressors[i].name;
            step->decode = compressors[i].decode;
            step->stored_bytes = ashf_packed_bound(step->plain_bytes);
        }
    for (size_t i = 0; i < ASHF_COUNT(checksums); i++)
        if (strcmp(name, checksums[i].name) == 0) {
            step->name = checksums[i].name;
            step->decode = decode_checksum;
            step->stored_bytes = step->plain_bytes + 4;
            step->at_start = ashf_json_get(options, "location")
                                 ? ashf_json_is(options, "location", "start")
                                 : checksums[i].at_start;
        }
    if (strcmp(name, "shuffle") == 0) {
        json_object *size = ashf_json_get(options, "elementsize");
        step->decode = decode_shuffle;
        step->number_bytes = size ? (size_t)json_object_get_uint64(size) : 4;
        step->stored_bytes = step->plain_bytes;
    }
    return ASHLAR_OK;
}
