/* What a page holds, and the list of a file's pages. */
#include "lib/formats/tiff/shared.h"

#include <stdlib.h>
#include <string.h>

/* Each page is compared with every kind so far. */
#define MAX_KINDS 4096

static int32_t short_tag(TIFF *tiff, uint32_t tag)
{
    uint16_t value = 0;
    TIFFGetFieldDefaulted(tiff, tag, &value);
    return value;
}

static int64_t long_tag(TIFF *tiff, uint32_t tag)
{
    uint32_t value = 0;
    TIFFGetFieldDefaulted(tiff, tag, &value);
    return value;
}

void ashf_tiff_describe_page(tiff_handle *handle, tiff_page *page)
{
    TIFF *tiff = handle->tiff;
    int64_t samples = short_tag(tiff, TIFFTAG_SAMPLESPERPIXEL);
    bool planar = short_tag(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
    *page = (tiff_page){
        .extent = {planar ? samples : 1, long_tag(tiff, TIFFTAG_IMAGEDEPTH),
                   long_tag(tiff, TIFFTAG_IMAGELENGTH), long_tag(tiff, TIFFTAG_IMAGEWIDTH),
                   planar ? 1 : samples},
        .piece = {1, 1, [TIFF_SAMPLES] = planar ? 1 : samples},
        .tiled = TIFFIsTiled(tiff),
        .bits = short_tag(tiff, TIFFTAG_BITSPERSAMPLE),
        .sample_format = short_tag(tiff, TIFFTAG_SAMPLEFORMAT),
        .compression = short_tag(tiff, TIFFTAG_COMPRESSION),
        .photometric = short_tag(tiff, TIFFTAG_PHOTOMETRIC),
        .fill_order = short_tag(tiff, TIFFTAG_FILLORDER),
    };
    if (page->tiled) {
        page->piece[TIFF_DEPTH] = long_tag(tiff, TIFFTAG_TILEDEPTH);
        page->piece[TIFF_HEIGHT] = long_tag(tiff, TIFFTAG_TILELENGTH);
        page->piece[TIFF_WIDTH] = long_tag(tiff, TIFFTAG_TILEWIDTH);
    } else {
        int64_t rows = long_tag(tiff, TIFFTAG_ROWSPERSTRIP);
        page->piece[TIFF_HEIGHT] = ASHF_MIN(rows, page->extent[TIFF_HEIGHT]);
        page->piece[TIFF_WIDTH] = page->extent[TIFF_WIDTH];
    }
    if (page->photometric == PHOTOMETRIC_YCBCR && page->compression == COMPRESSION_JPEG && !planar)
        TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
}

static const ashlar_type *type_of(const tiff_page *page)
{
    int bits = page->bits;
    size_t bytes = bits % 8 ? 0 : (size_t)bits / 8;
    switch (page->sample_format) {
    case SAMPLEFORMAT_UINT:
    case SAMPLEFORMAT_VOID:
        if (bits % 8 && bits < 32)
            return ashlar_type_named(bits == 1   ? "bool"
                                     : bits < 8  ? "u8"
                                     : bits < 16 ? "u16"
                                                 : "u32");
        return ashf_scalar_type(ASHLAR_KIND_UNSIGNED, bytes);
    case SAMPLEFORMAT_INT:
        return ashf_scalar_type(ASHLAR_KIND_SIGNED, bytes);
    case SAMPLEFORMAT_IEEEFP:
        return ashf_scalar_type(ASHLAR_KIND_FLOAT, bytes);
    case SAMPLEFORMAT_COMPLEXIEEEFP:
        return ashf_scalar_type(ASHLAR_KIND_COMPLEX, bytes);
    default:
        return NULL;
    }
}

ashlar_status ashf_tiff_page_type(tiff_handle *handle, const tiff_page *page,
                                  const ashlar_type **type)
{
    *type = type_of(page);
    if (!*type)
        return ASHF_BAD_FILE("its samples have %d bits in SampleFormat %d, which is not supported",
                             page->bits, page->sample_format);
    if (!TIFFIsCODECConfigured((uint16_t)page->compression))
        return ASHF_BAD_FILE("it uses the compression %d, which is unknown to this libtiff",
                             page->compression);
    if (page->compression == COMPRESSION_OJPEG)
        return ASHF_BAD_FILE("it uses the compression 6, an obsolete JPEG, which is not supported");
    if (!page->tiled && page->extent[TIFF_DEPTH] > 1)
        return ASHF_BAD_FILE("it has an ImageDepth in strips, which libtiff reads only in tiles");
    uint16_t across = 1;
    uint16_t down = 1;
    if (page->photometric == PHOTOMETRIC_YCBCR &&
        (page->compression != COMPRESSION_JPEG || page->extent[TIFF_PLANAR] > 1))
        TIFFGetFieldDefaulted(handle->tiff, TIFFTAG_YCBCRSUBSAMPLING, &across, &down);
    if (across != 1 || down != 1)
        return ASHF_BAD_FILE("its colours are subsampled, which is supported only in JPEG");
    return ASHLAR_OK;
}

bool ashf_tiff_is_plain(const tiff_page *page)
{
    return page->compression == COMPRESSION_NONE && !page->tiled && page->bits % 8 == 0 &&
           page->fill_order == FILLORDER_MSB2LSB;
}

uint64_t ashf_tiff_run_start(tiff_handle *handle, const tiff_page *page)
{
    if (!ashf_tiff_is_plain(page))
        return 0;
    uint64_t start_bytes = TIFFGetStrileOffset(handle->tiff, 0);
    uint64_t end_bytes = start_bytes;
    for (uint32_t strip = 1; strip < TIFFNumberOfStrips(handle->tiff); strip++) {
        uint64_t bytes = TIFFGetStrileByteCount(handle->tiff, strip - 1);
        end_bytes += bytes;
        if (!bytes || TIFFGetStrileOffset(handle->tiff, strip) != end_bytes)
            return 0;
    }
    return start_bytes;
}

ashlar_status ashf_tiff_grow(void *items, size_t count, size_t item_bytes)
{
    /* It is full whenever its count is a power of two. */
    if (count & (count - 1))
        return ASHLAR_OK;
    void *former;
    memcpy(&former, items, sizeof former);
    void *grown = realloc(former, (count ? 2 * count : 1) * item_bytes);
    if (!grown)
        return ASHF_NO_MEMORY();
    memcpy(items, &grown, sizeof grown);
    return ASHLAR_OK;
}

static ashlar_status add_page(tiff_file *file)
{
    tiff_page page;
    ashf_tiff_describe_page(&file->handle, &page);
    for (int axis = 0; axis < TIFF_AXES; axis++)
        if (page.extent[axis] < 1 || page.piece[axis] < 1)
            return ASHF_BAD_FILE("page %zu has an extent of 0", file->page_count);
    size_t kind = 0;
    while (kind < file->kind_count && memcmp(&file->kinds[kind], &page, sizeof page) != 0)
        kind++;
    if (kind == MAX_KINDS)
        return ASHF_BAD_FILE("its pages are of more than the limit of %d kinds", MAX_KINDS);
    if (kind == file->kind_count) {
        ASHF_TRY(ashf_tiff_grow(&file->kinds, kind, sizeof page));
        file->kinds[file->kind_count++] = page;
    }
    ASHF_TRY(ashf_tiff_grow(&file->pages, file->page_count, sizeof *file->pages));
    file->pages[file->page_count++] =
        (tiff_entry){TIFFCurrentDirOffset(file->handle.tiff), (uint32_t)kind,
                     long_tag(file->handle.tiff, TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE};
    return ASHLAR_OK;
}

ashlar_status ashf_tiff_file_open(tiff_file *file, const char *path)
{
    *file = (tiff_file){path};
    tiff_handle *handle = &file->handle;
    ASHF_TRY(ashf_tiff_handle_open(handle, path));
    ASHF_TRY(add_page(file));
    while (!TIFFLastDirectory(handle->tiff)) {
        if (file->page_count == TIFF_MAX_PAGES)
            return ASHF_BAD_FILE("it has more than the limit of %d pages", TIFF_MAX_PAGES);
        handle->error[0] = 0;
        if (!TIFFReadDirectory(handle->tiff)) {
            snprintf(file->damage, sizeof file->damage, "%s",
                     handle->error[0] ? handle->error : "the pages form a ring");
            /* libtiff is now on no page at all. */
            ashf_tiff_handle_close(handle);
            return ashf_tiff_handle_open(handle, path);
        }
        ASHF_TRY(add_page(file));
    }
    return ashf_tiff_go(handle, file->pages[0].offset_bytes, 0);
}

ashlar_status ashf_tiff_check_whole(const tiff_file *file)
{
    if (file->damage[0])
        return ASHF_BAD_FILE("it is corrupt or truncated after %zu pages: %s", file->page_count,
                             file->damage);
    return ASHLAR_OK;
}

void ashf_tiff_file_close(tiff_file *file)
{
    ashf_tiff_handle_close(&file->handle);
    free(file->pages);
    free(file->kinds);
}
