/* Spec strings: NAME[:PARAMETERS][+soa | +aosoa:N]. */
#ifndef ASH_LAYOUT_SPEC_H
#define ASH_LAYOUT_SPEC_H

#include <ashlar/base.h>

#define ASH_MAX_SPEC_BYTES 1024
#define ASH_MAX_FIELD_GROUP 65536

/* As `field_group`: all the cells of a segment form one group. */
#define ASH_FIELDS_WHOLE UINT32_MAX

typedef struct ash_spec {
    char text[ASH_MAX_SPEC_BYTES + 1]; /* all of it, in lower case and with no blanks */
    char name[ASH_MAX_SPEC_BYTES + 1];
    char parameters[ASH_MAX_SPEC_BYTES + 1];
    uint32_t field_group; /* as in ashlar_layout, for a struct */
} ash_spec;

ashlar_status ash_spec_parse(const char *given, ash_spec *spec);

#endif
