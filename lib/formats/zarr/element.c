/* Zarr's data types and fill values, both ways. */
#include "lib/formats/zarr/shared.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define NATIVE_MARK (ASHF_BIG_ENDIAN ? '>' : '<')

/* By ashlar_type_kind: NumPy's letters, and the names of version 3 without their bits. */
static const char kind_letters[] = "iufbc";
static const char *const kind_names[] = {"int", "uint", "float", "bool", "complex"};

static const char base64_digits[] =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

bool ashf_zarr_parse_number(const char *text, zarr_number *number)
{
    bool ordered = *text && strchr("<>|=", *text);
    const char *code = text + ordered;
    size_t digits = *code ? strspn(code + 1, "0123456789") : 0;
    if (digits < 1 || digits > 9 ||
        (code[1 + digits] && !(code[1 + digits] == '[' && strchr("Mm", *code))))
        return false;
    *number = (zarr_number){*code, strtoul(code + 1, NULL, 10), *text == '<' + '>' - NATIVE_MARK};
    return true;
}

/* The names of version 3, as the letters of version 2. */
static bool parse_name(json_object *dtype, zarr_number *number)
{
    static const struct {
        const char *name;
        char letter;
    } extensions[] = {{"null_terminated_bytes", 'S'},
                      {"raw_bytes", 'V'},
                      {"fixed_length_utf32", 'U'},
                      {"numpy.datetime64", 'M'},
                      {"numpy.timedelta64", 'm'}};
    json_object *named = ashf_json_get(dtype, "name");
    const char *name = ashf_json_text(named ? named : dtype);
    *number = (zarr_number){'b', 1, true};
    for (size_t kind = 0; kind < ASHF_COUNT(kind_names); kind++)
        for (size_t bytes = 1; bytes <= 16; bytes *= 2) {
            char known[16];
            snprintf(known, sizeof known, "%s%zu", kind_names[kind], 8 * bytes);
            if (strcmp(name, known) == 0) {
                *number = (zarr_number){kind_letters[kind], bytes, true};
                return true;
            }
        }
    double length =
        ashf_json_number(ashf_json_get(ashf_json_get(dtype, "configuration"), "length_bytes"));
    for (size_t i = 0; i < ASHF_COUNT(extensions); i++)
        if (strcmp(name, extensions[i].name) == 0 && length >= 0 && length < 1e9) {
            char letter = extensions[i].letter;
            size_t bytes = strchr("Mm", letter) ? 8 : (size_t)length / (letter == 'U' ? 4 : 1);
            *number = (zarr_number){letter, bytes, true};
            return true;
        }
    return strcmp(name, "bool") == 0;
}

typedef struct type_reader {
    int version;
    uint8_t *swaps;
} type_reader;

static ashlar_status refuse_size(void)
{
    return ASHF_BAD_FILE("an element takes more than the limit of %d bytes",
                         ASHF_MAX_ELEMENT_BYTES);
}

/* Text and dates are numbers to a kernel, but only as fields. `*items` is a text's length. */
static ashlar_status read_plain(const type_reader *reader, json_object *dtype, size_t start,
                                int depth, const ashlar_type **type, size_t *items)
{
    zarr_number number;
    bool known = reader->version == 2 ? ashf_zarr_parse_number(ashf_json_text(dtype), &number)
                                      : parse_name(dtype, &number);
    const char *kind = known ? strchr(kind_letters, number.letter) : NULL;
    if (kind) {
        *type = ashf_scalar_type((ashlar_type_kind)(kind - kind_letters), number.bytes);
    } else if (known && depth && strchr("Mm", number.letter)) {
        *type = ashf_scalar_type(ASHLAR_KIND_SIGNED, number.bytes);
    } else if (known && depth && strchr("SVU", number.letter)) {
        *type = ashlar_type_named(number.letter == 'U' ? "u32" : "u8");
        *items = number.bytes;
    }
    if (!*type)
        return ASHF_BAD_FILE("OpenCL has no type for the data type %.100s; it has integers and "
                             "floats of up to 8 bytes, complex numbers and structs",
                             ashf_json_show(dtype));
    ashlar_type_info info = ashf_type_info(*type);
    if (info.size_bytes > ASHF_MAX_ELEMENT_BYTES - start)
        return refuse_size();
    if (number.swapped && info.component_bytes > 1)
        for (size_t at = 0; at < info.size_bytes; at += info.component_bytes)
            reader->swaps[start + at] = (uint8_t)info.component_bytes;
    return ASHLAR_OK;
}

