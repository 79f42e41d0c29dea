/* A query of selects and wheres whose result goes to a file, in bounded memory.
 *
 * Streamed, selects write into the draft. A where is counted first, and then run slab by slab.
 */
#include "tools/query_file.h"

#include "tools/progress.h"

#include <stdlib.h>
#include <string.h>

#define SLAB_BYTES ((int64_t)16 << 20)
#define MAX_ARRAYS (ASHLAR_MAX_BINDINGS + ASHLAR_MAX_RANK + 1)

/* A slab's own coordinates start at zero, so those of the whole are given as arrays. */
typedef struct coordinate {
    char name[16];
    int rank;
    int64_t weight[ASHLAR_MAX_RANK];
    bool wide;
} coordinate;

/* The context's release frees its queries and arrays. */
typedef struct job {
    const query_file *asked;
    ashlar_shape shape;
    ashlar_query *query;
    ashlar_arg args[VALUE_LIST_MAX + MAX_ARRAYS];
    size_t arg_count;
    ashlar_dataset *draft;
} job;

static ashlar_status start(job *work)
{
    const query_file *asked = work->asked;
    const array_set *set = asked->set;
    work->shape = set->arrays->params.shape;
    memcpy(work->args, asked->values, asked->value_count * sizeof *work->args);
    work->arg_count = asked->value_count;
    for (const file_array *one = set->arrays; one < set->arrays + set->count; one++)
        work->args[work->arg_count++] =
            (ashlar_arg)ASHLAR_ARRAY_ARG(one->file.name, one->array, .access = ASHLAR_READ);
    return ashlar_query_create(set->context,
                               ASHLAR_PARAMS(ashlar_query_params, asked->steps, asked->step_count),
                               &work->query);
}

static ashlar_status run_whole(const job *work, ashlar_query *query, ashlar_array *into,
                               ashlar_array **result)
{
    return progress_run_query(
        query, *ASHLAR_PARAMS(ashlar_query_run_params, work->args, work->arg_count, .into = into),
        result);
}

/* Whether an array has one cell, which stands for all and so for any box. */
static bool is_scalar(const job *work, size_t arg)
{
    const array_set *set = work->asked->set;
    size_t input = arg - work->asked->value_count;
    bool scalar = input > 0 && input < (size_t)set->count;
    for (int axis = 0; scalar && axis < set->arrays[input].params.shape.rank; axis++)
        scalar = set->arrays[input].params.shape.extent[axis] == 1;
    return scalar;
}

static ashlar_status run_box(const job *work, const ashlar_box *box, ashlar_array **result)
{
    job part = *work;
    size_t first = work->asked->value_count, end = first;
    ashlar_status status = ASHLAR_OK;
    for (; end < work->arg_count && status == ASHLAR_OK; end += status == ASHLAR_OK)
        status =
            ashlar_array_view(work->args[end].array,
                              ASHLAR_PARAMS(ashlar_view_params, is_scalar(work, end) ? NULL : box),
                              &part.args[end].array);
    if (status == ASHLAR_OK)
        status = ashlar_query_run(work->query,
                                  ASHLAR_PARAMS(ashlar_query_run_params, part.args, part.arg_count),
                                  NULL, result);
    while (end > first)
        ashlar_array_release(part.args[--end].array);
    return status;
}

/* Only a run tells the result's type, so one cell is tried first. */
static ashlar_status create_draft(job *work, const ashlar_shape *shape, ashlar_array **into)
{
    array_set *set = work->asked->set;
    ashlar_box corner = {0};
    for (int axis = 0; axis < work->shape.rank; axis++)
        corner.extent[axis] = work->shape.extent[axis] > 0;
    ashlar_array *sample;
    ashlar_array_info info = {.struct_size = sizeof info};
    COMMAND_TRY(run_box(work, &corner, &sample));
    COMMAND_TRY(ashlar_array_describe(sample, &info));
    COMMAND_TRY(
        array_create_draft(work->asked->path,
                           ASHLAR_PARAMS(ashlar_dataset_params, info.type, *shape,
                                         .like = array_set_model(set, shape), .log = command_log),
                           &work->draft));
    ashlar_array_params params = {sizeof params, .name = "result"};
    params.store = array_dataset_info(work->draft).store;
    params.split = shape == &work->shape ? set->arrays->params.split : NULL;
    return ashlar_array_create(set->context, &params, into);
}

