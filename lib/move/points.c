/* Uploads and downloads of a list of cells. The host finds their places, so one kernel serves every
 * layout and type. */
#include <ashlar/move.h>

#include "lib/base/box.h"
#include "lib/base/number.h"
#include "lib/codegen/template.h"
#include "lib/move/staging.h"
#include "lib/move/transfer.h"
#include "lib/pool/command.h"

#include <stdlib.h>
#include <string.h>

#define LIST_BYTES ((uint64_t)4 << 20)
#define GROUP_ITEMS 64

static const char points_source[] = {
#include "lib/move/points.inc"
};

typedef struct points_job {
    ash_job job;
    ash_use use;
    ash_part part;
    ash_direction direction;
    char *host;
    size_t count;
    int64_t points[];
} points_job;

typedef struct stored_point {
    uint64_t index;
    size_t number; /* in the caller's list */
} stored_point;

/* Points of one segment, as many as its device's list holds. */
typedef struct batch {
    const points_job *job;
    const ash_shard *shard;
    ash_kernel *kernel;
    ashlar_block *block;
    uint64_t *list; /* the host's side of the block */
    const stored_point *points;
    uint32_t count;
} batch;

static void emit(ashlar_text *text, const void *user)
{
    ash_template terms = {0};
    ash_template_flag(&terms, "up", *(const bool *)user);
    ash_template_emit(&terms, points_source, text);
    ash_template_clear(&terms);
}

static ashlar_status launch(ash_run *run, const batch *work, uint32_t bytes, bool up)
{
    const ash_shard *shard = work->shard;
    ash_args args;
    ash_args_init(&args);
    ash_args_block(&args, shard->segments[work->points->index >> shard->segment_shift], up);
    ash_args_block(&args, work->block, !up);
    ash_args_value(&args, &work->count, sizeof work->count);
    ash_args_value(&args, &bytes, sizeof bytes);
    return ash_enqueue_kernel(run, work->kernel, &args,
                              &(ash_range){1, {(size_t)ash_round_up(work->count, GROUP_ITEMS)}});
}

/* Moves the bytes of each element that the storage keeps together. */
static ashlar_status move_items(ash_run *run, const batch *work, size_t offset_bytes, size_t bytes)
{
    const ash_shard *shard = work->shard;
    bool up = work->job->direction == ASH_UP;
    char *host = work->job->host + offset_bytes;
    char *items = (char *)(work->list + work->count);
    size_t offsets_bytes = work->count * sizeof *work->list;
    for (size_t i = 0; i < work->count; i++) {
        work->list[i] = ash_shard_offset(shard, work->points[i].index, offset_bytes, bytes);
        if (up)
            memcpy(items + i * bytes, host + work->points[i].number * shard->element_bytes, bytes);
    }
    ASH_TRY(ash_block_move_now(run, work->block, true, 0,
                               offsets_bytes + (up ? work->count * bytes : 0), work->list));
    ASH_TRY(launch(run, work, (uint32_t)bytes, up));
    if (up)
        return ASHLAR_OK;
    ASH_TRY(ash_block_move_now(run, work->block, false, offsets_bytes, work->count * bytes, items));
    for (size_t i = 0; i < work->count; i++)
        memcpy(host + work->points[i].number * shard->element_bytes, items + i * bytes, bytes);
    return ASHLAR_OK;
}

static ashlar_status move_batch(ash_run *run, const batch *work)
{
    if (!work->shard->layout->field_group)
        return move_items(run, work, 0, work->shard->element_bytes);
    for (ash_strand strand = {0}; ash_type_next_strand(work->job->part.store->type, &strand);)
        for (size_t item = 0; item < strand.count; item++)
            ASH_TRY(move_items(run, work, strand.offset_bytes + item * strand.item_bytes,
                               strand.item_bytes));
    return ASHLAR_OK;
}

static ashlar_status move_sorted(ash_run *run, batch *work, size_t count)
{
    ash_device *device = work->shard->device;
    uint64_t point_bytes = sizeof *work->list + work->shard->element_bytes;
    uint64_t most = ASH_MIN(ash_scratch_available_bytes(device, 1), LIST_BYTES) / point_bytes;
    most = ASH_MAX(ASH_MIN(most, count), 1);
    bool up = work->job->direction == ASH_UP;
    ASH_TRY(ash_kernel_get(
        device, &(ash_kernel_request){"move_points", &up, sizeof up, .emit = emit, .user = &up},
        &work->kernel));
    ASH_TRY(ash_block_create(
        &(ash_block_request){.device = device, .bytes = most * point_bytes, .name = "points"},
        &work->block));
    if (!(work->list = malloc((size_t)(most * point_bytes))))
        return ASH_FAIL_MEMORY();
    int shift = work->shard->segment_shift;
    for (; count > 0; count -= work->count, work->points += work->count) {
        work->count = 1;
        while (work->count < ASH_MIN(count, most) &&
               work->points[work->count].index >> shift == work->points->index >> shift)
            work->count++;
        ASH_TRY(move_batch(run, work));
    }
    return ASHLAR_OK;
}

static int compare_points(const void *first, const void *second)
{
    const stored_point *a = first;
    const stored_point *b = second;
    if (a->index != b->index)
        return a->index < b->index ? -1 : 1;
    return (a->number > b->number) - (a->number < b->number);
}

