/* The header of a .npy file, in memory. */
#include "lib/io/npy.h"

#include "lib/base/error.h"
#include "lib/base/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAGIC "\x93NUMPY"
#define MAGIC_BYTES 6
#define LENGTH_OFFSET 8
#define ALIGNMENT_BYTES 64
/* NumPy leaves room for the first extent to grow to so many digits. */
#define GROWTH_DIGITS 21

enum { DESCR = 1, FORTRAN_ORDER = 2, SHAPE = 4 };

static size_t preamble_bytes(int version)
{
    return LENGTH_OFFSET + (version == 1 ? 2 : 4);
}

static ashlar_status parse_entry(ash_scanner *scanner, ash_npy_header *header, unsigned *seen)
{
    ash_quoted name;
    ASH_TRY(ash_scan_string(scanner, &name));
    ASH_TRY(ash_scan_expect(scanner, ":"));
    unsigned key = ash_quoted_is(name, "descr")           ? DESCR
                   : ash_quoted_is(name, "fortran_order") ? FORTRAN_ORDER
                   : ash_quoted_is(name, "shape")         ? SHAPE
                                                          : 0;
    if (!key || (*seen & key))
        return ASH_FAIL(ASHLAR_ERROR_FILE, "the header has the %s key '%.*s'",
                        key ? "repeated" : "unknown", name.length < 40 ? name.length : 40,
                        name.text);
    *seen |= key;
    if (key == DESCR)
        return ash_dtype_read(scanner, header->swaps, &header->type);
    if (key == SHAPE)
        return ash_scan_extents(scanner, ASHLAR_MAX_RANK + 1, header->extent, &header->rank);
    header->fortran = ash_scan_accept(scanner, "True");
    if (!header->fortran && !ash_scan_accept(scanner, "False"))
        return ash_scan_refuse(scanner, "True or False");
    return ASHLAR_OK;
}

static ashlar_status parse_dictionary(ash_scanner *scanner, ash_npy_header *header)
{
    unsigned seen = 0;
    ASH_TRY(ash_scan_expect(scanner, "{"));
    for (bool closed = ash_scan_accept(scanner, "}"); !closed;) {
        ASH_TRY(parse_entry(scanner, header, &seen));
        ASH_TRY(ash_scan_separator(scanner, "}", &closed));
    }
    if (seen != (DESCR | FORTRAN_ORDER | SHAPE))
        return ASH_FAIL(ASHLAR_ERROR_FILE, "the header lacks the key '%s'",
                        !(seen & DESCR)   ? "descr"
                        : !(seen & SHAPE) ? "shape"
                                          : "fortran_order");
    size_t unswapped = 0;
    while (unswapped < header->type->size_bytes && !header->swaps[unswapped])
        unswapped++;
    if (unswapped == header->type->size_bytes) {
        free(header->swaps);
        header->swaps = NULL;
    }
    return ASHLAR_OK;
}

static ashlar_status parse_preamble(const unsigned char *start, size_t bytes, size_t *header_bytes)
{
    if (bytes < preamble_bytes(2))
        return ASH_FAIL(ASHLAR_ERROR_FILE, "it is truncated: it ends after %zu bytes", bytes);
    int version = start[MAGIC_BYTES];
    if (version < 1 || version > 3 || start[MAGIC_BYTES + 1])
        return ASH_FAIL(ASHLAR_ERROR_FILE, "it is of .npy version %d.%d; 1.0 to 3.0 can be read",
                        version, start[MAGIC_BYTES + 1]);
    uint64_t end = 0;
    for (size_t at = preamble_bytes(version); at-- > LENGTH_OFFSET;)
        end = end << 8 | start[at];
    end += preamble_bytes(version);
    if (end > ASH_NPY_MAX_HEADER_BYTES)
        return ASH_FAIL(ASHLAR_ERROR_FILE, "its header claims %" PRIu64 " bytes; the limit is %zu",
                        end, ASH_NPY_MAX_HEADER_BYTES);
    if (end > bytes)
        return ASH_FAIL(ASHLAR_ERROR_FILE,
                        "it is truncated: it has %zu bytes, and its header alone takes %" PRIu64,
                        bytes, end);
    *header_bytes = (size_t)end;
    return ASHLAR_OK;
}

