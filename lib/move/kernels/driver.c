/* Copies and fills that the driver can make by itself, with nothing to compile. */
#include "lib/base/number.h"
#include "lib/move/kernels/paths.h"
#include "lib/pool/command.h"

#include <string.h>

#define MAX_PATTERN_BYTES 128
/* NVIDIA's clEnqueueFillBuffer never returns from some fills of this size or more. */
#define MAX_FILLED_BYTES ((uint64_t)1 << 31)

/* A range of bytes to copy or fill. Rectangles are a kernel's work: drivers take them row by row,
 * and PoCL 3.1 crashes on those of pooled blocks. */
typedef struct byte_range {
    size_t bytes;
    ashlar_block *to;
    size_t to_offset_bytes;
    ashlar_block *from;
    size_t from_offset_bytes;
    const void *pattern; /* for a fill */
    size_t pattern_bytes;
} byte_range;

static cl_int enqueue_byte_range(const ash_slot *slot, void *user)
{
    const byte_range *range = user;
    if (range->pattern)
        return clEnqueueFillBuffer(slot->queue, range->to->buffer, range->pattern,
                                   range->pattern_bytes, range->to_offset_bytes, range->bytes,
                                   slot->wait_count, slot->waits, slot->event);
    return clEnqueueCopyBuffer(slot->queue, range->from->buffer, range->to->buffer,
                               range->from_offset_bytes, range->to_offset_bytes, range->bytes,
                               slot->wait_count, slot->waits, slot->event);
}

static ashlar_status enqueue(ash_run *run, byte_range *range)
{
    ash_block_use uses[] = {{range->to, true}, {range->from, false}};
    ash_command command = {.call = range->pattern ? "clEnqueueFillBuffer" : "clEnqueueCopyBuffer",
                           .device = range->to->device,
                           .lane = ASH_LANE_MAIN,
                           .uses = uses,
                           .use_count = range->pattern ? 1 : 2,
                           .enqueue = enqueue_byte_range,
                           .user = range};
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

/* Copies each segment from its like, or with no `from` fills it with the range's pattern. */
static ashlar_status move_segments(ash_run *run, ash_shard *to, const ash_shard *from,
                                   byte_range *range)
{
    for (int segment = 0; segment < to->segment_count; segment++) {
        uint64_t group = ASH_MAX(ash_shard_field_group(to, segment), 1);
        uint64_t cells = ash_round_up(ash_shard_segment_cells(to, segment), group);
        range->bytes = (size_t)(cells * to->element_bytes);
        range->to = to->segments[segment];
        range->from = from ? from->segments[segment] : NULL;
        ASH_TRY(enqueue(run, range));
    }
    to->copies_fresh = !from || from->copies_fresh;
    return ASHLAR_OK;
}

/* The cells of storage between a place's neighbours along an axis; 0 if there are none. */
static int64_t find_stride(const ash_place *place, int axis)
{
    int64_t cell[ASHLAR_MAX_RANK] = {0};
    uint64_t first = ash_place_index(place, cell);
    cell[axis] = place->view.shape.extent[axis] > 1;
    return (int64_t)(ash_place_index(place, cell) - first);
}

/* Finds a place's bytes, if they are one range of one block. */
static bool find_range(const ash_place *place, ashlar_block **block, size_t *offset_bytes)
{
    const ash_shard *shard = place->shard;
    if (!(shard->layout->plan.traits & ASHLAR_LAYOUT_STRIDED) || shard->layout->field_group)
        return false;
    uint64_t first = ash_place_index(place, (int64_t[ASHLAR_MAX_RANK]){0}), last = first;
    for (int axis = 0; axis < place->view.shape.rank; axis++) {
        int64_t stride = find_stride(place, axis);
        if (stride < 0)
            return false;
        last += (uint64_t)(stride * (place->view.shape.extent[axis] - 1));
    }
    *block = shard->segments[first >> shard->segment_shift];
    *offset_bytes = (size_t)ash_shard_offset(shard, first, 0, shard->element_bytes);
    return last - first + 1 == ash_place_cells(place) &&
           first >> shard->segment_shift == last >> shard->segment_shift;
}

ashlar_status ash_driver_copy(ash_run *run, const ash_place *to, const ash_place *from, bool *done)
{
    byte_range range = {(size_t)(ash_place_cells(to) * to->shard->element_bytes)};
    *done = owns_storage(to) && ash_place_is_whole(from) && same_storage(to, from);
    if (*done)
        return move_segments(run, to->shard, from->shard, &range);
    *done = find_range(to, &range.to, &range.to_offset_bytes) &&
            find_range(from, &range.from, &range.from_offset_bytes);
    for (int axis = 0; axis < to->view.shape.rank && *done; axis++)
        *done = find_stride(to, axis) == find_stride(from, axis);
    return *done ? enqueue(run, &range) : ASHLAR_OK;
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
    byte_range range = {.bytes = (size_t)(ash_place_cells(to) * to->shard->element_bytes),
                        .pattern = value,
                        .pattern_bytes = pattern_bytes};
    if (pattern_bytes == 0 || (pattern_bytes > 1 && to->shard->layout->field_group) ||
        to->shard->segments[0]->bytes >= MAX_FILLED_BYTES)
        return ASHLAR_OK;
    *done = owns_storage(to);
    if (*done)
        return move_segments(run, to->shard, NULL, &range);
    *done = find_range(to, &range.to, &range.to_offset_bytes);
    return *done ? enqueue(run, &range) : ASHLAR_OK;
}
