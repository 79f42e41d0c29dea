/* Two arrays of structs are filled on a queue each, and a named query combines them. */
#include <ashlar.h>

#include <stdio.h>
#include <stdlib.h>

#define COUNT 1000

typedef struct reading {
    float low;
    float high;
    int32_t samples;
} reading;

/* `user` points to a scale. */
static void make_reading(void *user, const int64_t *cell, void *value)
{
    float middle = *(const float *)user * (float)cell[0];
    *(reading *)value = (reading){middle - 1, middle + 1, (int32_t)(cell[0] % 5)};
}

/* Begins to fill a new array on a queue of its own. */
static bool fork_fill(ashlar_context *context, const ashlar_array_params *params, float *scale,
                      ashlar_array **array, ashlar_fence **filled)
{
    ashlar_async async = {sizeof async, .fence = filled};
    return !ashlar_queue_create(context, NULL, &async.queue) &&
           !ashlar_array_create(context, params, array) &&
           !ashlar_fill_with(*array, make_reading, scale, &async);
}

static bool combine(ashlar_context *context, const ashlar_type *type, reading *merged)
{
    static float scales[] = {1, 3};
    const ashlar_array_params row = {sizeof row, type, {1, {COUNT}}};
    const ashlar_step merge = ASHLAR_STEP(
        ASHLAR_SELECT, "(reading){fmin(a.low, b.low), fmax(a.high, b.high), a.samples + b.samples}",
        .type = type);
    ashlar_fence *filled[2], *joined;
    ashlar_query *query;
    ashlar_array *a, *b, *result;
    return fork_fill(context, &row, &scales[0], &a, &filled[0]) &&
           fork_fill(context, &row, &scales[1], &b, &filled[1]) &&
           !ashlar_join(context, ASHLAR_PARAMS(ashlar_async, .wait = filled, .wait_count = 2,
                                               .fence = &joined)) &&
           !ashlar_query_create(context,
                                ASHLAR_PARAMS(ashlar_query_params, .steps = &merge, .step_count = 1,
                                              .name = "merge"),
                                &query) &&
           !ashlar_query_run(query,
                             ASHLAR_PARAMS(ashlar_query_run_params,
                                           ASHLAR_ARGS(ASHLAR_ARG("a", a), ASHLAR_ARG("b", b))),
                             ASHLAR_PARAMS(ashlar_async, .wait = &joined, .wait_count = 1), NULL) &&
           !ashlar_query_get_result(context, "merge", &result) && /* the first call that waits */
           !ashlar_download(result, merged, NULL, NULL);
}

int main(void)
{
    static reading merged[COUNT];
    const ashlar_field fields[] = {ASHLAR_FIELD(reading, low, "f32"),
                                   ASHLAR_FIELD(reading, high, "f32"),
                                   ASHLAR_FIELD(reading, samples, "i32")};
    const ashlar_type_params described = {sizeof described, "reading", sizeof(reading), fields, 3};
    const ashlar_type *type = NULL;
    ashlar_context *context = NULL;
    bool done = !ashlar_type_create(&described, &type) && !ashlar_context_create(NULL, &context) &&
                combine(context, type, merged);
    if (!done)
        fprintf(stderr, "combine: %s\n", ashlar_error_message());
    ashlar_context_release(context);
    ashlar_type_release(type);

    int right = 0;
    for (int i = 0; i < COUNT; i++)
        right += merged[i].low == (float)(i - 1) && merged[i].high == (float)(3 * i + 1) &&
                 merged[i].samples == i % 5 * 2;
    printf("%d of %d readings are merged\n", right, COUNT);
    return right == COUNT ? EXIT_SUCCESS : EXIT_FAILURE;
}