/* Of sorted points to write, keeps the last for each cell that has storage. */
static size_t drop_void_writes(const ash_shard *shard, stored_point *points, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if ((i + 1 == count || points[i + 1].index != points[i].index) &&
            !ash_shard_is_absent(shard, points[i].index))
            points[kept++] = points[i];
    return kept;
}

static ashlar_box box_of(const points_job *self, size_t number)
{
    int rank = self->part.view.shape.rank;
    ashlar_box box = {0};
    for (int axis = 0; axis < rank; axis++) {
        box.origin[axis] = self->points[number * (size_t)rank + (size_t)axis];
        box.extent[axis] = 1;
    }
    return box;
}

static ashlar_status move_on_host(ash_run *run, const points_job *self, const ash_place *whole,
                                  size_t number)
{
    ash_place cell = ash_place_crop(whole, (ashlar_box[]){box_of(self, number)});
    const ashlar_type *type = whole->store->type;
    ash_host_region region =
        ash_host_region_packed(type, &cell.view.shape, self->host + number * type->size_bytes);
    return ash_transfer(run, self->direction, &cell, &region);
}

static ashlar_status move_shard(ash_run *run, const points_job *self, ash_shard *shard,
                                stored_point *points)
{
    ashlar_box owned;
    if (!ash_view_clip(&self->part.view, &shard->owned, &owned))
        return ASHLAR_OK;
    ash_place whole = ash_part_place(&self->part, shard);
    size_t count = 0;
    for (size_t number = 0; number < self->count; number++) {
        ashlar_box cell = box_of(self, number);
        if (!ash_box_contains(whole.view.shape.rank, &owned, &cell))
            continue;
        if (ash_shard_detached(shard))
            ASH_TRY(move_on_host(run, self, &whole, number));
        else
            points[count++] = (stored_point){ash_place_index(&whole, cell.origin), number};
    }
    qsort(points, count, sizeof *points, compare_points);
    if (self->direction == ASH_UP)
        count = drop_void_writes(shard, points, count);
    batch work = {self, shard, .points = points};
    ashlar_status status = count ? move_sorted(run, &work, count) : ASHLAR_OK;
    if (work.block)
        ash_block_release(work.block);
    free(work.list);
    return status;
}

static ashlar_status run_points(const ash_job *job, ash_run *run)
{
    const points_job *self = (const points_job *)job;
    ash_store *store = self->part.store;
    stored_point *points = calloc(self->count + 1, sizeof *points);
    if (!points)
        return ASH_FAIL_MEMORY();
    if (self->direction == ASH_UP)
        ash_store_written(store);
    ashlar_status status = ASHLAR_OK;
    for (int i = 0; i < store->shard_count && status == ASHLAR_OK; i++)
        status = move_shard(run, self, &store->shards[i], points);
    free(points);
    return status;
}

static ashlar_status check_points(const points_job *self)
{
    const ashlar_shape *shape = &self->part.view.shape;
    ashlar_box held = ash_part_held(&self->part);
    for (size_t number = 0; number < self->count; number++) {
        ashlar_box cell = box_of(self, number);
        bool outside = false;
        for (int axis = 0; axis < shape->rank; axis++)
            outside |= cell.origin[axis] < 0 || cell.origin[axis] >= shape->extent[axis];
        if (outside || !ash_box_contains(shape->rank, &held, &cell))
            return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "point %zu, (%s), lies outside %sthe shape %s",
                            number, ash_format(shape->rank, cell.origin, ", ").text,
                            outside ? "" : "this rank's cells of ",
                            ash_format(shape->rank, shape->extent, "x").text);
    }
    return ASHLAR_OK;
}

static ashlar_status give_result(const ash_job *job, ashlar_array **array)
{
    return ash_array_from_part(&((const points_job *)job)->part, array);
}

static void destroy(ash_job *job)
{
    free(job);
}

static ashlar_status submit(ashlar_array *array, ash_direction direction, const int64_t *points,
                            size_t count, char *host, const ashlar_async *async)
{
    ash_store *store = array->part.store;
    uint64_t bytes = 0;
    if (count && (!points || !host))
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "%zu points need coordinates and host memory",
                        count);
    if (!ash_multiply(count, store->type->size_bytes, &bytes) ||
        !ash_multiply(count, (uint64_t)array->part.view.shape.rank * sizeof *points, &bytes) ||
        bytes > PTRDIFF_MAX)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "%zu points pass all memory", count);
    points_job *self = malloc(sizeof *self + (size_t)bytes);
    if (!self)
        return ASH_FAIL_MEMORY();
    bool up = direction == ASH_UP;
    *self = (points_job){{store->context, &self->use, 1, .blocks = true, .run = run_points,
                          .destroy = destroy, .result = up ? give_result : NULL},
                         {&store->resource, up ? ASHLAR_UPDATE : ASHLAR_READ},
                         array->part,
                         direction,
                         host,
                         count};
    if (count)
        memcpy(self->points, points, (size_t)bytes);
    ashlar_status status = check_points(self);
    if (status == ASHLAR_OK)
        return ash_submit(&self->job, async);
    free(self);
    return status;
}

ashlar_status ashlar_upload_points(ashlar_array *array, const void *host, const int64_t *points,
                                   size_t count, const ashlar_async *async)
{
    ASH_NEED(array);
    return submit(array, ASH_UP, points, count, (char *)host, async);
}

ashlar_status ashlar_download_points(ashlar_array *array, void *host, const int64_t *points,
                                     size_t count, const ashlar_async *async)
{
    ASH_NEED(array);
    return submit(array, ASH_DOWN, points, count, host, async);
}
