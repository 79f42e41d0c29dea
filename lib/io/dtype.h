/* NumPy's descriptions of types, as `descr` in a .npy header has them. */
#ifndef ASH_IO_DTYPE_H
#define ASH_IO_DTYPE_H

#include "lib/base/type.h"
#include "lib/io/literal.h"

/*
 * A field's label is the literal that names it. Where kernels see its dtype as plain numbers
 * (text, dates, opaque bytes), this mark follows, and then the rest of its entry.
 */
#define ASH_LABEL_MARK "\n"

static inline char ash_native_order(void)
{
    return *(const unsigned char *)&(uint16_t){1} ? '<' : '>';
}

/*
 * `swaps` is ASH_MAX_ELEMENT_BYTES of zeros. Where a number in the other byte order starts within
 * an element, it gets that number's size. The caller releases `*type`, also after a failure.
 */
ashlar_status ash_dtype_read(ash_scanner *scanner, uint8_t *swaps, const ashlar_type **type);

/* A vector is written as its component. Without `labels`, fields have their names in kernels. */
void ash_dtype_write(ashlar_text *text, const ashlar_type *type, bool labels);

static inline bool ash_type_is_vector(const ashlar_type *type)
{
    return type->components > 1 && type->kind != ASHLAR_KIND_COMPLEX;
}

#endif
