/* A place as a kernel's argument: the form that its macros are compiled for, and its values. */
#ifndef ASH_ARRAY_OPERAND_H
#define ASH_ARRAY_OPERAND_H

#include "lib/array/array.h"
#include "lib/codegen/access.h"
#include "lib/pool/command.h"

typedef struct ash_operand {
    ash_place place;
    ash_form form; /* its flags may be changed after ash_operand_init() */
    int first_segment;
} ash_operand;

/* The form of a view of one segment. */
ash_form ash_form_for(const ashlar_type *type, const ashlar_layout *layout, const ash_view *view,
                      ashlar_access access);

/* For a place that is not detached. `wide_coordinates` is set if this place alone needs it. */
void ash_operand_init(ash_operand *operand, const ash_place *place, ashlar_access access, bool raw);

/* Keeps only the segments that a box of the view touches, where the layout can tell. */
void ash_operand_narrow(ash_operand *operand, const ashlar_box *box);

void ash_operand_emit(ashlar_text *text, const char *name, const ash_operand *operand);

/* Appends the arguments of `a_PARAM`. */
void ash_operand_args(const ash_operand *operand, ash_args *args);

#endif
