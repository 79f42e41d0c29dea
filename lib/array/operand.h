/* A place as a kernel's argument: the form that its macros are compiled for, and its values. */
#ifndef ASH_ARRAY_OPERAND_H
#define ASH_ARRAY_OPERAND_H

#include "lib/array/array.h"
#include "lib/codegen/access.h"
#include "lib/codegen/words.h"
#include "lib/pool/command.h"

typedef struct ash_operand {
    ash_place place;
    ash_form form;
    int first_segment;
} ash_operand;

/* What a program needs of a storage, beyond what the place itself does. */
typedef struct ash_storage_needs {
    bool raw;
    bool shifted; /* so that all boxes share a program */
    bool wide_index;
    bool wide_coordinates;
    bool any_device; /* the text is not to depend on the place's */
    uint16_t cyclic;
    /* If set, only the segments that this box of the view touches, where the layout can tell. */
    const ashlar_box *touched;
} ash_storage_needs;

/* The storage of a view of one segment. */
ash_storage ash_storage_of(const ashlar_type *type, const ashlar_layout *layout,
                           const ash_view *view, const ash_storage_needs *needs);

/* For a place that is not detached. It has a plain footprint and no route. */
void ash_operand_init(ash_operand *operand, const ash_place *place, ashlar_access access,
                      const ash_storage_needs *needs);

ash_named_form ash_operand_named(const ash_operand *operand, const char *name);

/* For a program with no walk. */
void ash_operand_emit(ashlar_text *text, const char *name, const ash_operand *operand);

/* Appends the arguments of `a_PARAM`, up to the sizes. */
void ash_operand_args(const ash_operand *operand, ash_args *args);

#endif
