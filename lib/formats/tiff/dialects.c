/* The series of files by tifffile, ImageJ and MetaMorph, and of those that describe none. */
#include "lib/formats/tiff/shared.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* It has one value for each plane. */
#define METAMORPH_PLANES_TAG 33629

/* The shape of a stack that says nothing more. The handle is on its first page. */
static void shape_stack(tiff_handle *handle, uint64_t planes, tiff_series *series)
{
    ashlar_axis y = {0};
    ashlar_axis x = {0};
    ashf_tiff_resolution(handle, true, &y, &x);
    series->shape.rank = 0;
    ashf_tiff_add_axis(series, (int64_t)planes, NULL);
    ashf_tiff_add_page_axes(series, &y, &x);
}

static ashlar_status take_kind(tiff_file *file, size_t first, tiff_series *series)
{
    ASHF_TRY(ashf_tiff_take_pages(file, first, 1, series));
    for (size_t i = first + 1; i < file->page_count; i++)
        if (file->pages[i].kind == file->pages[first].kind) {
            ASHF_TRY(ashf_tiff_grow(&series->planes, series->plane_count, sizeof *series->planes));
            series->planes[series->plane_count++] = (tiff_plane){file->pages[i].offset_bytes};
        }
    ASHF_TRY(ashf_tiff_go(&file->handle, file->pages[first].offset_bytes, 0));
    shape_stack(&file->handle, series->plane_count, series);
    return ASHLAR_OK;
}

ashlar_status ashf_tiff_find_pages(tiff_search *search)
{
    tiff_series series = {0};
    return ashf_tiff_offer(search, &series, take_kind(search->file, 0, &series));
}

ashlar_status ashf_tiff_find_plain(tiff_search *search)
{
    tiff_file *file = search->file;
    ASHF_TRY(ashf_tiff_check_whole(file));
    /* Kinds are numbered as they first appear. */
    for (size_t i = 0; i < file->page_count; i++) {
        tiff_series series = {.reduced = file->pages[i].reduced};
        if (file->pages[i].kind == search->count)
            ASHF_TRY(
                ashf_tiff_offer(search, &series,
                                ashf_tiff_wants(search) ? take_kind(file, i, &series) : ASHLAR_OK));
    }
    return ASHLAR_OK;
}

ashlar_status ashf_tiff_find_metamorph(tiff_search *search)
{
    uint32_t planes;
    if (!ashf_tiff_values(&search->file->handle, METAMORPH_PLANES_TAG, &planes) || planes < 2 ||
        search->file->page_count > 1)
        return ASHLAR_OK;
    tiff_series series = {0};
    ashlar_status status = ashf_tiff_take_run(search->file, 0, planes, &series);
    shape_stack(&search->file->handle, planes, &series);
    return ashf_tiff_refuse_description(ashf_tiff_offer(search, &series, status), "MetaMorph");
}

/* tifffile's description is JSON with a shape, or in old files "shape=(2, 3)". */
static bool read_shape(const char *text, ashlar_shape *shape, bool *truncated)
{
    char converted[400];
    if (strncmp(text, "shape=(", 7) == 0) {
        snprintf(converted, sizeof converted, "{\"shape\": [%.*s]}",
                 (int)ASHF_MIN(strcspn(text + 7, ")"), 360), text + 7);
        text = converted;
    }
    json_object *object = NULL;
    bool found = *text == '{' && ashf_json_parse(text, &object) == ASHLAR_OK &&
                 ashf_json_extents(ashf_json_get(object, "shape"), "shape", shape) == ASHLAR_OK;
    *truncated = json_object_get_boolean(ashf_json_get(object, "truncated"));
    json_object_put(object);
    if (found && shape->rank == 0)
        *shape = (ashlar_shape){1, {1}};
    return found;
}

/* Gives the number of planes, or 0 if the page has no description that fits it. */
static uint64_t read_shaped(tiff_file *file, size_t page, tiff_series *series, bool *truncated)
{
    int axes[TIFF_AXES];
    uint64_t cells = 0;
    series->page = file->kinds[file->pages[page].kind];
    if (ashf_tiff_go(&file->handle, file->pages[page].offset_bytes, 0) != ASHLAR_OK ||
        !read_shape(ashf_tiff_text(&file->handle, TIFFTAG_IMAGEDESCRIPTION), &series->shape,
                    truncated) ||
        ashf_count_bytes(&series->shape, 1, &cells) != ASHLAR_OK || cells == 0 ||
        !ashf_tiff_match_axes(series, axes))
        return 0;
    ashlar_axis y = {0};
    ashlar_axis x = {0};
    ashf_tiff_resolution(&file->handle, true, &y, &x);
    if (axes[TIFF_HEIGHT] >= 0 && axes[TIFF_WIDTH] >= 0) {
        series->geometry.axes[axes[TIFF_HEIGHT]] = y;
        series->geometry.axes[axes[TIFF_WIDTH]] = x;
    }
    return cells / ashf_product(TIFF_AXES, series->page.extent);
}

