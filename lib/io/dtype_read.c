/* From NumPy's description of a type to ours. */
#include "lib/io/dtype.h"

#include "lib/base/error.h"
#include "lib/base/number.h"
#include "lib/base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Leaves room for a prefix and for a suffix that tells like names apart. */
#define STEM_BYTES (ASHLAR_MAX_NAME - 8)

/* A string such as '<f4'. */
typedef struct plain_dtype {
    const ashlar_type *type;
    size_t items; /* of that type: the characters of a text */
    bool swapped;
    const char *opaque; /* what it is, if kernels see it as plain numbers */
    ash_quoted code;    /* without its byte order */
} plain_dtype;

typedef struct struct_reader {
    size_t offset_bytes; /* of the struct within the element */
    size_t size_bytes;   /* so far */
    int depth;
    size_t count;
    ashlar_field fields[ASH_MAX_FIELDS + 1];
    char names[ASH_MAX_FIELDS + 1][ASHLAR_MAX_NAME + 1];
    char *labels[ASH_MAX_FIELDS + 1];
} struct_reader;

typedef struct dtype_reader {
    ash_scanner *scanner;
    uint8_t *swaps;
    size_t total_fields;
} dtype_reader;

static ashlar_status read_struct(dtype_reader *reader, size_t offset_bytes, int depth,
                                 const ashlar_type **type);

static void interpret(plain_dtype *plain, char letter, size_t size)
{
    static const struct {
        char letter;
        ashlar_type_kind kind;
        size_t character_bytes;
        const char *opaque;
    } kinds[] = {
        {'i', ASHLAR_KIND_SIGNED},
        {'u', ASHLAR_KIND_UNSIGNED},
        {'f', ASHLAR_KIND_FLOAT},
        {'b', ASHLAR_KIND_BOOL},
        {'c', ASHLAR_KIND_COMPLEX},
        {'M', ASHLAR_KIND_SIGNED, 0, "dates"},
        {'m', ASHLAR_KIND_SIGNED, 0, "time spans"},
        {'S', ASHLAR_KIND_UNSIGNED, 1, "text"},
        {'U', ASHLAR_KIND_UNSIGNED, 4, "text"},
        {'V', ASHLAR_KIND_UNSIGNED, 1, "opaque bytes"},
    };
    int components = letter == 'c' ? 2 : 1;
    for (size_t i = 0; i < ASH_COUNT(kinds); i++) {
        if (kinds[i].letter != letter || size % (size_t)components)
            continue;
        size_t bytes = kinds[i].character_bytes;
        plain->type =
            ash_type_builtin(kinds[i].kind, bytes ? bytes : size / (size_t)components, components);
        plain->items = bytes ? size : 1;
        plain->opaque = kinds[i].opaque;
    }
}

static ashlar_status read_plain(ash_scanner *scanner, plain_dtype *plain)
{
    ash_quoted whole;
    ASH_TRY(ash_scan_string(scanner, &whole));
    bool ordered = whole.length && strchr("<>|=", whole.text[0]);
    const char *code = whole.text + ordered;
    *plain = (plain_dtype){.swapped = whole.text[0] == '<' + '>' - ash_native_order(),
                           .code = {code, whole.length - ordered}};
    if (code[0] == 'O')
        return ASH_FAIL(ASHLAR_ERROR_FILE, "it holds pickled Python objects, not numbers");
    size_t digits = plain->code.length ? strspn(code + 1, "0123456789") : 0;
    bool has_unit = (code[0] == 'M' || code[0] == 'm') && code[1 + digits] == '[';
    if (digits >= 1 && digits <= 9 && (has_unit || 1 + digits == (size_t)plain->code.length))
        interpret(plain, code[0], strtoul(code + 1, NULL, 10));
    if (!plain->type)
        return ASH_FAIL(ASHLAR_ERROR_FILE,
                        "OpenCL has no type for the dtype '%.*s'; integers and floats go up to 8 "
                        "bytes, and complex numbers to 16",
                        ASH_MIN(whole.length, 40), whole.text);
    return ASHLAR_OK;
}

static void mark_swaps(uint8_t *swaps, const plain_dtype *plain)
{
    size_t bytes = plain->type->component_bytes;
    for (size_t at = 0; plain->swapped && bytes > 1 && at < plain->type->size_bytes; at += bytes)
        swaps[at] = (uint8_t)bytes;
}

