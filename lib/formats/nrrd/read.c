/* Opening a NRRD file: its type and shape, and where its cells are. */
#include "lib/formats/nrrd/header.h"
#include "lib/formats/plain.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_DATA_FILES 100000
#define MAX_NUMBER_WIDTH 99

typedef struct reading {
    const char *path;
    ashf_nrrd_header header;
    ashf_encoding encoding;
    int64_t line_skip;
    int64_t byte_skip;
} reading;

/* Counts the whole numbers in a text; -1 if it has more than `most`, or anything else. */
static int read_integers(const char *text, int most, int64_t *numbers)
{
    int count = 0;
    for (char *end = NULL; *(text += strspn(text, " \t")); text = end) {
        errno = 0;
        long long number = strtoll(text, &end, 10);
        if (count == most || errno || end == text || !strchr(" \t", *end))
            return -1;
        numbers[count++] = number;
    }
    return count;
}

static ashlar_status need(const reading *self, const char *field, const char **value)
{
    *value = ashf_nrrd_find(&self->header, field);
    return *value ? ASHLAR_OK : ASHF_BAD_FILE("its header has no '%s'", field);
}

static ashlar_status read_array(const reading *self, ashlar_store_params *cells)
{
    const char *type = NULL;
    const char *dimension = NULL;
    const char *sizes = NULL;
    ASHF_TRY(need(self, "type", &type));
    ASHF_TRY(need(self, "dimension", &dimension));
    ASHF_TRY(need(self, "sizes", &sizes));
    if (ashf_nrrd_is(type, "block"))
        return ASHF_BAD_FILE("it holds opaque blocks, not numbers");
    if (!(cells->type = ashf_nrrd_type(type)))
        return ASHF_BAD_FILE("its type, '%.40s', is none of NRRD's", type);
    int64_t rank = 0;
    if (read_integers(dimension, 1, &rank) != 1 || rank < 1 || rank > ASHLAR_MAX_RANK)
        return ASHF_BAD_FILE("its dimension is '%.40s', and an array can have 1 to %d axes",
                             dimension, ASHLAR_MAX_RANK);
    if (read_integers(sizes, ASHLAR_MAX_RANK, cells->shape.extent) != rank)
        return ASHF_BAD_FILE("its sizes, '%.200s', are not %d whole numbers", sizes, (int)rank);
    cells->shape.rank = (int)rank;
    cells->column_major = true;
    return ASHLAR_OK;
}

static ashlar_status read_skip(const reading *self, const char *field, int64_t least, int64_t *skip)
{
    const char *value = ashf_nrrd_find(&self->header, field);
    if (value &&
        (read_integers(value, 1, skip) != 1 || *skip < least || *skip > (int64_t)ASHF_MAX_BYTES))
        return ASHF_BAD_FILE("its %.4s skip, '%.40s', is no count", field, value);
    return ASHLAR_OK;
}

static bool is_packed(const ashf_decoder *decoder)
{
    return decoder == &ashf_gzip_decoder || decoder == &ashf_bzip2_decoder;
}

static ashlar_status read_encoding(reading *self, size_t cell_bytes)
{
    static const struct {
        const char *name;
        const ashf_decoder *decoder;
    } encodings[] = {
        {"raw", &ashf_raw_decoder},     {"gzip", &ashf_gzip_decoder}, {"gz", &ashf_gzip_decoder},
        {"bzip2", &ashf_bzip2_decoder}, {"bz2", &ashf_bzip2_decoder}, {"hex", &ashf_hex_decoder},
        {"ascii", &ashf_text_decoder},  {"text", &ashf_text_decoder}, {"txt", &ashf_text_decoder}};
    ashf_encoding *encoding = &self->encoding;
    const char *value = NULL;
    ASHF_TRY(need(self, "encoding", &value));
    for (size_t i = 0; i < ASHF_COUNT(encodings); i++)
        if (ashf_nrrd_is(value, encodings[i].name))
            encoding->decoder = encodings[i].decoder;
    if (!encoding->decoder)
        return ASHF_BAD_FILE("its encoding, '%.40s', is none of raw, gzip, bzip2, ascii and hex",
                             value);
    bool binary = encoding->decoder == &ashf_raw_decoder || is_packed(encoding->decoder);
    ASHF_TRY(read_skip(self, "lineskip", 0, &self->line_skip));
    ASHF_TRY(read_skip(self, "byteskip", binary ? -1 : 0, &self->byte_skip));
    encoding->exact = true;
    /* A packed file's bytes are counted once they are unpacked. */
    if (is_packed(encoding->decoder) || self->byte_skip < 0) {
        encoding->skip_bytes = self->byte_skip < 0 ? ASHF_SKIP_TO_CELLS : (uint64_t)self->byte_skip;
        self->byte_skip = 0;
    }
    if (cell_bytes == 1 || encoding->decoder == &ashf_text_decoder)
        return ASHLAR_OK;
    ASHF_TRY(need(self, "endian", &value));
    if (!ashf_nrrd_is(value, "little") && !ashf_nrrd_is(value, "big"))
        return ASHF_BAD_FILE("its endian, '%.40s', is neither little nor big", value);
    encoding->swapped = ashf_nrrd_is(value, "big") != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
    return ASHLAR_OK;
}