static ashlar_status read_type(const type_reader *reader, json_object *dtype, size_t start,
                               int depth, const ashlar_type **type, size_t *items);

/* Gives a field its extents, and its items the swaps of the first. */
static ashlar_status shape_field(const type_reader *reader, json_object *shape, size_t items,
                                 size_t start, ashlar_field *field, size_t *bytes)
{
    ashlar_shape extents = {0};
    if (shape)
        ASHF_TRY(ashf_json_extents(shape, "field's shape", &extents));
    for (int axis = 0; axis < extents.rank; axis++)
        ASHF_TRY(ashf_field_add_axis(field, (uint64_t)extents.extent[axis]));
    if (items != 1)
        ASHF_TRY(ashf_field_add_axis(field, items));
    size_t item_bytes = ashf_type_info(field->type).size_bytes;
    if (ashf_field_items(field) > (ASHF_MAX_ELEMENT_BYTES - start) / item_bytes)
        return refuse_size();
    *bytes = item_bytes * ashf_field_items(field);
    for (size_t at = start + item_bytes; at < start + *bytes; at++)
        reader->swaps[at] = reader->swaps[at - item_bytes];
    return ASHLAR_OK;
}

/* An entry is [name, type], with a shape in version 2, or {"name", "data_type"}. */
static ashlar_status read_field(const type_reader *reader, json_object *entry, size_t start,
                                int depth, ashf_record *record, size_t *size_bytes)
{
    bool listed = ashf_json_length(entry) > 0;
    json_object *name = listed ? ashf_json_at(entry, 0) : ashf_json_get(entry, "name");
    json_object *dtype = listed ? ashf_json_at(entry, 1) : ashf_json_get(entry, "data_type");
    ashlar_field field = {ashf_json_text(name), NULL, *size_bytes};
    size_t items = 1;
    size_t bytes = 0;
    start += *size_bytes;
    ashlar_status status = read_type(reader, dtype, start, depth + 1, &field.type, &items);
    if (status == ASHLAR_OK)
        status = shape_field(reader, ashf_json_at(entry, 2), items, start, &field, &bytes);
    *size_bytes += bytes;
    bool is_padding = !field.name[0] && strchr(ashf_json_text(dtype), 'V');
    if (status == ASHLAR_OK && !is_padding)
        return ashf_record_add(record, &field);
    ashlar_type_release(field.type);
    return status;
}

static ashlar_status read_type(const type_reader *reader, json_object *dtype, size_t start,
                               int depth, const ashlar_type **type, size_t *items)
{
    json_object *fields = reader->version == 2 ? dtype : NULL;
    if (ashf_json_is(dtype, "name", "structured") || ashf_json_is(dtype, "name", "struct"))
        fields = ashf_json_get(ashf_json_get(dtype, "configuration"), "fields");
    if (!ashf_json_length(fields))
        return read_plain(reader, dtype, start, depth, type, items);
    if (depth == ASHF_MAX_NESTING)
        return ASHF_BAD_FILE("its data type nests structs more than %d deep", ASHF_MAX_NESTING);
    ashf_record *record = calloc(1, sizeof *record);
    if (!record)
        return ASHF_NO_MEMORY();
    ashlar_status status = ASHLAR_OK;
    size_t size_bytes = 0;
    for (size_t i = 0; status == ASHLAR_OK && i < ashf_json_length(fields); i++)
        status = read_field(reader, ashf_json_at(fields, i), start, depth, record, &size_bytes);
    return ashf_record_finish(record, status, size_bytes, type);
}

