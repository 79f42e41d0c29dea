/* Starting the draft of a dataset. */
#include "lib/formats/output.h"

#include "lib/formats/adapt.h"
#include "lib/formats/plain.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void ashf_drop_draft(ash_draft *draft)
{
    ash_draft_close(draft);
    *draft = (ash_draft){.descriptor = -1};
}

static void release_drafts(void *output)
{
    ashf_drafts *drafts = output;
    ashf_folder_close(&drafts->folder);
    ash_draft_close(&drafts->file);
    ash_draft_close(&drafts->saved);
    ash_draft_close(&drafts->stream);
    free(drafts);
}

static ashlar_status check_geometry(const ashlar_geometry *geometry, int rank)
{
    bool sound = geometry->space == ASHLAR_SPACE_NONE || geometry->space == ASHLAR_SPACE_PLAIN ||
                 geometry->space == ASHLAR_SPACE_RAS;
    for (const ashlar_axis *axis = geometry->axes; axis < geometry->axes + rank; axis++) {
        sound &=
            memchr(axis->name, 0, sizeof axis->name) && memchr(axis->unit, 0, sizeof axis->unit);
        sound &= isfinite(axis->spacing) && axis->spacing >= 0 && isfinite(axis->offset);
        for (int i = 0; i < 3; i++)
            sound &= isfinite(axis->direction[i]) && isfinite(geometry->origin[i]);
    }
    return sound ? ASHLAR_OK
                 : ASHF_FAIL(ASHLAR_ERROR_ARGUMENT,
                             "a geometry needs finite numbers, spacings that are not negative, an "
                             "ashlar_space, and names and units that end");
}

static ashlar_status take_geometry(ashlar_dataset *self, ashf_output *output,
                                   const ashlar_dataset_params *params)
{
    const ashlar_dataset *like = params->like;
    int rank = output->shape.rank;
    if (params->geometry) {
        ASHF_TRY(check_geometry(params->geometry, rank));
        output->geometry = *params->geometry;
    } else if (like) {
        ashlar_shape shape = ashf_table_of(like->store).shape;
        bool same = ashf_same_shape(&shape, &output->shape);
        if (same)
            output->geometry = like->array.geometry;
        else if (ashf_has_geometry(&like->array.geometry, shape.rank) &&
                 !self->where.format->takes_vectors)
            ashf_warn(output, "it gets no geometry, since its shape is %s and that of %s is %s",
                      ashf_print_shape(&output->shape).text, like->path,
                      ashf_print_shape(&shape).text);
        if (same && strcmp(like->where.format_name, self->where.format_name) == 0)
            output->header = like->array.header;
    }
    for (int axis = rank; axis < ASHLAR_MAX_RANK; axis++)
        output->geometry.axes[axis] = (ashlar_axis){0};
    self->array.geometry = output->geometry;
    return ASHLAR_OK;
}

/* Leaves the output as its format sees it, and gives the caller's element. */
static ashlar_status describe_output(ashlar_dataset *self, ashf_output *output,
                                     const ashlar_dataset_params *params, const ashlar_type **type)
{
    ashlar_store_params model = {0};
    if (params->like)
        model = ashf_table_of(params->like->store);
    *output = (ashf_output){.path = {self->where.file, self->where.inner},
                            .type = *type = params->type ? params->type : model.type,
                            .shape = params->shape.rank ? params->shape : model.shape,
                            .slope = params->slope,
                            .intercept = params->intercept,
                            .log = params->log,
                            .user = params->user};
    if (!output->type || !output->shape.rank)
        return ASHF_FAIL(ASHLAR_ERROR_ARGUMENT, "an output needs a type and a shape");
    if (params->offset_bytes)
        return ASHF_FAIL(ASHLAR_ERROR_ARGUMENT, "an output takes no offset");
    ashlar_type_info info = ashf_type_info(*type);
    uint64_t bytes = 0;
    if (ashf_count_bytes(&output->shape, info.size_bytes, &bytes) != ASHLAR_OK)
        return ASHLAR_ERROR_ARGUMENT;
    ASHF_TRY(take_geometry(self, output, params));
    if (self->where.format->takes_vectors || ashf_component_type(*type) == *type)
        return ASHLAR_OK;
    if (output->shape.rank == ASHLAR_MAX_RANK)
        return ASHF_FAIL(ASHLAR_ERROR_ARGUMENT, "its vectors would be an axis past the limit of %d",
                         ASHLAR_MAX_RANK);
    output->type = ashf_component_type(*type);
    output->shape.extent[output->shape.rank++] = info.components;
    return ASHLAR_OK;
}

