/* The ways in which a query ends. Each runs within a job that uses the request's arrays. */
#ifndef ASH_QUERY_ENDINGS_H
#define ASH_QUERY_ENDINGS_H

#include "lib/query/request.h"

/* Stores every value in its cell of the result. */
ashlar_status ash_query_select(ash_run *run, const ash_request *request, const ash_part *result);

/* Makes a store of the values that are kept. Release it also after a failure. */
ashlar_status ash_query_where(ash_run *run, const ash_request *request, ash_store **result);

/* The type of an aggregate's result, or why it has none. */
ashlar_status ash_aggregate_type(const ash_request *request, const ashlar_type **type);

/* Stores an aggregate's result, whose cells are undefined after a failure. */
ashlar_status ash_query_aggregate(ash_run *run, const ash_request *request, const ash_part *result);

/* Stores the counts in host memory. */
ashlar_status ash_query_histogram(ash_run *run, const ash_request *request, void *result);

/* Where the pieces of one of the leading input's shards run; with no shards, where all do. */
ash_device *ash_query_device(const ash_request *request, int shard);

/* Gives a block to each device that the request's pieces can run on; `blocks` goes by device.
 * Taken before the work is spread, they leave streaming to fit in what remains. */
ashlar_status ash_query_scratch_create(const ash_request *request, uint64_t bytes,
                                       ashlar_block **blocks);
void ash_query_scratch_release(const ash_request *request, ashlar_block **blocks);

/* How many units a batch may have, if each takes so much scratch. */
uint64_t ash_query_scratch_units(const ash_request *request, size_t unit_bytes);

/* Reads or writes the start of a block, and waits. */
ashlar_status ash_query_scratch_move(ash_run *run, ashlar_block *block, bool writes, void *host,
                                     size_t bytes);

#endif
