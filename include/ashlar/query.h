/** @file
 * Queries: expressions over the elements of arrays, with no kernel to write.
 *
 * An expression is OpenCL C. It sees `it`, the value so far, which starts as the source's element;
 * each argument by its name; the coordinates `c0`, `c1`...; and the row-major position `index`.
 */
#ifndef ASHLAR_QUERY_H
#define ASHLAR_QUERY_H

#include <ashlar/kernel.h>

/** Steps that are compiled when a run first needs them in some form. */
typedef struct ashlar_query ashlar_query;

/**
 * What a step does. All but the first two are aggregates, of which a query may end with one.
 * A *real* is `f64`, or `f32` if a device of the context has no `f64`; the result's type tells.
 */
typedef enum ashlar_operation {
    ASHLAR_SELECT = 0,     /**< `it` becomes the expression. */
    ASHLAR_WHERE = 1,      /**< Keeps the elements for which the expression is true. */
    ASHLAR_COUNT = 2,      /**< How many there are, as `i64`. */
    ASHLAR_SUM = 3,        /**< As `i64`, `u64` or a real. */
    ASHLAR_MIN = 4,        /**< The least, or NaN if there is one. */
    ASHLAR_MAX = 5,        /**< The greatest, or NaN if there is one. */
    ASHLAR_ARGMIN = 6,     /**< The `index` of the first least one, as `i64`. */
    ASHLAR_ARGMAX = 7,     /**< The `index` of the first greatest one, as `i64`. */
    ASHLAR_MEAN = 8,       /**< As a real. */
    ASHLAR_VAR = 9,        /**< The mean squared distance from the mean, as a real. */
    ASHLAR_STD = 10,       /**< Its square root. */
    ASHLAR_DOT = 11,       /**< The sum of `it` times the expression. */
    ASHLAR_HISTOGRAM = 12, /**< An `i64` for each of a number of equal bins. */
    ASHLAR_REDUCE = 13 /**< Joins any two by an associative, commutative expression of `a`, `b`. */
} ashlar_operation;

/** One step of a query. */
typedef struct ashlar_step {
    size_t struct_size;         /**< The size of this struct. */
    ashlar_operation operation; /**< What it does. */
    const char *expression;     /**< For a select, a where, a dot product or a reduce. */
    const ashlar_type *type;    /**< What a select's scalar converts to; else its value's type. */
    int bins;                   /**< A histogram's, from 1 to 65,536. */
    double low;                 /**< Where its first bin begins. */
    double high;                /**< Where its last bin ends, which counts as inside. */
    /** The axes that an aggregate but a histogram runs along, as bits `1 << axis`; 0 is all. */
    unsigned axes;
} ashlar_step;

/** Initialises an ashlar_step, in C: `ASHLAR_STEP(ASHLAR_WHERE, "it > 0")`. */
#define ASHLAR_STEP(...) \
    { \
        .struct_size = sizeof(ashlar_step), .operation = __VA_ARGS__ \
    }

/** How to make a query. */
typedef struct ashlar_query_params {
    size_t struct_size;       /**< The size of this struct. */
    const ashlar_step *steps; /**< In the order that they apply. */
    size_t step_count;        /**< How many there are: at most 100. */
    const char *name;         /**< With a name, it keeps its latest result to be fetched. */
    const char *options;      /**< More options for the OpenCL compiler. */
} ashlar_query_params;

/** Makes a query. */
ASHLAR_API ashlar_status ashlar_query_create(ashlar_context *context,
                                             const ashlar_query_params *params,
                                             ashlar_query **query);

/** Releases a query, and frees its name. */
ASHLAR_API void ashlar_query_release(ashlar_query *query);

/** Where `it` comes from. */
typedef enum ashlar_query_source {
    ASHLAR_FROM_ARRAYS = 0, /**< The first array among the arguments. */
    ASHLAR_FROM_RANGE = 1,  /**< `first + index`. */
    ASHLAR_FROM_VALUE = 2,  /**< The one element at `data`, repeated. */
    ASHLAR_FROM_HOST = 3    /**< The row-major elements at `data`. */
} ashlar_query_source;

/** What to run a query on. */
typedef struct ashlar_query_run_params {
    size_t struct_size;     /**< The size of this struct. */
    const ashlar_arg *args; /**< Values, and up to 30 arrays to read: of one shape, or one cell. */
    size_t arg_count;       /**< How many there are. */
    ashlar_query_source source; /**< Where `it` comes from. */
    ashlar_shape shape;         /**< The shape of a source that is no array. */
    const ashlar_type *type;    /**< Its type; a range's is `i32` by default. */
    int64_t first;              /**< A range's first number. */
    const void *data;           /**< A value, or host memory. */
    /** An array to take the result, of its shape and type, which may be an input. By default the
     * result is a new array; a select's has the layout and the split of the first input. */
    ashlar_array *into;
    /** Is told, from any thread but one at a time, how much of the run has been started. */
    void (*progress)(void *user, uint64_t done, uint64_t total);
    void *user; /**< Passed to `progress`. */
} ashlar_query_run_params;

/**
 * Runs a query. Its result is an array: of the source's shape after selects alone, of one axis
 * after a where, and after an aggregate of one cell, one for each bin, or the axes that it leaves.
 *
 * @p result may be NULL. It must be where a where decides the length and the call does not block:
 * fetch that result by the name of the query or of its step in a list.
 */
ASHLAR_API ashlar_status ashlar_query_run(ashlar_query *query,
                                          const ashlar_query_run_params *params,
                                          const ashlar_async *async, ashlar_array **result);

/**
 * Makes, runs and waits for a query of one array that ends in one number. @p expression is that of
 * a dot product or a reduce. For a count it is a where, else a select, and then it may be NULL.
 * An integer beyond 2^53 is rounded.
 */
ASHLAR_API ashlar_status ashlar_query_number(ashlar_array *array, ashlar_operation aggregate,
                                             const char *expression, double *number);

/** Waits for the runs of the query of this name, and gives a new handle to the latest result. */
ASHLAR_API ashlar_status ashlar_query_get_result(ashlar_context *context, const char *name,
                                                 ashlar_array **result);

#endif
