/* Checked mode's buffer, as check.cl and the host both see it. Every member is a `long`. */
#ifndef ASH_CODEGEN_CHECK_H
#define ASH_CODEGEN_CHECK_H

#include "lib/base/text.h"

typedef enum ash_fault_kind {
    ASH_FAULT_OUTSIDE = 1, /* the array */
    ASH_FAULT_BEYOND,      /* the declared reach */
    ASH_FAULT_FOREIGN,     /* a write to a cell of another piece of the launch */
    ASH_FAULT_ABSENT,      /* a write to an absent brick */
    ASH_FAULT_ITEM         /* of an array field */
} ash_fault_kind;

/* The first fault of a launch. */
typedef struct ash_fault {
    int64_t claimed;
    int64_t kind;
    int64_t slot;
    int64_t line;
    int64_t sink_bytes; /* where a refused pointer points, from the start of the buffer */
    int64_t cell[ASHLAR_MAX_RANK];
} ash_fault;

/* One axis of one binding. ASHLAR_MAX_RANK of them for each slot follow the fault. */
typedef struct ash_rule {
    int64_t follows; /* or ASHLAR_WHOLE_AXIS */
    int64_t scale;
    int64_t divisor;
    int64_t below;
    int64_t above;
    int64_t owned_begin;
    int64_t owned_end;
} ash_rule;

/* Writes what the code of `checked` arrays needs before it. */
void ash_emit_check(ashlar_text *text);

#endif