static ashlar_status open_text(const char *path, FILE **file)
{
    int descriptor = -1;
    uint64_t bytes = 0;
    ASHF_TRY(ashf_open_regular(path, &descriptor, &bytes));
    if ((*file = fdopen(descriptor, "rb")))
        return ASHLAR_OK;
    close(descriptor);
    return ASHF_NO_MEMORY();
}

static ashlar_status add_file(reading *self, const char *path, uint64_t start_bytes)
{
    if (self->encoding.file_count == MAX_DATA_FILES)
        return ASHF_BAD_FILE("it has more data files than the limit of %d", MAX_DATA_FILES);
    FILE *file = NULL;
    ASHF_TRY(open_text(path, &file));
    fseeko(file, (off_t)start_bytes, SEEK_SET);
    int64_t lines = 0;
    for (int byte; lines < self->line_skip && (byte = getc(file)) != EOF; start_bytes++)
        lines += byte == '\n';
    fclose(file);
    return ashf_encoding_add(&self->encoding, path, start_bytes + (uint64_t)self->byte_skip);
}

/* A name is relative to the header's folder. */
static ashlar_status add_named(reading *self, const char *name)
{
    char path[PATH_MAX];
    const char *slash = name[0] == '/' ? NULL : strrchr(self->path, '/');
    if (snprintf(path, sizeof path, "%.*s%s", slash ? (int)(slash + 1 - self->path) : 0, self->path,
                 name) >= PATH_MAX)
        return ASHF_BAD_FILE("the name of its data file is too long");
    return add_file(self, path, 0);
}

/* `slice%03d.raw FIRST LAST STEP`. The pattern is the file's text, so printf never gets it. */
static ashlar_status add_numbered(reading *self, const char *pattern, const int64_t *range)
{
    const char *mark = strchr(pattern, '%');
    char *letter = NULL;
    long width = strtol(mark + 1 + (mark[1] == '.'), &letter, 10);
    bool zeros = mark[1] == '0' || mark[1] == '.';
    bool sound = *letter == 'd' && width >= 0 && width <= MAX_NUMBER_WIDTH && range[2] != 0;
    for (int i = 0; i < 3; i++)
        sound &= range[i] >= INT32_MIN && range[i] <= INT32_MAX;
    if (!sound || (range[1] - range[0]) / range[2] < 0)
        return ASHF_BAD_FILE("its data files, '%.200s', are no pattern and range", pattern);
    for (int64_t i = 0; i <= (range[1] - range[0]) / range[2]; i++) {
        char name[PATH_MAX];
        snprintf(name, sizeof name, zeros ? "%.*s%0*d%.*s" : "%.*s%*d%.*s", (int)(mark - pattern),
                 pattern, (int)width, (int)(range[0] + i * range[2]),
                 (int)strcspn(letter + 1, " \t"), letter + 1);
        ASHF_TRY(add_named(self, name));
    }
    return ASHLAR_OK;
}

static ashlar_status find_files(reading *self)
{
    const char *value = ashf_nrrd_find(&self->header, "datafile");
    if (!value)
        return add_file(self, self->path, self->header.bytes);
    const char *mark = strchr(value, '%');
    int64_t range[4];
    if (!self->header.list)
        return mark && read_integers(mark + strcspn(mark, " \t"), 4, range) >= 3
                   ? add_numbered(self, value, range)
                   : add_named(self, value);
    for (const char *name = self->header.list; *name; name += strlen(name) + 1)
        ASHF_TRY(add_named(self, name));
    return ASHLAR_OK;
}

