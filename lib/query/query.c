/* Queries: their steps, their names and their latest results. */
#include "lib/query/query.h"

#include "lib/base/number.h"
#include "lib/base/params.h"
#include "lib/base/text.h"
#include "lib/source/tokens.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAX_BINS 65536
#define MAX_EXPRESSION_BYTES 65536
#define COORDINATES "index c0 c1 c2 c3 c4 c5 c6 c7 c8 c9 c10 c11 c12 c13 c14 c15"

/* A context's named queries. */
typedef struct ash_directory {
    pthread_mutex_t lock;
    ashlar_query *first;
} ash_directory;

const char *ash_operation_name(ashlar_operation operation)
{
    static const char *const names[] = {"select", "where",  "count",     "sum",   "min",
                                        "max",    "argmin", "argmax",    "mean",  "var",
                                        "std",    "dot",    "histogram", "reduce"};
    return names[operation];
}

static ashlar_status check_step(const ashlar_step *step, bool is_last)
{
    ashlar_operation operation = step->operation;
    if ((unsigned)operation > ASHLAR_REDUCE)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "its operation %d is unknown", (int)operation);
    const char *name = ash_operation_name(operation);
    if (operation > ASHLAR_WHERE && !is_last)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "%s is an aggregate, so it must come last", name);
    bool needs_text =
        operation <= ASHLAR_WHERE || operation == ASHLAR_DOT || operation == ASHLAR_REDUCE;
    if (needs_text != (step->expression && step->expression[strspn(step->expression, " \t\r\n")]))
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "%s takes %s expression", name,
                        needs_text ? "an" : "no");
    if (needs_text && strnlen(step->expression, MAX_EXPRESSION_BYTES + 1) > MAX_EXPRESSION_BYTES)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "its expression is longer than %d bytes",
                        MAX_EXPRESSION_BYTES);
    if (step->type && operation != ASHLAR_SELECT)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "%s takes no type; convert in a select", name);
    if (step->axes && (operation <= ASHLAR_WHERE || operation == ASHLAR_HISTOGRAM))
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "%s takes no axes", name);
    if (operation == ASHLAR_HISTOGRAM &&
        (step->bins < 1 || step->bins > MAX_BINS || !(step->low < step->high) ||
         isinf(step->high - step->low)))
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                        "a histogram needs 1 to %d bins and a finite range, not %d from %g to %g",
                        MAX_BINS, step->bins, step->low, step->high);
    return ASHLAR_OK;
}

static ashlar_status take_text(ashlar_query *query, const char *text, char **copy)
{
    ash_tokens tokens = {0};
    text = text ? text : "";
    ASH_TRY(ash_tokens_read(text, &tokens));
    for (size_t i = 0; i < tokens.count; i++)
        query->uses_coordinates |= ash_token_is(&tokens.items[i], COORDINATES " ##");
    ash_tokens_free(&tokens);
    query->digest = ash_digest(query->digest, text, strlen(text) + 1);
    return (*copy = strdup(text)) ? ASHLAR_OK : ASH_FAIL_MEMORY();
}

static ashlar_status add_step(ashlar_query *query, const ashlar_query_params *params)
{
    ashlar_step *step = &query->steps[query->step_count];
    ASH_TRY(ASH_READ_ITEM(step, params->steps, query->step_count));
    ASH_TRY(check_step(step, query->step_count + 1 == params->step_count));
    char *expression = NULL;
    ASH_TRY(take_text(query, step->expression, &expression));
    step->expression = expression;
    step->type = step->type ? ash_type_retain(step->type) : NULL;
    query->step_count++;
    uint64_t numbers[] = {step->operation, step->type ? step->type->digest : 0,
                          (uint64_t)step->bins, step->axes};
    for (size_t i = 0; i < ASH_COUNT(numbers); i++)
        query->digest = ash_digest(query->digest, &(uint64_t){numbers[i]}, sizeof(uint64_t));
    query->filters |= step->operation == ASHLAR_WHERE;
    query->uses_coordinates |= step->operation == ASHLAR_ARGMIN || step->operation == ASHLAR_ARGMAX;
    query->aggregate = step->operation > ASHLAR_WHERE ? step : NULL;
    return ASHLAR_OK;
}

static ashlar_status create_directory(ashlar_context *context, void **state)
{
    ash_directory *directory = *state = calloc(1, sizeof *directory);
    if (!directory)
        return ASH_FAIL_MEMORY();
    pthread_mutex_init(&directory->lock, NULL);
    (void)context;
    return ASHLAR_OK;
}

static void destroy_directory(void *state)
{
    pthread_mutex_destroy(&((ash_directory *)state)->lock);
    free(state);
}

static ashlar_status directory_of(ashlar_context *context, ash_directory **directory)
{
    void *state = NULL;
    ASH_TRY(ash_context_service(context, ASH_SERVICE_QUERIES, create_directory, destroy_directory,
                                &state));
    *directory = state;
    return ASHLAR_OK;
}

/* The link to the query of a name, or the list's end. */
static ashlar_query **find(ash_directory *directory, const char *name)
{
    ashlar_query **link = &directory->first;
    while (*link && strcmp((*link)->name, name) != 0)
        link = &(*link)->next;
    return link;
}

