/* Struct types from the fields that a file describes, whatever their names. */
#ifndef ASH_FORMATS_CHUNKS_RECORD_H
#define ASH_FORMATS_CHUNKS_RECORD_H

#include "lib/formats/format.h"

/* The limits of ashlar_type_create(). */
#define ASHF_MAX_ELEMENT_BYTES 65536
#define ASHF_MAX_FIELDS 1024
#define ASHF_MAX_NESTING 8

/* The fields so far. Too large for the stack: take it from calloc(). */
typedef struct ashf_record {
    size_t count;
    ashlar_field fields[ASHF_MAX_FIELDS];
    char names[ASHF_MAX_FIELDS][ASHLAR_MAX_NAME + 1];
} ashf_record;

/* Adds a field, under an identifier near to its name. Takes over its type, also on failure. */
ashlar_status ashf_record_add(ashf_record *record, const ashlar_field *field);

/* Makes the type if `status` is a success, and frees the record either way. */
ashlar_status ashf_record_finish(ashf_record *record, ashlar_status status, size_t size_bytes,
                                 const ashlar_type **type);

/* Gives an array field one more axis, the last. Refuses a field that gets too large. */
ashlar_status ashf_field_add_axis(ashlar_field *field, uint64_t extent);

int ashf_field_rank(const ashlar_field *field);
size_t ashf_field_items(const ashlar_field *field);

/* The scalar of a kind and size, or NULL. A complex number's size is that of both parts. */
const ashlar_type *ashf_scalar_type(ashlar_type_kind kind, size_t bytes);

#endif