static ashlar_status read_coordinate(void *user, const ashlar_box *box, void *cells)
{
    const coordinate *self = user;
    int64_t cell[ASHLAR_MAX_RANK] = {0};
    for (int axis = 0, i = 0; axis >= 0; i++) {
        int64_t value = 0;
        for (axis = 0; axis < self->rank; axis++)
            value += (box->origin[axis] + cell[axis]) * self->weight[axis];
        if (self->wide)
            ((int64_t *)cells)[i] = value;
        else
            ((int32_t *)cells)[i] = (int32_t)value;
        while (--axis >= 0 && ++cell[axis] == box->extent[axis])
            cell[axis] = 0;
    }
    return ASHLAR_OK;
}

static bool may_use(const job *work, const char *name)
{
    for (size_t i = 0; i < work->arg_count; i++)
        if (!strcmp(work->args[i].name, name))
            return false;
    for (size_t i = 0; i < work->asked->step_count; i++)
        if (strstr(work->asked->steps[i].expression, name))
            return true;
    return false;
}

/* The axis past the last stands for `index`. */
static ashlar_status bind_coordinate(job *work, int axis)
{
    int rank = work->shape.rank;
    coordinate wanted = {"index", rank, .wide = axis == rank};
    if (axis < rank)
        snprintf(wanted.name, sizeof wanted.name, "c%d", axis);
    for (int64_t i = rank - 1, stride = 1; i >= 0; stride *= work->shape.extent[i--]) {
        wanted.weight[i] = axis == rank ? stride : i == axis;
        wanted.wide |= work->shape.extent[i] >= 1 << 30;
    }
    if (!may_use(work, wanted.name))
        return ASHLAR_OK;
    coordinate *kept = malloc(sizeof *kept);
    if (!kept)
        return COMMAND_NO_MEMORY();
    *kept = wanted;
    ashlar_array_params params = {sizeof params};
    ashlar_status status = ashlar_store_create(
        ASHLAR_PARAMS(ashlar_store_params, ashlar_type_named(wanted.wide ? "i64" : "i32"),
                      work->shape, .concurrent = true, .read = read_coordinate, .release = free,
                      .user = kept),
        &params.store);
    if (status != ASHLAR_OK) {
        free(kept);
        return status;
    }
    ashlar_arg *arg = &work->args[work->arg_count++];
    *arg = (ashlar_arg)ASHLAR_ARRAY_ARG(kept->name, NULL, .access = ASHLAR_READ);
    status = ashlar_array_create(work->asked->set->context, &params, &arg->array);
    ashlar_store_release(params.store);
    return status;
}

static ashlar_status count_kept(const job *work, int64_t *count)
{
    const query_file *asked = work->asked;
    ashlar_query *query;
    ashlar_array *result;
    asked->steps[asked->step_count] = (ashlar_step)ASHLAR_STEP(ASHLAR_COUNT);
    COMMAND_TRY(ashlar_query_create(
        asked->set->context,
        ASHLAR_PARAMS(ashlar_query_params, asked->steps, asked->step_count + 1), &query));
    COMMAND_TRY(run_whole(work, query, NULL, &result));
    return ashlar_download(result, count, NULL, NULL);
}

/* `written` is the box of what the slab before this one kept. */
static ashlar_status append_slab(const job *work, const ashlar_box *slab, ashlar_array *into,
                                 ashlar_box *written)
{
    ashlar_array *kept, *place;
    ashlar_array_info info = {.struct_size = sizeof info};
    COMMAND_TRY(run_box(work, slab, &kept));
    COMMAND_TRY(ashlar_array_describe(kept, &info));
    *written = (ashlar_box){{written->origin[0] + written->extent[0]}, {info.shape.extent[0]}};
    COMMAND_TRY(ashlar_array_view(into, ASHLAR_PARAMS(ashlar_view_params, written), &place));
    COMMAND_TRY(ashlar_copy(place, kept, NULL));
    ashlar_array_release(place);
    ashlar_array_release(kept);
    return ASHLAR_OK;
}

