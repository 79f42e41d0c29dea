/* Cells that can only be decoded from their start on. */
#include "lib/formats/encoded.h"

#include "lib/formats/plain.h"
#include "lib/io/plain.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#define BUFFER_BYTES ((size_t)1 << 16)

typedef struct reader {
    ashf_encoding encoding;
    ashlar_store_params table;
    uint64_t bytes;       /* of all the cells */
    uint64_t share_bytes; /* of one file */
    uint64_t done_bytes;  /* of all the cells */
    void *state;          /* of the decoder, while a file is open */
    ash_draft scratch;
    ash_plain_file unpacked; /* has a descriptor once the scratch file is complete */
    _Alignas(max_align_t) char buffer[BUFFER_BYTES];
} reader;

ashlar_status ashf_encoding_add(ashf_encoding *encoding, const char *path, uint64_t start_bytes)
{
    ashf_encoded_file *files =
        realloc(encoding->files, (encoding->file_count + 1) * sizeof *encoding->files);
    if (!files)
        return ASHF_NO_MEMORY();
    encoding->files = files;
    files[encoding->file_count] = (ashf_encoded_file){realpath(path, NULL), start_bytes};
    if (!files[encoding->file_count].path)
        return ashf_fail_system(errno, "open %s", path);
    encoding->file_count++;
    return ASHLAR_OK;
}

void ashf_encoding_free(ashf_encoding *encoding)
{
    for (size_t i = 0; i < encoding->file_count; i++)
        free(encoding->files[i].path);
    free(encoding->files);
    encoding->files = NULL;
    encoding->file_count = 0;
}

static void stop(reader *self)
{
    if (self->state)
        self->encoding.decoder->stop(self->state);
    self->state = NULL;
}

static ashlar_status start(reader *self, const ashf_encoded_file *file)
{
    int descriptor = -1;
    uint64_t file_bytes = 0;
    stop(self);
    ASHF_TRY(ashf_open_regular(file->path, &descriptor, &file_bytes));
    lseek(descriptor, (off_t)file->start_bytes, SEEK_SET);
    return self->encoding.decoder->start(descriptor, self->table.type, &self->state);
}

static ashlar_status skip(reader *self, uint64_t bytes, uint64_t *skipped_bytes)
{
    size_t given_bytes = BUFFER_BYTES;
    for (*skipped_bytes = 0; *skipped_bytes < bytes && given_bytes; *skipped_bytes += given_bytes) {
        uint64_t left = bytes - *skipped_bytes;
        ASHF_TRY(self->encoding.decoder->next(
            self->state, self->buffer, left < BUFFER_BYTES ? left : BUFFER_BYTES, &given_bytes));
    }
    return ASHLAR_OK;
}

static ashlar_status refuse_size(const reader *self, uint64_t held_bytes)
{
    return ASHF_BAD_FILE("it is %s: its header promises %" PRIu64 " bytes of cells%s, but its data "
                         "come to %" PRIu64,
                         held_bytes < self->share_bytes ? "truncated" : "too long",
                         self->share_bytes, self->encoding.file_count > 1 ? " in each file" : "",
                         held_bytes);
}

static ashlar_status begin_file(reader *self)
{
    const ashf_encoded_file *file = &self->encoding.files[self->done_bytes / self->share_bytes];
    uint64_t bytes = self->encoding.skip_bytes;
    ASHF_TRY(start(self, file));
    if (bytes == ASHF_SKIP_TO_CELLS) {
        ASHF_TRY(skip(self, UINT64_MAX, &bytes));
        if (bytes < self->share_bytes)
            return refuse_size(self, bytes);
        bytes -= self->share_bytes;
        ASHF_TRY(start(self, file));
    }
    uint64_t skipped_bytes = 0;
    return skip(self, bytes, &skipped_bytes);
}

/* A checksum comes last, however much lies between it and the cells. */
static ashlar_status end_file(reader *self)
{
    uint64_t more_bytes = 0;
    ASHF_TRY(skip(self, UINT64_MAX, &more_bytes));
    stop(self);
    return more_bytes && self->encoding.exact ? refuse_size(self, self->share_bytes + more_bytes)
                                              : ASHLAR_OK;
}

