/* The API on the other side of a hand-over. Each has one shared array, and a buffer of its own. */
#ifndef ASHLAR_TOOLS_BENCH_SHARING_H
#define ASHLAR_TOOLS_BENCH_SHARING_H

#include "tools/bench/bench.h"

typedef struct other_side {
    ashlar_status (*open)(ashlar_context *context, const ashlar_array_params *like, size_t bytes,
                          ashlar_array **array, const char **route);
    ashlar_status (*hand_over)(ashlar_array *array);
    ashlar_status (*take_back)(ashlar_array *array);
    ashlar_status (*upload)(const void *host); /* to its own buffer */
    ashlar_status (*read)(bool shared, size_t offset_bytes, uint32_t *word);
    void (*close)(void);
} other_side;

extern const other_side cuda_side, opengl_side;

/* Starts OpenGL with no window, and makes a context that can share with it. */
ashlar_status opengl_context_create(ashlar_context **context);

#endif
