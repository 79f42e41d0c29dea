/* The series of an OME-TIFF, whose planes may be in any order and in several files. */
#include "lib/formats/tiff/ome.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

typedef struct builder {
    tiff_file *own;
    const ome_document *document;
    const ome_image *image;
    int order[3];           /* the axes that count planes, slowest first */
    int64_t size[OME_AXES]; /* with channels in pages, not in samples */
    tiff_series *series;
    tiff_file other; /* the last other file that was named */
    size_t other_place;
    bool has_page;
} builder;

static ashlar_status read_sizes(builder *state)
{
    const ome_image *image = state->image;
    for (int i = 0; i < OME_AXES; i++) {
        const char *place = strchr(image->order, OME_LETTERS[i]);
        if (!place || (i < OME_Z && place != image->order + i))
            return ASHF_BAD_FILE("its DimensionOrder is '%s', not XY and then Z, C and T",
                                 image->order);
        if (i >= OME_Z)
            state->order[image->order + OME_AXES - 1 - place] = i;
        state->size[i] = image->size[i] / (i == OME_C && image->samples > 1 ? image->samples : 1);
        if (state->size[i] < 1)
            return ASHF_BAD_FILE("its Size%c is missing, or is no positive number", OME_LETTERS[i]);
    }
    int64_t planes = state->size[OME_Z] * state->size[OME_C];
    if (planes > TIFF_MAX_PAGES || planes * state->size[OME_T] > TIFF_MAX_PAGES)
        return ASHF_BAD_FILE("it has more than the limit of %d planes", TIFF_MAX_PAGES);
    state->series->plane_count = (size_t)(planes * state->size[OME_T]);
    state->series->planes = calloc(state->series->plane_count, sizeof(tiff_plane));
    return state->series->planes ? ASHLAR_OK : ASHF_NO_MEMORY();
}

static ashlar_status add_file(tiff_series *series, const char *path)
{
    ASHF_TRY(ashf_tiff_grow(&series->files, series->file_count, sizeof *series->files));
    if (!(series->files[series->file_count] = strdup(path)))
        return ASHF_NO_MEMORY();
    series->file_count++;
    return ASHLAR_OK;
}

/* Finds the file of a span, and its place among the series' files. */
static ashlar_status find_file(builder *state, const ome_span *span, const tiff_file **file,
                               size_t *place)
{
    const char *own_path = state->own->path;
    const char *own_name = strrchr(own_path, '/') + 1;
    const char *name = span->file_name;
    *file = state->own;
    *place = 0;
    if (!name || strcmp(name, own_name) == 0 ||
        (state->document->uuid && strcmp(span->uuid, state->document->uuid) == 0))
        return ASHLAR_OK;
    if (strchr(name, '/') || strcmp(name, "..") == 0)
        return ASHF_BAD_FILE("it names '%.200s', which is not a file in its own folder", name);
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%.*s%s", (int)(own_name - own_path), own_path, name) >=
        PATH_MAX)
        return ashf_fail_system(ENAMETOOLONG, "open a file that it names");
    tiff_series *series = state->series;
    if (!state->other_place || strcmp(series->files[state->other_place], path) != 0) {
        ASHF_TRY(add_file(series, path));
        if (state->other_place)
            ashf_tiff_file_close(&state->other);
        state->other_place = series->file_count - 1;
        ASHF_TRY(
            ashf_say_where(ashf_tiff_file_open(&state->other, series->files[state->other_place]),
                           "its file %.200s", name));
    }
    *file = &state->other;
    *place = state->other_place;
    return ASHLAR_OK;
}

