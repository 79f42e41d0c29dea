/* Queries, from the inside. */
#ifndef ASH_QUERY_QUERY_H
#define ASH_QUERY_QUERY_H

#include "lib/array/array.h"

#include <ashlar/query.h>

#define ASH_MAX_STEPS 100

struct ashlar_query {
    ash_resource resource; /* every run writes it; its lock guards `latest` */
    ash_owned owned;
    ashlar_context *context;
    struct ash_directory *directory; /* that lists it, if it has a name */
    struct ashlar_query *next;
    char name[ASHLAR_MAX_NAME + 1];
    char *options;
    ashlar_step steps[ASH_MAX_STEPS]; /* which own their expressions and types */
    size_t step_count;
    const ashlar_step *aggregate; /* the last step, or NULL */
    bool filters;
    bool uses_coordinates;
    uint64_t digest;
    ash_part latest; /* its store is NULL until a named query has run */

    pthread_mutex_t lock;      /* for the type that the steps last ended with... */
    const ashlar_type *ending; /* ...which is NULL before the first run, */
    uint64_t ending_digest;    /* and the ash_request::digest that it holds for */
};

const char *ash_operation_name(ashlar_operation operation);

/* Keeps a reference to a result in place of the former one, or with NULL none. */
void ash_result_keep(ash_part *kept, const ash_part *result);

/* Waits for a query's runs, and makes a handle to a result that its lock guards. */
ashlar_status ash_result_fetch(ashlar_query *query, const ash_part *kept, ashlar_array **result);

#endif