ashlar_status ashf_tiff_find_shaped(tiff_search *search)
{
    tiff_file *file = search->file;
    for (size_t page = 0; page < file->page_count;) {
        tiff_series series = {0};
        bool truncated = false;
        uint64_t planes = read_shaped(file, page, &series, &truncated);
        if (planes == 0) {
            /* Unless every series is described, no description counts. */
            ashf_tiff_series_free(&search->found);
            search->count = search->full_count = 0;
            return ASHLAR_OK;
        }
        bool is_run = planes > 1 && (truncated || page + 1 == file->page_count);
        ashlar_status status = is_run ? ashf_tiff_take_run(file, page, planes, &series)
                                      : ashf_tiff_take_pages(file, page, planes, &series);
        ASHF_TRY(
            ashf_tiff_refuse_description(ashf_tiff_offer(search, &series, status), "tifffile"));
        page += is_run ? 1 : (size_t)planes;
        if (is_run && page == file->page_count)
            return ASHLAR_OK;
    }
    return ashf_tiff_check_whole(file);
}

typedef struct imagej_value {
    char text[64];
} imagej_value;

/* The value of the last line "KEY=VALUE", without blanks round either; empty if there is none. */
static imagej_value value_of(const char *text, const char *key)
{
    imagej_value value = {""};
    for (; *text; text += strcspn(text, "\r\n")) {
        text += strspn(text, " \t\r\n");
        if (strncmp(text, key, strlen(key)) != 0)
            continue;
        const char *at = text + strlen(key);
        at += strspn(at, " \t");
        if (*at++ != '=')
            continue;
        at += strspn(at, " \t");
        size_t length = ASHF_MIN(strcspn(at, "\r\n"), sizeof value.text - 1);
        while (length && strchr(" \t", at[length - 1]))
            length--;
        memcpy(value.text, at, length);
        value.text[length] = 0;
    }
    return value;
}

static double number_of(const char *text, const char *key)
{
    return ashf_number_in(value_of(text, key).text);
}

static ashlar_status count_of(const char *text, const char *key, int64_t *count)
{
    imagej_value value = value_of(text, key);
    double number = value.text[0] ? ashf_number_in(value.text) : 1;
    if (number < 1 || number > INT32_MAX || number != floor(number))
        return ASHF_BAD_FILE("%s=%s is not a whole number from 1 to the limit of %d", key,
                             value.text, INT32_MAX);
    *count = (int64_t)number;
    return ASHLAR_OK;
}

/* ImageJ writes the micro sign and the angstrom as escapes, or in Latin-1. */
static void set_imagej_unit(ashlar_axis *axis, const char *text, const char *key,
                            const char *otherwise)
{
    static const char *const spellings[][2] = {
        {"\\u00B5m", "um"},      {"\\u00b5m", "um"},   {"\\u03BCm", "um"}, {"\xb5m", "um"},
        {"\\u00C5", "angstrom"}, {"\xc5", "angstrom"}, {"pixel", ""},      {"pixels", ""}};
    imagej_value value = value_of(text, key);
    const char *unit = value.text[0] ? value.text : otherwise;
    for (size_t i = 0; i < ASHF_COUNT(spellings); i++)
        if (strcmp(unit, spellings[i][0]) == 0)
            unit = spellings[i][1];
    ashf_set_unit(axis, unit);
}

enum { CHANNELS, SLICES, FRAMES, ROWS, COLUMNS, IMAGEJ_AXES };

