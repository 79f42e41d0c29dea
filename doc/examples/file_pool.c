/* Keeps an array in a pool with the back end of file_backend.c, and prints the pool's map. */
#include "file_backend.h"

#include <stdio.h>
#include <stdlib.h>

#define CELLS 1000

int main(void)
{
    ashlar_context *context = NULL;
    ashlar_pool *pool = NULL;
    ashlar_array *array = NULL;
    char *map = NULL;
    float cells[CELLS] = {0};
    bool failed =
        ashlar_context_create(NULL, &context) ||
        ashlar_pool_create(context, ASHLAR_PARAMS(ashlar_pool_params, .backend = &file_backend),
                           &pool) ||
        ashlar_array_create(context,
                            ASHLAR_PARAMS(ashlar_array_params, .type = ashlar_type_named("f32"),
                                          .shape = {1, {CELLS}}, .pool = pool, .name = "sevens"),
                            &array) ||
        ashlar_fill(array, &(float){7}, NULL) || ashlar_download(array, cells, NULL, NULL) ||
        ashlar_pool_dump(pool, &map);
    if (failed)
        fprintf(stderr, "%s\n", ashlar_error_message());
    else
        printf("%sthe last cell is %g\n", map, cells[CELLS - 1]);
    free(map);
    ashlar_context_release(context);
    return failed || cells[CELLS - 1] != 7;
}
