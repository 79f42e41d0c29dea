/* Transfers in pieces, so that the host's copying, the link and the device's conversion overlap. */
#include "lib/move/pipeline.h"

#include "lib/base/box.h"
#include "lib/base/number.h"
#include "lib/move/device_copy.h"
#include "lib/move/host_copy.h"
#include "lib/move/rectangle.h"
#include "lib/move/staging.h"
#include "lib/pool/command.h"

#include <stdlib.h>
#include <string.h>

#define SLOTS 5
#define SCRATCHES 2
/* Shorter stretches of pinned memory are gathered, rather than given a command each. */
#define MIN_DIRECT_BYTES ((uint64_t)256 << 10)
/* With less room than this on the device, the commands would take longer than a mapping. */
#define MIN_SCRATCH_BYTES ((uint64_t)4 << 10)

/* Enqueues a command for each segment of a packed place, and keeps the last one's mark. */
static ashlar_status send_segments(ash_run *run, ash_lane lane, ash_direction direction,
                                   const ash_place *place, char *host, ash_mark **mark)
{
    const ash_shard *shard = place->shard;
    uint64_t index = ash_view_index(&place->view, shard, (int64_t[ASHLAR_MAX_RANK]){0});
    uint64_t end = index + ash_cell_count(place->view.shape.rank, place->view.shape.extent);
    while (index < end) {
        uint64_t segment = index >> shard->segment_shift;
        uint64_t cells = ASH_MIN(end, (segment + 1) << shard->segment_shift) - index;
        uint64_t at = ash_shard_offset(shard, index, 0, shard->element_bytes);
        size_t bytes = (size_t)(cells * shard->element_bytes);
        ash_mark_release(*mark);
        *mark = NULL;
        ASH_TRY(direction == ASH_UP
                    ? ash_block_write(run, lane, shard->segments[segment], at, bytes, host, mark)
                    : ash_block_read(run, lane, shard->segments[segment], at, bytes, host, mark));
        index += cells;
        host += bytes;
    }
    return ASHLAR_OK;
}

ashlar_status ash_send_packed(ash_run *run, ash_lane lane, ash_direction direction,
                              const ash_place *place, const ash_place *scratch, char *host,
                              ash_mark **mark)
{
    const ash_place *packed = scratch ? scratch : place;
    cl_command_queue queue = NULL;
    ASH_TRY(ash_run_lane(run, packed->shard->device, lane, &queue));
    if (scratch && direction == ASH_DOWN)
        ASH_TRY(ash_device_copy(run, scratch, place));
    ashlar_status status = send_segments(run, lane, direction, packed, host, mark);
    if (status == ASHLAR_OK && scratch && direction == ASH_UP)
        status = ash_device_copy(run, place, scratch);
    if (status != ASHLAR_OK)
        clFinish(queue);
    return status;
}

/* One piece on its way. */
typedef struct slot {
    char *buffer; /* NULL where the driver takes the region's own memory */
    ash_host_copy copy;
    ash_mark *mark;
} slot;

typedef struct pipeline {
    ash_run *run;
    ash_direction direction;
    ash_place place; /* both with their axes in the order in which cells travel */
    ash_host_region region;
    ash_cut cut;
    ash_staging *staging;
    char *heap;
    ashlar_block *chunks[SLOTS];
    int chunk_count;
    ash_place scratches[SCRATCHES];
    uint64_t scratch_count;
    slot slots[SLOTS];
    uint64_t slot_count;
} pipeline;

static void copy_on_host(pipeline *self, uint64_t piece)
{
    slot *at = &self->slots[piece % self->slot_count];
    if (!at->buffer)
        return;
    ashlar_box box = ash_cut_piece(&self->cut, piece);
    ash_host_region theirs = ash_host_region_crop(&self->region, &box);
    ash_host_region ours = ash_host_region_packed(theirs.type, &theirs.view.shape, at->buffer);
    bool up = self->direction == ASH_UP;
    ash_host_copy_start(&self->staging->copy_threads, &at->copy, up ? &ours : &theirs,
                        up ? &theirs : &ours);
}

static ashlar_status send(pipeline *self, uint64_t piece)
{
    slot *at = &self->slots[piece % self->slot_count];
    ashlar_box box = ash_cut_piece(&self->cut, piece);
    ash_place place = ash_place_crop(&self->place, &box);
    char *host = at->buffer ? at->buffer : ash_host_region_crop(&self->region, &box).first;
    if (!self->scratch_count)
        return ash_send_packed(self->run, ash_transfer_lane(place.store, self->direction),
                               self->direction, &place, NULL, host, &at->mark);
    memset(box.origin, 0, sizeof box.origin);
    ash_place scratch = ash_place_crop(&self->scratches[piece % self->scratch_count], &box);
    return ash_send_packed(self->run, ash_transfer_lane(scratch.store, self->direction),
                           self->direction, &place, &scratch, host, &at->mark);
}

/* Waits for whatever a slot is doing. */
static ashlar_status settle(pipeline *self, uint64_t piece)
{
    slot *at = &self->slots[piece % self->slot_count];
    ash_copy_threads_wait(&self->staging->copy_threads, &at->copy.task);
    ashlar_status status = ash_mark_wait(at->mark);
    ash_mark_release(at->mark);
    at->mark = NULL;
    return status;
}

static ashlar_status advance(pipeline *self, uint64_t piece, bool on_host)
{
    ASH_TRY(settle(self, piece));
    if (!on_host)
        return send(self, piece);
    copy_on_host(self, piece);
    return ASHLAR_OK;
}

