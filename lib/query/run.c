/* Running a query: the job, and the array that takes its result. */
#include "lib/base/box.h"
#include "lib/base/params.h"
#include "lib/move/transfer.h"
#include "lib/query/endings.h"
#include "lib/query/pipeline.h"

#include <stdlib.h>

typedef struct query_job {
    ash_job job;
    ash_request request;
    ash_use uses[ASHLAR_MAX_BINDINGS + 1];
    ash_part result;         /* its store is NULL where a where decides the length... */
    ash_part *kept;          /* ...and then this has the latest run's, under the query's lock */
    ashlar_array **receiver; /* for a blocking run of that kind */
} query_job;

static ashlar_status run_where(ash_run *run, const query_job *self)
{
    ash_store *store = NULL;
    ashlar_status status = ash_query_where(run, &self->request, &store);
    if (!store)
        return status;
    ash_part whole = ash_part_whole(store);
    if (status == ASHLAR_OK)
        ash_result_keep(self->kept, &whole);
    if (status == ASHLAR_OK && self->receiver)
        status = ash_array_from_part(&whole, self->receiver);
    ash_resource_release(&store->resource);
    return status;
}

static ashlar_status run_aggregate(ash_run *run, const query_job *self)
{
    const ash_part *result = &self->result;
    if (self->request.query->aggregate->operation != ASHLAR_HISTOGRAM)
        return ash_query_aggregate(run, &self->request, result);
    void *cells =
        calloc(ash_cell_count(1, result->view.shape.extent), result->store->type->size_bytes);
    if (!cells)
        return ASH_FAIL_MEMORY();
    ashlar_status status = ash_query_histogram(run, &self->request, cells);
    if (status == ASHLAR_OK) {
        ash_host_region region =
            ash_host_region_packed(result->store->type, &result->view.shape, cells);
        ash_store_written(result->store);
        status = ash_transfer_part(run, ASH_UP, result, &region);
    }
    free(cells);
    return status;
}

static ashlar_status run_job(const ash_job *job, ash_run *run)
{
    const query_job *self = (const query_job *)job;
    ashlar_query *query = self->request.query;
    /* The former result's memory may be needed, and a failed run leaves none. */
    ash_result_keep(&query->latest, NULL);
    if (self->kept)
        ash_result_keep(self->kept, NULL);
    ASH_TRY(self->kept         ? run_where(run, self)
            : query->aggregate ? run_aggregate(run, self)
                               : ash_query_select(run, &self->request, &self->result));
    if (query->directory)
        ash_result_keep(&query->latest, self->kept ? self->kept : &self->result);
    return ASHLAR_OK;
}

static ashlar_status give_result(const ash_job *job, ashlar_array **array)
{
    const query_job *self = (const query_job *)job;
    return self->kept ? ash_result_fetch(self->request.query, self->kept, array)
                      : ash_array_from_part(&self->result, array);
}

static void destroy_job(ash_job *job)
{
    query_job *self = (query_job *)job;
    if (self->kept)
        ash_result_keep(self->kept, NULL);
    ash_result_keep(&self->result, NULL);
    ash_request_clear(&self->request);
    free(self->kept);
    free(self);
}

static ashlar_status create_result(query_job *self, ashlar_array_params params)
{
    const ash_request *request = &self->request;
    const ash_part *input = ash_request_lead(request);
    ashlar_split split = {sizeof split,
                          .like = &(ashlar_array){.part = input ? *input : self->result}};
    params.device = ash_query_device(request, 0)->index;
    if (input && (!request->query->aggregate || request->kept_axes) &&
        ash_store_may_stream(input->store) && request->source == ASHLAR_FROM_ARRAYS)
        params.pool = input->store->pool;
    if (input && !request->query->aggregate) {
        const ash_store *store = input->store;
        if (input->view.shape.rank == store->shape.rank &&
            !(store->layout->plan.traits & ASHLAR_LAYOUT_SPARSE))
            params.layout = store->layout->spec;
        if (store->shard_count > 1 && ash_cell_count(params.shape.rank, params.shape.extent))
            params.split = &split;
    }
    ash_store *store = NULL;
    ASH_TRY(ash_store_create(request->query->context, &params, &store));
    self->result = ash_part_whole(store);
    return ASHLAR_OK;
}

static ashlar_status check_into(const ash_request *request, const ash_part *into,
                                const ashlar_array_params *params)
{
    const ashlar_shape *shape = &into->view.shape;
    if (into->store->context != request->query->context)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "`into` belongs to another context");
    if (into->store->type->digest != params->type->digest ||
        !ash_shape_equal(shape, &params->shape))
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "the result is %s of %s, but `into` is %s of %s",
                        ash_format(params->shape.rank, params->shape.extent, "x").text,
                        params->type->name, ash_format(shape->rank, shape->extent, "x").text,
                        into->store->type->name);
    for (int i = 0; i < request->input_count && (!request->query->aggregate || request->kept_axes);
         i++) {
        const ash_part *input = &request->inputs[i].part;
        if (input->store == into->store && !ash_view_equal(&input->view, &into->view) &&
            ash_view_overlap(&input->view, &into->view))
            return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "`into` has cells of '%s' at other coordinates",
                            request->names[i]);
    }
    return ASHLAR_OK;
}

