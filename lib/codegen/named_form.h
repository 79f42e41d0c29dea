/* All that one array's code is written from. */
#ifndef ASH_CODEGEN_NAMED_FORM_H
#define ASH_CODEGEN_NAMED_FORM_H

#include "lib/base/type.h"
#include "lib/codegen/form.h"
#include "lib/codegen/template.h"
#include "lib/layout/layout.h"

/* An array of a program. */
typedef struct ash_named_form {
    const char *name;
    const ash_form *form;
    const ashlar_type *type;
    const ashlar_layout *layout;
} ash_named_form;

/* What generated names begin with: for a user's array, not just its name, which users build on. */
#define ASH_USER_PREFIX "ashlar_"

#endif
