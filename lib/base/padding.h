/* The bytes of an element that hold no value. */
#ifndef ASH_BASE_PADDING_H
#define ASH_BASE_PADDING_H

#include "lib/base/type.h"

/* What an element takes in a file, where a 3-vector has no fourth component. */
static inline size_t ash_file_cell_bytes(const ashlar_type *type)
{
    return type->components == 3 ? 3 * type->component_bytes : type->size_bytes;
}

/* Zeroes the bytes of `count` structs that no field uses. */
ashlar_status ash_zero_padding(const ashlar_type *type, void *cells, uint64_t count);

#endif