static ashlar_status decode(reader *self, char *data, size_t bytes)
{
    while (bytes > 0) {
        uint64_t within = self->done_bytes % self->share_bytes;
        uint64_t left = self->share_bytes - within;
        size_t wanted_bytes = left < bytes ? (size_t)left : bytes;
        size_t given_bytes = 0;
        if (within == 0)
            ASHF_TRY(begin_file(self));
        ASHF_TRY(self->encoding.decoder->next(self->state, data, wanted_bytes, &given_bytes));
        if (given_bytes < wanted_bytes)
            return refuse_size(self, within + given_bytes);
        if (given_bytes == left)
            ASHF_TRY(end_file(self));
        self->done_bytes += given_bytes;
        data += given_bytes;
        bytes -= given_bytes;
    }
    return ASHLAR_OK;
}

static ashlar_status unpack(reader *self)
{
    _Alignas(max_align_t) char data[BUFFER_BYTES];
    if (self->scratch.descriptor < 0)
        ASHF_TRY(ashf_open_scratch(&self->scratch));
    for (self->done_bytes = 0; self->done_bytes < self->bytes;) {
        uint64_t at = self->done_bytes;
        size_t bytes = self->bytes - at < sizeof data ? (size_t)(self->bytes - at) : sizeof data;
        ASHF_TRY(decode(self, data, bytes));
        if (ashf_write_at(self->scratch.descriptor, at, data, bytes) != ASHLAR_OK)
            return ASHF_BAD_FILE("it is unpacked to %s (TMPDIR), where Ashlar %s",
                                 self->scratch.target, ashlar_error_message());
    }
    self->unpacked.descriptor = self->scratch.descriptor;
    return ASHLAR_OK;
}

static ashlar_status fetch(reader *self, const ashlar_box *box, void *cells)
{
    uint64_t offset_bytes = 0;
    size_t bytes = 0;
    if (self->unpacked.descriptor < 0) {
        if (ash_plain_is_run(&self->unpacked, box, &offset_bytes, &bytes) &&
            offset_bytes == self->done_bytes)
            return decode(self, cells, bytes);
        ASHF_TRY(unpack(self));
    }
    return ash_plain_read(&self->unpacked, box, cells);
}

static ashlar_status read_box(void *user, const ashlar_box *box, void *cells)
{
    reader *self = user;
    ashlar_status status = fetch(self, box, cells);
    if (status != ASHLAR_OK || self->done_bytes == self->bytes)
        self->done_bytes = 0;
    if (status == ASHLAR_OK && self->encoding.swapped)
        ashf_swap_box(&self->table, box, cells);
    return status;
}

static void release(void *user)
{
    reader *self = user;
    stop(self);
    ashf_encoding_free(&self->encoding);
    ash_draft_close(&self->scratch);
    free(self);
}

/* Refuses at once what no amount of decoding could make long enough. */
static ashlar_status check_size(const reader *self, const ashf_encoded_file *file)
{
    int descriptor = -1;
    uint64_t file_bytes = 0;
    ASHF_TRY(ashf_open_regular(file->path, &descriptor, &file_bytes));
    close(descriptor);
    if (file->start_bytes + self->share_bytes / self->encoding.decoder->best_ratio <= file_bytes)
        return ASHLAR_OK;
    return ASHF_BAD_FILE("it is truncated: its header promises %" PRIu64
                         " bytes of cells from byte "
                         "%" PRIu64 " on, but %s has only %" PRIu64,
                         self->share_bytes, file->start_bytes, file->path, file_bytes);
}

ashlar_status ashf_open_encoded(ashf_array *array, ashf_encoding *encoding)
{
    reader *self = calloc(1, sizeof *self);
    if (!self)
        return ASHF_NO_MEMORY();
    ashlar_store_params *table = &array->cells;
    size_t cell_bytes = ashf_type_info(table->type).size_bytes;
    self->encoding = *encoding;
    *encoding = (ashf_encoding){0};
    self->table = *table;
    self->scratch.descriptor = -1;
    self->unpacked = (ash_plain_file){-1, 0, cell_bytes, table->shape, table->column_major};
    table->read = read_box;
    table->release = release;
    table->user = self;
    ASHF_TRY(ashf_count_bytes(&table->shape, cell_bytes, &self->bytes));
    if (self->bytes / cell_bytes % self->encoding.file_count)
        return ASHF_BAD_FILE("its %" PRIu64 " cells do not divide among its %zu data files",
                             self->bytes / cell_bytes, self->encoding.file_count);
    self->share_bytes = self->bytes / self->encoding.file_count;
    for (size_t i = 0; i < self->encoding.file_count; i++)
        ASHF_TRY(check_size(self, &self->encoding.files[i]));
    return ASHLAR_OK;
}
