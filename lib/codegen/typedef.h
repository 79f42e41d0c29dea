/* A struct type as OpenCL C. */
#ifndef ASH_CODEGEN_TYPEDEF_H
#define ASH_CODEGEN_TYPEDEF_H

#include "lib/base/text.h"
#include "lib/base/type.h"

/*
 * Writes what a program needs before it can name `type->stored_name`: the f64 pragma, and the
 * typedefs of a struct and of those within it, with assertions of the host's sizes and offsets.
 * Guards let the text appear twice, and make two different structs of one name a clear #error.
 */
void ash_emit_typedef(ashlar_text *text, const ashlar_type *type);

/* Writes a zero of a type, under one of its names. */
void ash_emit_zero(ashlar_text *text, const ashlar_type *type, const char *name);

#endif
