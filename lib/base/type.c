/* Struct types, and what all types share. */
#include "lib/base/type.h"

#include "lib/base/error.h"
#include "lib/base/number.h"
#include "lib/base/params.h"
#include "lib/base/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Generated code has variables such as `index`, which would hide a struct of that name. */
#define STRUCT_PREFIX "ASHLAR_STRUCT_"

/* One allocation, in which the fields are followed by their labels and then by the text of both. */
typedef struct struct_type {
    ashlar_type type;
    atomic_int references;
    char name[ASHLAR_MAX_NAME + 1];
    char spelling[sizeof STRUCT_PREFIX + ASHLAR_MAX_NAME];
    ashlar_field fields[];
} struct_type;

ashlar_status ash_type_check(const ashlar_type *type)
{
    if (!type)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                        "the type is NULL: it was left out, or ashlar_type_named() was given a "
                        "name other than those such as u8, i32, f32 and f32x3");
    return ASHLAR_OK;
}

int ash_field_rank(const ashlar_field *field)
{
    int rank = 0;
    while (rank < ASHLAR_MAX_FIELD_RANK && field->extent[rank])
        rank++;
    return rank;
}

size_t ash_field_items(const ashlar_field *field)
{
    size_t items = 1;
    for (int axis = ash_field_rank(field); axis--;)
        items *= field->extent[axis];
    return items;
}

static size_t field_end_bytes(const ashlar_field *field)
{
    return field->offset_bytes + ash_field_items(field) * field->type->size_bytes;
}

static const char *size_hint(const ashlar_field *field)
{
    return field->type->components == 3
               ? "; a 3-vector takes four components, so describe three as an array field"
               : "";
}

static ashlar_status check_name(const char *name, const char *what)
{
    ASH_TRY(ash_check_identifier(name, what));
    if (ash_is_reserved(name))
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "the name '%s' of %s is reserved in kernels", name,
                        what);
    return ASHLAR_OK;
}

static ashlar_status check_field(const ashlar_field *field, size_t struct_bytes)
{
    ASH_TRY(check_name(field->name, "a field"));
    if (!field->type)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "the field '%s' has no type, or an unknown one",
                        field->name);
    int rank = ash_field_rank(field);
    uint64_t bytes = field->type->size_bytes;
    for (int axis = 0; axis < ASHLAR_MAX_FIELD_RANK; axis++) {
        if (axis >= rank && field->extent[axis])
            return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "the field '%s' has an extent of 0 on axis %d",
                            field->name, rank);
        if (axis < rank && !ash_multiply(bytes, field->extent[axis], &bytes))
            return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "the size of the field '%s' overflows",
                            field->name);
    }
    if (field->offset_bytes > struct_bytes || bytes > struct_bytes - field->offset_bytes)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                        "the field '%s' takes %" PRIu64 " bytes from offset %zu, past the end of "
                        "a struct of %zu%s",
                        field->name, bytes, field->offset_bytes, struct_bytes, size_hint(field));
    return ASHLAR_OK;
}

static ashlar_status check_pair(const ashlar_field *a, const ashlar_field *b)
{
    if (strcmp(a->name, b->name) == 0)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "two fields are named '%s'", a->name);
    const ashlar_field *first = a->offset_bytes <= b->offset_bytes ? a : b;
    const ashlar_field *second = first == a ? b : a;
    if (field_end_bytes(first) > second->offset_bytes)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                        "the field '%s' takes bytes %zu to %zu and overlaps '%s' at %zu%s",
                        first->name, first->offset_bytes, field_end_bytes(first) - 1, second->name,
                        second->offset_bytes, size_hint(first));
    return ASHLAR_OK;
}