static ashlar_status open_file(const ashf_location *where, ashf_drafts *drafts)
{
    char path[PATH_MAX + sizeof ".raw"];
    snprintf(path, sizeof path, "%s%s", where->file, where->format->print_header ? ".raw" : "");
    ASHF_TRY(ash_draft_open(&drafts->file, path, false));
    if (drafts->file.stream) {
        drafts->stream = drafts->file;
        ASHF_TRY(ashf_open_scratch(&drafts->file));
    }
    ash_draft_path(&drafts->file, drafts->path);
    return ASHLAR_OK;
}

static ashlar_status start_cells(ashlar_dataset *self, ashf_drafts *drafts)
{
    const ashf_format *format = self->where.format;
    ashf_output *output = &drafts->output;
    if (format->is_folder) {
        ASHF_TRY(ashf_folder_open(&drafts->folder, &output->path));
        memcpy(drafts->path, drafts->folder.name, PATH_MAX);
    } else {
        ASHF_TRY(open_file(&self->where, drafts));
    }
    if (format->create) {
        output->draft = drafts->path;
        self->map_path = format->takes_vectors ? drafts->path : NULL;
        return format->create(output, &self->array);
    }
    self->array.cells = (ashlar_store_params){
        .type = output->type, .shape = output->shape, .column_major = format->column_major};
    ashlar_status status = ashf_reserve_plain(&self->array, drafts->file.descriptor, 0);
    self->array.cells.type = NULL;
    return status;
}

/* The input may be released before the draft is committed. */
static ashlar_status keep_header(ashlar_dataset *self, ashf_output *output,
                                 const ashlar_dataset *like)
{
    if (!output->header || !like->array.header_bytes) {
        output->header = NULL;
        return ASHLAR_OK;
    }
    self->array.header_bytes = like->array.header_bytes;
    if (!(self->array.header = malloc(self->array.header_bytes)))
        return ASHF_NO_MEMORY();
    output->header = memcpy(self->array.header, output->header, self->array.header_bytes);
    return ASHLAR_OK;
}

static ashlar_status create_output(ashlar_dataset *self, const ashlar_dataset_params *params)
{
    ASHF_TRY(ashf_locate_output(self->path, params, &self->where));
    ashf_drafts *drafts = self->output = calloc(1, sizeof *drafts);
    if (!drafts)
        return ASHF_NO_MEMORY();
    self->release_output = release_drafts;
    drafts->file.descriptor = drafts->saved.descriptor = drafts->stream.descriptor = -1;
    ashf_output *output = &drafts->output;
    const ashlar_type *type = NULL;
    ASHF_TRY(describe_output(self, output, params, &type));
    ASHF_TRY(keep_header(self, output, params->like));
    if (self->where.format->check)
        ASHF_TRY(self->where.format->check(output));
    ASHF_TRY(start_cells(self, drafts));
    if (self->where.odd_ending)
        ashf_warn(output, "%s is no format that Ashlar writes, so it will be a .npy file",
                  strrchr(self->where.file, '.'));
    self->array.cells.shape = output->shape;
    ASHF_TRY(ashf_dataset_attach(self, output->type));
    return type == output->type ? ASHLAR_OK : ashf_adapt_vectors(&self->store, type);
}

ashlar_status ashlar_dataset_create(const char *path, const ashlar_dataset_params *params,
                                    ashlar_dataset **dataset)
{
    return ashf_dataset_make(path, params, create_output, dataset);
}

static ashlar_status write_array(ashlar_dataset *dataset, ashlar_array *array,
                                 ashlar_context *context)
{
    ashlar_array *stored = NULL;
    ASHF_TRY(ashlar_array_create(
        context, ASHLAR_PARAMS(ashlar_array_params, .store = dataset->store), &stored));
    ashlar_status status = ashlar_copy(stored, array, NULL);
    ashlar_array_release(stored);
    return status == ASHLAR_OK ? ashlar_dataset_commit(&dataset, 1) : status;
}

ashlar_status ashlar_dataset_save(ashlar_array *array, const char *path,
                                  const ashlar_dataset_params *params)
{
    ashlar_array_info info = {sizeof info};
    ashlar_dataset_params ours;
    ASHF_TRY(ashlar_array_describe(array, &info));
    ASHF_TRY(ashf_read_params(params, &ours));
    ours.type = info.type;
    ours.shape = info.shape;
    ashlar_dataset *dataset = NULL;
    ASHF_TRY(ashlar_dataset_create(path, &ours, &dataset));
    ashlar_status status = write_array(dataset, array, info.context);
    ashlar_dataset_release(dataset);
    return status;
}
