/* The path for copies between separable layouts, and the tile plans that a context keeps for it. */
#include "lib/codegen/storage.h"
#include "lib/codegen/template.h"
#include "lib/move/kernels/tile_plan.h"

#include <stdlib.h>
#include <string.h>

#define KEPT_TILE_PLANS 64
#define MAX_ELEMENT_BYTES 256
/* A table has entries for each word along each axis. */
#define MAX_AXIS_WORDS 65536
/* How many vectors an item has in flight. */
#define WIDE_VECTOR_BYTES 16
#define WIDE_BATCH 4
#define NARROW_BATCH 8
/* On an H100, batches of 2, 3, 6, 8 and 12 are all slower. */
#define RANGE_BATCH 4
/* What a CPU writes at once of a vector that the border cuts. */
#define RUN_BYTES 8

static const char tiles_source[] = {
#include "lib/move/kernels/tiles.inc"
};

/* All that a tile plan depends on. It has no padding. */
typedef struct tile_plan_key {
    struct {
        uint64_t digest, cells;
        uint64_t values[ASHLAR_MAX_LAYOUT_VALUES];
        int64_t stored[ASHLAR_MAX_RANK], tile[ASHLAR_MAX_RANK], start[ASHLAR_MAX_RANK];
        int64_t axis[ASHLAR_MAX_RANK], step[ASHLAR_MAX_RANK];
    } side[ASH_SIDES];
    int64_t extent[ASHLAR_MAX_RANK];
    uint64_t element_bytes, device, loops;
} tile_plan_key;

typedef struct kept_tile_plan {
    uint64_t last_use; /* 0 if empty */
    tile_plan_key key;
    ash_tile_plan tile_plan;
} kept_tile_plan;

typedef struct recent_plans {
    pthread_mutex_t lock;
    uint64_t uses;
    kept_tile_plan kept[KEPT_TILE_PLANS];
} recent_plans;

static ashlar_status create_recent(ashlar_context *context, void **state)
{
    (void)context;
    recent_plans *recent = calloc(1, sizeof *recent);
    if (!recent)
        return ASH_FAIL_MEMORY();
    pthread_mutex_init(&recent->lock, NULL);
    *state = recent;
    return ASHLAR_OK;
}

static void destroy_recent(void *state)
{
    recent_plans *recent = state;
    for (int i = 0; i < KEPT_TILE_PLANS; i++)
        if (recent->kept[i].last_use)
            clReleaseMemObject(recent->kept[i].tile_plan.table);
    pthread_mutex_destroy(&recent->lock);
    free(recent);
}

static void make_key(const ash_move *move, tile_plan_key *key)
{
    const ash_shard *shard = move->to->shard;
    *key = (tile_plan_key){.element_bytes = shard->element_bytes,
                           .device = (uint64_t)shard->device->index,
                           .loops = shard->device->quirks.moves_in_loops};
    for (int side = 0; side < ASH_SIDES; side++) {
        const ash_place *place = side == ASH_TO ? move->to : move->from;
        const ashlar_layout_plan *plan = &place->shard->layout->plan;
        key->side[side].digest = place->shard->layout->digest;
        key->side[side].cells = plan->cells;
        memcpy(key->side[side].values, plan->values, (size_t)plan->value_count * sizeof(uint64_t));
        for (int axis = 0; axis < plan->shape.rank; axis++) {
            key->side[side].stored[axis] = plan->shape.extent[axis];
            key->side[side].tile[axis] = plan->tile[axis];
            key->side[side].start[axis] = place->view.start[axis];
        }
        for (int axis = 0; axis < place->view.shape.rank; axis++) {
            key->side[side].axis[axis] = place->view.axis[axis];
            key->side[side].step[axis] = place->view.step[axis];
            key->extent[axis] = place->view.shape.extent[axis];
        }
    }
}

/* With the lock held. The caller gets a reference to the table. */
static ashlar_status find_tile_plan(recent_plans *recent, const ash_move *move,
                                    ash_tile_plan *tile_plan)
{
    tile_plan_key key;
    make_key(move, &key);
    kept_tile_plan *found = NULL, *oldest = recent->kept;
    for (kept_tile_plan *kept = recent->kept; kept < recent->kept + KEPT_TILE_PLANS && !found;
         kept++) {
        if (kept->last_use && !memcmp(&kept->key, &key, sizeof key))
            found = kept;
        if (kept->last_use < oldest->last_use)
            oldest = kept;
    }
    if (!found) {
        ASH_TRY(ash_plan_tiles(move, tile_plan));
        if (oldest->last_use)
            clReleaseMemObject(oldest->tile_plan.table);
        found = oldest;
        found->key = key;
        found->tile_plan = *tile_plan;
    }
    found->last_use = ++recent->uses;
    *tile_plan = found->tile_plan;
    return ash_opencl(clRetainMemObject(tile_plan->table), "clRetainMemObject");
}

static const char *type_name(size_t bytes)
{
    return bytes == 64 ? "uint16" : bytes == 32 ? "uint8" : ash_word_name(bytes);
}

