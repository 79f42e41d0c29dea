/* The host's model of a move: one cell at a time, through each layout's index. */
#include "tests/move/convert_model.h"

#include "lib/move/device_copy.h"
#include "lib/move/kernels/paths.h"
#include "tests/support/quirks.h"

#include <stdlib.h>

#define MAX_FIELDS 8
#define SPARSE_EDGE 4

/* A place, and what its segments should hold. */
typedef struct image {
    ash_place place;
    unsigned char **segments;
} image;

typedef struct trial {
    model_path path;
    image from;
    image to;
    unsigned char *value;
} trial;

static const ashlar_type *make_type(const char *text)
{
    static const char *const names[MAX_FIELDS] = {"a", "b", "c", "d", "e", "f", "g", "h"};
    if (*text != '{')
        return ashlar_type_named(text);
    ashlar_field fields[MAX_FIELDS];
    ashlar_type_params params = {.struct_size = sizeof params, .fields = fields};
    while (*text++ != '}') {
        char name[16] = "", *end = (char *)text + strcspn(text, "* }");
        memcpy(name, text, (size_t)(end - text));
        size_t items = *end == '*' ? strtoul(end + 1, &end, 10) : 0;
        const ashlar_type *type = ashlar_type_named(name);
        fields[params.field_count] =
            (ashlar_field){names[params.field_count], type, params.size_bytes, {items}};
        params.field_count++;
        params.size_bytes += type->size_bytes * ASH_MAX(items, 1);
        text = end;
    }
    const ashlar_type *type = NULL;
    OK(ashlar_type_create(&params, &type));
    return type;
}

static ash_place make_place(ashlar_context *context, const ashlar_type *type,
                            const model_side *side, const model_side *other)
{
    ashlar_array_params params = {.struct_size = sizeof params,
                                  .type = type,
                                  .shape = side->shape.rank ? side->shape : other->shape,
                                  .layout = side->layout};
    size_t bricks = 1;
    for (int axis = 0; axis < params.shape.rank; axis++)
        bricks *= (size_t)ash_ceil_divide(params.shape.extent[axis], SPARSE_EDGE);
    uint32_t *placement = test_allocate(bricks * sizeof *placement);
    for (size_t i = 0; i < bricks; i++)
        placement[i] = i % 3 ? (uint32_t)(bricks - 1 - i) : ASHLAR_ABSENT;
    params.placement = side->sparse ? placement : NULL;
    params.placement_count = side->sparse ? bricks : 0;
    ash_part part = {0};
    OK(ash_store_create(context, &params, &part.store));
    free(placement);

    ashlar_view_params view = {.struct_size = sizeof view,
                               .box = side->box.extent[0] ? &side->box : NULL,
                               .rank = side->rank};
    memcpy(view.step, side->step, sizeof view.step);
    memcpy(view.axes, side->axes, sizeof view.axes);
    ash_view whole = ash_view_whole(&params.shape);
    OK(ash_view_derive(&whole, &view, &part.view));
    return ash_part_place(&part, part.store->shards);
}

static size_t segment_bytes(const ash_shard *shard, int segment)
{
    uint64_t group = ASH_MAX(ash_shard_field_group(shard, segment), 1);
    return ash_round_up(ash_shard_segment_cells(shard, segment), group) * shard->element_bytes;
}

/* Moves one element between `value` and the storage, strand by strand. */
static void access_cell(const image *side, uint64_t index, unsigned char *value, bool writes)
{
    const ash_shard *shard = side->place.shard;
    for (ash_strand strand = {0}; ash_type_next_strand(side->place.store->type, &strand);)
        for (size_t item = 0; item < strand.count; item++) {
            size_t offset = strand.offset_bytes + item * strand.item_bytes;
            unsigned char *stored = side->segments[index >> shard->segment_shift] +
                                    ash_shard_offset(shard, index, offset, strand.item_bytes);
            memcpy(writes ? stored : value + offset, writes ? value + offset : stored,
                   strand.item_bytes);
        }
}

static void model_cells(trial *t)
{
    const ashlar_shape *shape = &t->to.place.view.shape;
    int64_t cell[ASHLAR_MAX_RANK] = {0};
    do {
        if (t->path != MODEL_FILL)
            access_cell(&t->from, ash_place_index(&t->from.place, cell), t->value, false);
        uint64_t index = ash_place_index(&t->to.place, cell);
        if (!ash_shard_is_absent(t->to.place.shard, index))
            access_cell(&t->to, index, t->value, true);
    } while (ash_next_cell(shape->rank, shape->extent, cell));
}

/* Takes each cell from its own place in `from` to that and all its copies' places in `to`. */
static void spread_cells(trial *t, const image *to, const image *from)
{
    const ashlar_layout *layout = to->place.shard->layout;
    const ashlar_layout_plan *plan = &layout->plan;
    int rank = plan->shape.rank;
    int64_t cell[ASHLAR_MAX_RANK] = {0}, width[ASHLAR_MAX_RANK], at[ASHLAR_MAX_RANK] = {0};
    for (int axis = 0; axis < rank; axis++)
        width[axis] = 2 * plan->halo[axis] + 1;
    do {
        int64_t offset[ASHLAR_MAX_RANK], other[ASHLAR_MAX_RANK];
        bool exists = true;
        for (int axis = 0; axis < rank; axis++) {
            offset[axis] = at[axis] - plan->halo[axis];
            other[axis] = cell[axis] + offset[axis];
            exists &= other[axis] >= 0 && other[axis] < plan->shape.extent[axis];
        }
        if (!exists)
            continue;
        uint64_t owner = ashlar_layout_index(layout, other);
        uint64_t copy =
            layout->near_code ? layout->table.near_index(layout->state, cell, offset) : owner;
        access_cell(from, owner, t->value, false);
        access_cell(to, copy, t->value, true);
    } while (ash_next_cell(rank, width, at) || ash_next_cell(rank, plan->shape.extent, cell));
}