static ashlar_status check_struct(const ashlar_type_params *params)
{
    if (params->name)
        ASH_TRY(check_name(params->name, "a struct"));
    if (params->size_bytes == 0 || params->size_bytes > ASH_MAX_ELEMENT_BYTES)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "a struct takes 1 to %d bytes, not %zu",
                        ASH_MAX_ELEMENT_BYTES, params->size_bytes);
    if (!params->fields || params->field_count == 0)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "a struct needs at least one field");
    size_t total_fields = params->field_count;
    for (size_t i = 0; i < params->field_count && total_fields <= ASH_MAX_FIELDS; i++) {
        const ashlar_field *field = &params->fields[i];
        ASH_TRY(check_field(field, params->size_bytes));
        if (field->type->nesting == ASH_MAX_NESTING)
            return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "the field '%s' nests structs more than %d deep",
                            field->name, ASH_MAX_NESTING);
        for (size_t earlier = 0; earlier < i; earlier++)
            ASH_TRY(check_pair(&params->fields[earlier], field));
        total_fields += field->type->total_fields;
    }
    if (total_fields > ASH_MAX_FIELDS)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                        "a struct has at most %d fields, with those of nested structs; this has "
                        "%zu or more",
                        ASH_MAX_FIELDS, total_fields);
    return ASHLAR_OK;
}

static const char *keep_string(char **room, const char *string)
{
    char *kept = *room;
    *room = stpcpy(kept, string) + 1;
    return kept;
}

/* Allocates a type with its own copy of the fields, by rising offset. */
static struct_type *copy_fields(const ashlar_type_params *params, const char *const *labels)
{
    size_t count = params->field_count;
    size_t bytes = sizeof(struct_type) + count * (sizeof(ashlar_field) + sizeof(char *));
    for (size_t i = 0; i < count; i++)
        bytes += strlen(params->fields[i].name) + 2 + (labels && labels[i] ? strlen(labels[i]) : 0);
    struct_type *made = calloc(1, bytes);
    if (!made)
        return NULL;
    const char **kept_labels = (const char **)(made->fields + count);
    char *room = (char *)(kept_labels + count);
    for (size_t i = 0; i < count; i++) {
        ashlar_field field = params->fields[i];
        size_t place = 0;
        for (size_t other = 0; other < count; other++)
            place += params->fields[other].offset_bytes < field.offset_bytes;
        field.name = keep_string(&room, field.name);
        made->fields[place] = field;
        kept_labels[place] = labels && labels[i] ? keep_string(&room, labels[i]) : NULL;
    }
    made->type = (ashlar_type){.fields = made->fields, .field_count = count, .labels = kept_labels};
    return made;
}

/* Works out what follows from the size and the fields. */
static void summarise(ashlar_type *type)
{
    bool packed = false;
    uint64_t digest = ash_digest(ASH_DIGEST_START, &type->size_bytes, sizeof type->size_bytes);
    type->alignment_bytes = 1;
    for (size_t i = 0; i < type->field_count; i++) {
        const ashlar_field *field = &type->fields[i];
        size_t alignment_bytes = field->type->alignment_bytes;
        packed |= field->offset_bytes % alignment_bytes || type->size_bytes % alignment_bytes;
        type->alignment_bytes = ASH_MAX(type->alignment_bytes, alignment_bytes);
        type->has_f64 |= field->type->has_f64;
        type->total_fields += 1 + field->type->total_fields;
        type->nesting = ASH_MAX(type->nesting, 1 + field->type->nesting);
        digest = ash_digest(digest, field->name, strlen(field->name) + 1);
        digest = ash_digest(digest, &field->type->digest, sizeof field->type->digest);
        digest = ash_digest(digest, &field->offset_bytes, sizeof field->offset_bytes);
        digest = ash_digest(digest, field->extent, sizeof field->extent);
    }
    type->digest = digest;
    if (packed)
        type->alignment_bytes = 1;
}

