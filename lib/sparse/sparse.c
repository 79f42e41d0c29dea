/* Making a sparse array from a dense one, by finding the tiles that hold only the background. */
#include "lib/sparse/sparse.h"

#include "lib/base/box.h"
#include "lib/base/error.h"
#include "lib/base/number.h"
#include "lib/base/params.h"
#include "lib/codegen/differ.h"
#include "lib/codegen/template.h"
#include "lib/device/context.h"

#include <ashlar.h>

#include <limits.h>
#include <stdlib.h>

static const char kernel_template[] = {
#include "lib/sparse/sparse.inc"
};

/* All that the search holds, so that it is let go of in one place. */
typedef struct search {
    ashlar_array *dense;
    ashlar_context *context;
    ashlar_array_params params; /* of the result */
    ashlar_layout *layout;      /* with every tile present */
    ashlar_shape tiles;
    ashlar_reach reach; /* from a tile to its cells */
    ashlar_text source;
    ashlar_kernel *kernel;
    ashlar_array *background, *used, *result;
    uint32_t *placement;
} search;

ashlar_status ash_check_takes_placement(ashlar_context *context, const ashlar_array_params *params)
{
    ashlar_layout_params one = {.struct_size = sizeof one,
                                .registry = context->registry,
                                .spec = params->layout,
                                .type = params->type,
                                .shape.rank = params->shape.rank,
                                .placement = &(uint32_t){0},
                                .placement_count = 1};
    for (int axis = 0; axis < one.shape.rank; axis++)
        one.shape.extent[axis] = 1;
    ashlar_layout *layout = NULL;
    ashlar_status status = ashlar_layout_create(&one, &layout);
    ashlar_layout_release(layout);
    return status;
}

static ashlar_status find_tiles(search *self)
{
    const ashlar_array_params *params = &self->params;
    ASH_TRY(ashlar_layout_create(
        ASHLAR_PARAMS(ashlar_layout_params, .registry = self->context->registry,
                      .spec = params->layout, .type = params->type, .shape = params->shape),
        &self->layout));
    const int64_t *edge = ashlar_layout_get_plan(self->layout)->tile;
    int rank = self->tiles.rank = self->reach.rank = params->shape.rank;
    for (int axis = 0; axis < rank; axis++) {
        self->tiles.extent[axis] = ash_ceil_divide(params->shape.extent[axis], edge[axis]);
        self->reach.axes[axis] = (ashlar_reach_axis){axis, 0, edge[axis] - 1, (int)edge[axis]};
    }
    if (ash_cell_count(rank, self->tiles.extent) > UINT32_MAX ||
        ash_cell_count(rank, edge) > INT_MAX)
        return ASH_FAIL(
            ASHLAR_ERROR_ARGUMENT,
            "layout '%.200s' has %s tiles of %s cells; the limits are 2^32 - 1 tiles of "
            "2^31 - 1 cells",
            params->layout, ash_format(rank, self->tiles.extent, "x").text,
            ash_format(rank, edge, "x").text);
    return ASHLAR_OK;
}

static ashlar_status make_kernel(search *self)
{
    int rank = self->tiles.rank;
    const int64_t *edge = ashlar_layout_get_plan(self->layout)->tile;
    int64_t stride[ASHLAR_MAX_RANK], tile_cells = 1;
    for (int axis = rank - 1; axis >= 0; axis--) {
        stride[axis] = tile_cells;
        tile_cells *= edge[axis];
    }
    ash_emit_differs(&self->source, "dense", self->params.type, true);
    ash_template terms = {.rank = rank};
    ash_template_set(&terms, "edges", ash_format(rank, edge, ", ").text);
    ash_template_set(&terms, "strides", ash_format(rank, stride, ", ").text);
    ash_template_number(&terms, "tile_cells", tile_cells);
    ash_template_list(&terms, "tile", "t$i");
    ash_template_list(&terms, "cell", "c$i");
    ash_template_emit(&terms, kernel_template, &self->source);
    ash_template_clear(&terms);
    ASH_TRY(ash_text_status(&self->source));
    return ashlar_kernel_create(self->context,
                                ASHLAR_PARAMS(ashlar_kernel_params, .source = self->source.data),
                                &self->kernel);
}

static ashlar_status make_array(search *self, const ashlar_type *type, ashlar_shape shape,
                                ashlar_array **array)
{
    return ashlar_array_create(self->context,
                               ASHLAR_PARAMS(ashlar_array_params, .type = type, .shape = shape,
                                             .device = self->params.device),
                               array);
}

static ashlar_status place_tiles(search *self, size_t count)
{
    ASH_TRY(make_kernel(self));
    ASH_TRY(make_array(self, self->params.type, (ashlar_shape){1, {1}}, &self->background));
    ASH_TRY(ashlar_fill(self->background, self->params.background, NULL));
    ASH_TRY(make_array(self, ashlar_type_named("u32"), self->tiles, &self->used));
    const ashlar_arg args[] = {
        ASHLAR_ARRAY_ARG("dense", self->dense, .access = ASHLAR_READ, .reach = &self->reach),
        ASHLAR_ARRAY_ARG("background", self->background, .access = ASHLAR_READ),
        ASHLAR_ARRAY_ARG("used", self->used, .access = ASHLAR_WRITE, .reach = ASHLAR_AROUND(0)),
    };
    ASH_TRY(ashlar_launch(
        self->kernel,
        ASHLAR_PARAMS(ashlar_launch_params, .args = args, .arg_count = ASH_COUNT(args)), NULL));
    self->params.placement = self->placement = calloc(count, sizeof *self->placement);
    if (!self->placement)
        return ASH_FAIL_MEMORY();
    ASH_TRY(ashlar_download(self->used, self->placement, NULL, NULL));
    uint32_t slots = 0;
    for (size_t i = 0; i < count; i++)
        self->placement[i] = self->placement[i] ? slots++ : ASHLAR_ABSENT;
    return ASHLAR_OK;
}

static ashlar_status make_sparse(search *self, const ashlar_array_params *params)
{
    ashlar_array_info dense = {sizeof dense};
    ASH_TRY(ashlar_array_describe(self->dense, &dense));
    ASH_TRY(ASH_READ_PARAMS(&self->params, params));
    self->context = dense.context;
    self->params.type = dense.type;
    self->params.shape = dense.shape;
    self->params.layout = self->params.layout ? self->params.layout : "indexed:8";
    self->params.placement = NULL;
    ASH_TRY(ash_check_takes_placement(self->context, &self->params));
    ASH_TRY(find_tiles(self));
    self->params.placement_count = (size_t)ash_cell_count(self->tiles.rank, self->tiles.extent);
    if (self->params.placement_count)
        ASH_TRY(place_tiles(self, self->params.placement_count));
    ASH_TRY(ashlar_array_create(self->context, &self->params, &self->result));
    return ashlar_copy(self->result, self->dense, NULL);
}

ashlar_status ashlar_array_create_sparse(ashlar_array *dense, const ashlar_array_params *params,
                                         ashlar_array **array)
{
    ASH_NEED(array);
    *array = NULL;
    ASH_NEED(dense);
    search self = {dense};
    ashlar_status status = make_sparse(&self, params);
    if (status == ASHLAR_OK)
        *array = self.result;
    else
        ashlar_array_release(self.result);
    ashlar_array_release(self.used);
    ashlar_array_release(self.background);
    ashlar_kernel_release(self.kernel);
    ashlar_layout_release(self.layout);
    free(self.source.data);
    free(self.placement);
    return status;
}