/* Half of the slots are with the host's threads while the others are with the device. */
static ashlar_status turn(pipeline *self)
{
    bool up = self->direction == ASH_UP;
    uint64_t lag = self->slot_count / 2;
    for (uint64_t piece = 0; piece < self->cut.count + lag; piece++) {
        if (piece < self->cut.count)
            ASH_TRY(advance(self, piece, up));
        if (piece >= lag)
            ASH_TRY(advance(self, piece - lag, !up));
    }
    return ASHLAR_OK;
}

/* The host is slow to reorder axes, but for a small transfer it is faster than a kernel's build. */
static void choose_order(pipeline *self, bool small)
{
    int order[ASHLAR_MAX_RANK];
    uint64_t first = 0;
    ash_place stored = self->place;
    ash_place_order(&stored, order);
    ash_place_permute(&stored, order);
    if (!small || !ash_place_is_packed(&stored, &first))
        ash_host_region_order(&self->region, order);
    /* Axes of one cell stay where they are, so that a box remains a box for the kernels. */
    const ashlar_shape *shape = &self->place.view.shape;
    int settled[ASHLAR_MAX_RANK];
    for (int axis = shape->rank - 1, next = axis; axis >= 0; axis--)
        settled[axis] = shape->extent[axis] > 1 ? order[next--] : axis;
    ash_place_permute(&self->place, settled);
    ash_host_region_permute(&self->region, settled);
}

/* Cuts the transfer into pieces that fit scratch arrays, and makes those. */
static ashlar_status make_scratches(pipeline *self, uint64_t piece_bytes, bool *fits)
{
    ash_device *device = self->place.shard->device;
    const ashlar_type *type = self->region.type;
    uint64_t least_bytes = ASH_MIN(piece_bytes, ASH_MAX(MIN_SCRATCH_BYTES, type->size_bytes));
    piece_bytes = ASH_MIN(piece_bytes, ash_scratch_available_bytes(device, SCRATCHES));
    *fits = piece_bytes >= ASH_MIN(least_bytes, device->info.max_alloc_bytes);
    if (!*fits)
        return ASHLAR_OK;
    self->cut = ash_cut_shape(&self->region.view.shape, piece_bytes / type->size_bytes);
    ashlar_status status = ASHLAR_OK;
    while (status == ASHLAR_OK && self->scratch_count < ASH_MIN(self->cut.count, SCRATCHES)) {
        status = ash_scratch_create(device, type, &self->cut.piece,
                                    &self->scratches[self->scratch_count]);
        self->scratch_count += status == ASHLAR_OK;
    }
    *fits = self->scratch_count > 0;
    return status == ASHLAR_ERROR_MEMORY ? ASHLAR_OK : status;
}

static ashlar_status make_buffers(pipeline *self, bool small)
{
    if (small) {
        self->slot_count = 1;
        self->slots[0].buffer = self->heap = malloc((size_t)ash_host_region_bytes(&self->region));
        return self->heap ? ASHLAR_OK : ASH_FAIL_MEMORY();
    }
    ASH_TRY(ash_chunks_take(self->staging, self->place.shard->device,
                            (int)ASH_MIN(self->cut.count, SLOTS), self->chunks,
                            &self->chunk_count));
    self->slot_count = (uint64_t)self->chunk_count;
    for (int i = 0; i < self->chunk_count; i++)
        self->slots[i].buffer = self->chunks[i]->host;
    return ASHLAR_OK;
}

static ashlar_status set_up_and_turn(pipeline *self, bool *fits)
{
    uint64_t bytes = ash_host_region_bytes(&self->region);
    bool small = bytes < ASH_SMALL_TRANSFER_BYTES;
    choose_order(self, small);
    uint64_t packed_bytes = ash_host_region_packed_bytes(&self->region);
    bool direct = (packed_bytes == bytes && (small || self->region.pinned)) ||
                  (packed_bytes >= MIN_DIRECT_BYTES && self->region.pinned);
    if (!direct && !small) {
        ASH_TRY(
            ash_rectangle_transfer(self->run, self->direction, &self->place, &self->region, fits));
        if (*fits)
            return ASHLAR_OK;
    }
    uint64_t piece_bytes = direct ? packed_bytes : ASH_MIN(bytes, ASH_CHUNK_BYTES);
    uint64_t first = 0;
    *fits = ash_place_is_packed(&self->place, &first);
    if (*fits)
        self->cut =
            ash_cut_shape(&self->region.view.shape, piece_bytes / self->region.type->size_bytes);
    else
        ASH_TRY(make_scratches(self, ASH_MIN(piece_bytes, ASH_CHUNK_BYTES), fits));
    if (!*fits)
        return ASHLAR_OK;
    if (!direct)
        ASH_TRY(make_buffers(self, small));
    return turn(self);
}

ashlar_status ash_pipeline_transfer(ash_run *run, ash_direction direction, const ash_place *place,
                                    const ash_host_region *region, bool *done)
{
    pipeline self = {run, direction, *place, *region, .slot_count = SLOTS};
    ASH_TRY(ash_staging_get(place->store->context, &self.staging));
    ash_error error = {0};
    ash_error_keep(&error, set_up_and_turn(&self, done));
    for (uint64_t i = 0; i < self.slot_count; i++)
        ash_error_keep(&error, settle(&self, i));
    for (uint64_t i = 0; i < self.scratch_count; i++)
        ash_scratch_release(&self.scratches[i]);
    ash_chunks_give(self.staging, self.chunks, self.chunk_count);
    free(self.heap);
    return ash_error_take(&error);
}
