/* A query that ends by counting values in bins. */
#include "lib/query/batch.h"
#include "lib/query/endings.h"
#include "lib/query/meter.h"

#include <stdlib.h>
#include <string.h>

#define MOST_LOCAL_BINS 4096
#define MOST_UNITS 2048

static const char histogram_source[] = {
#include "lib/query/histogram.inc"
};

typedef struct counting {
    const ash_request *request;
    ashlar_block *blocks[ASHLAR_MAX_DEVICES];
    uint32_t (*words)[2]; /* each count's low and high half */
} counting;

static void emit(ashlar_text *text, ash_template *terms, const ash_batch *batch)
{
    int bins = batch->request->query->aggregate->bins;
    ash_template_number(terms, "bins", bins);
    ash_template_flag(terms, "of_floats", strcmp(batch->request->ending->value_name, "float") == 0);
    ash_template_flag(terms, "local_bins", bins <= MOST_LOCAL_BINS);
    ash_template_emit(terms, histogram_source, text);
}

static ashlar_status count_batch(ash_batch *batch, void *user);

static const ash_ending ending = {emit, count_batch};

static ashlar_status count_batch(ash_batch *batch, void *user)
{
    const counting *work = user;
    const ashlar_step *step = work->request->query->aggregate;
    ash_kernel *kernel = NULL;
    ASH_TRY(ash_batch_build(batch, &ending, "count_in_bins", &kernel));
    if (!batch->walk.numbers)
        return ASHLAR_OK;
    size_t units = ash_batch_pass(batch, MOST_UNITS);
    ash_args_block(&batch->args, work->blocks[batch->device->index], true);
    for (int i = 0; i < 2; i++) {
        double edge = i ? step->high : step->low;
        if (work->request->f64)
            ash_args_value(&batch->args, &edge, sizeof edge);
        else
            ash_args_value(&batch->args, &(float){(float)edge}, sizeof(float));
    }
    return ash_batch_launch(batch, kernel, units);
}

static ashlar_status visit(ash_run *run, const ash_piece *piece, void *user)
{
    const counting *work = user;
    return ash_run_batches(run, work->request, piece, work->request->input_count, &ending, user);
}

static ashlar_status count(ash_run *run, counting *work, size_t bins, int64_t *counts)
{
    int devices = work->request->query->context->device_count;
    size_t bytes = bins * sizeof *work->words;
    ASH_TRY(ash_query_scratch_create(work->request, bytes, work->blocks));
    for (int i = 0; i < devices; i++)
        if (work->blocks[i])
            ASH_TRY(ash_query_scratch_move(run, work->blocks[i], true, work->words, bytes));
    ash_task task = ash_request_task(work->request);
    task.visit = visit;
    task.user = work;
    ash_meter meter = ash_meter_start(work->request, 1);
    ASH_TRY(ash_meter_spread(&meter, run, task));
    memset(counts, 0, bins * sizeof *counts);
    for (int i = 0; i < devices; i++) {
        if (!work->blocks[i])
            continue;
        ASH_TRY(ash_query_scratch_move(run, work->blocks[i], false, work->words, bytes));
        for (size_t bin = 0; bin < bins; bin++)
            counts[bin] += (int64_t)work->words[bin][1] << 32 | work->words[bin][0];
    }
    return task.remote ? task.remote->add(task.remote, counts, (int)bins) : ASHLAR_OK;
}

ashlar_status ash_query_histogram(ash_run *run, const ash_request *request, void *result)
{
    size_t bins = (size_t)request->query->aggregate->bins;
    counting work = {request, .words = calloc(bins, sizeof *work.words)};
    if (!work.words)
        return ASH_FAIL_MEMORY();
    ashlar_status status = count(run, &work, bins, result);
    ash_query_scratch_release(request, work.blocks);
    free(work.words);
    return status;
}
