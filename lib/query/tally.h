/* Tallies: what an aggregate knows of some cells, as tally.cl defines them. */
#ifndef ASH_QUERY_TALLY_H
#define ASH_QUERY_TALLY_H

#include "lib/query/batch.h"

/* The type of an aggregate's result, which must be one that ash_aggregate_type() allows. */
const ashlar_type *ash_tally_answer_type(const ash_request *request);

/* From one tally to the next in device memory. It is at least the size of an answer. */
size_t ash_tally_bytes(const ash_request *request);

/* Whether the aggregate of no elements is an error. */
bool ash_tally_needs_cells(const ash_request *request);

/* Refuses processes that would mean different things by a tally's bytes. */
ashlar_status ash_tally_check_ranks(const ash_request *request);

/* Writes tally.cl, as ash_ending::emit does. */
void ash_emit_tally(ashlar_text *text, ash_template *terms, const ash_batch *batch);

#endif