void ashf_zarr_swap(const zarr_element *element, uint8_t *cells, size_t count)
{
    size_t first = element->swaps[0];
    if (first && (first == element->bytes ||
                  (2 * first == element->bytes && element->swaps[first] == first))) {
        ashf_swap_bytes(cells, count * (element->bytes / first), first);
        return;
    }
    for (size_t at = 0; at < element->bytes; at++)
        for (size_t i = 0; element->swaps[at] && i < count; i++)
            ashf_swap_bytes(cells + i * element->bytes + at, 1, element->swaps[at]);
}

static bool read_base64(const char *text, uint8_t *to, size_t bytes)
{
    size_t digits = strspn(text, base64_digits);
    if (digits * 6 / 8 != bytes || text[digits + strspn(text + digits, "=")])
        return false;
    memset(to, 0, bytes);
    for (size_t bit = 0; bit < 8 * bytes; bit++) {
        long digit = strchr(base64_digits, text[bit / 6]) - base64_digits;
        to[bit / 8] |= (uint8_t)((digit >> (5 - bit % 6) & 1) << (7 - bit % 8));
    }
    return true;
}

/* This and read_value() give ASHLAR_ERROR_ARGUMENT for a value that the type does not have. */
static ashlar_status read_number(json_object *value, const ashlar_type *type, uint8_t *to)
{
    ashlar_type_info info = ashf_type_info(type);
    bool real = info.kind == ASHLAR_KIND_FLOAT;
    const char *text = *ashf_json_text(value) ? ashf_json_text(value) : ashf_json_show(value);
    double number = ashf_json_number(value);
    char whole[32];
    if (json_object_is_type(value, json_type_boolean)) {
        text = json_object_get_boolean(value) ? "1" : "0";
    } else if (real && strncmp(text, "0x", 2) == 0) {
        /* These are its bits. */
        type = ashf_scalar_type(ASHLAR_KIND_UNSIGNED, info.size_bytes);
    } else if (!real && json_object_is_type(value, json_type_double) &&
               isfinite(json_object_get_double(value)) && number == floor(number)) {
        snprintf(whole, sizeof whole, "%.0f", number);
        text = whole;
    }
    return ashlar_type_parse_value(type, text, to);
}

/* `dtype` has the names by which a struct's value may be given. */
static ashlar_status read_value(json_object *value, json_object *dtype, const ashlar_type *type,
                                uint8_t *to)
{
    ashlar_type_info info = ashf_type_info(type);
    if (info.kind == ASHLAR_KIND_COMPLEX) {
        const ashlar_type *part = ashf_scalar_type(ASHLAR_KIND_FLOAT, info.component_bytes);
        if (ashf_json_length(value) != 2)
            return read_number(value, part, to);
        ASHF_TRY(read_number(ashf_json_at(value, 0), part, to));
        return read_number(ashf_json_at(value, 1), part, to + info.component_bytes);
    }
    if (info.kind != ASHLAR_KIND_STRUCT)
        return read_number(value, type, to);
    json_object *entries = ashf_json_get(ashf_json_get(dtype, "configuration"), "fields");
    for (size_t i = 0; i < info.field_count; i++) {
        const ashlar_field *field = &info.fields[i];
        json_object *entry = ashf_json_at(entries, i);
        json_object *member = ashf_json_get(value, ashf_json_text(ashf_json_get(entry, "name")));
        uint8_t *at = to + field->offset_bytes;
        if (json_object_is_type(member, json_type_string) && !*ashf_json_text(member))
            continue;
        if (field->type == ashlar_type_named("u8") &&
            read_base64(ashf_json_text(member), at, ashf_field_items(field)))
            continue;
        if (ashf_field_rank(field))
            return ASHLAR_ERROR_ARGUMENT;
        ASHF_TRY(read_value(member, ashf_json_get(entry, "data_type"), field->type, at));
    }
    return ASHLAR_OK;
}

