/* The steps of decoding that Zarr and HDF5 share. */
#define ZLIB_CONST
#include "lib/formats/chunks/unpack.h"

#include <stdarg.h>
#include <string.h>
#include <zlib.h>

/* The largest window, behind either kind of header. */
#define ZLIB_OR_GZIP (MAX_WBITS + 32)

ashlar_status ashf_refuse_corrupt(const char *codec, const char *why)
{
    return ASHF_BAD_FILE("its %s data is corrupt or truncated%s%s", codec, why ? ": " : "",
                         why ? why : "");
}

ashlar_status ashf_refuse_long(const ashf_unpacking *job)
{
    return ASHF_BAD_FILE("it is corrupt: it decodes to more than %zu bytes", job->to_bytes);
}

ashlar_status ashf_inflate(ashf_unpacking *job)
{
    z_stream stream = {.next_in = job->from,
                       .avail_in = (uInt)job->from_bytes,
                       .next_out = job->to,
                       .avail_out = (uInt)job->to_bytes};
    if (inflateInit2(&stream, ZLIB_OR_GZIP) != Z_OK)
        return ASHF_NO_MEMORY();
    int code = inflate(&stream, Z_FINISH);
    while (code == Z_STREAM_END && stream.avail_in && stream.next_in[0] == 0x1f) {
        inflateReset(&stream);
        code = inflate(&stream, Z_FINISH);
    }
    ashlar_status status = ASHLAR_OK;
    if (code == Z_MEM_ERROR)
        status = ASHF_NO_MEMORY();
    else if (code == Z_BUF_ERROR && stream.avail_in)
        status = ashf_refuse_long(job);
    else if (code != Z_STREAM_END)
        status = ashf_refuse_corrupt("gzip", stream.msg);
    job->to_bytes -= stream.avail_out;
    inflateEnd(&stream);
    return status;
}

ashlar_status ashf_unshuffle(ashf_unpacking *job, size_t number_bytes)
{
    if (job->from_bytes > job->to_bytes)
        return ashf_refuse_long(job);
    const uint8_t *from = job->from;
    uint8_t *to = job->to;
    size_t count = number_bytes > 1 ? job->from_bytes / number_bytes : 0;
    for (size_t byte = 0; count && byte < number_bytes; byte++)
        for (size_t i = 0; i < count; i++)
            to[i * number_bytes + byte] = from[byte * count + i];
    size_t done_bytes = count * number_bytes;
    memcpy(to + done_bytes, from + done_bytes, job->from_bytes - done_bytes);
    job->to_bytes = job->from_bytes;
    return ASHLAR_OK;
}

/* The remainder by 65535, where a multiple of that stays 65535. */
static uint64_t fold(uint64_t sum)
{
    return sum ? (sum - 1) % 0xffff + 1 : 0;
}

uint32_t ashf_fletcher32(const uint8_t *data, size_t bytes)
{
    uint64_t low = 0;
    uint64_t high = 0;
    for (size_t at = 0; at < bytes; at += 2) {
        low += (unsigned)data[at] << 8 | (at + 1 < bytes ? data[at + 1] : 0U);
        high += low;
        if (at % 65536 == 0) {
            low = fold(low);
            high = fold(high);
        }
    }
    return (uint32_t)(fold(high) << 16 | fold(low));
}

uint32_t ashf_little32(const uint8_t *bytes)
{
    return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

ashlar_status ashf_drop_checksum(ashf_unpacking *job, const char *name, ashf_checksum *checksum,
                                 bool at_start)
{
    if (job->from_bytes < 4)
        return ASHF_BAD_FILE("it is truncated: it has no %s checksum", name);
    size_t bytes = job->from_bytes - 4;
    if (bytes > job->to_bytes)
        return ashf_refuse_long(job);
    const uint8_t *data = job->from + (at_start ? 4 : 0);
    if (checksum(data, bytes) != ashf_little32(job->from + (at_start ? 0 : bytes)))
        return ASHF_BAD_FILE("it is corrupt or truncated: its %s checksum is wrong", name);
    memcpy(job->to, data, bytes);
    job->to_bytes = bytes;
    return ASHLAR_OK;
}

ashlar_status ashf_say_where(ashlar_status status, const char *where, ...)
{
    if (status == ASHLAR_OK)
        return status;
    char place[400];
    char cause[1024];
    va_list arguments;
    va_start(arguments, where);
    vsnprintf(place, sizeof place, where, arguments);
    va_end(arguments);
    snprintf(cause, sizeof cause, "%s", ashlar_error_message());
    return ashlar_fail(status, "%s: %s", place, cause);
}