/* Gives the next field an identifier of its own, as near to `name` as kernels allow. */
static void choose_name(struct_reader *parent, ash_quoted name, bool utf8)
{
    char stem[ASHLAR_MAX_NAME + 3] = "f_";
    size_t length = 0;
    for (int i = 0; i < name.length && length < ASHLAR_MAX_NAME; i++)
        if (!utf8 || (name.text[i] & 0xc0) != 0x80)
            stem[2 + length++] = (char)(ash_is_identifier_char(name.text[i]) ? name.text[i] : '_');
    bool usable = length && !(stem[2] >= '0' && stem[2] <= '9') && !ash_is_reserved(stem + 2);
    const char *wanted = usable ? stem + 2 : stem;
    char *chosen = parent->names[parent->count];
    snprintf(chosen, ASHLAR_MAX_NAME + 1, "%.*s", ASHLAR_MAX_NAME, wanted);
    for (size_t i = 0; i < parent->count; i++)
        if (strcmp(parent->names[i], chosen) == 0)
            snprintf(chosen, ASHLAR_MAX_NAME + 1, "%.*s_%d", STEM_BYTES, wanted,
                     (int)(parent->count % 10000));
}

/* Reads 'name' or ('title', 'name'), and copies it to `label` as UTF-8. */
static ashlar_status read_name(ash_scanner *scanner, ash_quoted *name, ashlar_text *label)
{
    bool titled = ash_scan_accept(scanner, "(");
    const char *start = scanner->at - titled;
    ASH_TRY(ash_scan_string(scanner, name));
    if (titled) {
        ASH_TRY(ash_scan_expect(scanner, ","));
        ASH_TRY(ash_scan_string(scanner, name));
        ASH_TRY(ash_scan_expect(scanner, ")"));
    }
    for (const char *at = start; at < scanner->at; at++) {
        unsigned char c = (unsigned char)*at;
        if (c >= 0x80 && !scanner->utf8)
            ashlar_text_add(label, "%c%c", 0xc0 | c >> 6, 0x80 | (c & 0x3f));
        else
            ashlar_text_add(label, "%c", c < ' ' ? ' ' : c);
    }
    return ASHLAR_OK;
}

static ashlar_status refuse_size(void)
{
    return ASH_FAIL(ASHLAR_ERROR_FILE, "an element takes more than the limit of %d bytes",
                    ASH_MAX_ELEMENT_BYTES);
}

/* Reads the end of an entry, which may hold a shape, and makes room for the field. */
static ashlar_status read_extents(dtype_reader *reader, struct_reader *parent,
                                  const plain_dtype *plain, ashlar_text *label)
{
    int64_t extent[ASHLAR_MAX_FIELD_RANK + 1];
    int rank = 0;
    bool closed = false;
    ASH_TRY(ash_scan_separator(reader->scanner, ")", &closed));
    if (!closed) {
        ASH_TRY(ash_scan_extents(reader->scanner, ASHLAR_MAX_FIELD_RANK, extent, &rank));
        ash_scan_accept(reader->scanner, ",");
        ASH_TRY(ash_scan_expect(reader->scanner, ")"));
    }
    ashlar_field *field = &parent->fields[parent->count];
    if (rank + (plain->items != 1) > ASHLAR_MAX_FIELD_RANK)
        return ASH_FAIL(ASHLAR_ERROR_FILE, "the field '%s' has more than %d axes", field->name,
                        ASHLAR_MAX_FIELD_RANK);
    if (plain->opaque && rank) {
        ashlar_text_add(label, ", ");
        ash_print_extents(label, rank, extent);
    }
    if (plain->items != 1)
        extent[rank++] = (int64_t)plain->items;
    size_t item_bytes = field->type->size_bytes;
    size_t start = parent->offset_bytes + parent->size_bytes;
    uint64_t bytes = item_bytes;
    for (int axis = 0; axis < rank; axis++) {
        if (extent[axis] == 0)
            return ASH_FAIL(ASHLAR_ERROR_FILE, "the field '%s' has no bytes", field->name);
        if (!ash_multiply(bytes, (uint64_t)extent[axis], &bytes) ||
            bytes > ASH_MAX_ELEMENT_BYTES - start)
            return refuse_size();
        field->extent[axis] = (size_t)extent[axis];
    }
    for (size_t at = start + item_bytes; at < start + bytes; at++)
        reader->swaps[at] = reader->swaps[at - item_bytes];
    parent->size_bytes += (size_t)bytes;
    return ASHLAR_OK;
}

