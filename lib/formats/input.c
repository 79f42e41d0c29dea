/* Opening a dataset as the caller wants it, and loading it. */
#include "lib/formats/adapt.h"
#include "lib/formats/dataset.h"

#include <string.h>

static bool same_type(const ashlar_type *a, const ashlar_type *b)
{
    ashlar_type_info first = ashf_type_info(a);
    ashlar_type_info second = ashf_type_info(b);
    if (!first.field_count)
        return a == b;
    bool same = first.size_bytes == second.size_bytes && first.field_count == second.field_count;
    for (size_t i = 0; same && i < first.field_count; i++) {
        const ashlar_field *one = &first.fields[i];
        const ashlar_field *other = &second.fields[i];
        same = strcmp(one->name, other->name) == 0 && one->offset_bytes == other->offset_bytes &&
               memcmp(one->extent, other->extent, sizeof one->extent) == 0 &&
               same_type(one->type, other->type);
    }
    return same;
}

/* Scaled values are doubles, as in nibabel. Floats, or stored integers, can be had by asking. */
static ashlar_status attach_scaled(ashlar_dataset *self, const ashlar_type *wanted)
{
    const ashf_array *array = &self->array;
    ashlar_type_info stored = ashf_type_info(array->cells.type);
    bool is_complex = stored.kind == ASHLAR_KIND_COMPLEX;
    const ashlar_type *narrow = ashlar_type_named(is_complex ? "c64" : "f32");
    const ashlar_type *wide = ashlar_type_named(is_complex ? "c128" : "f64");
    ASHF_TRY(ashf_dataset_attach(self, array->cells.type));
    if (!wanted || wanted == narrow || wanted == wide)
        return ashf_adapt_scale(&self->store, wanted ? wanted : wide, array->slope,
                                array->intercept);
    if (wanted == array->cells.type)
        return ASHLAR_OK;
    return ASHF_FAIL(ASHLAR_ERROR_ARGUMENT,
                     "it holds scaled values, stored as %s, which also read as %s or %s, not %s, "
                     "and nothing is converted",
                     stored.name, ashf_type_info(narrow).name, ashf_type_info(wide).name,
                     ashf_type_info(wanted).name);
}

static ashlar_status attach_as(ashlar_dataset *self, const ashlar_type *wanted)
{
    const ashlar_type *held = self->array.cells.type;
    if (self->array.slope != 0)
        return attach_scaled(self, wanted);
    if (wanted && !same_type(held, wanted))
        return ASHF_FAIL(ASHLAR_ERROR_ARGUMENT, "it holds %s, not %s, and nothing is converted",
                         ashf_type_info(held).name, ashf_type_info(wanted).name);
    return ashf_dataset_attach(self, wanted ? wanted : held);
}

static ashlar_status match(ashlar_dataset *self, const ashlar_dataset_params *params)
{
    const ashlar_type *component = params->type ? ashf_component_type(params->type) : NULL;
    ASHF_TRY(attach_as(self, component));
    ashlar_shape shape = self->array.cells.shape;
    if (component != params->type) {
        ashlar_type_info vector = ashf_type_info(params->type);
        if (shape.rank < 2 || shape.extent[shape.rank - 1] != vector.components)
            return ASHF_FAIL(
                ASHLAR_ERROR_ARGUMENT,
                "its shape is %s, and a %s takes one more axis, of %d cells, at the end",
                ashf_print_shape(&shape).text, vector.name, vector.components);
        ASHF_TRY(ashf_adapt_vectors(&self->store, params->type));
        self->array.geometry.axes[--shape.rank] = (ashlar_axis){0};
    }
    if (params->shape.rank && !ashf_same_shape(&shape, &params->shape))
        return ASHF_FAIL(ASHLAR_ERROR_ARGUMENT, "its shape is %s, not %s",
                         ashf_print_shape(&shape).text, ashf_print_shape(&params->shape).text);
    return ASHLAR_OK;
}

static ashlar_status open_input(ashlar_dataset *self, const ashlar_dataset_params *params)
{
    const ashf_location *where = &self->where;
    ASHF_TRY(ashf_locate_input(self->path, params, &self->where));
    self->array.wanted = params;
    ASHF_TRY(where->format->open(&(ashf_path){where->file, where->inner}, &self->array));
    self->array.wanted = NULL;
    if (!where->format->takes_vectors)
        return match(self, params);
    self->map_path = where->file;
    return ashf_dataset_attach(self, self->array.lent_type);
}

ashlar_status ashlar_dataset_open(const char *path, const ashlar_dataset_params *params,
                                  ashlar_dataset **dataset)
{
    return ashf_dataset_make(path, params, open_input, dataset);
}

/* The caller's struct may be of another release, so it is read as far as it goes. */
static ashlar_status create_like(ashlar_store *store, ashlar_context *context,
                                 const ashlar_array_params *given, ashlar_array **array)
{
    ashlar_store_params table = ashf_table_of(store);
    ashlar_array_params params = {0};
    if (given)
        memcpy(&params, given,
               given->struct_size < sizeof params ? given->struct_size : sizeof params);
    params.struct_size = sizeof params;
    params.type = table.type;
    params.shape = table.shape;
    return ashlar_array_create(context, &params, array);
}

ashlar_status ashlar_dataset_load(ashlar_dataset *dataset, ashlar_context *context,
                                  const ashlar_array_params *params, ashlar_array **array)
{
    if (array)
        *array = NULL;
    if (!dataset || !array)
        return ASHF_FAIL(ASHLAR_ERROR_ARGUMENT, "the dataset or the array's address is NULL");
    ashlar_array *stored = NULL;
    ASHF_TRY(ashlar_array_create(
        context, ASHLAR_PARAMS(ashlar_array_params, .store = dataset->store), &stored));
    ashlar_status status = create_like(dataset->store, context, params, array);
    if (status == ASHLAR_OK)
        status = ashlar_copy(*array, stored, NULL);
    ashlar_array_release(stored);
    if (status != ASHLAR_OK) {
        ashlar_array_release(*array);
        *array = NULL;
    }
    return status;
}
