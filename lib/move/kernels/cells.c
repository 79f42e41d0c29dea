/* The path that takes any move: a kernel compiled with the two layouts' own code. */
#include "lib/array/operand.h"
#include "lib/codegen/template.h"
#include "lib/move/kernels/paths.h"

#include <string.h>

#define LOOPED_ROW_CELLS 256
/* What a driver may add to arguments in aligning them. */
#define ARGUMENT_SLACK_BYTES 32

static const char cells_source[] = {
#include "lib/move/kernels/cells.inc"
};

/* One launch. The key comes first, and has no padding. */
typedef struct piece {
    struct {
        ash_form to;
        ash_form from;                  /* zeros for a fill */
        uint8_t order[ASHLAR_MAX_RANK]; /* the view's axes, the destination's slowest first */
    } key;
    uint32_t row_cells;
    uint32_t items;
    ash_operand to;
    ash_operand from;
    const ash_move *move;
    ash_args args;
} piece;

static void emit(ashlar_text *source, const void *user)
{
    const piece *launch = user;
    int rank = launch->to.place.view.shape.rank;
    ash_operand_emit(source, "to", &launch->to);
    if (launch->move->from)
        ash_operand_emit(source, "from", &launch->from);
    int64_t order[ASHLAR_MAX_RANK];
    for (int i = 0; i < rank; i++)
        order[i] = launch->key.order[i];
    ash_template terms = {.rank = rank};
    ash_template_flag(&terms, "fills", !launch->move->from);
    ash_template_number(&terms, "rank", rank);
    ash_template_number(&terms, "row_cells", launch->row_cells);
    ash_template_number(&terms, "fastest", launch->key.order[rank - 1]);
    ash_template_set(&terms, "order", ash_format(rank, order, ", ").text);
    ash_template_list(&terms, "cell", "cell[$i]");
    ash_template_emit(&terms, cells_source, source);
    ash_template_clear(&terms);
}

static void set_operand(ash_operand *operand, const ash_place *place, const ashlar_box *box,
                        ashlar_access access, bool narrow)
{
    ash_place cropped = {place->store, place->shard, ash_view_crop(&place->view, box)};
    ashlar_box whole = ash_box_whole(&cropped.view.shape);
    ash_operand_init(
        operand, &cropped, access,
        &(ash_storage_needs){.raw = true, .shifted = true, .touched = narrow ? &whole : NULL});
}

/* Sets up the launch for a box, and returns whether the device can take its arguments. */
static bool prepare(piece *launch, const ashlar_box *box, bool narrow)
{
    const ash_move *move = launch->move;
    int rank = move->to->view.shape.rank;
    ash_args *args = &launch->args;
    set_operand(&launch->to, move->to, box, ASHLAR_WRITE, narrow);
    if (move->from)
        set_operand(&launch->from, move->from, box, ASHLAR_READ, narrow);
    launch->key.to = launch->to.form;
    launch->key.from = launch->from.form;
    cl_uint extent[ASHLAR_MAX_RANK];
    launch->items = 1;
    for (int axis = 0; axis < rank; axis++) {
        extent[axis] = (cl_uint)box->extent[axis];
        launch->items *= (cl_uint)ash_ceil_divide(
            box->extent[axis], axis == launch->key.order[rank - 1] ? launch->row_cells : 1);
    }
    ash_args_init(args);
    ash_operand_args(&launch->to, args);
    if (move->from)
        ash_operand_args(&launch->from, args);
    else
        ash_args_value(args, &move->value, sizeof(cl_mem));
    ash_args_value(args, extent, (size_t)rank * sizeof *extent);
    ash_args_value(args, &launch->items, sizeof launch->items);
    size_t bytes = ARGUMENT_SLACK_BYTES;
    for (size_t i = 0; i < args->count; i++)
        bytes += args->items[i].bytes;
    return !args->overflowed && bytes <= move->to->shard->device->info.max_argument_bytes;
}

static ashlar_status enqueue(ash_run *run, piece *launch)
{
    ash_kernel *kernel = NULL;
    ash_kernel_request request = {"move_cells", &launch->key, sizeof launch->key,
                                  NULL,         emit,         launch};
    ASH_TRY(ash_kernel_get(launch->to.place.shard->device, &request, &kernel));
    ash_range range = ash_range_of_items(kernel, launch->items);
    return ash_enqueue_kernel(run, kernel, &launch->args, &range);
}

/* Halves a box until its cells and the segments that it touches fit one launch. */
static ashlar_status move_box(ash_run *run, piece *launch, const ashlar_box *box)
{
    int rank = launch->move->to->view.shape.rank;
    uint64_t cells = ash_cell_count(rank, box->extent);
    if (cells <= ASH_MAX_ITEMS &&
        (prepare(launch, box, false) || prepare(launch, box, true) || cells == 1))
        return enqueue(run, launch);
    int longest = 0;
    for (int axis = 1; axis < rank; axis++)
        if (box->extent[axis] > box->extent[longest])
            longest = axis;
    ashlar_box half = *box;
    half.extent[longest] /= 2;
    ASH_TRY(move_box(run, launch, &half));
    ash_box_set(&half, longest, ash_box_end(&half, longest), ash_box_end(box, longest));
    return move_box(run, launch, &half);
}

ashlar_status ash_move_cells(ash_run *run, const ash_move *move)
{
    piece launch;
    memset(&launch, 0, offsetof(piece, args));
    launch.move = move;
    launch.row_cells = move->to->shard->device->quirks.moves_in_loops ? LOOPED_ROW_CELLS : 1;
    ash_view_order(&move->to->view, move->to->shard->layout->plan.order, launch.key.order);
    ashlar_box whole = ash_box_whole(&move->to->view.shape);
    return move_box(run, &launch, &whole);
}
