/* Copies and fills that the driver can make by itself, with nothing to compile. */
#include "lib/base/number.h"
#include "lib/move/kernels/paths.h"
#include "lib/pool/command.h"

#include <string.h>

#define MAX_PATTERN_BYTES 128
/* Drivers copy a rectangle row by row, so many short rows are a kernel's work. */
#define SHORT_ROW_BYTES 256
#define MAX_SHORT_ROWS 4096

/* Rows of bytes in one block, as clEnqueueCopyBufferRect describes them. */
typedef struct rows {
    ashlar_block *block;
    size_t offset_bytes;
    size_t pitch_bytes[3]; /* the first is 1; the others are 0 past the rectangle's rank */
} rows;

typedef struct rectangle {
    int rank;
    size_t region[3];
    rows to;
    rows from;
    const void *pattern; /* for a fill, whose rank is 1 */
    size_t pattern_bytes;
} rectangle;

static cl_int enqueue_rectangle(const ash_slot *slot, void *user)
{
    const rectangle *area = user;
    const rows *to = &area->to, *from = &area->from;
    if (area->pattern)
        return clEnqueueFillBuffer(slot->queue, to->block->buffer, area->pattern,
                                   area->pattern_bytes, to->offset_bytes, area->region[0],
                                   slot->wait_count, slot->waits, slot->event);
    if (area->rank == 1)
        return clEnqueueCopyBuffer(slot->queue, from->block->buffer, to->block->buffer,
                                   from->offset_bytes, to->offset_bytes, area->region[0],
                                   slot->wait_count, slot->waits, slot->event);
    return clEnqueueCopyBufferRect(slot->queue, from->block->buffer, to->block->buffer,
                                   (size_t[3]){from->offset_bytes}, (size_t[3]){to->offset_bytes},
                                   area->region, from->pitch_bytes[1], from->pitch_bytes[2],
                                   to->pitch_bytes[1], to->pitch_bytes[2], slot->wait_count,
                                   slot->waits, slot->event);
}

static ashlar_status enqueue(ash_run *run, rectangle *area)
{
    ash_block_use uses[] = {{area->to.block, true}, {area->from.block, false}};
    const char *copy = area->rank == 1 ? "clEnqueueCopyBuffer" : "clEnqueueCopyBufferRect";
    ash_command command = {.call = area->pattern ? "clEnqueueFillBuffer" : copy,
                           .device = area->to.block->device,
                           .lane = ASH_LANE_MAIN,
                           .uses = uses,
                           .use_count = area->pattern ? 1 : 2,
                           .enqueue = enqueue_rectangle,
                           .user = area};
    return ash_enqueue(run, &command, NULL);
}

/* Whether all of a place's storage may be overwritten. A caller's padding is the caller's. */
static bool owns_storage(const ash_place *place)
{
    const ashlar_layout_plan *plan = &place->shard->layout->plan;
    return ash_place_is_whole(place) && !(plan->traits & ASHLAR_LAYOUT_SPARSE) &&
           (!place->store->foreign || plan->cells == ash_place_cells(place));
}

static bool same_storage(const ash_place *a, const ash_place *b)
{
    const ashlar_layout *first = a->shard->layout, *second = b->shard->layout;
    const ashlar_layout_plan *plan = &first->plan;
    return first->digest == second->digest && plan->cells == second->plan.cells && !plan->table &&
           !memcmp(plan->values, second->plan.values,
                   (size_t)plan->value_count * sizeof *plan->values) &&
           a->shard->segment_count == b->shard->segment_count &&
           ash_shard_segment_cells(a->shard, 0) == ash_shard_segment_cells(b->shard, 0) &&
           (!first->field_group || a->store->type->digest == b->store->type->digest);
}

/* Copies each segment from its like, or with no `from` fills it with the area's pattern. */
static ashlar_status move_segments(ash_run *run, ash_shard *to, const ash_shard *from,
                                   rectangle *area)
{
    for (int segment = 0; segment < to->segment_count; segment++) {
        uint64_t group = ASH_MAX(ash_shard_field_group(to, segment), 1);
        uint64_t cells = ash_round_up(ash_shard_segment_cells(to, segment), group);
        area->region[0] = (size_t)(cells * to->element_bytes);
        area->to.block = to->segments[segment];
        area->from.block = from ? from->segments[segment] : NULL;
        ASH_TRY(enqueue(run, area));
    }
    to->copies_fresh = !from || from->copies_fresh;
    return ASHLAR_OK;
}

