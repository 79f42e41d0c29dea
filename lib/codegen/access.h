/* An array's macros as OpenCL C. */
#ifndef ASH_CODEGEN_ACCESS_H
#define ASH_CODEGEN_ACCESS_H

#include "lib/codegen/named_form.h"

/*
 * Writes the contract's macros for an array, all but a_FOREACH, and these for the library's own
 * kernels, where `a` has ASH_USER_PREFIX before it unless the array is raw:
 *
 *     a_index_t, a_stored_t
 *     a_index_t a_locate(a_PARAM, c0, ...)                the index of one of the view's cells
 *     a_index_t a_place(a_PARAM, a_index_t c0, ...)       ...of storage coordinates
 *     a_index_t a_place_near(a_PARAM, c0, ..., int d0, ...)   ...of a copy, if `copies`
 *     a_stored_t a_load(a_PARAM, a_index_t index)
 *     void a_store(a_PARAM, a_index_t index, a_stored_t value)     which skips absent cells
 *     global a_stored_t *a_cell(a_PARAM, a_index_t index)          unless fields are apart
 *     global uchar *a_strand(a_PARAM, a_index_t index, uint offset_bytes, uint item_bytes)
 *                                                                  if fields are apart
 *
 * A raw a_stored_t is uchar, ushort, uint, uint2 or uint4, else `struct { word w[n]; }` of the
 * widest of those that divides the size. A raw array has no boundary modes and no fields.
 *
 * a_PARAM is, in order: the segments; the layout's table, if it has one; the sizes; the aliases;
 * the boundary constant, if there is one; the image if it is textured; a visit of zeros, if it has
 * one; local memory if it is staged; the record if it reports; spans and blocks if it is noted; the
 * limits if it is checked; the walk's argument if it drives; a pass's if it is levelled.
 *
 * `walk` is NULL in a program that has none with an argument.
 */
void ash_emit_array(ashlar_text *text, const ash_named_form *array, const ash_walk *walk);

/* What every program of a user's begins with. */
void ash_emit_prelude(ashlar_text *text);

/* What the code of arrays that report needs before it. */
void ash_emit_record(ashlar_text *text);

/* What ends a user's loops once the launch has failed. `for` loops are left alone unless `all`. */
void ash_emit_escape(ashlar_text *text, const ash_named_form *arrays, int count, bool all);

#endif
