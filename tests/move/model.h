/* An array beside a plain row-major model of it, which shares no code with the library. */
#ifndef ASHLAR_TESTS_MOVE_MODEL_H
#define ASHLAR_TESTS_MOVE_MODEL_H

#include "tests/support/support.h"

/* Of rank 3, or a view of such an array. */
typedef struct model {
    ashlar_array *array;
    int64_t extent[3];
    size_t element_bytes;
    char *first;            /* the model's cell (0, 0, 0) */
    int64_t pitch_bytes[3]; /* within the model */
    char *memory;           /* NULL for a view */
} model;

/* A box, steps and an order of axes, as in ashlar_view_params. */
typedef struct window {
    ashlar_box box;
    int64_t step[3];
    int axes[3];
} window;

/* Makes the array, and uploads seeded random bytes to it. */
model model_create(ashlar_context *context, const ashlar_array_params *params, uint64_t seed);
model model_view(const model *whole, const window *shown);
void model_release(model *self);

size_t model_bytes(const model *self);
char *model_cell(const model *self, int64_t z, int64_t y, int64_t x);

/* The model's cells, packed, for the caller to free. */
char *model_pack(const model *self);

/* Each of these does the same to the array and to the model. */
void model_upload(const model *self, uint64_t seed);
void model_fill(const model *self, const void *value);
void model_copy(const model *to, const model *from);

/* Fails unless a download gives the model's cells. */
void model_check(const model *self);

/* 16 bytes: a byte, a gap, an array of three shorts and a gap, and an int. */
const ashlar_type *model_struct(void);

ashlar_pool *model_pool(ashlar_context *context, const char *name);
ashlar_device_stats model_stats(ashlar_context *context, int device);

#endif
