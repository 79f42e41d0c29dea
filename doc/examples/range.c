/* A query with no arrays: a range of numbers goes through a chain of selects in one kernel. */
#include <ashlar.h>

#include <stdio.h>
#include <stdlib.h>

#define FIRST (-20)
#define COUNT 50

int main(void)
{
    const ashlar_step steps[] = {
        ASHLAR_STEP(ASHLAR_SELECT, "it * -2 + 3"),
        ASHLAR_STEP(ASHLAR_SELECT, "abs(it)"),
        ASHLAR_STEP(ASHLAR_SELECT, "ldexp((float)it, 2)"),
        ASHLAR_STEP(ASHLAR_SELECT, "it", .type = ashlar_type_named("i32")),
    };
    const ashlar_query_params chain = {sizeof chain, steps, sizeof steps / sizeof *steps};
    const ashlar_query_run_params range = {sizeof range, .source = ASHLAR_FROM_RANGE,
                                           .shape = {1, {COUNT}}, .first = FIRST};
    ashlar_context *context = NULL;
    ashlar_query *query;
    ashlar_array *result;
    int32_t numbers[COUNT];
    bool failed = ashlar_context_create(NULL, &context) ||
                  ashlar_query_create(context, &chain, &query) ||
                  ashlar_query_run(query, &range, NULL, &result) ||
                  ashlar_download(result, numbers, NULL, NULL);
    if (failed)
        fprintf(stderr, "range: %s\n", ashlar_error_message());
    for (int i = 0; i < COUNT && !failed; i++) {
        printf("%d%c", numbers[i], i % 10 == 9 ? '\n' : ' ');
        failed = numbers[i] != 4 * abs((FIRST + i) * -2 + 3);
    }
    ashlar_context_release(context);
    return failed;
}
