/* NRRD's encodings other than gzip. */
#include "lib/formats/nrrd/header.h"

#include <bzlib.h>
#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define NUMBER_BYTES 512
/* A block of 900 KB stands for up to 46 MB, and takes some 30 bytes. */
#define BZIP2_BEST_RATIO 2000000

typedef struct decoding {
    FILE *file;
    ashlar_type_info type;
    bool in_stream;
    bz_stream stream;
    char packed[BUFSIZ];
} decoding;

static ashlar_status start(int descriptor, const ashlar_type *type, void **state)
{
    decoding *self = calloc(1, sizeof *self);
    if (!self || !(self->file = fdopen(descriptor, "rb"))) {
        free(self);
        close(descriptor);
        return ASHF_NO_MEMORY();
    }
    self->type = ashf_type_info(type);
    *state = self;
    return ASHLAR_OK;
}

static void stop(void *state)
{
    decoding *self = state;
    if (self->in_stream)
        BZ2_bzDecompressEnd(&self->stream);
    fclose(self->file);
    free(self);
}

static ashlar_status check_file(const decoding *self)
{
    return ferror(self->file) ? ashf_fail_system(errno, "read its cells") : ASHLAR_OK;
}

static ashlar_status next_raw(void *state, void *data, size_t bytes, size_t *given_bytes)
{
    *given_bytes = fread(data, 1, bytes, ((decoding *)state)->file);
    return check_file(state);
}

/* Parallel packers write several streams in a row. */
static ashlar_status next_bzip2(void *state, void *data, size_t bytes, size_t *given_bytes)
{
    decoding *self = state;
    bz_stream *stream = &self->stream;
    for (*given_bytes = 0; *given_bytes < bytes;) {
        if (!stream->avail_in) {
            stream->next_in = self->packed;
            stream->avail_in = (unsigned)fread(self->packed, 1, sizeof self->packed, self->file);
            ASHF_TRY(check_file(self));
        }
        bool starved = !stream->avail_in;
        if (!self->in_stream && (starved || (stream->total_in_lo32 && *stream->next_in != 'B')))
            return ASHLAR_OK;
        if (!self->in_stream && BZ2_bzDecompressInit(stream, 0, 0) != BZ_OK)
            return ASHF_NO_MEMORY();
        stream->next_out = (char *)data + *given_bytes;
        unsigned room_bytes = stream->avail_out = (unsigned)(bytes - *given_bytes);
        int code = BZ2_bzDecompress(stream);
        *given_bytes += room_bytes - stream->avail_out;
        self->in_stream = code != BZ_STREAM_END;
        if (code == BZ_STREAM_END)
            BZ2_bzDecompressEnd(stream);
        else if (code == BZ_MEM_ERROR)
            return ASHF_NO_MEMORY();
        else if (code != BZ_OK)
            return ASHF_BAD_FILE("it is damaged: its bzip2 data do not unpack");
        else if (starved && stream->avail_out == room_bytes)
            return ASHF_BAD_FILE("it is truncated: its bzip2 data end too soon");
    }
    return ASHLAR_OK;
}

static int skip_blanks(FILE *file)
{
    int byte = ' ';
    while (isspace(byte))
        byte = getc_unlocked(file);
    return byte;
}

static ashlar_status next_hex(void *state, void *data, size_t bytes, size_t *given_bytes)
{
    decoding *self = state;
    for (*given_bytes = 0; *given_bytes < bytes;) {
        int high = skip_blanks(self->file);
        if (high == EOF)
            break;
        int low = skip_blanks(self->file);
        if (!isxdigit(high) || !isxdigit(low))
            return ASHF_BAD_FILE("its cells should be pairs of hexadecimal digits, but are not");
        char digits[] = {(char)high, (char)low, 0};
        ((unsigned char *)data)[(*given_bytes)++] = (unsigned char)strtoul(digits, NULL, 16);
    }
    return check_file(self);
}

/* Any spelling of a whole number will do, such as 2e+17 or 3.0. Digits alone are read exactly. */
static bool parse_integer(const ashlar_type_info *type, const char *text, void *cell)
{
    char *end = NULL;
    bool negative = *text == '-';
    errno = 0;
    uint64_t size = strtoull(text + negative, &end, 10);
    if (*end || errno || !isdigit((unsigned char)text[negative])) {
        long double number = fabsl(strtold(text, &end));
        if (*end || number != floorl(number) || number >= 0x1p64L)
            return false;
        size = (uint64_t)number;
    }
    uint64_t most = UINT64_MAX >> (64 - 8 * type->size_bytes);
    if (size > (type->kind == ASHLAR_KIND_SIGNED ? most / 2 + negative : negative ? 0 : most))
        return false;
    uint64_t bits = negative ? -size : size;
    union {
        uint8_t u8;
        uint16_t u16;
        uint32_t u32;
        uint64_t u64;
    } value = {.u64 = bits};
    if (type->size_bytes == 1)
        value.u8 = (uint8_t)bits;
    else if (type->size_bytes == 2)
        value.u16 = (uint16_t)bits;
    else if (type->size_bytes == 4)
        value.u32 = (uint32_t)bits;
    memcpy(cell, &value, type->size_bytes);
    return true;
}

/* A float goes through a double, as in pynrrd. */
static bool parse_number(const ashlar_type_info *type, const char *text, void *cell)
{
    if (type->kind != ASHLAR_KIND_FLOAT)
        return parse_integer(type, text, cell);
    char *end = NULL;
    double number = strtod(text, &end);
    float narrow = (float)number;
    memcpy(cell, type->size_bytes == sizeof narrow ? (void *)&narrow : &number, type->size_bytes);
    return !*end;
}

/* A comma may follow a number. Within one it could be a decimal sign or part two, so is refused. */
static ashlar_status next_text(void *state, void *data, size_t bytes, size_t *given_bytes)
{
    decoding *self = state;
    for (*given_bytes = 0; *given_bytes + self->type.size_bytes <= bytes;) {
        char text[NUMBER_BYTES];
        size_t length = 0;
        int byte = skip_blanks(self->file);
        if (byte == EOF)
            break;
        for (; byte != EOF && !isspace(byte) && length < sizeof text - 1; length++) {
            text[length] = (char)(byte ? byte : '?');
            byte = getc_unlocked(self->file);
        }
        text[length - (length && text[length - 1] == ',')] = 0;
        if (!text[0])
            continue;
        if (length == sizeof text - 1 ||
            !parse_number(&self->type, text, (char *)data + *given_bytes))
            return ASHF_BAD_FILE("its text holds '%.40s', which is no %s%s", text, self->type.name,
                                 strchr(text, ',') ? "; use a point for decimals, and blanks "
                                                     "between numbers"
                                                   : "");
        *given_bytes += self->type.size_bytes;
    }
    return check_file(self);
}

const ashf_decoder ashf_raw_decoder = {start, next_raw, stop, 1};
const ashf_decoder ashf_bzip2_decoder = {start, next_bzip2, stop, BZIP2_BEST_RATIO};
const ashf_decoder ashf_hex_decoder = {start, next_hex, stop, 1};
const ashf_decoder ashf_text_decoder = {start, next_text, stop, sizeof(double)};
