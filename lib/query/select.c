/* A query that ends by storing every value. */
#include "lib/query/batch.h"
#include "lib/query/endings.h"
#include "lib/query/meter.h"

#include <string.h>

#define MOST_UNITS ((uint64_t)1 << 22)

static const char select_source[] = {
#include "lib/query/select.inc"
};

static void emit(ashlar_text *text, ash_template *terms, const ash_batch *batch)
{
    (void)batch;
    ash_template_emit(terms, select_source, text);
}

static ashlar_status store_batch(ash_batch *batch, void *user);

static const ash_ending ending = {emit, store_batch, .one_run = true};

static ashlar_status store_batch(ash_batch *batch, void *user)
{
    (void)user;
    ash_kernel *kernel = NULL;
    ASH_TRY(ash_batch_build(batch, &ending, "store_values", &kernel));
    return ash_batch_launch(batch, kernel, ash_batch_pass(batch, MOST_UNITS));
}

static ashlar_status visit(ash_run *run, const ash_piece *piece, void *user)
{
    const ash_request *request = user;
    return ash_run_batches(run, request, piece, request->input_count + 1, &ending, NULL);
}

ashlar_status ash_query_select(ash_run *run, const ash_request *request, const ash_part *result)
{
    ash_binding bindings[ASHLAR_MAX_BINDINGS];
    memcpy(bindings, request->inputs, (size_t)request->input_count * sizeof *bindings);
    bindings[request->input_count] = ash_elementwise("result", result, ASHLAR_WRITE);
    ash_task task = ash_request_task(request);
    task.bindings = bindings;
    task.anchor = task.binding_count++;
    task.indivisible = false;
    task.visit = visit;
    task.user = (void *)request;
    ash_meter meter = ash_meter_start(request, 1);
    return ash_meter_spread(&meter, run, task);
}
