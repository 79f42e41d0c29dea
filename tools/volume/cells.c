/* From a volume's bytes to an array's cells, a chunk at a time. */
#include "tools/element.h"
#include "tools/volume/reader.h"

#include <stdlib.h>
#include <string.h>

#define CHUNK_CELLS ((int64_t)1 << 21)

/* Scaled values are doubles, as in nibabel. Floats can be had by asking for them. */
static const ashlar_type *value_type(const volume_reader *reader, const ashlar_type *wanted)
{
    if (!reader->scaled)
        return reader->stored;
    bool is_complex = volume_type_info(reader->stored).kind == ASHLAR_KIND_COMPLEX;
    if (wanted == ashlar_type_named(is_complex ? "c64" : "f32"))
        return wanted;
    return ashlar_type_named(is_complex ? "c128" : "f64");
}

ashlar_status volume_match(const volume_reader *reader, ashlar_array_params *params)
{
    const ashlar_type *type = value_type(reader, params->type);
    const char *name = volume_type_info(type).name;
    if (params->type && strcmp(volume_type_info(params->type).name, name) != 0)
        return COMMAND_WRONG("it holds %s%s, not %s, and nothing is converted",
                             reader->scaled ? "scaled values, which read as f32 or " : "", name,
                             volume_type_info(params->type).name);
    command_text shape = command_shape(&reader->shape);
    if (params->shape.rank && strcmp(command_shape(&params->shape).text, shape.text) != 0)
        return COMMAND_WRONG("its shape is %s, not %s", shape.text,
                             command_shape(&params->shape).text);
    params->type = params->type ? params->type : type;
    params->shape = reader->shape;
    return ASHLAR_OK;
}

static void swap_bytes(unsigned char *data, size_t count, size_t bytes)
{
    for (; count--; data += bytes) {
        for (unsigned char *low = data, *high = data + bytes - 1; low < high; low++, high--) {
            unsigned char kept = *low;
            *low = *high;
            *high = kept;
        }
    }
}

typedef struct chunk {
    ashlar_type_info stored_type;
    ashlar_type_info value_type;
    void *stored;
    void *values; /* the same memory, unless the volume is scaled */
    int axis;     /* a chunk has all of the axes before this one, and one cell of those after */
    int64_t step; /* its cells along that axis */
    ashlar_box box;
} chunk;

static void scale(const volume_reader *reader, const chunk *work, size_t cells)
{
    size_t components = (size_t)work->stored_type.components;
    for (size_t i = 0; i < cells * components; i++) {
        double value = element_component(&work->stored_type, work->stored, i) * reader->slope;
        if (reader->intercept != 0 && i % components == 0)
            value += reader->intercept;
        if (work->value_type.component_bytes == 4)
            ((float *)work->values)[i] = (float)value;
        else
            ((double *)work->values)[i] = value;
    }
}

static ashlar_status upload_chunk(volume_reader *reader, const chunk *work, ashlar_array *array)
{
    ashlar_transfer_params params = {sizeof params, &work->box};
    size_t cells = 1;
    for (int axis = 0; axis < reader->shape.rank; axis++) {
        params.pitch_bytes[axis] = (int64_t)(cells * work->value_type.size_bytes);
        cells *= (size_t)work->box.extent[axis];
    }
    const ashlar_type_info *type = &work->stored_type;
    COMMAND_TRY(volume_next_bytes(reader, work->stored, cells * type->size_bytes));
    if (reader->swapped)
        swap_bytes(work->stored, cells * (size_t)type->components, type->component_bytes);
    if (reader->scaled)
        scale(reader, work, cells);
    return ashlar_upload(array, work->values, &params, NULL);
}

static ashlar_status upload_chunks(volume_reader *reader, chunk *work, ashlar_array *array)
{
    const ashlar_shape *shape = &reader->shape;
    int64_t *origin = work->box.origin;
    for (int axis = work->axis; axis < shape->rank;) {
        int64_t left = shape->extent[work->axis] - origin[work->axis];
        work->box.extent[work->axis] = left < work->step ? left : work->step;
        COMMAND_TRY(upload_chunk(reader, work, array));
        for (axis = work->axis; axis < shape->rank; origin[axis++] = 0) {
            origin[axis] += work->box.extent[axis];
            if (origin[axis] < shape->extent[axis])
                break;
        }
    }
    return volume_finish(reader);
}

ashlar_status volume_upload(volume_reader *reader, ashlar_array *array)
{
    ashlar_array_info info = {sizeof info};
    COMMAND_TRY(ashlar_array_describe(array, &info));
    if (info.shard_count == 0)
        return ASHLAR_OK;
    chunk work = {volume_type_info(reader->stored), volume_type_info(info.type),
                  .step = CHUNK_CELLS};
    while (work.axis < info.shape.rank - 1 && info.shape.extent[work.axis] <= work.step)
        work.step /= info.shape.extent[work.axis++];
    for (int axis = 0; axis < info.shape.rank; axis++)
        work.box.extent[axis] = axis < work.axis ? info.shape.extent[axis] : 1;
    size_t stored_bytes = CHUNK_CELLS * work.stored_type.size_bytes;
    work.stored = malloc(stored_bytes + reader->scaled * CHUNK_CELLS * work.value_type.size_bytes);
    if (!work.stored)
        return COMMAND_NO_MEMORY();
    work.values = (char *)work.stored + (reader->scaled ? stored_bytes : 0);
    ashlar_status status = upload_chunks(reader, &work, array);
    free(work.stored);
    return status;
}
