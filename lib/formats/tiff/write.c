/* Writes a TIFF: the first directory, then all cells in one run, then the other directories.
 *
 * ImageJ takes the planes of a stack to follow each other with no gap, and libtiff would put a
 * directory after each. This way, too, any box can be written at any time.
 */
#include "lib/formats/plain.h"
#include "lib/formats/tiff/shared.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CHUNK_BITS (256 << 10)
#define MAX_ENTRIES 20
/* Room for a directory and its short values, and for the texts of the first. */
#define DIRECTORY_BYTES 512
#define TEXT_BYTES (64 << 20)
#define CELL_ALIGNMENT_BYTES 16

typedef struct directory {
    bool is_big;
    uint64_t offset_bytes;
    size_t count;
    size_t used_bytes; /* the values that do not fit in an entry follow the entries */
    uint8_t *bytes;
} directory;

/* The file is in the host's byte order. */
static void put(uint8_t *to, uint64_t value, size_t bytes)
{
    memcpy(to, (uint8_t *)&value + (ASHF_BIG_ENDIAN ? 8 - bytes : 0), bytes);
}

static size_t word_bytes(const directory *page)
{
    return page->is_big ? 8 : 4;
}

static uint8_t *entry_at(const directory *page, size_t index)
{
    return page->bytes + (page->is_big ? 8 + 20 * index : 2 + 12 * index);
}

static void add_values(directory *page, uint16_t tag, TIFFDataType type, size_t count,
                       const void *values)
{
    size_t word = word_bytes(page);
    size_t bytes = count * (size_t)TIFFDataWidth(type);
    uint8_t *entry = entry_at(page, page->count++);
    put(entry, tag, 2);
    put(entry + 2, type, 2);
    put(entry + 4, count, word);
    if (bytes <= word) {
        memcpy(entry + 4 + word, values, bytes);
        return;
    }
    put(entry + 4 + word, page->offset_bytes + page->used_bytes, word);
    memcpy(page->bytes + page->used_bytes, values, bytes);
    page->used_bytes += bytes + bytes % 2;
}

static void add_shorts(directory *page, uint16_t tag, int64_t count, int64_t value)
{
    uint16_t one = (uint16_t)value;
    add_values(page, tag, TIFF_SHORT, (size_t)count, (uint16_t[]){one, one, one, one});
}

static void add_long(directory *page, uint16_t tag, uint64_t value)
{
    if (value > UINT32_MAX)
        add_values(page, tag, TIFF_LONG8, 1, &value);
    else
        add_values(page, tag, TIFF_LONG, 1, &(uint32_t){(uint32_t)value});
}

/* The last convergent of its continued fraction that fits, so that 1 / 0.3 is 10 / 3. */
static void add_rational(directory *page, uint16_t tag, double value)
{
    double former[2] = {0, 1};
    double best[2] = {1, 0};
    double rest = fmin(fmax(value, 1.0 / INT32_MAX), INT32_MAX);
    for (;;) {
        double next[2] = {floor(rest) * best[0] + former[0], floor(rest) * best[1] + former[1]};
        if (!(next[0] <= INT32_MAX && next[1] <= INT32_MAX))
            break;
        memcpy(former, best, sizeof best);
        memcpy(best, next, sizeof next);
        if (rest == floor(rest))
            break;
        rest = 1 / (rest - floor(rest));
    }
    add_values(page, tag, TIFF_RATIONAL, 1, (uint32_t[]){(uint32_t)best[0], (uint32_t)best[1]});
}

typedef struct tiff_writer {
    int descriptor;
    ashlar_shape shape;
    ashlar_type_info type;
    tiff_plan plan;
    char *geometry; /* as JSON, or NULL */
    bool is_big;
    uint64_t row_bytes;
    uint64_t plane_bytes;
    uint64_t start_bytes; /* of the cells */
} tiff_writer;

