/* A volume's bytes, from a plain file, a gzip stream or memory. */
#include "tools/volume/reader.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#define MAX_VOLUME_BYTES ((uint64_t)1 << 60)
/* Deflate cannot pack better than this. */
#define MAX_GZIP_RATIO 1032
#define GZIP_BUFFER_BYTES (256 << 10)

ashlar_status volume_stored_bytes(const volume_reader *reader, uint64_t *bytes)
{
    *bytes = volume_type_info(reader->stored).size_bytes;
    for (int axis = 0; axis < reader->shape.rank; axis++) {
        int64_t extent = reader->shape.extent[axis];
        if (extent < 0 || (extent && *bytes > MAX_VOLUME_BYTES / (uint64_t)extent))
            return COMMAND_FAIL(ASHLAR_ERROR_FILE, "its shape %s %s",
                                command_shape(&reader->shape).text,
                                extent < 0 ? "has a negative extent" : "overflows");
        *bytes *= (uint64_t)extent;
    }
    return ASHLAR_OK;
}

static ashlar_status refuse_reading(void)
{
    return COMMAND_FAIL(ASHLAR_ERROR_FILE, "cannot read its cells: %s", strerror(errno));
}

static ashlar_status refuse_gzip(gzFile gzip)
{
    int code = Z_OK;
    gzerror(gzip, &code);
    if (code == Z_ERRNO)
        return refuse_reading();
    if (code == Z_MEM_ERROR)
        return COMMAND_NO_MEMORY();
    return COMMAND_FAIL(ASHLAR_ERROR_FILE, "it is %s",
                        code == Z_DATA_ERROR ? "damaged: its gzip data do not unpack"
                                             : "truncated: its gzip data end too soon");
}

static ashlar_status check_size(const volume_reader *reader, int descriptor, bool gzip,
                                uint64_t start_bytes, uint64_t skip_bytes)
{
    uint64_t needed = 0;
    COMMAND_TRY(volume_stored_bytes(reader, &needed));
    struct stat facts;
    if (fstat(descriptor, &facts) != 0)
        return refuse_reading();
    uint64_t size = (uint64_t)facts.st_size;
    uint64_t least = gzip ? (skip_bytes + needed) / MAX_GZIP_RATIO : skip_bytes + needed;
    if (start_bytes + least > size)
        return COMMAND_FAIL(ASHLAR_ERROR_FILE,
                            "it is truncated: its header promises %" PRIu64 " bytes of cells from "
                            "byte %" PRIu64 " on, but the file has %" PRIu64 "%s",
                            needed, start_bytes + skip_bytes, size, gzip ? ", packed" : "");
    return ASHLAR_OK;
}

ashlar_status volume_attach(volume_reader *reader, int descriptor, bool gzip, uint64_t start_bytes,
                            uint64_t skip_bytes)
{
    COMMAND_TRY(check_size(reader, descriptor, gzip, start_bytes, skip_bytes));
    if (lseek(descriptor, (off_t)(start_bytes + (gzip ? 0 : skip_bytes)), SEEK_SET) < 0)
        return refuse_reading();
    int own = dup(descriptor);
    if (own < 0)
        return refuse_reading();
    if (gzip)
        reader->gzip = gzdopen(own, "rb");
    else
        reader->file = fdopen(own, "rb");
    if (!reader->gzip && !reader->file) {
        close(own);
        return COMMAND_NO_MEMORY();
    }
    if (!gzip)
        return ASHLAR_OK;
    gzbuffer(reader->gzip, GZIP_BUFFER_BYTES);
    if (gzdirect(reader->gzip))
        return COMMAND_FAIL(ASHLAR_ERROR_FILE, "its cells should be packed with gzip, but are not");
    return gzseek(reader->gzip, (z_off_t)skip_bytes, SEEK_CUR) < 0 ? refuse_gzip(reader->gzip)
                                                                   : ASHLAR_OK;
}

ashlar_status volume_next_bytes(volume_reader *reader, void *data, size_t bytes)
{
    if (reader->gzip)
        return gzfread(data, 1, bytes, reader->gzip) == bytes ? ASHLAR_OK
                                                              : refuse_gzip(reader->gzip);
    if (reader->memory) {
        memcpy(data, reader->memory + reader->memory_used_bytes, bytes);
        reader->memory_used_bytes += bytes;
    } else if (fread(data, 1, bytes, reader->file) != bytes) {
        if (ferror(reader->file))
            return refuse_reading();
        return COMMAND_FAIL(ASHLAR_ERROR_FILE, "it was truncated while read");
    }
    return ASHLAR_OK;
}

ashlar_status volume_finish(volume_reader *reader)
{
    if (!reader->gzip)
        return ASHLAR_OK;
    int code = Z_OK;
    gzgetc(reader->gzip);
    gzerror(reader->gzip, &code);
    return code == Z_OK ? ASHLAR_OK : refuse_gzip(reader->gzip);
}

void volume_close(volume_reader *reader)
{
    if (reader->gzip)
        gzclose(reader->gzip);
    if (reader->file)
        fclose(reader->file);
    free(reader->memory);
    ashlar_type_release(reader->stored);
}
