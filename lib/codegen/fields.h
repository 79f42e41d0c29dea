/* The device code that reaches into a struct element, field by field. */
#ifndef ASH_CODEGEN_FIELDS_H
#define ASH_CODEGEN_FIELDS_H

#include "lib/base/text.h"
#include "lib/base/type.h"

/* These write templates, to be filled in with the terms of storage.cl and cells.cl. */

/* Statements that move `whole` from, or if `stores` to, the strands of the cell at `index`. */
void ash_emit_strand_moves(ashlar_text *text, const ashlar_type *type, bool stores);

/* The functions behind a_FIELD and a_ITEM. */
void ash_emit_members(ashlar_text *text, const ashlar_type *type, bool apart);

/* The widest power of two, up to 16, that divides `bytes`, and the unsigned type of that size. */
size_t ash_word_bytes(size_t bytes);
const char *ash_word_name(size_t word_bytes);

#endif