static ashlar_status take_name(ashlar_query *query, const char *name)
{
    if (!*name || strlen(name) > ASHLAR_MAX_NAME)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "a query's name has 1 to %d bytes", ASHLAR_MAX_NAME);
    memcpy(query->name, name, strlen(name) + 1);
    ash_directory *directory = NULL;
    ASH_TRY(directory_of(query->context, &directory));
    pthread_mutex_lock(&directory->lock);
    ashlar_query **link = find(directory, name);
    if (!*link) {
        *link = query;
        query->directory = directory;
    }
    pthread_mutex_unlock(&directory->lock);
    return query->directory
               ? ASHLAR_OK
               : ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "there is a query named \"%s\" already", name);
}

static ashlar_status read_query(ashlar_query *query, const ashlar_query_params *params)
{
    if (params->step_count > ASH_MAX_STEPS || (params->step_count && !params->steps))
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "a query has %zu steps at %p; it can have %d",
                        params->step_count, (const void *)params->steps, ASH_MAX_STEPS);
    /* A macro among the options could hide a coordinate. */
    query->uses_coordinates = params->options && strstr(params->options, "-D");
    ASH_TRY(take_text(query, params->options, &query->options));
    while (query->step_count < params->step_count) {
        ashlar_status status = add_step(query, params);
        if (status != ASHLAR_OK) {
            ash_error_prefix("step %zu", query->step_count + 1);
            return status;
        }
    }
    return params->name ? take_name(query, params->name) : ASHLAR_OK;
}

static void free_query(ash_resource *resource)
{
    ashlar_query *query = (ashlar_query *)resource;
    for (size_t i = 0; i < query->step_count; i++) {
        free((char *)query->steps[i].expression);
        ashlar_type_release(query->steps[i].type);
    }
    ash_result_keep(&query->latest, NULL);
    ashlar_type_release(query->ending);
    pthread_mutex_destroy(&query->lock);
    free(query->options);
    free(query);
}

static void drop_handle(ash_owned *owned)
{
    ashlar_query *query = (ashlar_query *)(void *)((char *)owned - offsetof(ashlar_query, owned));
    if (query->directory) {
        pthread_mutex_lock(&query->directory->lock);
        *find(query->directory, query->name) = query->next;
        pthread_mutex_unlock(&query->directory->lock);
    }
    ash_resource_release(&query->resource);
}

ashlar_status ashlar_query_create(ashlar_context *context, const ashlar_query_params *params,
                                  ashlar_query **query)
{
    ASH_NEED(query);
    *query = NULL;
    ASH_NEED(context);
    ashlar_query_params ours;
    ASH_TRY(ASH_READ_PARAMS(&ours, params));
    ashlar_query *made = calloc(1, sizeof *made);
    if (!made)
        return ASH_FAIL_MEMORY();
    ash_resource_init(&made->resource, "a query", free_query);
    pthread_mutex_init(&made->lock, NULL);
    made->context = context;
    made->digest = ASH_DIGEST_START;
    ashlar_status status = read_query(made, &ours);
    if (status != ASHLAR_OK) {
        ash_resource_release(&made->resource);
        return status;
    }
    ash_own(context, &made->owned, drop_handle);
    *query = made;
    return ASHLAR_OK;
}

void ashlar_query_release(ashlar_query *query)
{
    if (!query)
        return;
    ash_disown(query->context, &query->owned);
    drop_handle(&query->owned);
}

void ash_result_keep(ash_part *kept, const ash_part *result)
{
    if (result)
        ash_resource_retain(&result->store->resource);
    if (kept->store)
        ash_resource_release(&kept->store->resource);
    *kept = result ? *result : (ash_part){0};
}

typedef struct fetch {
    ash_job job;
    const ash_part *kept;
    ashlar_array **result;
} fetch;

static ashlar_status run_fetch(const ash_job *job, ash_run *run)
{
    const fetch *self = (const fetch *)job;
    (void)run;
    if (!self->kept->store)
        return ASH_FAIL(ASHLAR_ERROR_STATE, "the query has no result: no run of it has succeeded");
    return ash_array_from_part(self->kept, self->result);
}

ashlar_status ash_result_fetch(ashlar_query *query, const ash_part *kept, ashlar_array **result)
{
    ash_use use = {&query->resource, ASHLAR_READ};
    fetch job = {
        {.context = query->context, .uses = &use, .use_count = 1, .run = run_fetch}, kept, result};
    return ash_submit(&job.job, NULL);
}

ashlar_status ashlar_query_get_result(ashlar_context *context, const char *name,
                                      ashlar_array **result)
{
    ASH_NEED(result);
    *result = NULL;
    ASH_NEED(context);
    ASH_NEED(name);
    ash_directory *directory = NULL;
    ASH_TRY(directory_of(context, &directory));
    pthread_mutex_lock(&directory->lock);
    ashlar_query *query = *find(directory, name);
    if (query)
        ash_resource_retain(&query->resource);
    pthread_mutex_unlock(&directory->lock);
    if (!query)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "there is no query named \"%s\"", name);
    ashlar_status status = ash_result_fetch(query, &query->latest, result);
    ash_resource_release(&query->resource);
    return status;
}
