/* A query's selects and wheres as one OpenCL C function, and the type that they end with. */
#ifndef ASH_QUERY_PIPELINE_H
#define ASH_QUERY_PIPELINE_H

#include "lib/codegen/template.h"
#include "lib/query/request.h"

/*
 * Writes the types, ashlar_real_t, ashlar_result_t, and
 *
 *     bool ashlar_evaluate(source, each input, each value, c0..., long index, ashlar_result_t *)
 */
void ash_emit_pipeline(ashlar_text *text, const ash_request *request);

/* Sets `ending`. It may have to compile and run a kernel to learn it. */
ashlar_status ash_pipeline_find_ending(ash_request *request);

/* What compilers' messages call a step. */
void ash_step_name(ashlar_text *text, const ashlar_query *query, const ashlar_step *step);

/* ash_kernel_get() with the query's options, which names the step that does not compile. */
ashlar_status ash_query_build(const ashlar_query *query, ash_device *device,
                              ash_kernel_request *request, ash_kernel **kernel);

#endif
