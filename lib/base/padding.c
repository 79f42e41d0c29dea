/* The bytes of an element that hold no value. */
#include "lib/base/padding.h"

#include "lib/base/error.h"

#include <stdlib.h>
#include <string.h>

static void mark_used(const ashlar_type *type, unsigned char *mask)
{
    if (!type->fields)
        memset(mask, 0xff, ash_file_cell_bytes(type));
    for (size_t i = 0; type->fields && i < type->field_count; i++) {
        const ashlar_field *field = &type->fields[i];
        for (size_t item = 0; item < ash_field_items(field); item++)
            mark_used(field->type, mask + field->offset_bytes + item * field->type->size_bytes);
    }
}

ashlar_status ash_zero_padding(const ashlar_type *type, void *cells, uint64_t count)
{
    if (!type->fields)
        return ASHLAR_OK;
    size_t bytes = type->size_bytes;
    unsigned char *mask = calloc(1, bytes);
    if (!mask)
        return ASH_FAIL_MEMORY();
    mark_used(type, mask);
    bool padded = memchr(mask, 0, bytes);
    for (unsigned char *cell = cells; padded && count--; cell += bytes)
        for (size_t at = 0; at < bytes; at++)
            cell[at] &= mask[at];
    free(mask);
    return ASHLAR_OK;
}
