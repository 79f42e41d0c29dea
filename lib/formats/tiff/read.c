/* Reads the cells of a series, a strip or a tile at a time. Each thread has its own libtiff. */
#include "lib/formats/tiff/shared.h"

#include <inttypes.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* Strips that are not compressed are cut or joined into chunks of about this size. */
#define PLAIN_CHUNK_BYTES (256 << 10)
/* The value of the cells of a strip or tile that is left out, as GDAL writes it. */
#define NO_DATA_TAG 42113

typedef struct cursor {
    struct cursor *next;
    tiff_handle handle;
    size_t file;
    size_t plane; /* that it is on, or SIZE_MAX */
} cursor;

typedef struct reader {
    tiff_series series;
    int axes[TIFF_AXES];
    int plane_rank; /* the axes before the page's */
    size_t element_bytes;
    size_t number_bytes;
    uint8_t no_data[16];
    pthread_mutex_t lock;
    cursor *idle;
} reader;

static void drop_cursor(cursor *place)
{
    ashf_tiff_handle_close(&place->handle);
    free(place);
}

static void release_reader(void *user)
{
    reader *state = user;
    while (state->idle) {
        cursor *next = state->idle->next;
        drop_cursor(state->idle);
        state->idle = next;
    }
    pthread_mutex_destroy(&state->lock);
    ashf_tiff_series_free(&state->series);
    free(state);
}

static cursor *take_cursor(reader *state)
{
    pthread_mutex_lock(&state->lock);
    cursor *place = state->idle;
    state->idle = place ? place->next : NULL;
    pthread_mutex_unlock(&state->lock);
    if (!place && (place = malloc(sizeof *place)))
        *place = (cursor){.handle.descriptor = -1, .file = SIZE_MAX, .plane = SIZE_MAX};
    return place;
}

/* After a failure libtiff may be anywhere, so that cursor is not used again. */
static ashlar_status return_cursor(reader *state, cursor *place, ashlar_status status)
{
    if (status != ASHLAR_OK) {
        drop_cursor(place);
        return status;
    }
    pthread_mutex_lock(&state->lock);
    place->next = state->idle;
    state->idle = place;
    pthread_mutex_unlock(&state->lock);
    return status;
}

static ashlar_status move_cursor(const tiff_series *series, cursor *place, size_t plane,
                                 tiff_page *page)
{
    const tiff_plane *wanted = &series->planes[plane];
    if (place->file != wanted->file) {
        ashf_tiff_handle_close(&place->handle);
        place->file = wanted->file;
        ASHF_TRY(ashf_tiff_handle_open(&place->handle, series->files[wanted->file]));
    }
    ASHF_TRY(ashf_tiff_go(&place->handle, wanted->offset_bytes, series->level));
    ashf_tiff_describe_page(&place->handle, page);
    place->plane = plane;
    return ASHLAR_OK;
}

/* A strip or a tile, as it is stored. */
typedef struct piece {
    uint32_t number;
    uint64_t offset_bytes;
    uint64_t bytes; /* 0 if it is left out */
} piece;

static ashlar_status find_piece(tiff_handle *handle, const tiff_page *page, const int64_t *cell,
                                piece *found)
{
    uint64_t number = 0;
    for (int axis = 0; axis < TIFF_SAMPLES; axis++)
        number = number * (uint64_t)((page->extent[axis] - 1) / page->piece[axis] + 1) +
                 (uint64_t)(cell[axis] / page->piece[axis]);
    int no_offset = 0;
    int no_count = 0;
    found->number = (uint32_t)ASHF_MIN(number, UINT32_MAX);
    found->offset_bytes = TIFFGetStrileOffsetWithErr(handle->tiff, found->number, &no_offset);
    found->bytes = TIFFGetStrileByteCountWithErr(handle->tiff, found->number, &no_count);
    if (no_offset || no_count)
        return ashf_tiff_fail(handle, "its list of strips or tiles");
    found->bytes = found->offset_bytes ? found->bytes : 0;
    if (found->bytes > handle->file_bytes ||
        (found->bytes && found->offset_bytes > handle->file_bytes - found->bytes))
        return ASHF_BAD_FILE("it is truncated: strip or tile %" PRIu32 " lies past the end of the "
                             "file, at %" PRIu64 " bytes",
                             found->number, handle->file_bytes);
    return ASHLAR_OK;
}

