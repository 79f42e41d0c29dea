/* a_FOREACH as OpenCL C: how a launch's cells are shared out among work-items. */
#ifndef ASH_CODEGEN_WALK_H
#define ASH_CODEGEN_WALK_H

#include "lib/codegen/access.h"

/* What a walk is compiled for. It has no padding, so it can be part of a cache key. */
typedef struct ash_walk_form {
    uint8_t order[ASHLAR_MAX_RANK]; /* axes, slowest first */
    uint8_t cells[ASHLAR_MAX_RANK]; /* of an item, unless it loops */
    uint8_t rank;                   /* 0 for a kernel with no a_FOREACH */
    bool loops;                     /* walk_rows.cl, else walk_items.cl */
    bool wide;                      /* `long` coordinates */
    uint8_t padding[5];
} ash_walk_form;

/* An array of a program. */
typedef struct ash_named_form {
    const char *name;
    const ash_form *form;
} ash_named_form;

/* Writes ashlar_walk_t and ashlar_span_t, which the arrays' own code needs before it. */
void ash_emit_walk(ashlar_text *text, const ash_walk_form *walk);

/* The words in an ashlar_span_t. Zeros vouch for no cell. */
int ash_span_words(const ash_walk_form *walk);

/* Writes a_FOREACH for the array that `drives`. */
void ash_emit_foreach(ashlar_text *text, const ash_walk_form *walk, const ash_named_form *arrays,
                      int count);

/* Writes an a_FOREACH that needs no walk, for a launch of any size. */
void ash_emit_loose_foreach(ashlar_text *text, const ash_named_form *array);

#endif
