/* Finding a kernel's hints, and the text that passes them on to the compiler. */
#ifndef ASH_SOURCE_FIND_HINTS_H
#define ASH_SOURCE_FIND_HINTS_H

#include "lib/source/definitions.h"
#include "lib/source/edits.h"

/* Sets the source's `body` and its arrays' hints, and adds the edits that go with them. */
ashlar_status ash_find_hints(const ash_expansion *expansion, const ash_definitions *definitions,
                             const ash_constants *constants, ash_source *source, ash_edits *edits);

#endif