/* Finds a place's first byte and its pitch along each axis, if it is strided within one block. */
static bool find_pitches(const ash_place *place, rows *start, int64_t *pitch_bytes)
{
    const ash_shard *shard = place->shard;
    const ashlar_shape *shape = &place->view.shape;
    if (!(shard->layout->plan.traits & ASHLAR_LAYOUT_STRIDED) || shard->layout->field_group)
        return false;
    int64_t cell[ASHLAR_MAX_RANK] = {0};
    uint64_t first = ash_place_index(place, cell), last = first;
    for (int axis = 0; axis < shape->rank; axis++) {
        cell[axis] = shape->extent[axis] > 1;
        int64_t stride = (int64_t)(ash_place_index(place, cell) - first);
        cell[axis] = 0;
        if (stride < 0)
            return false;
        last += (uint64_t)(stride * (shape->extent[axis] - 1));
        pitch_bytes[axis] = stride * (int64_t)shard->element_bytes;
    }
    start->block = shard->segments[first >> shard->segment_shift];
    start->offset_bytes = (size_t)ash_shard_offset(shard, first, 0, shard->element_bytes);
    start->pitch_bytes[0] = 1;
    return first >> shard->segment_shift == last >> shard->segment_shift;
}

/* Adds an axis that is slower than the rectangle's, if the rules for pitches allow it. */
static bool add_axis(rectangle *area, size_t extent, size_t to_bytes, size_t from_bytes)
{
    int last = area->rank - 1;
    size_t to_pitch = area->to.pitch_bytes[last], from_pitch = area->from.pitch_bytes[last];
    size_t count = area->region[last];
    if (to_bytes == to_pitch * count && from_bytes == from_pitch * count) {
        area->region[last] *= extent;
        return true;
    }
    if (area->rank == 3 || to_bytes < to_pitch * count || from_bytes < from_pitch * count ||
        to_bytes % to_pitch || from_bytes % from_pitch)
        return false;
    area->region[area->rank] = extent;
    area->to.pitch_bytes[area->rank] = to_bytes;
    area->from.pitch_bytes[area->rank++] = from_bytes;
    return true;
}

static bool find_rectangle(const ash_place *to, const ash_place *from, rectangle *area)
{
    const ashlar_shape *shape = &to->view.shape;
    int64_t to_bytes[ASHLAR_MAX_RANK], from_bytes[ASHLAR_MAX_RANK];
    if (!find_pitches(to, &area->to, to_bytes) || !find_pitches(from, &area->from, from_bytes))
        return false;
    area->region[0] = to->shard->element_bytes;
    area->region[1] = area->region[2] = 1;
    for (;;) {
        int next = -1;
        for (int axis = 0; axis < shape->rank; axis++)
            if (to_bytes[axis] && (next < 0 || to_bytes[axis] < to_bytes[next]))
                next = axis;
        if (next < 0)
            return true;
        if (!add_axis(area, (size_t)shape->extent[next], (size_t)to_bytes[next],
                      (size_t)from_bytes[next]))
            return false;
        to_bytes[next] = 0;
    }
}

/* Within one buffer, drivers refuse rectangles that merely interleave. */
static bool suits_driver(const rectangle *area)
{
    return area->rank == 1 || (area->to.block != area->from.block &&
                               (area->region[0] >= SHORT_ROW_BYTES ||
                                area->region[1] * area->region[2] <= MAX_SHORT_ROWS));
}

ashlar_status ash_driver_copy(ash_run *run, const ash_place *to, const ash_place *from, bool *done)
{
    rectangle area = {.rank = 1};
    *done = owns_storage(to) && ash_place_is_whole(from) && same_storage(to, from);
    if (*done)
        return move_segments(run, to->shard, from->shard, &area);
    *done = find_rectangle(to, from, &area) && suits_driver(&area);
    return *done ? enqueue(run, &area) : ASHLAR_OK;
}

/* The shortest pattern that drivers take and that repeats to give the element; 0 if none does. */
static size_t find_pattern_bytes(const char *value, size_t element_bytes)
{
    for (size_t bytes = 1; bytes <= MAX_PATTERN_BYTES && element_bytes % bytes == 0; bytes *= 2)
        if (!memcmp(value, value + bytes, element_bytes - bytes))
            return bytes;
    return 0;
}

ashlar_status ash_driver_fill(ash_run *run, const ash_place *to, const void *value, bool *done)
{
    size_t pattern_bytes = find_pattern_bytes(value, to->shard->element_bytes);
    rectangle area = {.rank = 1, .pattern = value, .pattern_bytes = pattern_bytes};
    if (pattern_bytes == 0 || (pattern_bytes > 1 && to->shard->layout->field_group))
        return ASHLAR_OK;
    *done = owns_storage(to);
    if (*done)
        return move_segments(run, to->shard, NULL, &area);
    *done = find_rectangle(to, to, &area) && area.rank == 1;
    return *done ? enqueue(run, &area) : ASHLAR_OK;
}
