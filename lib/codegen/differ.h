/* Device code that compares two elements, component by component, so that padding is ignored. */
#ifndef ASH_CODEGEN_DIFFER_H
#define ASH_CODEGEN_DIFFER_H

#include "lib/base/text.h"
#include "lib/base/type.h"

/*
 * Writes `bool differs(NAME_T a, NAME_T b, float tolerance)` for the array `name`. If `exact`, it
 * compares bits. If not, floats may differ within the tolerance, and any NaN equals any other.
 */
void ash_emit_differs(ashlar_text *text, const char *name, const ashlar_type *type, bool exact);

#endif
