/* Decoding gzip, through zlib. */
#include "lib/formats/encoded.h"

#include <errno.h>
#include <unistd.h>
#include <zlib.h>

/* Deflate cannot pack better than this. */
#define BEST_RATIO 1032
#define BUFFER_BYTES (256 << 10)

static ashlar_status start(int descriptor, const ashlar_type *type, void **state)
{
    (void)type;
    gzFile file = *state = gzdopen(descriptor, "rb");
    if (!file) {
        close(descriptor);
        return ASHF_NO_MEMORY();
    }
    gzbuffer(file, BUFFER_BYTES);
    return gzdirect(file) ? ASHF_BAD_FILE("its cells should be packed with gzip, but are not")
                          : ASHLAR_OK;
}

static ashlar_status next(void *state, void *data, size_t bytes, size_t *given_bytes)
{
    int code = Z_OK;
    *given_bytes = gzfread(data, 1, bytes, state);
    gzerror(state, &code);
    if (code == Z_OK)
        return ASHLAR_OK;
    if (code == Z_ERRNO)
        return ashf_fail_system(errno, "read its cells");
    if (code == Z_MEM_ERROR)
        return ASHF_NO_MEMORY();
    return ASHF_BAD_FILE("it is %s", code == Z_DATA_ERROR
                                         ? "damaged: its gzip data do not unpack to their checksum"
                                         : "truncated: its gzip data end too soon");
}

static void stop(void *state)
{
    gzclose(state);
}

const ashf_decoder ashf_gzip_decoder = {start, next, stop, BEST_RATIO};