static void emit(ashlar_text *source, const void *user)
{
    const ash_tile_form *form = user;
    int batch = form->vector_bytes[ASH_FROM] < WIDE_VECTOR_BYTES ? NARROW_BATCH : WIDE_BATCH;
    ash_template terms = {0};
    ash_template_set(&terms, "function", ASH_DEVICE_FUNCTION);
    ash_template_set(&terms, "index", form->wide_index ? "ulong" : "uint");
    ash_template_set(&terms, "word", type_name(form->word_bytes));
    ash_template_set(&terms, "run", type_name(ASH_MAX(form->word_bytes, RUN_BYTES)));
    ash_template_set(&terms, "from_vector", type_name(form->vector_bytes[ASH_FROM]));
    ash_template_set(&terms, "to_vector", type_name(form->vector_bytes[ASH_TO]));
    ash_template_set(&terms, "from_piece", type_name(form->piece_bytes[ASH_FROM]));
    ash_template_set(&terms, "to_piece", type_name(form->piece_bytes[ASH_TO]));
    ash_template_flag(&terms, "from_shifts", form->shifts[ASH_FROM]);
    ash_template_flag(&terms, "to_shifts", form->shifts[ASH_TO]);
    ash_template_flag(&terms, "loops", form->loops);
    ash_template_number(&terms, "steers", form->loops);
    ash_template_number(&terms, "loaded_vectors", form->shifts[ASH_FROM] ? 2 : 1);
    ash_template_number(&terms, "batch", form->loops ? 1 : batch);
    ash_template_number(&terms, "folds", form->folds);
    ash_template_number(&terms, "overruns", form->overruns);
    ash_template_number(&terms, "ranges", form->ranges);
    ash_template_number(&terms, "range_batch", RANGE_BATCH);
    ash_template_number(&terms, "band", form->band);
    ash_template_number(&terms, "axes", form->axes);
    ash_template_number(&terms, "group", form->group_items);
    ash_template_number(&terms, "max_axes", ASHLAR_MAX_RANK);
    ash_template_number(&terms, "max_pieces", ASH_MAX_PIECES);
    ash_template_emit(&terms, tiles_source, source);
    ash_template_clear(&terms);
}

static ashlar_status enqueue(ash_run *run, const ash_move *move, const ash_tile_plan *tile_plan,
                             bool *done)
{
    ash_device *device = move->to->shard->device;
    size_t group = tile_plan->form.group_items;
    if (tile_plan->local_bytes > device->info.local_bytes ||
        tile_plan->tiles > ASH_MAX_ITEMS / group)
        return ASHLAR_OK;
    ash_kernel *kernel = NULL;
    ash_kernel_request request = {"move_tiles", &tile_plan->form, sizeof tile_plan->form, NULL,
                                  emit,         &tile_plan->form};
    ASH_TRY(ash_kernel_get(device, &request, &kernel));
    *done = kernel->max_line_items >= group;
    if (!*done)
        return ASHLAR_OK;
    ash_args args;
    ash_args_init(&args);
    ash_args_block(&args, move->to->shard->segments[0], true);
    ash_args_block(&args, move->from->shard->segments[0], false);
    ash_args_value(&args, &tile_plan->table, sizeof(cl_mem));
    ash_args_value(&args, &tile_plan->geometry, sizeof tile_plan->geometry);
    ash_args_local(&args, tile_plan->local_bytes);
    ash_range range = {1, {(size_t)tile_plan->tiles * group}, {group}};
    return ash_enqueue_kernel(run, kernel, &args, &range);
}

static bool suits_tiles(const ash_place *place)
{
    const ashlar_layout *layout = place->shard->layout;
    size_t bytes = place->shard->element_bytes;
    for (int axis = 0; axis < place->view.shape.rank; axis++)
        if (place->view.shape.extent[axis] >
                (int64_t)(MAX_AXIS_WORDS / (bytes / ash_word_bytes(bytes))) ||
            layout->plan.halo[axis] > layout->plan.tile[axis])
            return false;
    return (layout->plan.traits & ASHLAR_LAYOUT_SEPARABLE) &&
           !(layout->plan.traits & ASHLAR_LAYOUT_SPARSE) && !layout->plan.table &&
           !layout->field_group && place->shard->segment_count == 1 && bytes <= MAX_ELEMENT_BYTES &&
           ash_place_cells(place) > 1;
}

ashlar_status ash_move_tiles(ash_run *run, const ash_move *move, bool *done)
{
    /* The kernel reads around the cells that it copies, where nothing may be written meanwhile. */
    if (move->to->shard == move->from->shard || !suits_tiles(move->to) || !suits_tiles(move->from))
        return ASHLAR_OK;
    void *state = NULL;
    ASH_TRY(ash_context_service(move->to->store->context, ASH_SERVICE_CONVERT, create_recent,
                                destroy_recent, &state));
    recent_plans *recent = state;
    ash_tile_plan tile_plan;
    pthread_mutex_lock(&recent->lock);
    ashlar_status status = find_tile_plan(recent, move, &tile_plan);
    pthread_mutex_unlock(&recent->lock);
    ASH_TRY(status);
    status = enqueue(run, move, &tile_plan, done);
    clReleaseMemObject(tile_plan.table);
    if (status == ASHLAR_OK && *done)
        move->to->shard->copies_fresh = ash_move_writes_halos(move);
    return status;
}
