/* Series: what the dialects build them from, and the search that lists them or keeps one. */
#include "lib/formats/tiff/shared.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

void ashf_tiff_series_free(tiff_series *series)
{
    for (size_t i = 0; i < series->file_count; i++)
        free(series->files[i]);
    free(series->files);
    free(series->planes);
    memset(series, 0, sizeof *series);
}

/* Whether a name is that of the next series, or of one of its levels. */
static bool names_next(const tiff_search *search, int *level)
{
    char name[32];
    size_t length = (size_t)snprintf(name, sizeof name, "%zu", search->count);
    if (strncmp(search->wanted, name, length) != 0)
        return false;
    const char *rest = search->wanted + length;
    size_t digits = *rest == '/' ? strspn(rest + 1, "0123456789") : 0;
    *level = digits && digits < 5 && !rest[1 + digits] ? (int)strtol(rest + 1, NULL, 10) : 0;
    return !*rest || *level;
}

bool ashf_tiff_wants(const tiff_search *search)
{
    int level;
    return search->lines || (*search->wanted ? names_next(search, &level) : !search->full_count);
}

/* The levels of a pyramid are the SubIFDs of each plane. */
static int count_levels(tiff_file *file, const tiff_series *series)
{
    uint16_t count = 0;
    uint64_t *offsets;
    if (series->run_start_bytes)
        return 0;
    /* A plane in another file has as many as this file's first. */
    uint64_t offset_bytes =
        series->planes[0].file ? file->pages[0].offset_bytes : series->planes[0].offset_bytes;
    if (ashf_tiff_go(&file->handle, offset_bytes, 0) == ASHLAR_OK)
        TIFFGetField(file->handle.tiff, TIFFTAG_SUBIFD, &count, &offsets);
    return count;
}

ashlar_status ashf_tiff_offer(tiff_search *search, tiff_series *series, ashlar_status status)
{
    bool wanted = status == ASHLAR_OK && ashf_tiff_wants(search);
    bool reduced = series->reduced;
    if (wanted && search->lines) {
        fprintf(search->lines, "/%zu\n", search->count);
        for (int level = 1, count = count_levels(search->file, series); level <= count; level++)
            fprintf(search->lines, "/%zu/%d\n", search->count, level);
    } else if (wanted && !(reduced && search->found.planes)) {
        names_next(search, &series->level);
        ashf_tiff_series_free(&search->found);
        search->found = *series;
        memset(series, 0, sizeof *series);
    }
    ashf_tiff_series_free(series);
    search->count++;
    search->full_count += !reduced;
    return status;
}

ashlar_status ashf_tiff_take_pages(const tiff_file *file, size_t first, uint64_t count,
                                   tiff_series *series)
{
    if (count > file->page_count - first) {
        ASHF_TRY(ashf_tiff_check_whole(file));
        return ASHF_BAD_FILE("it calls for %" PRIu64 " pages, but there are %zu", count,
                             file->page_count - first);
    }
    series->page = file->kinds[file->pages[first].kind];
    series->reduced = file->pages[first].reduced;
    series->planes = calloc((size_t)count, sizeof *series->planes);
    if (!series->planes)
        return ASHF_NO_MEMORY();
    for (size_t i = first; i < first + count; i++) {
        if (file->pages[i].kind != file->pages[first].kind)
            return ASHF_BAD_FILE("page %zu is not like page %zu", i, first);
        series->planes[series->plane_count++].offset_bytes = file->pages[i].offset_bytes;
    }
    return ASHLAR_OK;
}

ashlar_status ashf_tiff_take_run(tiff_file *file, size_t page, uint64_t count, tiff_series *series)
{
    ASHF_TRY(ashf_tiff_take_pages(file, page, 1, series));
    ASHF_TRY(ashf_tiff_go(&file->handle, file->pages[page].offset_bytes, 0));
    uint64_t start_bytes = ashf_tiff_run_start(&file->handle, &series->page);
    if (!start_bytes) {
        ASHF_TRY(ashf_tiff_check_whole(file));
        return ASHF_BAD_FILE("it calls for %" PRIu64 " pages, but there are %zu", count,
                             file->page_count - page);
    }
    uint64_t bytes = count;
    bool fits = !__builtin_mul_overflow(bytes, series->page.bits / 8, &bytes);
    for (int axis = 0; axis < TIFF_AXES; axis++)
        fits &= !__builtin_mul_overflow(bytes, series->page.extent[axis], &bytes);
    uint64_t file_bytes = file->handle.file_bytes;
    if (!fits || start_bytes > file_bytes || bytes > file_bytes - start_bytes)
        return ASHF_BAD_FILE("it calls for %" PRIu64 " images, which do not fit in %" PRIu64
                             " bytes, so the file may be truncated",
                             count, file_bytes);
    series->run_start_bytes = start_bytes;
    return ASHLAR_OK;
}