ashlar_status ash_type_create(const ashlar_type_params *params, const char *const *labels,
                              const ashlar_type **type)
{
    ASH_TRY(check_struct(params));
    struct_type *made = copy_fields(params, labels);
    if (!made)
        return ASH_FAIL_MEMORY();
    made->type.kind = ASHLAR_KIND_STRUCT;
    made->type.size_bytes = params->size_bytes;
    summarise(&made->type);
    for (size_t i = 0; i < params->field_count; i++)
        ash_type_retain(params->fields[i].type);
    if (params->name)
        snprintf(made->name, sizeof made->name, "%s", params->name);
    else
        snprintf(made->name, sizeof made->name, "struct_%016" PRIx64, made->type.digest);
    made->type.digest = ash_digest(made->type.digest, made->name, strlen(made->name));
    snprintf(made->spelling, sizeof made->spelling, STRUCT_PREFIX "%s", made->name);
    made->type.name = made->name;
    made->type.stored_name = made->type.value_name = made->spelling;
    atomic_init(&made->references, 1);
    made->type.references = &made->references;
    *type = &made->type;
    return ASHLAR_OK;
}

ashlar_status ashlar_type_create(const ashlar_type_params *params, const ashlar_type **type)
{
    ASH_NEED(type);
    *type = NULL;
    ASH_NEED(params);
    ashlar_type_params ours;
    ASH_TRY(ASH_READ_PARAMS(&ours, params));
    return ash_type_create(&ours, NULL, type);
}

const ashlar_type *ash_type_retain(const ashlar_type *type)
{
    if (type && type->references)
        atomic_fetch_add(type->references, 1);
    return type;
}

void ashlar_type_release(const ashlar_type *type)
{
    if (!type || !type->references || atomic_fetch_sub(type->references, 1) > 1)
        return;
    for (size_t i = 0; i < type->field_count; i++)
        ashlar_type_release(type->fields[i].type);
    free((void *)type);
}

ashlar_status ashlar_type_describe(const ashlar_type *type, ashlar_type_info *info)
{
    ASH_TRY(ash_type_check(type));
    ashlar_type_info ours = {.name = type->name,
                             .kind = type->kind,
                             .components = type->components,
                             .component_bytes = type->component_bytes,
                             .size_bytes = type->size_bytes,
                             .fields = type->fields,
                             .field_count = type->field_count};
    return ASH_WRITE_INFO(info, &ours);
}

/* The first field at or past an offset, or the end of the fields. */
static const ashlar_field *field_from(const ashlar_type *type, size_t offset_bytes)
{
    const ashlar_field *field = type->fields;
    while (field < type->fields + type->field_count && field->offset_bytes < offset_bytes)
        field++;
    return field;
}

bool ash_type_next_strand(const ashlar_type *type, ash_strand *strand)
{
    size_t at = strand->offset_bytes + strand->item_bytes * strand->count;
    if (at == type->size_bytes)
        return false;
    *strand = (ash_strand){at, type->size_bytes - at, 1, NULL};
    if (type->field_count == 0)
        return true;
    const ashlar_field *field = field_from(type, at);
    if (field == type->fields + type->field_count)
        return true;
    if (field->offset_bytes > at)
        strand->item_bytes = field->offset_bytes - at;
    else
        *strand = (ash_strand){at, field->type->size_bytes, ash_field_items(field), field};
    return true;
}

void ash_type_settle_bools(const ashlar_type *type, void *element)
{
    unsigned char *bytes = element;
    if (type->kind == ASHLAR_KIND_BOOL)
        *bytes = *bytes != 0;
    for (size_t i = 0; i < type->field_count; i++) {
        const ashlar_type *inner = type->fields[i].type;
        if (inner->kind != ASHLAR_KIND_BOOL && inner->kind != ASHLAR_KIND_STRUCT)
            continue;
        for (size_t item = 0; item < ash_field_items(&type->fields[i]); item++)
            ash_type_settle_bools(inner,
                                  bytes + type->fields[i].offset_bytes + item * inner->size_bytes);
    }
}
