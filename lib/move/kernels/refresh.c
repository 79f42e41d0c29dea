/* Bringing up to date the copies of cells that a layout keeps in its tiles' halos. */
#include "lib/array/operand.h"
#include "lib/codegen/template.h"
#include "lib/move/device_copy.h"
#include "lib/move/kernels/paths.h"

#include <inttypes.h>
#include <string.h>

/* The most cells that an item has in flight, and the most bytes. */
#define BATCH_CELLS 2
#define BATCH_BYTES 64

static const char refresh_source[] = {
#include "lib/move/kernels/refresh.inc"
};

/* The key comes first, and has no padding. */
typedef struct refresh {
    struct {
        ash_form form;
        int64_t edge[ASHLAR_MAX_RANK];
        int64_t order[ASHLAR_MAX_RANK];
    } key;
    ash_operand operand;
    uint64_t halo_cells;
    uint64_t batch_cells;
    uint64_t tile_items;
} refresh;

static void emit(ashlar_text *source, const void *user)
{
    const refresh *work = user;
    const ashlar_layout_plan *plan = &work->operand.place.shard->layout->plan;
    int rank = plan->shape.rank;
    ash_operand_emit(source, "a", &work->operand);
    ash_template terms = {.rank = rank};
    ash_template_number(&terms, "rank", rank);
    ash_template_set(&terms, "edges", ash_format(rank, plan->tile, ", ").text);
    ash_template_set(&terms, "halos", ash_format(rank, plan->halo, ", ").text);
    ash_template_set(&terms, "order", ash_format(rank, work->key.order, ", ").text);
    ash_template_number(&terms, "halo_cells", (int64_t)work->halo_cells);
    ash_template_number(&terms, "batch", (int64_t)work->batch_cells);
    ash_template_number(&terms, "tile_items", (int64_t)work->tile_items);
    ash_template_list(&terms, "cell", "cell[$i]");
    ash_template_list(&terms, "nearest", "nearest[$i]");
    ash_template_list(&terms, "offset", "offset[$i]");
    ash_template_emit(&terms, refresh_source, source);
    ash_template_clear(&terms);
}

static ashlar_status describe(refresh *work, const ash_place *place)
{
    const ashlar_layout_plan *plan = &place->shard->layout->plan;
    uint64_t stored_cells = 1;
    for (int axis = 0; axis < plan->shape.rank; axis++) {
        uint64_t width = (uint64_t)plan->tile[axis] + 2 * (uint64_t)plan->halo[axis];
        if (!ash_multiply(stored_cells, width, &stored_cells) || stored_cells > ASH_MAX_ITEMS)
            return ASH_FAIL(ASHLAR_ERROR_UNSUPPORTED,
                            "a tile of '%s' has more than %" PRIu64 " cells with its halo",
                            place->shard->layout->spec, ASH_MAX_ITEMS);
        work->key.edge[axis] = plan->tile[axis];
        work->key.order[axis] = plan->order[axis];
    }
    work->halo_cells = stored_cells - ash_cell_count(plan->shape.rank, plan->tile);
    work->batch_cells = ASH_MAX(ASH_MIN(BATCH_BYTES / plan->element_bytes, BATCH_CELLS), 1);
    work->tile_items = ash_round_up(work->halo_cells, work->batch_cells) / work->batch_cells;
    ash_operand_init(&work->operand, place, ASHLAR_UPDATE, &(ash_storage_needs){.raw = true});
    work->operand.form.route = (ash_route){.copies = true};
    work->key.form = work->operand.form;
    return ASHLAR_OK;
}

static ashlar_status refresh_tiles(ash_run *run, const ash_place *place, uint64_t tiles)
{
    refresh work = {0};
    ASH_TRY(describe(&work, place));
    ash_kernel *kernel = NULL;
    ash_kernel_request request = {"refresh", &work.key, sizeof work.key, NULL, emit, &work};
    ASH_TRY(ash_kernel_get(place->shard->device, &request, &kernel));
    size_t rank = (size_t)place->view.shape.rank;
    cl_ulong sizes[2 + ASHLAR_MAX_RANK] = {0};
    memcpy(sizes + 2, place->view.shape.extent, rank * sizeof *sizes);
    for (; sizes[0] < tiles; sizes[0] += sizes[1]) {
        sizes[1] = ASH_MIN(tiles - sizes[0], ASH_MAX_ITEMS / work.tile_items);
        ash_args args;
        ash_args_init(&args);
        ash_operand_args(&work.operand, &args);
        ash_args_value(&args, sizes, (2 + rank) * sizeof *sizes);
        ash_range range = ash_range_of_items(kernel, (size_t)(sizes[1] * work.tile_items));
        ASH_TRY(ash_enqueue_kernel(run, kernel, &args, &range));
    }
    return ASHLAR_OK;
}

ashlar_status ash_refresh_copies(ash_run *run, ash_store *store, ash_shard *shard)
{
    const ashlar_layout_plan *plan = &shard->layout->plan;
    if (!shard->copies_fresh && shard->layout->near_code) {
        uint64_t tiles = 1;
        for (int axis = 0; axis < plan->shape.rank; axis++)
            tiles *= (uint64_t)ash_ceil_divide(plan->shape.extent[axis], plan->tile[axis]);
        if (tiles > 1)
            ASH_TRY(refresh_tiles(run, &(ash_place){store, shard, ash_view_whole(&plan->shape)},
                                  tiles));
    }
    shard->copies_fresh = true;
    return ASHLAR_OK;
}