/* The box is whole rows, or part of one. */
static ashlar_status read_plain(const reader *state, tiff_handle *handle, const ashf_cells *to)
{
    const tiff_page *page = &state->series.page;
    size_t pixel_bytes = to->stride_bytes[TIFF_WIDTH];
    uint64_t row_bytes = (uint64_t)page->extent[TIFF_WIDTH] * pixel_bytes;
    int64_t end = to->box.origin[TIFF_HEIGHT] + to->box.extent[TIFF_HEIGHT];
    uint8_t *cells = to->data;
    for (ashlar_box part = to->box; part.origin[TIFF_HEIGHT] < end;) {
        int64_t row = part.origin[TIFF_HEIGHT] % page->piece[TIFF_HEIGHT];
        int64_t rows = ASHF_MIN(page->piece[TIFF_HEIGHT] - row, end - part.origin[TIFF_HEIGHT]);
        part.extent[TIFF_HEIGHT] = rows;
        size_t bytes = (size_t)rows * to->stride_bytes[TIFF_HEIGHT];
        uint64_t skip_bytes =
            (uint64_t)row * row_bytes + (uint64_t)part.origin[TIFF_WIDTH] * pixel_bytes;
        piece strip;
        ASHF_TRY(find_piece(handle, page, part.origin, &strip));
        if (strip.bytes == 0) {
            ashf_cells_fill(to, &part, state->no_data);
        } else if (strip.bytes < skip_bytes + bytes) {
            return ASHF_BAD_FILE("strip %" PRIu32 " is short: it has %" PRIu64 " bytes",
                                 strip.number, strip.bytes);
        } else {
            ASHF_TRY(
                ashf_read_at(handle->descriptor, strip.offset_bytes + skip_bytes, cells, bytes));
            if (TIFFIsByteSwapped(handle->tiff) && state->number_bytes > 1)
                ashf_swap_bytes(cells, bytes / state->number_bytes, state->number_bytes);
        }
        cells += bytes;
        part.origin[TIFF_HEIGHT] += rows;
    }
    return ASHLAR_OK;
}

/* Spreads samples of odd sizes out to whole elements, in place. Each row starts on a byte. */
static void widen(uint8_t *data, size_t rows, size_t row_samples, size_t bits, size_t element_bytes)
{
    size_t row_bytes = (row_samples * bits + 7) / 8;
    for (size_t row = rows; row--;)
        for (size_t i = row_samples; i--;) {
            uint32_t value = 0;
            for (size_t bit = i * bits; bit < (i + 1) * bits; bit++)
                value = value << 1 | ((data[row * row_bytes + bit / 8] & 0x80U >> bit % 8) != 0);
            const uint8_t *low = (uint8_t *)&value + (ASHF_BIG_ENDIAN ? 4 - element_bytes : 0);
            memcpy(data + (row * row_samples + i) * element_bytes, low, element_bytes);
        }
}

/* libtiff's own reading of a piece would take a short one that is not compressed, and only the
 * first plane of a tile with a depth. */
static ashlar_status decode_piece(const tiff_page *page, tiff_handle *handle, const piece *from,
                                  const ashf_cells *whole)
{
    const int64_t *extent = whole->box.extent;
    size_t rows = (size_t)(extent[TIFF_DEPTH] * extent[TIFF_HEIGHT]);
    size_t row_samples = (size_t)(extent[TIFF_WIDTH] * extent[TIFF_SAMPLES]);
    size_t bytes = rows * ((row_samples * (size_t)page->bits + 7) / 8);
    /* No codec needs more, and some writers give a count that runs to the end of the file. */
    size_t stored_bytes = (size_t)ASHF_MIN(from->bytes, 8 * ashf_packed_bound(bytes));
    void *stored = malloc(stored_bytes);
    if (!stored)
        return ASHF_NO_MEMORY();
    ashlar_status status =
        ashf_read_at(handle->descriptor, from->offset_bytes, stored, stored_bytes);
    handle->error[0] = 0;
    if (status == ASHLAR_OK &&
        (!TIFFReadFromUserBuffer(handle->tiff, from->number, stored, (tmsize_t)stored_bytes,
                                 whole->data, (tmsize_t)bytes) ||
         handle->error[0])) {
        char what[32];
        snprintf(what, sizeof what, "%s %" PRIu32, page->tiled ? "tile" : "strip", from->number);
        status = ashf_tiff_fail(handle, what);
    }
    free(stored);
    if (status == ASHLAR_OK && page->bits % 8)
        widen(whole->data, rows, row_samples, (size_t)page->bits, whole->element_bytes);
    return status;
}

