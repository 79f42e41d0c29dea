/* JSON through json-c, and a geometry as JSON. */
#include "lib/formats/chunks/json.h"

#include <inttypes.h>
#include <json-c/json_visit.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define MAX_DEPTH 128

static const char *const space_names[] = {
    [ASHLAR_SPACE_NONE] = "", [ASHLAR_SPACE_PLAIN] = "plain", [ASHLAR_SPACE_RAS] = "RAS"};

static bool is_clamped(const char *number)
{
    return *number == '-' ? strtoll(number, NULL, 10) == INT64_MIN
                          : strtoull(number, NULL, 10) == UINT64_MAX;
}

/* The length of the next integer at or past the limits of 64 bits, to which `*text` moves. */
static size_t find_clamped(const char **text)
{
    for (bool quoted = false; **text;) {
        size_t length = quoted ? 0 : strspn(*text, "-+.eE0123456789");
        if (length && length == strspn(*text, "-0123456789") && is_clamped(*text))
            return length;
        quoted ^= **text == '"';
        *text += length ? length : **text == '\\' && (*text)[1] ? 2 : 1;
    }
    return 0;
}

static void free_digits(json_object *value, void *digits)
{
    (void)value;
    free(digits);
}

/* json-c clamps a longer integer, such as a seed of 128 bits. This makes it print as it was. */
static int keep_digits(json_object *value, int flags, json_object *parent, const char *key,
                       size_t *index, void *rest)
{
    (void)flags, (void)parent, (void)key, (void)index;
    if (!json_object_is_type(value, json_type_int) ||
        (json_object_get_int64(value) != INT64_MIN && json_object_get_uint64(value) != UINT64_MAX))
        return JSON_C_VISIT_RETURN_CONTINUE;
    const char **text = rest;
    size_t length = find_clamped(text);
    if (!length)
        return JSON_C_VISIT_RETURN_STOP;
    char *digits = strndup(*text, length);
    if (!digits)
        return JSON_C_VISIT_RETURN_ERROR;
    json_object_set_serializer(value, json_object_userdata_to_json_string, digits, free_digits);
    *text += length;
    return JSON_C_VISIT_RETURN_CONTINUE;
}

ashlar_status ashf_json_parse(const char *text, json_object **object)
{
    if (strncmp(text, BYTE_ORDER_MARK, 3) == 0)
        text += 3;
    json_tokener *tokener = json_tokener_new_ex(MAX_DEPTH);
    if (!tokener)
        return ASHF_NO_MEMORY();
    *object = json_tokener_parse_ex(tokener, text, -1);
    enum json_tokener_error error = json_tokener_get_error(tokener);
    size_t end = json_tokener_get_parse_end(tokener);
    json_tokener_free(tokener);
    bool parsed = json_object_is_type(*object, json_type_object) && end >= strlen(text);
    if (parsed && json_c_visit(*object, 0, keep_digits, &text) == 0)
        return ASHLAR_OK;
    json_object_put(*object);
    *object = NULL;
    if (parsed)
        return ASHF_NO_MEMORY();
    return ASHF_BAD_FILE("it is not a JSON object in UTF-8: %s at byte %zu",
                         error ? json_tokener_error_desc(error) : "something else", end);
}

json_object *ashf_json_get(json_object *object, const char *key)
{
    json_object *value = NULL;
    json_object_object_get_ex(object, key, &value);
    return value;
}

size_t ashf_json_length(json_object *list)
{
    return json_object_is_type(list, json_type_array) ? json_object_array_length(list) : 0;
}

json_object *ashf_json_at(json_object *list, size_t index)
{
    return index < ashf_json_length(list) ? json_object_array_get_idx(list, index) : NULL;
}

const char *ashf_json_text(json_object *string)
{
    return json_object_is_type(string, json_type_string) ? json_object_get_string(string) : "";
}