static ashlar_status place_span(builder *state, const ome_span *span)
{
    tiff_series *series = state->series;
    size_t plane = 0;
    for (int i = 0; i < 3; i++) {
        int axis = state->order[i];
        /* A crop in ImageJ leaves such spans behind. */
        if (span->first[axis] < 0 || span->first[axis] >= state->size[axis])
            return ASHLAR_OK;
        plane = plane * (size_t)state->size[axis] + (size_t)span->first[axis];
    }
    if (span->page < 0 || span->count < 0)
        return ASHF_BAD_FILE("a TiffData has a malformed IFD or PlaneCount");
    const tiff_file *file;
    size_t place;
    ASHF_TRY(find_file(state, span, &file, &place));
    size_t end = span->count ? (size_t)(span->page + span->count) : file->page_count;
    for (size_t page = (size_t)span->page; page < end && plane < series->plane_count; page++) {
        if (page >= file->page_count) {
            ASHF_TRY(ashf_tiff_check_whole(file));
            return ASHF_BAD_FILE("it calls for page %zu of %s, which has %zu", page,
                                 strrchr(file->path, '/') + 1, file->page_count);
        }
        const tiff_page *kind = &file->kinds[file->pages[page].kind];
        if (state->has_page && memcmp(kind, &series->page, sizeof *kind) != 0)
            return ASHF_BAD_FILE("plane %zu is not like the others", plane);
        series->page = *kind;
        series->reduced = file->pages[page].reduced;
        state->has_page = true;
        series->planes[plane++] = (tiff_plane){file->pages[page].offset_bytes, place};
    }
    return ASHLAR_OK;
}

static void shape_image(builder *state)
{
    const ome_image *image = state->image;
    const ome_modulo *modulo = NULL;
    for (size_t i = 0; image->annotation && i < state->document->modulo_count; i++)
        if (state->document->modulos[i].id &&
            strcmp(state->document->modulos[i].id, image->annotation) == 0)
            modulo = &state->document->modulos[i];
    for (int i = 0; i < 3; i++) {
        int axis = state->order[i];
        int64_t part = modulo ? modulo->size[axis] : 0;
        part = part && state->size[axis] % part == 0 ? part : 1;
        ashf_tiff_add_axis(state->series, state->size[axis] / part, &image->axes[axis]);
        ashf_tiff_add_axis(state->series, part, NULL);
    }
    ashf_tiff_add_page_axes(state->series, &image->axes[OME_Y], &image->axes[OME_X]);
}

static ashlar_status build_series(builder *state)
{
    const ome_image *image = state->image;
    tiff_series *series = state->series;
    ASHF_TRY(read_sizes(state));
    ASHF_TRY(add_file(series, state->own->path));
    for (size_t i = 0; i < image->span_count; i++)
        ASHF_TRY(place_span(state, &image->spans[i]));
    for (size_t plane = 0; plane < series->plane_count; plane++)
        if (!series->planes[plane].offset_bytes) {
            ASHF_TRY(ashf_tiff_check_whole(state->own));
            return ASHF_BAD_FILE("plane %zu of %zu is missing", plane, series->plane_count);
        }
    const int64_t *extent = series->page.extent;
    if (extent[TIFF_WIDTH] != state->size[OME_X] || extent[TIFF_HEIGHT] != state->size[OME_Y])
        return ASHF_BAD_FILE(
            "its planes are %" PRId64 "x%" PRId64 ", but the pages %" PRId64 "x%" PRId64,
            state->size[OME_Y], state->size[OME_X], extent[TIFF_HEIGHT], extent[TIFF_WIDTH]);
    shape_image(state);
    return ASHLAR_OK;
}

static bool is_ome(const char *text)
{
    size_t length = strlen(text);
    while (length && strchr(" \t\r\n", text[length - 1]))
        length--;
    return length >= 4 && strncmp(text + length - 4, "OME>", 4) == 0;
}

ashlar_status ashf_tiff_find_ome(tiff_search *search)
{
    const char *text = ashf_tiff_text(&search->file->handle, TIFFTAG_IMAGEDESCRIPTION);
    if (!is_ome(text))
        return ASHLAR_OK;
    ome_document document;
    ashlar_status status = ashf_ome_parse(text, &document);
    for (size_t i = 0; status == ASHLAR_OK && i < document.image_count; i++) {
        if (!document.images[i].span_count)
            continue;
        tiff_series series = {0};
        builder state = {search->file, &document, &document.images[i], .series = &series};
        if (ashf_tiff_wants(search))
            status = build_series(&state);
        if (state.other_place)
            ashf_tiff_file_close(&state.other);
        status = ashf_tiff_offer(search, &series, status);
    }
    ashf_ome_free(&document);
    return ashf_tiff_refuse_description(status, "OME");
}