static ashlar_status read_piece(const reader *state, tiff_handle *handle, const ashf_cells *to)
{
    const tiff_page *page = &state->series.page;
    piece from;
    ASHF_TRY(find_piece(handle, page, to->box.origin, &from));
    if (from.bytes == 0) {
        ashf_cells_fill(to, &to->box, state->no_data);
        return ASHLAR_OK;
    }
    /* A tile at an edge is whole, and the last strip is not. */
    ashlar_box box = to->box;
    if (page->tiled)
        memcpy(box.extent, page->piece, sizeof page->piece);
    ashf_cells whole = ashf_cells_over(to->data, TIFF_AXES, to->element_bytes, &box, NULL);
    if (ashf_cells_alike(&whole, to))
        return decode_piece(page, handle, &from, to);
    whole.data = calloc(ashf_product(TIFF_AXES, box.extent), to->element_bytes);
    if (!whole.data)
        return ASHF_NO_MEMORY();
    ashlar_status status = decode_piece(page, handle, &from, &whole);
    if (status == ASHLAR_OK)
        ashf_cells_copy(to, &whole);
    free(whole.data);
    return status;
}

static ashlar_status read_with(const reader *state, cursor *place, size_t plane,
                               const ashf_cells *to)
{
    const tiff_series *series = &state->series;
    tiff_page page = series->page;
    if (place->plane != plane)
        ASHF_TRY(move_cursor(series, place, plane, &page));
    if (memcmp(&page, &series->page, sizeof page) != 0)
        return ASHF_BAD_FILE("it is not like the first");
    return ashf_tiff_is_plain(&page) ? read_plain(state, &place->handle, to)
                                     : read_piece(state, &place->handle, to);
}

static ashlar_status read_chunk(void *user, const ashlar_box *box, void *cells)
{
    reader *state = user;
    ashlar_box part = {0};
    for (int own = 0; own < TIFF_AXES; own++) {
        int axis = state->axes[own];
        part.origin[own] = axis < 0 ? 0 : box->origin[axis];
        part.extent[own] = axis < 0 ? 1 : box->extent[axis];
    }
    ashf_cells to = ashf_cells_over(cells, TIFF_AXES, state->element_bytes, &part, NULL);
    size_t plane = ashf_point_index(state->plane_rank, state->series.shape.extent, box->origin);
    cursor *place = take_cursor(state);
    if (!place)
        return ASHF_NO_MEMORY();
    return ashf_say_where(return_cursor(state, place, read_with(state, place, plane, &to)),
                          "plane %zu", plane);
}

/* Makes a series that of one of its levels, whose first page is given. */
static ashlar_status shrink_to_level(tiff_series *series, const int *axes, const tiff_page *page)
{
    for (int own = 0; own < TIFF_AXES; own++) {
        if (page->piece[own] < 1 || page->extent[own] < 1 ||
            (axes[own] < 0 && page->extent[own] != 1))
            return ASHF_BAD_FILE("its level %d is not a smaller form of the image", series->level);
        if (axes[own] < 0)
            continue;
        series->shape.extent[axes[own]] = page->extent[own];
        series->geometry.axes[axes[own]].spacing *=
            (double)series->page.extent[own] / (double)page->extent[own];
    }
    series->page = *page;
    return ASHLAR_OK;
}