static ashlar_status run_trial(ash_run *run, void *user)
{
    trial *t = user;
    const ash_place *to = &t->to.place;
    ash_move move = {to, &t->from.place};
    bool done = false;
    switch (t->path) {
    case MODEL_COPY:
        return ash_device_copy(run, to, move.from);
    case MODEL_TILES:
        ASH_TRY(ash_move_tiles(run, &move, &done));
        return done ? ASHLAR_OK : ASH_FAIL(ASHLAR_ERROR_STATE, "tiles did not take the move");
    case MODEL_CELLS:
        return ash_move_cells(run, &move);
    case MODEL_FILL:
        return ash_device_fill(run, to, t->value);
    default:
        return ash_refresh_copies(run, to->store, to->shard);
    }
}

static ashlar_status write_image(ash_run *run, void *user)
{
    const image *side = user;
    const ash_shard *shard = side->place.shard;
    for (int i = 0; i < shard->segment_count; i++)
        ASH_TRY(ash_block_write(run, ASH_LANE_MAIN, shard->segments[i], 0, segment_bytes(shard, i),
                                side->segments[i], NULL));
    return ASHLAR_OK;
}

static ashlar_status read_image(ash_run *run, void *user)
{
    const image *side = user;
    const ash_shard *shard = side->place.shard;
    for (int i = 0; i < shard->segment_count; i++)
        ASH_TRY(ash_block_read(run, ASH_LANE_MAIN, shard->segments[i], 0, segment_bytes(shard, i),
                               side->segments[i], NULL));
    return ASHLAR_OK;
}

static image random_image(ash_place place, uint64_t seed)
{
    int count = place.shard->segment_count;
    image side = {place, test_allocate((size_t)count * sizeof(unsigned char *))};
    for (int i = 0; i < count; i++)
        side.segments[i] = test_random_bytes(segment_bytes(place.shard, i), seed + (uint64_t)i * 8);
    return side;
}

static void free_image(image *side)
{
    for (int i = 0; i < side->place.shard->segment_count; i++)
        free(side->segments[i]);
    free(side->segments);
}

/* Where the driver may write whole segments, only the places of cells are compared. */
static void compare(trial *t, const model_move *move)
{
    const ash_shard *shard = t->to.place.shard;
    image got = random_image(t->to.place, 3);
    OK(ash_run_now(t->to.place.store->context, read_image, &got));
    bool all = (t->path == MODEL_COPY || t->path == MODEL_FILL) && ash_place_is_whole(&got.place);
    image expected = random_image(t->to.place, 4);
    for (int i = 0; i < shard->segment_count; i++)
        memcpy(expected.segments[i], (all ? got : t->to).segments[i], segment_bytes(shard, i));
    if (shard->copies_fresh || !shard->layout->near_code)
        spread_cells(t, &expected, &t->to);
    else
        ck_assert_msg(t->path == MODEL_CELLS || t->path == MODEL_FILL ||
                          !ash_place_is_whole(&got.place),
                      "the copies were left stale");
    for (int i = 0; i < shard->segment_count; i++)
        for (size_t at = 0, bytes = segment_bytes(shard, i); at < bytes; at++)
            if (got.segments[i][at] != expected.segments[i][at])
                ck_abort_msg("%s from %s to %s: byte %zu of segment %d is wrong", move->type,
                             move->from.layout, move->to.layout, at, i);
    free_image(&got);
    free_image(&expected);
}

void model_check_in(ashlar_context *context, const model_move *move, model_path path)
{
    const ashlar_type *type = make_type(move->type);
    trial t = {path, random_image(make_place(context, type, &move->from, &move->to), 1),
               random_image(make_place(context, type, &move->to, &move->from), 2),
               test_random_bytes(type->size_bytes, 5)};
    OK(ash_run_now(context, write_image, &t.from));
    OK(ash_run_now(context, write_image, &t.to));
    t.from.place.shard->copies_fresh = t.to.place.shard->copies_fresh = false;
    OK(ash_run_now(context, run_trial, &t));
    if (path != MODEL_REFRESH)
        model_cells(&t);
    compare(&t, move);
    free_image(&t.from);
    free_image(&t.to);
    free(t.value);
    ash_resource_release(&t.from.place.store->resource);
    ash_resource_release(&t.to.place.store->resource);
    ashlar_type_release(type);
}

uint64_t model_programs(ashlar_context *context)
{
    ashlar_device_stats stats = {.struct_size = sizeof stats};
    OK(ashlar_device_get_stats(context, 0, &stats));
    return stats.programs_built + stats.programs_loaded;
}

uint64_t model_check(const model_move *move, model_path path, bool loops)
{
    ashlar_context *context = test_context(
        ASHLAR_PARAMS(ashlar_context_params, .max_alloc_bytes = move->max_alloc_bytes));
    /* A CPU's tiles can pass a GPU's local memory. */
    test_pose_as_cpu(context, loops && context->devices->info.kind != ASHLAR_DEVICE_GPU);
    model_check_in(context, move, path);
    uint64_t programs = model_programs(context);
    ashlar_context_release(context);
    return programs;
}