/* Reads one entry into the parent's next field, and says whether it is only padding. */
static ashlar_status read_entry(dtype_reader *reader, struct_reader *parent, ashlar_text *label,
                                bool *padding)
{
    ash_scanner *scanner = reader->scanner;
    ash_quoted name;
    ASH_TRY(ash_scan_expect(scanner, "("));
    ASH_TRY(read_name(scanner, &name, label));
    ASH_TRY(ash_scan_expect(scanner, ","));
    ashlar_field *field = &parent->fields[parent->count];
    *field = (ashlar_field){parent->names[parent->count], NULL, parent->size_bytes};
    size_t start = parent->offset_bytes + parent->size_bytes;
    plain_dtype plain = {.items = 1, .code = {""}};
    if (ash_scan_accept(scanner, "[")) {
        ASH_TRY(read_struct(reader, start, parent->depth + 1, &field->type));
    } else {
        ASH_TRY(read_plain(scanner, &plain));
        field->type = plain.type;
        if (plain.type->size_bytes > ASH_MAX_ELEMENT_BYTES - start)
            return refuse_size();
        mark_swaps(reader->swaps + start, &plain);
    }
    *padding = name.length == 0 && plain.code.text[0] == 'V';
    if (!*padding)
        choose_name(parent, name, scanner->utf8);
    if (plain.opaque)
        ashlar_text_add(label, ASH_LABEL_MARK "'%c%.*s'",
                        plain.type->size_bytes == 1 ? '|' : ash_native_order(), plain.code.length,
                        plain.code.text);
    ASH_TRY(read_extents(reader, parent, &plain, label));
    return ash_text_status(label);
}

static ashlar_status read_fields(dtype_reader *reader, struct_reader *parent,
                                 const ashlar_type **type)
{
    for (bool closed = ash_scan_accept(reader->scanner, "]"); !closed;) {
        ashlar_text label = {0};
        bool padding = false;
        ashlar_status status = read_entry(reader, parent, &label, &padding);
        if (padding)
            free(label.data);
        else
            parent->labels[parent->count++] = label.data;
        ASH_TRY(status);
        if (!padding && ++reader->total_fields > ASH_MAX_FIELDS)
            return ASH_FAIL(ASHLAR_ERROR_FILE, "its dtype has more than the limit of %d fields",
                            ASH_MAX_FIELDS);
        ASH_TRY(ash_scan_separator(reader->scanner, "]", &closed));
    }
    ashlar_type_params params = {
        .size_bytes = parent->size_bytes, .fields = parent->fields, .field_count = parent->count};
    ashlar_status status = ash_type_create(&params, (const char *const *)parent->labels, type);
    return status == ASHLAR_ERROR_ARGUMENT ? ASHLAR_ERROR_FILE : status;
}

static ashlar_status read_struct(dtype_reader *reader, size_t offset_bytes, int depth,
                                 const ashlar_type **type)
{
    if (depth > ASH_MAX_NESTING)
        return ASH_FAIL(ASHLAR_ERROR_FILE, "its dtype nests structs more than %d deep",
                        ASH_MAX_NESTING);
    struct_reader *own = calloc(1, sizeof *own);
    if (!own)
        return ASH_FAIL_MEMORY();
    own->offset_bytes = offset_bytes;
    own->depth = depth;
    ashlar_status status = read_fields(reader, own, type);
    for (size_t i = 0; i < own->count; i++) {
        ashlar_type_release(own->fields[i].type);
        free(own->labels[i]);
    }
    free(own);
    return status;
}

ashlar_status ash_dtype_read(ash_scanner *scanner, uint8_t *swaps, const ashlar_type **type)
{
    if (ash_scan_accept(scanner, "["))
        return read_struct(&(dtype_reader){scanner, swaps}, 0, 1, type);
    plain_dtype plain;
    ASH_TRY(read_plain(scanner, &plain));
    if (plain.opaque)
        return ASH_FAIL(ASHLAR_ERROR_FILE,
                        "it holds %s (dtype %.*s), not numbers; save a view of them as integers",
                        plain.opaque, ASH_MIN(plain.code.length, 40), plain.code.text);
    mark_swaps(swaps, &plain);
    *type = plain.type;
    return ASHLAR_OK;
}