static ashlar_status open_raw(const ashf_encoding *encoding, ashf_array *array, uint64_t bytes)
{
    int descriptor = -1;
    uint64_t file_bytes = 0;
    uint64_t start_bytes = encoding->files->start_bytes;
    ASHF_TRY(ashf_open_regular(encoding->files->path, &descriptor, &file_bytes));
    bool longer = file_bytes > start_bytes + bytes;
    ashlar_status status =
        longer && encoding->skip_bytes != ASHF_SKIP_TO_CELLS
            ? ASHF_BAD_FILE("it is too long: its header promises %" PRIu64 " bytes of cells, but "
                            "its data come to %" PRIu64 "; correct its sizes, type or byte skip",
                            bytes, file_bytes - start_bytes)
            : ashf_open_plain(array, descriptor, longer ? file_bytes - bytes : start_bytes,
                              encoding->swapped);
    close(descriptor);
    return status;
}

static bool speaks_of_bytes(const char *line)
{
    static const char *const fields[] = {"type",     "dimension", "sizes",    "encoding",  "endian",
                                         "lineskip", "byteskip",  "datafile", "blocksize", "number",
                                         "min",      "max",       "oldmin",   "oldmax"};
    for (size_t i = 0; i < ASHF_COUNT(fields); i++)
        if (ashf_nrrd_value(line, fields[i]))
            return true;
    return false;
}

/* Where the geometry is odd, the output gets a sound one, and keeps only the key-value pairs. */
static ashlar_status keep_lines(const ashf_nrrd_header *header, bool sound, ashf_array *array)
{
    array->header_bytes = sizeof(ashf_nrrd_kept) + (size_t)header->bytes + 2;
    ashf_nrrd_kept *kept = array->header = calloc(1, array->header_bytes);
    if (!kept)
        return ASHF_NO_MEMORY();
    kept->rank = sound ? array->cells.shape.rank : 0;
    char *at = kept->text;
    for (const char *line = header->lines; *line && line != header->list; line += strlen(line) + 1)
        if (!speaks_of_bytes(line))
            at += sprintf(at, "%s\n", line);
    return ASHLAR_OK;
}

static ashlar_status open_cells(reading *self, FILE *file, ashf_array *array)
{
    ASHF_TRY(ashf_nrrd_read_header(file, false, &self->header));
    /* An empty line that has slipped into a detached header does not end it. */
    if (ashf_ends_with(self->path, ".nhdr") && !ashf_nrrd_find(&self->header, "datafile")) {
        ashf_nrrd_header whole = {0};
        fseeko(file, 0, SEEK_SET);
        bool better = ashf_nrrd_read_header(file, true, &whole) == ASHLAR_OK &&
                      ashf_nrrd_find(&whole, "datafile");
        free(better ? self->header.lines : whole.lines);
        self->header = better ? whole : self->header;
    }
    ASHF_TRY(read_array(self, &array->cells));
    size_t cell_bytes = ashf_type_info(array->cells.type).size_bytes;
    uint64_t bytes = 0;
    ASHF_TRY(ashf_count_bytes(&array->cells.shape, cell_bytes, &bytes));
    ASHF_TRY(read_encoding(self, cell_bytes));
    ASHF_TRY(find_files(self));
    if (!self->encoding.file_count)
        return ASHF_BAD_FILE("its list of data files is empty");
    bool sound = ashf_nrrd_get_geometry(&self->header, array->cells.shape.rank, &array->geometry);
    ASHF_TRY(keep_lines(&self->header, sound, array));
    if (self->encoding.decoder == &ashf_raw_decoder && self->encoding.file_count == 1)
        return open_raw(&self->encoding, array, bytes);
    return ashf_open_encoded(array, &self->encoding);
}

ashlar_status ashf_nrrd_open(const ashf_path *path, ashf_array *array)
{
    FILE *file = NULL;
    ASHF_TRY(open_text(path->file, &file));
    reading self = {path->file};
    ashlar_status status = open_cells(&self, file, array);
    ashf_encoding_free(&self.encoding);
    free(self.header.lines);
    fclose(file);
    return status;
}
