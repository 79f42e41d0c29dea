/* A TIFF of six pages with the input as its description, or the input itself if that is a TIFF. */
#include "tests/fuzz/dataset.h"

#include <tiffio.h>

#define PATH "fuzzed.tif"

/* A description that ends in a full stop gets one page, as ImageJ's large files have. */
static void write_pages(const char *description)
{
    uint8_t cells[6 * 4 * 5] = {1, 2, 3};
    bool is_lone = *description && description[strlen(description) - 1] == '.';
    TIFF *tiff = TIFFOpen(PATH, "w");
    REQUIRE(tiff);
    for (int page = 0; page < (is_lone ? 1 : 6); page++) {
        TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, 5);
        TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, 4);
        TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 8);
        TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
        TIFFSetField(tiff, TIFFTAG_XRESOLUTION, 3.0);
        if (page == 0)
            TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, description);
        REQUIRE(TIFFWriteRawStrip(tiff, 0, cells, is_lone ? sizeof cells : 4 * 5) > 0);
        REQUIRE(TIFFWriteDirectory(tiff));
    }
    TIFFClose(tiff);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* Some file systems write a file out at once if it was emptied first. */
    unlink(PATH);
    if (size >= 4 && (memcmp(data, "II*", 4) == 0 || memcmp(data, "MM\0+", 4) == 0)) {
        fuzz_write(PATH, data, size);
    } else {
        char *description = strndup((const char *)data, size);
        REQUIRE(description);
        write_pages(description);
        free(description);
    }
    fuzz_open(PATH);
    fuzz_open(PATH ":/0/1");
    return 0;
}
