/* A launch's record, as record.cl and the host both see it: the first fault, then the rules that
 * accesses are held to, then constants and a sink. */
#ifndef ASH_CODEGEN_RECORD_H
#define ASH_CODEGEN_RECORD_H

#include <ashlar/base.h>

/* Added to the line of an access in an included file. */
#define ASH_INCLUDED_LINE (1 << 30)

/* A dry run notes `long` coordinates without so many of their low bits. */
#define ASH_WIDE_COARSENESS 12

typedef enum ash_fault_kind {
    ASH_FAULT_OUTSIDE = 1, /* the array */
    ASH_FAULT_BEYOND,      /* the declared reach */
    ASH_FAULT_FOREIGN,     /* a write to a cell of another piece of the launch */
    ASH_FAULT_ABSENT,      /* a write to an absent brick */
    ASH_FAULT_ITEM,        /* of an array field */
    ASH_FAULT_UNLOADED     /* a read of a window that was only to be written */
} ash_fault_kind;

typedef struct ash_fault {
    int32_t claimed;
    int32_t lent_line; /* the last that took the address of another piece's cell, or 0 */
    int64_t kind;
    int64_t slot;
    int64_t line;
    int64_t sink_bytes; /* where a refused pointer points, from the start of the record */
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
    int64_t window_begin; /* which may wrap */
    int64_t window_cells;
    int64_t constant_bytes; /* from the start of the record; only the first axis has it */
} ash_rule;

#endif