ashlar_status ash_npy_parse(const char *start, size_t bytes, ash_npy_header *header)
{
    *header = (ash_npy_header){0};
    if (bytes < MAGIC_BYTES || memcmp(start, MAGIC, MAGIC_BYTES) != 0)
        return ash_refuse_other_format(start, bytes);
    ASH_TRY(parse_preamble((const unsigned char *)start, bytes, &header->bytes));
    int version = (unsigned char)start[MAGIC_BYTES];
    size_t length = header->bytes - preamble_bytes(version);
    header->swaps = calloc(1, ASH_MAX_ELEMENT_BYTES);
    char *text = header->swaps ? strndup(start + preamble_bytes(version), length) : NULL;
    if (!text)
        return ASH_FAIL_MEMORY();
    ash_scanner scanner = {text, text, version == 3};
    ashlar_status status = parse_dictionary(&scanner, header);
    /* Anything else here is data under a header that has grown or shrunk, as by a text editor. */
    if (status == ASHLAR_OK && scanner.at + strspn(scanner.at, " \t\n") != text + length)
        status = ash_scan_refuse(&scanner, "only spaces and a line feed");
    free(text);
    return status;
}

void ash_npy_free(ash_npy_header *header)
{
    ashlar_type_release(header->type);
    free(header->swaps);
}

static void format_dictionary(ashlar_text *text, const ashlar_type *type, const ashlar_shape *shape)
{
    int64_t extent[ASHLAR_MAX_RANK + 1];
    memcpy(extent, shape->extent, sizeof shape->extent);
    extent[shape->rank] = type->components;
    ashlar_text_add(text, "{'descr': ");
    ash_dtype_write(text, type, true);
    ashlar_text_add(text, ", 'fortran_order': False, 'shape': ");
    ash_print_extents(text, shape->rank + ash_type_is_vector(type), extent);
    ashlar_text_add(text, ", }%*s", GROWTH_DIGITS - snprintf(NULL, 0, "%" PRId64, extent[0]), "");
}

static size_t padded_length(size_t length, int version)
{
    return length + 1 + ALIGNMENT_BYTES - (preamble_bytes(version) + length + 1) % ALIGNMENT_BYTES;
}

static ashlar_status wrap_dictionary(const ashlar_text *dictionary, ashlar_text *header)
{
    ASH_TRY(ash_text_status(dictionary));
    int version = padded_length(dictionary->length, 1) > UINT16_MAX ? 2 : 1;
    for (size_t i = 0; i < dictionary->length; i++)
        if (dictionary->data[i] & 0x80)
            version = 3;
    size_t length = padded_length(dictionary->length, version);
    ashlar_text_add(header, "%-*s%-*s\n", (int)preamble_bytes(version), MAGIC, (int)length - 1,
                    dictionary->data);
    ASH_TRY(ash_text_status(header));
    unsigned char *start = (unsigned char *)header->data;
    start[MAGIC_BYTES] = (unsigned char)version;
    start[MAGIC_BYTES + 1] = 0;
    for (size_t at = LENGTH_OFFSET; at < preamble_bytes(version); at++, length >>= 8)
        start[at] = (unsigned char)length;
    return ASHLAR_OK;
}

ashlar_status ash_npy_format(const ashlar_type *type, const ashlar_shape *shape,
                             ashlar_text *header)
{
    ashlar_text dictionary = {0};
    format_dictionary(&dictionary, type, shape);
    ashlar_status status = wrap_dictionary(&dictionary, header);
    free(dictionary.data);
    return status;
}
