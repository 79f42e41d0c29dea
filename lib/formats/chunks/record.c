/* Struct types from the fields that a file describes, whatever their names. */
#include "lib/formats/chunks/record.h"

#include <stdlib.h>
#include <string.h>

/* Leaves room for a suffix that tells like names apart. */
#define STEM_BYTES (ASHLAR_MAX_NAME - 8)

static const char identifier_characters[] =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

/* The core knows which names kernels reserve. */
static bool is_usable(const char *name)
{
    const ashlar_type *type = NULL;
    ashlar_field field = {name, ashlar_type_named("u8")};
    ashlar_status status = ashlar_type_create(
        ASHLAR_PARAMS(ashlar_type_params, .size_bytes = 1, .fields = &field, .field_count = 1),
        &type);
    ashlar_type_release(type);
    return status != ASHLAR_ERROR_ARGUMENT;
}

/* By the rule for `.npy` files, so that one struct has the same fields in every format. */
static void choose_name(ashf_record *record, const char *name)
{
    char stem[ASHLAR_MAX_NAME + 3] = "f_";
    for (size_t length = 0; *name && length < ASHLAR_MAX_NAME; name++)
        if ((*name & 0xc0) != 0x80)
            stem[2 + length++] = (char)(strchr(identifier_characters, *name) ? *name : '_');
    const char *wanted = is_usable(stem + 2) ? stem + 2 : stem;
    char *chosen = record->names[record->count];
    snprintf(chosen, ASHLAR_MAX_NAME + 1, "%.*s", ASHLAR_MAX_NAME, wanted);
    for (size_t i = 0; i < record->count; i++)
        if (strcmp(record->names[i], chosen) == 0)
            snprintf(chosen, ASHLAR_MAX_NAME + 1, "%.*s_%d", STEM_BYTES, wanted,
                     (int)(record->count % ASHF_MAX_FIELDS));
}

ashlar_status ashf_record_add(ashf_record *record, const ashlar_field *field)
{
    if (record->count == ASHF_MAX_FIELDS) {
        ashlar_type_release(field->type);
        return ASHF_BAD_FILE("its type has more than the limit of %d fields", ASHF_MAX_FIELDS);
    }
    choose_name(record, field->name);
    record->fields[record->count] = *field;
    record->fields[record->count].name = record->names[record->count];
    record->count++;
    return ASHLAR_OK;
}

ashlar_status ashf_record_finish(ashf_record *record, ashlar_status status, size_t size_bytes,
                                 const ashlar_type **type)
{
    if (status == ASHLAR_OK)
        status = ashlar_type_create(ASHLAR_PARAMS(ashlar_type_params, .size_bytes = size_bytes,
                                                  .fields = record->fields,
                                                  .field_count = record->count),
                                    type);
    for (size_t i = 0; i < record->count; i++)
        ashlar_type_release(record->fields[i].type);
    free(record);
    return status == ASHLAR_ERROR_ARGUMENT ? ASHLAR_ERROR_FILE : status;
}

int ashf_field_rank(const ashlar_field *field)
{
    int rank = 0;
    while (rank < ASHLAR_MAX_FIELD_RANK && field->extent[rank])
        rank++;
    return rank;
}

size_t ashf_field_items(const ashlar_field *field)
{
    size_t items = 1;
    for (int axis = ashf_field_rank(field); axis--;)
        items *= field->extent[axis];
    return items;
}

ashlar_status ashf_field_add_axis(ashlar_field *field, uint64_t extent)
{
    int rank = ashf_field_rank(field);
    if (rank == ASHLAR_MAX_FIELD_RANK)
        return ASHF_BAD_FILE("the field '%.80s' has more than %d axes", field->name, rank);
    if (extent == 0)
        return ASHF_BAD_FILE("the field '%.80s' has no bytes", field->name);
    if (extent > ASHF_MAX_ELEMENT_BYTES / ashf_field_items(field))
        return ASHF_BAD_FILE("the field '%.80s' takes more than the limit of %d bytes", field->name,
                             ASHF_MAX_ELEMENT_BYTES);
    field->extent[rank] = (size_t)extent;
    return ASHLAR_OK;
}

const ashlar_type *ashf_scalar_type(ashlar_type_kind kind, size_t bytes)
{
    static const char *const names[] = {"i8",  "i16", "i32", "i64", "u8",   "u16", "u32",
                                        "u64", "f16", "f32", "f64", "bool", "c64", "c128"};
    for (size_t i = 0; i < ASHF_COUNT(names); i++) {
        const ashlar_type *type = ashlar_type_named(names[i]);
        ashlar_type_info info = ashf_type_info(type);
        if (info.kind == kind && info.size_bytes == bytes)
            return type;
    }
    return NULL;
}