/* Fills in the directory of a plane, with its tags in rising order. */
static void build_directory(const tiff_writer *writer, uint64_t plane, directory *page)
{
    static const int formats[] = {SAMPLEFORMAT_INT, SAMPLEFORMAT_UINT, SAMPLEFORMAT_IEEEFP,
                                  SAMPLEFORMAT_UINT, SAMPLEFORMAT_COMPLEXIEEEFP};
    const tiff_plan *plan = &writer->plan;
    bool packed = writer->type.kind == ASHLAR_KIND_BOOL;
    page->count = 0;
    page->used_bytes = (size_t)(entry_at(page, MAX_ENTRIES) - page->bytes);
    memset(page->bytes, 0, DIRECTORY_BYTES);
    add_long(page, TIFFTAG_IMAGEWIDTH, (uint64_t)plan->width);
    add_long(page, TIFFTAG_IMAGELENGTH, (uint64_t)plan->height);
    add_shorts(page, TIFFTAG_BITSPERSAMPLE, plan->samples,
               packed ? 1 : 8 * (int64_t)writer->type.size_bytes);
    add_shorts(page, TIFFTAG_COMPRESSION, 1, COMPRESSION_NONE);
    add_shorts(page, TIFFTAG_PHOTOMETRIC, 1,
               plan->is_rgb ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
    if (plane == 0)
        add_values(page, TIFFTAG_IMAGEDESCRIPTION, TIFF_ASCII, strlen(plan->description) + 1,
                   plan->description);
    add_long(page, TIFFTAG_STRIPOFFSETS, writer->start_bytes + plane * writer->plane_bytes);
    add_shorts(page, TIFFTAG_SAMPLESPERPIXEL, 1, plan->samples);
    add_long(page, TIFFTAG_ROWSPERSTRIP, (uint64_t)plan->height);
    add_long(page, TIFFTAG_STRIPBYTECOUNTS, writer->plane_bytes);
    add_rational(page, TIFFTAG_XRESOLUTION, plan->per_unit[1] != 0 ? plan->per_unit[1] : 1);
    add_rational(page, TIFFTAG_YRESOLUTION, plan->per_unit[0] != 0 ? plan->per_unit[0] : 1);
    add_shorts(page, TIFFTAG_PLANARCONFIG, 1, PLANARCONFIG_CONTIG);
    add_shorts(page, TIFFTAG_RESOLUTIONUNIT, 1, plan->resolution_unit);
    int64_t extra = plan->samples - (plan->is_rgb ? 3 : 1);
    if (extra)
        add_shorts(page, TIFFTAG_EXTRASAMPLES, extra,
                   plan->is_rgb ? EXTRASAMPLE_UNASSALPHA : EXTRASAMPLE_UNSPECIFIED);
    add_shorts(page, TIFFTAG_SAMPLEFORMAT, plan->samples, formats[writer->type.kind]);
    if (plane == 0 && writer->geometry)
        add_values(page, TIFF_GEOMETRY_TAG, TIFF_ASCII, strlen(writer->geometry) + 1,
                   writer->geometry);
    put(page->bytes, page->count, page->is_big ? 8 : 2);
}

static uint64_t align(uint64_t bytes)
{
    return (bytes + CELL_ALIGNMENT_BYTES - 1) / CELL_ALIGNMENT_BYTES * CELL_ALIGNMENT_BYTES;
}

static ashlar_status write_directories(tiff_writer *writer)
{
    uint8_t header[16] = {ASHF_BIG_ENDIAN ? 'M' : 'I', ASHF_BIG_ENDIAN ? 'M' : 'I'};
    size_t room_bytes = DIRECTORY_BYTES + strlen(writer->plan.description) + 4 +
                        (writer->geometry ? strlen(writer->geometry) : 0);
    directory page = {writer->is_big, writer->is_big ? 16 : 8, .bytes = calloc(1, room_bytes)};
    if (!page.bytes)
        return ASHF_NO_MEMORY();
    size_t word = word_bytes(&page);
    put(header + 2, writer->is_big ? TIFF_VERSION_BIG : TIFF_VERSION_CLASSIC, 2);
    put(header + 4, 8, 2);
    put(header + word, page.offset_bytes, word);
    ashlar_status status = ashf_write_at(writer->descriptor, 0, header, 2 * word);
    writer->start_bytes = align(sizeof header + room_bytes);
    uint64_t end_bytes = writer->start_bytes + writer->plan.planes * writer->plane_bytes;
    for (uint64_t plane = 0; status == ASHLAR_OK && plane < writer->plan.planes; plane++) {
        build_directory(writer, plane, &page);
        uint64_t next_bytes = plane ? page.offset_bytes + page.used_bytes : align(end_bytes);
        put(entry_at(&page, page.count), plane + 1 < writer->plan.planes ? next_bytes : 0, word);
        status = ashf_write_at(writer->descriptor, page.offset_bytes, page.bytes, page.used_bytes);
        page.offset_bytes = next_bytes;
    }
    free(page.bytes);
    return status;
}

/* Bools are bits, and each row starts on a byte. A chunk is whole rows, or whole bytes of one. One
 * of `from` and `to` is NULL. */
static ashlar_status transfer_bits(const tiff_writer *writer, const ashlar_box *box,
                                   const uint8_t *from, uint8_t *to)
{
    int rank = writer->shape.rank;
    uint64_t first = ashf_point_index(rank, writer->shape.extent, box->origin);
    uint64_t width = (uint64_t)writer->plan.width;
    uint64_t offset_bytes =
        writer->start_bytes + first / width * writer->row_bytes + first % width / 8;
    size_t count = ashf_product(rank, box->extent);
    size_t columns = (size_t)box->extent[rank - 1];
    size_t row_bytes = (columns + 7) / 8;
    size_t bytes = count / columns * row_bytes;
    uint8_t *bits = calloc(1, bytes);
    if (!bits)
        return ASHF_NO_MEMORY();
    ashlar_status status =
        to ? ashf_read_at(writer->descriptor, offset_bytes, bits, bytes) : ASHLAR_OK;
    for (size_t row = 0; row < count / columns; row++)
        for (size_t x = 0; x < columns; x++) {
            uint8_t *byte = &bits[row * row_bytes + x / 8];
            uint8_t mask = (uint8_t)(0x80 >> x % 8);
            if (to)
                to[row * columns + x] = (*byte & mask) != 0;
            else if (from[row * columns + x])
                *byte |= mask;
        }
    if (!to)
        status = ashf_write_at(writer->descriptor, offset_bytes, bits, bytes);
    free(bits);
    return status;
}

static ashlar_status read_bits(void *user, const ashlar_box *box, void *cells)
{
    return transfer_bits(user, box, NULL, cells);
}

static ashlar_status write_bits(void *user, const ashlar_box *box, const void *cells)
{
    return transfer_bits(user, box, cells, NULL);
}

static void release_writer(void *user)
{
    tiff_writer *writer = user;
    if (writer->descriptor >= 0)
        close(writer->descriptor);
    free(writer->plan.description);
    free(writer->geometry);
    free(writer);
}

ashlar_status ashf_tiff_check(const ashf_output *output)
{
    tiff_plan plan;
    return ashf_tiff_plan_pages(output, &plan);
}

static ashlar_status start_file(const ashf_output *output, tiff_writer *writer)
{
    if (writer->descriptor < 0)
        return ashf_fail_system(errno, "write it");
    tiff_plan *plan = &writer->plan;
    ASHF_TRY(ashf_tiff_plan_pages(output, plan));
    uint64_t row_samples = (uint64_t)(plan->width * plan->samples);
    writer->row_bytes = writer->type.kind == ASHLAR_KIND_BOOL
                            ? (row_samples + 7) / 8
                            : row_samples * writer->type.size_bytes;
    writer->plane_bytes = writer->row_bytes * (uint64_t)plan->height;
    writer->is_big =
        plan->planes * (writer->plane_bytes + DIRECTORY_BYTES) + TEXT_BYTES > UINT32_MAX;
    ASHF_TRY(ashf_tiff_plan_description(output, writer->is_big, plan));
    ASHF_TRY(ashf_json_geometry_as_text(&output->geometry, output->shape.rank, &writer->geometry));
    return write_directories(writer);
}

ashlar_status ashf_tiff_create(const ashf_output *output, ashf_array *array)
{
    tiff_writer *writer = malloc(sizeof *writer);
    if (!writer)
        return ASHF_NO_MEMORY();
    *writer = (tiff_writer){open(output->draft, O_RDWR | O_CLOEXEC), output->shape,
                            ashf_type_info(output->type)};
    ashlar_status status = start_file(output, writer);
    if (status == ASHLAR_OK && writer->type.kind == ASHLAR_KIND_BOOL) {
        array->cells = (ashlar_store_params){.concurrent = true,
                                             .read = read_bits,
                                             .write = write_bits,
                                             .release = release_writer,
                                             .user = writer};
        ashf_choose_runs(&output->shape, CHUNK_BITS, array->cells.chunk);
        /* The last byte, so that all before it read as zeros. */
        uint64_t bytes = writer->plan.planes * writer->plane_bytes;
        return ashf_write_at(writer->descriptor, writer->start_bytes + bytes - 1, "", 1);
    }
    array->cells = (ashlar_store_params){.type = output->type, .shape = output->shape};
    if (status == ASHLAR_OK)
        status = ashf_reserve_plain(array, writer->descriptor, writer->start_bytes);
    array->cells.type = NULL;
    release_writer(writer);
    return status;
}
