/* An array beside a plain row-major model of it, which shares no code with the library. */
#include "tests/move/model.h"

#include <stdlib.h>

model model_create(ashlar_context *context, const ashlar_array_params *params, uint64_t seed)
{
    ashlar_type_info type = {sizeof type};
    OK(ashlar_type_describe(params->type, &type));
    model self = {.element_bytes = type.size_bytes};
    int64_t bytes = (int64_t)type.size_bytes;
    for (int axis = 2; axis >= 0; axis--) {
        self.extent[axis] = params->shape.extent[axis];
        self.pitch_bytes[axis] = bytes;
        bytes *= self.extent[axis];
    }
    self.first = self.memory = test_allocate((size_t)bytes);
    OK(ashlar_array_create(context, params, &self.array));
    model_upload(&self, seed);
    return self;
}

model model_view(const model *whole, const window *shown)
{
    model view = {.element_bytes = whole->element_bytes, .first = whole->first};
    ashlar_view_params params = {sizeof params, &shown->box, .rank = 3};
    for (int i = 0; i < 3; i++) {
        int axis = params.axes[i] = shown->axes[i];
        int64_t step = params.step[axis] = shown->step[axis];
        int64_t extent = shown->box.extent[axis];
        view.first +=
            (shown->box.origin[axis] + (step < 0 ? extent - 1 : 0)) * whole->pitch_bytes[axis];
        view.extent[i] = (extent + llabs(step) - 1) / llabs(step);
        view.pitch_bytes[i] = step * whole->pitch_bytes[axis];
    }
    OK(ashlar_array_view(whole->array, &params, &view.array));
    return view;
}

void model_release(model *self)
{
    ashlar_array_release(self->array);
    free(self->memory);
}

size_t model_bytes(const model *self)
{
    return (size_t)(self->extent[0] * self->extent[1] * self->extent[2]) * self->element_bytes;
}

char *model_cell(const model *self, int64_t z, int64_t y, int64_t x)
{
    return self->first + z * self->pitch_bytes[0] + y * self->pitch_bytes[1] +
           x * self->pitch_bytes[2];
}

char *model_pack(const model *self)
{
    char *packed = test_allocate(model_bytes(self));
    char *next = packed;
    for (int64_t z = 0; z < self->extent[0]; z++)
        for (int64_t y = 0; y < self->extent[1]; y++)
            for (int64_t x = 0; x < self->extent[2]; x++, next += self->element_bytes)
                memcpy(next, model_cell(self, z, y, x), self->element_bytes);
    return packed;
}

static void unpack(const model *self, const char *next, size_t step_bytes)
{
    for (int64_t z = 0; z < self->extent[0]; z++)
        for (int64_t y = 0; y < self->extent[1]; y++)
            for (int64_t x = 0; x < self->extent[2]; x++, next += step_bytes)
                memcpy(model_cell(self, z, y, x), next, self->element_bytes);
}

void model_upload(const model *self, uint64_t seed)
{
    char *data = test_random_bytes(model_bytes(self), seed);
    unpack(self, data, self->element_bytes);
    OK(ashlar_upload(self->array, data, NULL, NULL));
    free(data);
}

void model_fill(const model *self, const void *value)
{
    unpack(self, value, 0);
    OK(ashlar_fill(self->array, value, NULL));
}

void model_copy(const model *to, const model *from)
{
    char *data = model_pack(from);
    unpack(to, data, to->element_bytes);
    OK(ashlar_copy(to->array, from->array, NULL));
    free(data);
}

void model_check(const model *self)
{
    size_t bytes = model_bytes(self);
    char *expected = model_pack(self);
    char *got = test_allocate(bytes);
    OK(ashlar_download(self->array, got, NULL, NULL));
    size_t same = 0;
    while (same < bytes && got[same] == expected[same])
        same++;
    ashlar_array_info info = {sizeof info};
    OK(ashlar_array_describe(self->array, &info));
    ck_assert_msg(same == bytes, "cell %zu of %zu differs in %s", same / self->element_bytes,
                  bytes / self->element_bytes, info.layout);
    free(got);
    free(expected);
}

const ashlar_type *model_struct(void)
{
    const ashlar_field fields[] = {{"flag", ashlar_type_named("u8"), 0},
                                   {"parts", ashlar_type_named("i16"), 2, {3}},
                                   {"count", ashlar_type_named("i32"), 12}};
    const ashlar_type *type = NULL;
    OK(ashlar_type_create(ASHLAR_PARAMS(ashlar_type_params, .size_bytes = 16, .fields = fields,
                                        .field_count = COUNT(fields)),
                          &type));
    return type;
}

ashlar_pool *model_pool(ashlar_context *context, const char *name)
{
    ashlar_pool *pool = NULL;
    OK(ashlar_pool_named(context, name, &pool));
    return pool;
}

ashlar_device_stats model_stats(ashlar_context *context, int device)
{
    ashlar_device_stats stats = {sizeof stats};
    OK(ashlar_device_get_stats(context, device, &stats));
    return stats;
}