static ashlar_status choose_result(query_job *self, const ashlar_array *into)
{
    const ash_request *request = &self->request;
    const ashlar_step *aggregate = request->query->aggregate;
    if (request->query->filters && !aggregate) {
        if (into)
            return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                            "a where decides its result's length, so it takes no `into`");
        return (self->kept = calloc(1, sizeof *self->kept)) ? ASHLAR_OK : ASH_FAIL_MEMORY();
    }
    ashlar_array_params params = {sizeof params, request->ending, request->shape, .name = "result"};
    if (aggregate) {
        ASH_TRY(ash_aggregate_type(request, &params.type));
        params.shape =
            (ashlar_shape){1, {aggregate->operation == ASHLAR_HISTOGRAM ? aggregate->bins : 1}};
    }
    if (request->kept_axes)
        params.shape.rank = 0;
    for (int axis = 0; axis < request->shape.rank; axis++)
        if (request->kept_axes >> axis & 1)
            params.shape.extent[params.shape.rank++] = request->shape.extent[axis];
    if (!into)
        return create_result(self, params);
    ASH_TRY(check_into(request, &into->part, &params));
    ash_result_keep(&self->result, &into->part);
    return ASHLAR_OK;
}

/* Each process takes its own cells of what drives the run, and all must be taken once. */
static ashlar_status check_ranks(const ash_request *request, const ashlar_array *into)
{
    for (int i = 0; i < request->input_count && !request->remote; i++)
        ASH_TRY(ash_part_check_held(&request->inputs[i].part));
    if (!request->remote)
        return into ? ash_part_check_held(&into->part) : ASHLAR_OK;
    if (request->query->aggregate)
        return request->source == ASHLAR_FROM_ARRAYS && request->inputs->part.store->peers
                   ? ASHLAR_OK
                   : ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                              "a team's aggregate needs a first array that is spread over it");
    if (request->query->filters || !into || !into->part.store->peers)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                        "a team's query must end in an aggregate, or have only selects and an "
                        "`into` that is spread over it");
    return ASHLAR_OK;
}

static ashlar_status prepare(query_job *self, ashlar_query *query,
                             const ashlar_query_run_params *params, const ashlar_async *async,
                             ashlar_array **result)
{
    ash_request *request = &self->request;
    ASH_TRY(ash_request_read(request, query, params));
    ASH_TRY(check_ranks(request, params->into));
    ASH_TRY(ash_pipeline_find_ending(request));
    ASH_TRY(choose_result(self, params->into));
    if (self->kept && async && result)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                        "a where decides its result's length, so a run that does not block gives "
                        "no result: fetch it by name");
    ash_task task = ash_request_task(request);
    const ash_store *store = self->result.store;
    self->job.blocks = query->aggregate || !store || ash_task_blocks(&task) || params->into ||
                       ash_store_streams(store) || request->source == ASHLAR_FROM_HOST;
    self->uses[self->job.use_count++] = (ash_use){&query->resource, ASHLAR_WRITE};
    for (int i = 0; i < request->input_count; i++)
        self->uses[self->job.use_count++] =
            (ash_use){&request->inputs[i].part.store->resource, ASHLAR_READ};
    self->receiver = self->kept ? result : NULL;
    if (self->kept)
        return ASHLAR_OK;
    self->uses[self->job.use_count++] = (ash_use){&self->result.store->resource, ASHLAR_WRITE};
    return result ? ash_array_from_part(&self->result, result) : ASHLAR_OK;
}

static ashlar_status submit(ashlar_query *query, const ashlar_query_run_params *params,
                            ash_remote *remote, const ashlar_async *async, ashlar_array **result)
{
    if (result)
        *result = NULL;
    if (!query)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "the query is NULL");
    ashlar_query_run_params ours;
    ASH_TRY(ASH_READ_PARAMS(&ours, params));
    query_job *self = calloc(1, sizeof *self);
    if (!self)
        return ASH_FAIL_MEMORY();
    self->job = (ash_job){.context = query->context,
                          .uses = self->uses,
                          .run = run_job,
                          .destroy = destroy_job,
                          .result = give_result};
    self->request.remote = remote;
    ashlar_status status = prepare(self, query, &ours, async, result);
    if (status == ASHLAR_OK)
        status = ash_submit(&self->job, async);
    else
        destroy_job(&self->job);
    if (status != ASHLAR_OK && result) {
        ashlar_array_release(*result);
        *result = NULL;
    }
    return status;
}

ashlar_status ashlar_query_run(ashlar_query *query, const ashlar_query_run_params *params,
                               const ashlar_async *async, ashlar_array **result)
{
    return submit(query, params, NULL, async, result);
}

ashlar_status ash_query_run_with(ashlar_query *query, const ashlar_query_run_params *params,
                                 ash_remote *remote, ashlar_array **result)
{
    return submit(query, params, remote, NULL, result);
}