/* A slab has one cell of the slowest axes, some of the next, and all of the rest. */
static ashlar_status append_slabs(const job *work, ashlar_array *into, progress_bar *bar)
{
    ashlar_type_info type = {.struct_size = sizeof type};
    COMMAND_TRY(ashlar_type_describe(array_dataset_info(work->draft).type, &type));
    const int64_t *extent = work->shape.extent;
    int64_t step = SLAB_BYTES / (int64_t)type.size_bytes;
    double kept_cells = (double)array_dataset_info(work->draft).shape.extent[0];
    int cut = work->shape.rank - 1;
    while (cut > 0 && extent[cut] <= step)
        step /= extent[cut--];
    ashlar_box slab = {0}, written = {0};
    for (int axis = 0; axis < work->shape.rank; axis++)
        slab.extent[axis] = axis > cut ? extent[axis] : 1;
    for (int axis = cut; axis >= 0;) {
        int64_t left = extent[cut] - slab.origin[cut];
        slab.extent[cut] = left < step ? left : step;
        COMMAND_TRY(append_slab(work, &slab, into, &written));
        progress_show(bar, (double)(written.origin[0] + written.extent[0]) / kept_cells);
        for (axis = cut; axis >= 0 && (slab.origin[axis] += slab.extent[axis]) == extent[axis];)
            slab.origin[axis--] = 0;
    }
    return ASHLAR_OK;
}

static bool filters(const query_file *asked)
{
    for (size_t i = 0; i < asked->step_count; i++)
        if (asked->steps[i].operation == ASHLAR_WHERE)
            return true;
    return false;
}

static ashlar_status write_streamed(job *work)
{
    ashlar_array *into;
    COMMAND_TRY(start(work));
    if (filters(work->asked)) {
        ashlar_shape line = {1};
        COMMAND_TRY(count_kept(work, &line.extent[0]));
        for (int axis = 0; axis <= work->shape.rank; axis++)
            COMMAND_TRY(bind_coordinate(work, axis));
        COMMAND_TRY(create_draft(work, &line, &into));
        progress_bar bar = progress_begin();
        ashlar_status status = line.extent[0] ? append_slabs(work, into, &bar) : ASHLAR_OK;
        progress_end(&bar);
        COMMAND_TRY(status);
    } else {
        COMMAND_TRY(create_draft(work, &work->shape, &into));
        COMMAND_TRY(run_whole(work, work->query, into, NULL));
    }
    return ashlar_dataset_commit(&work->draft, 1);
}

/* A where takes rows in order. A file that lies otherwise would be read whole for every few, so
 * if it streams it is first copied, to the scratch file that stands in for a device's. */
static ashlar_status reorder(file_array *one)
{
    ashlar_store_params store = {.struct_size = sizeof store};
    COMMAND_TRY(ashlar_store_describe(array_dataset_info(one->input).store, &store));
    if (store.shape.rank > 1 && (store.column_major || store.chunk[0] > 1)) {
        one->file.text = "/dev/null";
        one->output.type = store.type;
        one->output.shape = store.shape;
        one->saved_as = one;
    }
    return ASHLAR_OK;
}

static ashlar_status write_result(job *work)
{
    const query_file *asked = work->asked;
    array_set *set = asked->set;
    COMMAND_TRY(array_set_describe(set));
    if (!asked->step_count)
        return array_convert(set->arrays->input, asked->path);
    for (int i = 0; i < set->count && filters(asked); i++)
        COMMAND_TRY(reorder(&set->arrays[i]));
    COMMAND_TRY(array_set_connect(set));
    COMMAND_TRY(array_set_create(set));
    COMMAND_TRY(array_set_read(set));
    if (set->streamed)
        return write_streamed(work);
    ashlar_array *result;
    COMMAND_TRY(start(work));
    ashlar_status status = run_whole(work, work->query, NULL, &result);
    if (status != ASHLAR_ERROR_MEMORY)
        return status == ASHLAR_OK ? array_set_save_result(set, result, asked->path) : status;
    /* The result's size is known only now. */
    COMMAND_TRY(array_set_stream(set));
    return write_streamed(work);
}

ashlar_status query_file_write(const query_file *asked)
{
    job work = {asked};
    ashlar_status status = write_result(&work);
    ashlar_dataset_release(work.draft);
    return status;
}