double ashf_json_number(json_object *number)
{
    bool numeric =
        json_object_is_type(number, json_type_int) || json_object_is_type(number, json_type_double);
    double value =
        numeric ? json_object_get_double(number) : ashf_number_in(ashf_json_text(number));
    return isfinite(value) ? value : 0;
}

bool ashf_json_is(json_object *object, const char *key, const char *text)
{
    return strcmp(ashf_json_text(ashf_json_get(object, key)), text) == 0;
}

const char *ashf_json_show(json_object *value)
{
    const char *text = json_object_to_json_string_ext(value, JSON_C_TO_STRING_NOSLASHESCAPE);
    return text ? text : "null";
}

ashlar_status ashf_json_extents(json_object *list, const char *what, ashlar_shape *shape)
{
    if (!json_object_is_type(list, json_type_array))
        return ASHF_BAD_FILE("its %s is missing, or is no list", what);
    size_t rank = ashf_json_length(list);
    if (rank > ASHLAR_MAX_RANK)
        return ASHF_BAD_FILE("its %s has %zu axes, and the limit is %d", what, rank,
                             ASHLAR_MAX_RANK);
    *shape = (ashlar_shape){(int)rank};
    for (size_t axis = 0; axis < rank; axis++) {
        json_object *item = ashf_json_at(list, axis);
        double real = json_object_get_double(item);
        /* MATLAB and R may write 10.0. */
        bool whole = json_object_is_type(item, json_type_int) ||
                     (json_object_is_type(item, json_type_double) && fabs(real) < 0x1p53 &&
                      real == floor(real));
        shape->extent[axis] = whole ? json_object_get_int64(item) : -1;
        if ((uint64_t)shape->extent[axis] > ASHF_MAX_BYTES)
            return ASHF_BAD_FILE("its %s holds %.40s, not a whole number from 0 to the limit of "
                                 "2^60",
                                 what, ashf_json_show(item));
    }
    return ASHLAR_OK;
}

/* The bytes of the character that starts a text, or 0 if that is not UTF-8. */
static int decode_character(const unsigned char *text, unsigned *code)
{
    int bytes = *text < 0x80 ? 1 : *text < 0xc2 ? 0 : *text < 0xe0 ? 2 : *text < 0xf0 ? 3 : 4;
    *code = bytes > 1 ? *text & (0x7fU >> bytes) : *text;
    for (int i = 1; i < bytes; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (text[i] & 0x3fU);
    }
    return *code > 0x10ffff ? 0 : bytes;
}

/* In ASCII, as a TIFF tag must be. What is not UTF-8 is taken as Latin-1. */
void ashf_json_print_text(FILE *out, const char *text)
{
    fputc('"', out);
    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        unsigned code;
        int bytes = decode_character(at, &code);
        code = bytes ? code : *at;
        at += bytes ? bytes : 1;
        if (code > 0xffff)
            fprintf(out, "\\u%04x\\u%04x", 0xd7c0 + (code >> 10), 0xdc00 + (code & 0x3ff));
        else if (code < ' ' || code > '~' || code == '"' || code == '\\')
            fprintf(out, "\\u%04x", code);
        else
            fputc((int)code, out);
    }
    fputc('"', out);
}

void ashf_json_print_extents(FILE *out, int rank, const int64_t *extent)
{
    fputc('[', out);
    for (int axis = 0; axis < rank; axis++)
        fprintf(out, "%s%" PRId64, axis ? ", " : "", extent[axis]);
    fputc(']', out);
}

static void print_vector(FILE *out, const char *key, const double *vector)
{
    fprintf(out, ", \"%s\": [%s, %s, %s]", key, ashf_digits_of(vector[0]).text,
            ashf_digits_of(vector[1]).text, ashf_digits_of(vector[2]).text);
}

