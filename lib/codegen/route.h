/* How a walk gets at an array's cells, as OpenCL C. */
#ifndef ASH_CODEGEN_ROUTE_H
#define ASH_CODEGEN_ROUTE_H

#include "lib/codegen/named_form.h"

/* Writes lanes.cl, stage.cl, held.cl and lines.cl, as far as the array's route needs them. */
void ash_emit_route(ash_template *terms, const ash_named_form *array, const ash_walk *walk,
                    ashlar_text *text);

/* The cells of local memory that an array takes if it is staged. */
uint64_t ash_stage_cells(const ash_form *form, const ashlar_layout *layout, const ash_walk *walk);

#endif
