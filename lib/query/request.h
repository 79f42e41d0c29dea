/* A request: one run's source and arguments, checked and copied. */
#ifndef ASH_QUERY_REQUEST_H
#define ASH_QUERY_REQUEST_H

#include "lib/launch/value.h"
#include "lib/query/query.h"
#include "lib/spread/spread.h"

#define ASH_MAX_INPUTS (ASHLAR_MAX_BINDINGS - 2)
#define ASH_MAX_QUERY_VALUES 64

/* What expressions never see is named with this prefix. */
#define ASH_SOURCE_NAME "ashlar_source"

typedef struct ash_request {
    ashlar_query *query;
    ashlar_query_source source;
    ashlar_shape shape;
    int64_t range_first;
    const ashlar_type *source_type;
    const ashlar_type *ending; /* of `it` after the selects and wheres */
    bool f64;                  /* whether every device of the context has it */
    bool wide;                 /* `long` coordinates */
    uint64_t digest;           /* of the query, and of the names and types here */
    ash_remote *remote;        /* may be NULL */
    uint16_t kept_axes;        /* a bit for each that an aggregate leaves */
    uint32_t scalars;          /* a bit for each input whose one cell stands for all */
    void (*progress)(void *user, uint64_t done, uint64_t total); /* may be NULL */
    void *progress_user;
    int input_count;
    int value_count;
    char names[ASH_MAX_INPUTS + 1][ASHLAR_MAX_NAME + 1];
    ash_binding inputs[ASH_MAX_INPUTS + 1]; /* host memory is the first; they hold their stores */
    ash_value values[ASH_MAX_QUERY_VALUES + 1]; /* a repeated value is the first */
} ash_request;

/* Fills in a zeroed request, all but `ending`. Clear it also after a failure. */
ashlar_status ash_request_read(ash_request *request, ashlar_query *query,
                               const ashlar_query_run_params *params);
void ash_request_clear(ash_request *request);

/* Binds cells that are taken one by one. */
ash_binding ash_elementwise(const char *name, const ash_part *part, ashlar_access access);

/* The first input that has the source's shape, whose shards a run follows; or NULL. */
const ash_part *ash_request_lead(const ash_request *request);

/* A task over the source's cells and the inputs. */
ash_task ash_request_task(const ash_request *request);

/* A blocking ashlar_query_run() that other processes make too. */
ashlar_status ash_query_run_with(ashlar_query *query, const ashlar_query_run_params *params,
                                 ash_remote *remote, ashlar_array **result);

#endif