static void read_calibration(tiff_handle *handle, const char *text, ashlar_axis *axes)
{
    static const char *const origins[] = {
        [SLICES] = "zorigin", [ROWS] = "yorigin", [COLUMNS] = "xorigin"};
    for (int i = 0; i < IMAGEJ_AXES; i++)
        axes[i] = (ashlar_axis){.name = {"cztyx"[i]}};
    set_imagej_unit(&axes[COLUMNS], text, "unit", "");
    set_imagej_unit(&axes[ROWS], text, "yunit", axes[COLUMNS].unit);
    set_imagej_unit(&axes[SLICES], text, "zunit", axes[COLUMNS].unit);
    bool has_unit = axes[COLUMNS].unit[0];
    ashf_tiff_resolution(handle, !has_unit, &axes[ROWS], &axes[COLUMNS]);
    if (!axes[COLUMNS].unit[0]) {
        ashf_tiff_resolution(handle, false, &axes[ROWS], &axes[COLUMNS]);
        if (axes[ROWS].spacing == 1 && axes[COLUMNS].spacing == 1)
            axes[ROWS].spacing = axes[COLUMNS].spacing = 0;
    }
    /* ImageJ leaves out a spacing of 1. */
    axes[SLICES].spacing =
        value_of(text, "spacing").text[0] ? fabs(number_of(text, "spacing")) : has_unit;
    axes[FRAMES].spacing = fabs(number_of(text, "finterval"));
    if (axes[FRAMES].spacing != 0)
        set_imagej_unit(&axes[FRAMES], text, "tunit", "second");
    /* An origin is the cell that lies at 0. */
    for (int i = 0; i < IMAGEJ_AXES; i++)
        if (origins[i])
            axes[i].offset = 0 - number_of(text, origins[i]) * axes[i].spacing;
}

/* Counts the planes as tifffile does, but for a lone page, whose `images` ImageJ believes. */
static ashlar_status count_planes(const tiff_file *file, const char *text, int64_t *counts,
                                  int64_t *planes)
{
    int64_t images;
    ASHF_TRY(count_of(text, "images", &images));
    ASHF_TRY(count_of(text, "channels", &counts[CHANNELS]));
    ASHF_TRY(count_of(text, "slices", &counts[SLICES]));
    ASHF_TRY(count_of(text, "frames", &counts[FRAMES]));
    const int64_t *extent = file->kinds[0].extent;
    *planes = counts[SLICES] * counts[FRAMES];
    /* Some writers count a page's samples as channels. */
    if (extent[TIFF_PLANAR] == counts[CHANNELS] ||
        (extent[TIFF_SAMPLES] == counts[CHANNELS] && images == *planes))
        counts[CHANNELS] = 1;
    if (__builtin_mul_overflow(*planes, counts[CHANNELS], planes))
        return ASHF_BAD_FILE("it has more planes than the limit");
    if (*planes == 1)
        *planes = file->page_count > 1 && !file->damage[0] ? (int64_t)file->page_count : images;
    return ASHLAR_OK;
}

static ashlar_status read_imagej(tiff_file *file, const char *text, tiff_series *series)
{
    int64_t counts[3];
    int64_t planes;
    ASHF_TRY(count_planes(file, text, counts, &planes));
    ashlar_axis axes[IMAGEJ_AXES];
    read_calibration(&file->handle, text, axes);
    /* It lists the fastest first. */
    imagej_value order = value_of(text, "order");
    for (char *letter = order.text; *letter; letter++)
        *letter |= 0x20;
    if (strlen(order.text) != 3 || !strchr(order.text, 'c') || !strchr(order.text, 'z') ||
        !strchr(order.text, 't'))
        order = (imagej_value){"czt"};
    series->page = file->kinds[0];
    ashf_tiff_add_axis(series, planes / (counts[0] * counts[1] * counts[2]), &axes[SLICES]);
    for (int place = 3; place--;) {
        int i = order.text[place] == 'c' ? CHANNELS : order.text[place] == 'z' ? SLICES : FRAMES;
        ashf_tiff_add_axis(series, counts[i], &axes[i]);
    }
    ashf_tiff_add_page_axes(series, &axes[ROWS], &axes[COLUMNS]);
    if (file->page_count == 1 && planes > 1)
        return ashf_tiff_take_run(file, 0, (uint64_t)planes, series);
    if (file->page_count > (uint64_t)planes && !file->pages[planes].reduced)
        return ASHF_BAD_FILE("it calls for %" PRId64 " pages, but there are %zu", planes,
                             file->page_count);
    return ashf_tiff_take_pages(file, 0, (uint64_t)planes, series);
}

ashlar_status ashf_tiff_find_imagej(tiff_search *search)
{
    const char *text = ashf_tiff_text(&search->file->handle, TIFFTAG_IMAGEDESCRIPTION);
    if (strncmp(text, "ImageJ=", 7) != 0 && strncmp(text, "SCIFIO=", 7) != 0)
        return ASHLAR_OK;
    tiff_series series = {0};
    ashlar_status status = read_imagej(search->file, text, &series);
    return ashf_tiff_refuse_description(ashf_tiff_offer(search, &series, status), "ImageJ");
}
