/* Copies between devices in two halves, so that kernels enqueued in between overlap them. */
#include "lib/move/exchange.h"

#include "lib/base/box.h"
#include "lib/base/number.h"
#include "lib/move/copy.h"
#include "lib/move/peer_copy.h"
#include "lib/move/pipeline.h"
#include "lib/move/staging.h"

#include <stdlib.h>

/* The memory that an exchange holds. Parcels beyond it are copied in the second half. */
#define MAX_HELD_BYTES ((uint64_t)48 << 20)

/* The cells that one shard gives to one place. */
typedef struct parcel {
    ash_place to;
    ash_place from;
    char *host; /* NULL unless they wait on the host between the halves */
    ash_mark *mark;
    STAILQ_ENTRY(parcel) link;
    ash_peer_copy direct;
} parcel;

struct ash_exchange {
    STAILQ_HEAD(, parcel) parcels;
};

static parcel *first_parcel(const ash_exchange *exchange)
{
    return exchange ? STAILQ_FIRST(&exchange->parcels) : NULL;
}

ashlar_status ash_exchange_add(ash_exchange **exchange, const ash_place *to, const ash_part *from)
{
    if (!*exchange) {
        if (!(*exchange = calloc(1, sizeof **exchange)))
            return ASH_FAIL_MEMORY();
        STAILQ_INIT(&(*exchange)->parcels);
    }
    const ash_store *store = from->store;
    for (ash_shard *shard = NULL; (shard = ash_next_holder(store, shard, store->sources));) {
        ashlar_box box;
        ash_place source;
        if (!ash_part_owned(from, shard, &box, &source))
            continue;
        parcel *added = malloc(sizeof *added);
        if (!added)
            return ASH_FAIL_MEMORY();
        *added = (parcel){ash_place_crop(to, &box), source};
        STAILQ_INSERT_TAIL(&(*exchange)->parcels, added, link);
    }
    return ASHLAR_OK;
}

static uint64_t bytes_of(const ash_place *place)
{
    return ash_cell_count(place->view.shape.rank, place->view.shape.extent) *
           place->shard->element_bytes;
}

/* A CPU's cores copy and compute, and in a lane of its own a halo may wait behind the interior. */
static ash_lane lane_of(const ash_place *packed, ash_direction direction)
{
    return packed->shard->device->quirks.transfers_on_cores
               ? ASH_LANE_MAIN
               : ash_transfer_lane(packed->store, direction);
}

/* Starts a transfer through a scratch array, unless the device has no room for one. */
static ashlar_status send_staged(ash_run *run, ash_direction direction, const ash_place *place,
                                 char *host, ash_mark **mark, bool *sent)
{
    ash_device *device = place->shard->device;
    *sent = false;
    if (bytes_of(place) > ash_scratch_available_bytes(device, 1))
        return ASHLAR_OK;
    ash_place scratch = {0};
    ashlar_status status =
        ash_scratch_create(device, place->store->type, &place->view.shape, &scratch);
    if (status != ASHLAR_OK)
        return status == ASHLAR_ERROR_MEMORY ? ASHLAR_OK : status;
    *sent = true;
    status =
        ash_send_packed(run, lane_of(&scratch, direction), direction, place, &scratch, host, mark);
    ash_scratch_release(&scratch);
    return status;
}

static ashlar_status start_download(ash_run *run, parcel *cells, bool packed)
{
    if (!(cells->host = malloc((size_t)bytes_of(&cells->from))))
        return ASH_FAIL_MEMORY();
    if (packed)
        return ash_send_packed(run, lane_of(&cells->from, ASH_DOWN), ASH_DOWN, &cells->from, NULL,
                               cells->host, &cells->mark);
    bool sent = false;
    ASH_TRY(send_staged(run, ASH_DOWN, &cells->from, cells->host, &cells->mark, &sent));
    if (!sent) {
        free(cells->host);
        cells->host = NULL;
    }
    return ASHLAR_OK;
}

/* A packed source gives the order of the axes, so that it needs no kernel. */
static ashlar_status start_parcel(ash_run *run, parcel *cells)
{
    int order[ASHLAR_MAX_RANK];
    ash_place stored = cells->from;
    ash_place_order(&stored, order);
    ash_place_permute(&stored, order);
    bool packed = ash_place_is_packed(&stored, &(uint64_t){0});
    if (packed) {
        cells->from = stored;
        ash_place_permute(&cells->to, order);
    }
    if (stored.shard->device->info.cl_context == cells->to.shard->device->info.cl_context)
        return ash_peer_copy_start(run, &cells->from, &cells->direct);
    return start_download(run, cells, packed);
}

ashlar_status ash_exchange_start(ash_run *run, ash_exchange *exchange)
{
    uint64_t held_bytes = 0;
    for (parcel *cells = first_parcel(exchange); cells; cells = STAILQ_NEXT(cells, link)) {
        const ash_shard *source = cells->from.shard;
        if (ash_shard_detached(source) || source->device == cells->to.shard->device ||
            held_bytes + bytes_of(&cells->from) > MAX_HELD_BYTES)
            continue;
        held_bytes += bytes_of(&cells->from);
        ASH_TRY(start_parcel(run, cells));
    }
    return ASHLAR_OK;
}

/* Even a packed place is staged: a transfer on its own block would wait for the kernels on that. */
ashlar_status ash_exchange_move(ash_run *run, ash_direction direction, const ash_place *place,
                                char *host, ash_mark **mark)
{
    bool sent = false;
    if (!ash_shard_detached(place->shard))
        ASH_TRY(send_staged(run, direction, place, host, mark, &sent));
    if (sent)
        return ASHLAR_OK;
    ash_host_region region = ash_host_region_packed(place->store->type, &place->view.shape, host);
    return ash_transfer(run, direction, place, &region);
}

static ashlar_status deliver(ash_run *run, parcel *cells)
{
    const ash_shard *source = cells->from.shard;
    char *host = cells->host;
    uint64_t first = 0;
    bool done = false;
    if (cells->direct.packed)
        ASH_TRY(ash_peer_copy_finish(run, &cells->direct, lane_of(&cells->to, ASH_UP), &cells->to,
                                     &done));
    if (done)
        return ASHLAR_OK;
    if (source->ghost && ash_place_is_packed(&cells->from, &first))
        host = source->segments[0]->host + first * source->element_bytes;
    if (!host)
        return ash_copy_place(run, &cells->to, &cells->from);
    ASH_TRY(ash_mark_wait(cells->mark));
    ash_mark_release(cells->mark);
    cells->mark = NULL;
    return ash_exchange_move(run, ASH_UP, &cells->to, host, &cells->mark);
}

ashlar_status ash_exchange_finish(ash_run *run, ash_exchange *exchange)
{
    for (parcel *cells = first_parcel(exchange); cells; cells = STAILQ_NEXT(cells, link))
        ASH_TRY(deliver(run, cells));
    return ASHLAR_OK;
}

void ash_exchange_release(ash_exchange *exchange)
{
    for (parcel *cells = first_parcel(exchange), *next = NULL; cells; cells = next) {
        next = STAILQ_NEXT(cells, link);
        /* The run's fence reports a failure here, and the thread's message stays as it is. */
        if (cells->mark)
            clWaitForEvents(1, &cells->mark->event);
        ash_mark_release(cells->mark);
        ash_peer_copy_release(&cells->direct);
        free(cells->host);
        free(cells);
    }
    free(exchange);
}
