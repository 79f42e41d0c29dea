/* libtiff on one file, with its messages kept instead of printed. */
#include "lib/formats/tiff/shared.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* For reading; with no mapping, which a shrinking file would turn into a signal; with strips as
 * they are stored; and with their offsets loaded only when they are used. */
#define MODE "rmcD"

static int keep_error(TIFF *tiff, void *user, const char *module, const char *format,
                      va_list arguments) ASHLAR_PRINTF(4, 0);
static int keep_warning(TIFF *tiff, void *user, const char *module, const char *format,
                        va_list arguments) ASHLAR_PRINTF(4, 0);

static int keep_error(TIFF *tiff, void *user, const char *module, const char *format,
                      va_list arguments)
{
    (void)tiff;
    (void)module;
    tiff_handle *handle = user;
    if (!handle->error[0])
        vsnprintf(handle->error, sizeof handle->error, format, arguments);
    return 1;
}

/* Some decoders only warn of data that they have made up or dropped. */
static int keep_warning(TIFF *tiff, void *user, const char *module, const char *format,
                        va_list arguments)
{
    bool grave = module && (strcmp(module, "JPEGLib") == 0 || strncmp(module, "Fax", 3) == 0);
    return grave ? keep_error(tiff, user, module, format, arguments) : 1;
}

ashlar_status ashf_tiff_fail(tiff_handle *handle, const char *what)
{
    return ASHF_BAD_FILE("%s is corrupt or truncated%s%s", what, handle->error[0] ? ": " : "",
                         handle->error);
}

ashlar_status ashf_tiff_handle_open(tiff_handle *handle, const char *path)
{
    /* A pipe would otherwise wait for a writer. */
    *handle = (tiff_handle){.descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)};
    struct stat file;
    if (handle->descriptor < 0 || fstat(handle->descriptor, &file) != 0)
        return ashf_fail_system(errno, "open it");
    handle->file_bytes = (uint64_t)file.st_size;
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    if (!options)
        return ASHF_NO_MEMORY();
    TIFFOpenOptionsSetErrorHandlerExtR(options, keep_error, handle);
    TIFFOpenOptionsSetWarningHandlerExtR(options, keep_warning, handle);
    TIFFOpenOptionsSetMaxSingleMemAlloc(options,
                                        (tmsize_t)ashf_packed_bound(ASHLAR_MAX_CHUNK_BYTES));
    handle->tiff = TIFFFdOpenExt(handle->descriptor, "TIFF", MODE, options);
    TIFFOpenOptionsFree(options);
    return handle->tiff ? ASHLAR_OK : ashf_tiff_fail(handle, "its first page");
}

void ashf_tiff_handle_close(tiff_handle *handle)
{
    if (handle->tiff)
        TIFFCleanup(handle->tiff);
    if (handle->descriptor >= 0)
        close(handle->descriptor);
    *handle = (tiff_handle){.descriptor = -1};
}

ashlar_status ashf_tiff_go(tiff_handle *handle, uint64_t offset_bytes, int level)
{
    handle->error[0] = 0;
    if (TIFFCurrentDirOffset(handle->tiff) != offset_bytes &&
        !TIFFSetSubDirectory(handle->tiff, offset_bytes))
        return ashf_tiff_fail(handle, "a page");
    if (level == 0)
        return ASHLAR_OK;
    uint16_t count = 0;
    uint64_t *offsets = NULL;
    if (!TIFFGetField(handle->tiff, TIFFTAG_SUBIFD, &count, &offsets) || level > count)
        return ASHF_BAD_FILE("a page has no level %d", level);
    return ashf_tiff_go(handle, offsets[level - 1], 0);
}

const void *ashf_tiff_values(tiff_handle *handle, uint32_t tag, uint32_t *count)
{
    const TIFFField *field = TIFFFindField(handle->tiff, tag, TIFF_ANY);
    const void *values = NULL;
    *count = 0;
    if (field && TIFFFieldPassCount(field) && TIFFFieldReadCount(field) == TIFF_VARIABLE2)
        TIFFGetField(handle->tiff, tag, count, &values);
    return values;
}

const char *ashf_tiff_text(tiff_handle *handle, uint32_t tag)
{
    const TIFFField *field = TIFFFindField(handle->tiff, tag, TIFF_ANY);
    const char *text = NULL;
    if (!field || TIFFFieldDataType(field) != TIFF_ASCII)
        return "";
    if (!TIFFFieldPassCount(field))
        return TIFFGetField(handle->tiff, tag, &text) && text ? text : "";
    uint32_t count;
    text = ashf_tiff_values(handle, tag, &count);
    return text && memchr(text, 0, count) ? text : "";
}
