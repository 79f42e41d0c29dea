/* a_FOREACH as OpenCL C: how a launch's cells are shared out among work-items. */
#ifndef ASH_CODEGEN_WALK_H
#define ASH_CODEGEN_WALK_H

#include "lib/codegen/named_form.h"

/* Writes ashlar_walk_t and ashlar_visit_t, which the arrays' own code needs before it. */
void ash_emit_walk(ashlar_text *text, const ash_walk *walk);

/* The bytes of an ashlar_visit_t. Zeros are no cell. */
size_t ash_visit_bytes(int rank, bool wide);

/* Writes a_FOREACH for the array that drives, or in a loose walk for the only one. It defines
 * `leave`, unless that is NULL, as a statement that ends the cell. */
void ash_emit_foreach(ashlar_text *text, const ash_walk *walk, const ash_named_form *arrays,
                      int count, const char *leave);

/* The cells whose values a held array keeps at once. */
int ash_held_cells(const ash_walk *walk);

#endif