static ashlar_status choose_chunk(const reader *state, int64_t *chunk)
{
    const tiff_page *page = &state->series.page;
    int64_t extent[TIFF_AXES];
    memcpy(extent, page->piece, sizeof extent);
    if (ashf_tiff_is_plain(page)) {
        ashlar_shape image = {2, {page->extent[TIFF_HEIGHT], page->extent[TIFF_WIDTH]}};
        ashf_choose_runs(&image,
                         PLAIN_CHUNK_BYTES / (int64_t)state->element_bytes / extent[TIFF_SAMPLES],
                         extent + TIFF_HEIGHT);
    }
    size_t bytes;
    ASHF_TRY(ashf_say_where(ashf_count_chunk_bytes(TIFF_AXES, extent, state->element_bytes, &bytes),
                            "its strips or tiles"));
    for (int axis = 0; axis < state->series.shape.rank; axis++)
        chunk[axis] = 1;
    for (int own = 0; own < TIFF_AXES; own++)
        if (state->axes[own] >= 0)
            chunk[state->axes[own]] = extent[own];
    return ASHLAR_OK;
}

/* Takes from the first plane what holds for all. */
static ashlar_status read_first_plane(reader *state, cursor *place, ashf_array *array)
{
    tiff_series *series = &state->series;
    tiff_handle *handle = &place->handle;
    tiff_page page;
    ASHF_TRY(move_cursor(series, place, 0, &page));
    if (!ashf_tiff_match_axes(series, state->axes))
        return ASHF_BAD_FILE("its shape is not made of its pages");
    state->plane_rank = series->shape.rank;
    for (int own = TIFF_AXES; own--;)
        state->plane_rank = state->axes[own] < 0 ? state->plane_rank : state->axes[own];
    if (series->level)
        ASHF_TRY(shrink_to_level(series, state->axes, &page));
    else if (memcmp(&page, &series->page, sizeof page) != 0)
        return ASHF_BAD_FILE("it changed while it was read");
    ASHF_TRY(ashf_tiff_page_type(handle, &page, &array->cells.type));
    ashlar_type_info info = ashf_type_info(array->cells.type);
    state->element_bytes = info.size_bytes;
    state->number_bytes = info.component_bytes;
    uint64_t bytes;
    ASHF_TRY(ashf_count_bytes(&series->shape, info.size_bytes, &bytes));
    /* If there is no such number, it stays 0. */
    if (ashlar_type_parse_value(array->cells.type, ashf_tiff_text(handle, NO_DATA_TAG),
                                state->no_data) == ASHLAR_ERROR_MEMORY)
        return ASHLAR_ERROR_MEMORY;
    array->cells.shape = series->shape;
    array->geometry = series->geometry;
    for (ashlar_axis *axis = array->geometry.axes; axis < array->geometry.axes + series->shape.rank;
         axis++)
        if (!isfinite(axis->spacing + axis->offset))
            axis->spacing = axis->offset = 0;
    ashf_json_geometry_text(ashf_tiff_text(handle, TIFF_GEOMETRY_TAG), series->shape.rank,
                            &array->geometry);
    if (!series->run_start_bytes)
        return choose_chunk(state, array->cells.chunk);
    return ashf_open_plain(array, handle->descriptor, series->run_start_bytes,
                           TIFFIsByteSwapped(handle->tiff));
}

ashlar_status ashf_tiff_open_series(tiff_file *file, tiff_series *series, ashf_array *array)
{
    if (!series->file_count) {
        series->files = malloc(sizeof *series->files);
        if (!series->files || !(series->files[0] = strdup(file->path)))
            return ASHF_NO_MEMORY();
        series->file_count = 1;
    }
    reader *state = malloc(sizeof *state);
    if (!state)
        return ASHF_NO_MEMORY();
    *state = (reader){*series, .lock = PTHREAD_MUTEX_INITIALIZER};
    memset(series, 0, sizeof *series);
    cursor *place = take_cursor(state);
    ashlar_status status = place
                               ? return_cursor(state, place, read_first_plane(state, place, array))
                               : ASHF_NO_MEMORY();
    if (status != ASHLAR_OK || state->series.run_start_bytes) {
        release_reader(state);
        return status;
    }
    array->cells.concurrent = true;
    array->cells.read = read_chunk;
    array->cells.release = release_reader;
    array->cells.user = state;
    return ASHLAR_OK;
}