static void append_axis(tiff_series *series, int64_t extent, const ashlar_axis *axis)
{
    if (axis)
        series->geometry.axes[series->shape.rank] = *axis;
    series->shape.extent[series->shape.rank++] = extent;
}

void ashf_tiff_add_axis(tiff_series *series, int64_t extent, const ashlar_axis *axis)
{
    if (extent != 1)
        append_axis(series, extent, axis);
}

void ashf_tiff_add_page_axes(tiff_series *series, const ashlar_axis *y, const ashlar_axis *x)
{
    /* Samples are the channels, unless there are others. */
    ashlar_axis samples = {.name = {x->name[0] ? 'c' : 0}};
    for (int axis = 0; axis < series->shape.rank; axis++)
        if (strcmp(series->geometry.axes[axis].name, "c") == 0)
            samples.name[0] = 's';
    const int64_t *extent = series->page.extent;
    ashf_tiff_add_axis(series, extent[TIFF_PLANAR], &samples);
    ashf_tiff_add_axis(series, extent[TIFF_DEPTH], NULL);
    append_axis(series, extent[TIFF_HEIGHT], y);
    append_axis(series, extent[TIFF_WIDTH], x);
    ashf_tiff_add_axis(series, extent[TIFF_SAMPLES], &samples);
}

bool ashf_tiff_match_axes(const tiff_series *series, int *axes)
{
    int axis = series->shape.rank;
    for (int own = TIFF_AXES; own--;) {
        axes[own] = -1;
        if (series->page.extent[own] == 1)
            continue;
        while (axis > 0 && series->shape.extent[axis - 1] == 1)
            axis--;
        if (axis == 0 || series->shape.extent[axis - 1] != series->page.extent[own])
            return false;
        axes[own] = --axis;
    }
    return true;
}

/* libtiff rounds a resolution to a float, so the spacing is the shortest number that fits it. */
static double spacing_of(TIFF *tiff, uint32_t tag, double unit)
{
    float resolution = 0;
    if (!TIFFGetField(tiff, tag, &resolution) || !(resolution > 0) || !isfinite(resolution))
        return 0;
    double spacing = unit / resolution;
    for (int digits = 1; digits < 9; digits++) {
        double scale = pow(10, digits - 1 - floor(log10(spacing)));
        double rounded = round(spacing * scale) / scale;
        if ((float)(unit / rounded) == resolution)
            return rounded;
    }
    return spacing;
}

void ashf_tiff_resolution(tiff_handle *handle, bool with_unit, ashlar_axis *y, ashlar_axis *x)
{
    uint16_t unit = RESUNIT_NONE;
    if (with_unit) {
        TIFFGetFieldDefaulted(handle->tiff, TIFFTAG_RESOLUTIONUNIT, &unit);
        /* Writers that know no size put 1, or a screen's dots per inch. */
        double dots = 1 / spacing_of(handle->tiff, TIFFTAG_XRESOLUTION, 1);
        bool is_default =
            isinf(dots) || dots == 1 || fabs(dots - 72) < 0.1 || fabs(dots - 96) < 0.1;
        if (unit != RESUNIT_CENTIMETER && (unit != RESUNIT_INCH || is_default))
            return;
    }
    double millimeters = unit == RESUNIT_INCH ? 25.4 : unit == RESUNIT_CENTIMETER ? 10 : 1;
    y->spacing = spacing_of(handle->tiff, TIFFTAG_YRESOLUTION, millimeters);
    x->spacing = spacing_of(handle->tiff, TIFFTAG_XRESOLUTION, millimeters);
    if (with_unit && x->spacing != 0) {
        *y = (ashlar_axis){"y", "millimeter", y->spacing};
        *x = (ashlar_axis){"x", "millimeter", x->spacing};
    }
}

ashlar_status ashf_tiff_refuse_description(ashlar_status status, const char *dialect)
{
    if (status != ASHLAR_ERROR_FILE)
        return status;
    char cause[512];
    snprintf(cause, sizeof cause, "%s", ashlar_error_message());
    return ASHF_BAD_FILE("its %s description cannot be followed: %s; FILE:/" TIFF_PAGES_NAME
                         " reads the pages without it",
                         dialect, cause);
}