ashlar_status ashf_zarr_read_element(const zarr_node *node, zarr_element *element)
{
    json_object *dtype = ashf_json_get(node->document, node->version == 2 ? "dtype" : "data_type");
    size_t items = 1;
    ASHF_TRY(read_type(&(type_reader){node->version, element->swaps}, dtype, 0, 0, &element->type,
                       &items));
    ashlar_type_info info = ashf_type_info(element->type);
    element->bytes = info.size_bytes;
    json_object *fill = ashf_json_get(node->document, "fill_value");
    if (!fill)
        return ASHLAR_OK;
    if (info.kind == ASHLAR_KIND_STRUCT &&
        read_base64(ashf_json_text(fill), element->fill, element->bytes)) {
        if (node->version == 2 || ASHF_BIG_ENDIAN)
            ashf_zarr_swap(element, element->fill, 1);
        return ASHLAR_OK;
    }
    ashlar_status status = read_value(fill, dtype, element->type, element->fill);
    if (status == ASHLAR_ERROR_ARGUMENT)
        return ASHF_BAD_FILE("its fill_value %.60s is no value of the data type %.60s",
                             ashf_json_show(fill), ashf_json_show(dtype));
    return status;
}

/* Version 3 has no array fields, so zarr-python keeps one as plain bytes. */
static void print_field(FILE *out, const ashlar_field *field, int version)
{
    ashlar_type_info info = ashf_type_info(field->type);
    size_t bytes = ashf_field_items(field) * info.size_bytes;
    fprintf(out, "[\"%s\", ", field->name);
    if (!ashf_field_rank(field) && (info.components < 2 || info.kind == ASHLAR_KIND_COMPLEX))
        ashf_zarr_print_type(out, field->type, version);
    else if (version == 2)
        fprintf(out, "\"|V%zu\"", bytes);
    else
        fprintf(out, "{\"name\": \"raw_bytes\", \"configuration\": {\"length_bytes\": %zu}}",
                bytes);
    fputc(']', out);
}

void ashf_zarr_print_type(FILE *out, const ashlar_type *type, int version)
{
    ashlar_type_info info = ashf_type_info(type);
    if (info.kind == ASHLAR_KIND_STRUCT) {
        fputs(version == 2 ? "[" : "{\"name\": \"structured\", \"configuration\": {\"fields\": [",
              out);
        for (size_t i = 0; i < info.field_count; i++) {
            fputs(i ? ", " : "", out);
            print_field(out, &info.fields[i], version);
        }
        fputs(version == 2 ? "]" : "]}}", out);
    } else if (version == 2) {
        fprintf(out, "\"%c%c%zu\"", info.size_bytes == 1 ? '|' : NATIVE_MARK,
                kind_letters[info.kind], info.size_bytes);
    } else if (info.kind == ASHLAR_KIND_BOOL) {
        fputs("\"bool\"", out);
    } else {
        fprintf(out, "\"%s%zu\"", kind_names[info.kind], 8 * info.size_bytes);
    }
}

void ashf_zarr_print_zero(FILE *out, const ashlar_type *type, size_t packed_bytes)
{
    static const char *const zeros[] = {"0", "0", "0.0", "false", "[0.0, 0.0]", "\""};
    ashlar_type_kind kind = ashf_type_info(type).kind;
    fputs(zeros[kind], out);
    if (kind != ASHLAR_KIND_STRUCT)
        return;
    for (size_t digit = 0; digit < (packed_bytes + 2) / 3 * 4; digit++)
        fputc(digit * 6 < packed_bytes * 8 ? 'A' : '=', out);
    fputc('"', out);
}