void ashf_json_print_geometry(FILE *out, const ashlar_geometry *geometry, int rank)
{
    bool oriented = geometry->space && geometry->space < ASHF_COUNT(space_names);
    fputs("{\"axes\": [", out);
    for (int i = 0; i < rank; i++) {
        const ashlar_axis *axis = &geometry->axes[i];
        fputs(i ? ", {\"name\": " : "{\"name\": ", out);
        ashf_json_print_text(out, axis->name);
        fputs(", \"unit\": ", out);
        ashf_json_print_text(out, axis->unit);
        fprintf(out, ", \"spacing\": %s, \"offset\": %s", ashf_digits_of(axis->spacing).text,
                ashf_digits_of(axis->offset).text);
        if (oriented)
            print_vector(out, "direction", axis->direction);
        fputc('}', out);
    }
    fputc(']', out);
    if (oriented) {
        fprintf(out, ", \"space\": \"%s\"", space_names[geometry->space]);
        print_vector(out, "origin", geometry->origin);
    }
    fputc('}', out);
}

static void read_vector(json_object *object, const char *key, double *vector)
{
    for (size_t i = 0; i < 3; i++)
        vector[i] = ashf_json_number(ashf_json_at(ashf_json_get(object, key), i));
}

bool ashf_json_geometry(json_object *object, int rank, ashlar_geometry *geometry)
{
    json_object *axes = ashf_json_get(object, "axes");
    if (ashf_json_length(axes) != (size_t)rank)
        return false;
    memset(geometry, 0, sizeof *geometry);
    for (int i = 0; i < rank; i++) {
        json_object *item = ashf_json_at(axes, (size_t)i);
        ashlar_axis *axis = &geometry->axes[i];
        ashf_name_axis(axis, ashf_json_text(ashf_json_get(item, "name")));
        ashf_set_unit(axis, ashf_json_text(ashf_json_get(item, "unit")));
        axis->spacing = fabs(ashf_json_number(ashf_json_get(item, "spacing")));
        axis->offset = ashf_json_number(ashf_json_get(item, "offset"));
        read_vector(item, "direction", axis->direction);
    }
    for (size_t space = 0; space < ASHF_COUNT(space_names); space++)
        if (ashf_json_is(object, "space", space_names[space]))
            geometry->space = (ashlar_space)space;
    read_vector(object, "origin", geometry->origin);
    return true;
}

bool ashf_json_geometry_text(const char *text, int rank, ashlar_geometry *geometry)
{
    json_object *object = NULL;
    bool found =
        ashf_json_parse(text, &object) == ASHLAR_OK && ashf_json_geometry(object, rank, geometry);
    json_object_put(object);
    return found;
}

ashlar_status ashf_json_geometry_as_text(const ashlar_geometry *geometry, int rank, char **text)
{
    if (!ashf_has_geometry(geometry, rank))
        return ASHLAR_OK;
    size_t length = 0;
    FILE *out = open_memstream(text, &length);
    if (!out)
        return ASHF_NO_MEMORY();
    ashf_json_print_geometry(out, geometry, rank);
    return ashf_close_text(out, text);
}

void ashf_name_axis(ashlar_axis *axis, const char *name)
{
    size_t length = strnlen(name, sizeof axis->name - 1);
    while (length && (name[length] & 0xc0) == 0x80)
        length--;
    memset(axis->name, 0, sizeof axis->name);
    memcpy(axis->name, name, length);
}

double ashf_number_in(const char *text)
{
    char *end;
    double number = strtod(text, &end);
    return !end[strspn(end, " \t\r\n")] && isfinite(number) ? number : 0;
}

ashf_digits ashf_digits_of(double number)
{
    ashf_digits digits;
    number = isfinite(number) ? number : 0;
    for (int count = 15; count <= 17; count++) {
        snprintf(digits.text, sizeof digits.text, "%.*g", count, number);
        if (strtod(digits.text, NULL) == number)
            break;
    }
    return digits;
}

ashlar_status ashf_close_text(FILE *out, char **text)
{
    bool failed = ferror(out);
    if (fclose(out) == 0 && !failed && *text)
        return ASHLAR_OK;
    free(*text);
    *text = NULL;
    return ASHF_NO_MEMORY();
}
