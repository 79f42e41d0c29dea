/* Batches: the boxes of a piece that one launch of a query's kernel takes. */
#include "lib/query/batch.h"

#include "lib/base/box.h"
#include "lib/base/number.h"

#include <stdio.h>
#include <string.h>

#define MAX_SEGMENTS 32 /* of all operands, which leaves room for the other arguments */
#define MAX_BATCH_CELLS ((uint64_t)1 << 32) /* so that a unit's counts fit in 32 bits, and ids */
#define GROUP_ITEMS 256
#define LARGE_VALUE_BYTES 32
#define GPU_LANES 4
#define GPU_DEPTH 4         /* or the last groups of a launch would leave the memory idle */
#define CPU_CURSOR_LANES 64 /* cells that follow one search for coordinates */
#define CPU_UNIT_CELLS 65536

static const char batch_source[] = {
#include "lib/query/batch.inc"
};

/* Whether a step along each axis moves the index as it moves the cell's number. */
static bool is_dense(const ash_batch *batch, const ash_place *place)
{
    uint64_t first = ash_place_index(place, batch->box.origin);
    uint64_t stride = 1;
    bool dense = place->shard->layout->plan.traits & ASHLAR_LAYOUT_STRIDED;
    for (int i = place->view.shape.rank - 1; dense && i >= 0; i--) {
        int axis = batch->form.order[i];
        ashlar_box next = batch->box;
        next.origin[axis]++;
        dense = next.extent[axis] == 1 || ash_place_index(place, next.origin) - first == stride;
        stride *= (uint64_t)next.extent[axis];
    }
    return dense;
}

/* Whether the batch is all of a storage with no padding, laid out like that of `like`. */
static bool is_whole_like(const ash_batch *batch, const ash_place *place, const ash_place *like)
{
    const ashlar_layout *layout = place->shard->layout;
    return layout->plan.cells == batch->cells && !layout->plan.table &&
           ash_view_is_box(&place->view) &&
           ash_cell_count(layout->plan.shape.rank, layout->plan.shape.extent) == batch->cells &&
           strcmp(layout->spec, like->shard->layout->spec) == 0 &&
           layout->digest == like->shard->layout->digest &&
           memcmp(layout->plan.values, like->shard->layout->plan.values,
                  (size_t)layout->plan.value_count * sizeof *layout->plan.values) == 0;
}

static void choose_numbering(ash_batch *batch, int count, const ash_ending *ending)
{
    const ash_request *request = batch->request;
    ash_batch_form *form = &batch->form;
    const ash_operand *lead = &batch->operands[0];
    for (int axis = 0; axis < request->shape.rank; axis++)
        form->order[axis] = (uint8_t)axis;
    if (count > 0 && !ending->row_major)
        ash_view_order(&lead->place.view, lead->place.shard->layout->plan.order, form->order);

    bool dense =
        batch->cells && !request->query->uses_coordinates && request->source != ASHLAR_FROM_RANGE;
    bool whole = dense && !ending->row_major;
    for (int i = 0; i < count; i++) {
        dense = dense && is_dense(batch, &batch->operands[i].place);
        whole = whole && is_whole_like(batch, &batch->operands[i].place, &lead->place);
    }
    form->flat = dense || whole;
    form->aligned = form->flat && !form->loops;
    for (int i = 0; i < count; i++) {
        const ash_place *place = &batch->operands[i].place;
        batch->first[i] = dense ? (int64_t)ash_place_index(place, batch->box.origin) : 0;
        form->aligned &= batch->first[i] % GPU_LANES == 0 && !place->store->foreign &&
                         place->shard->segment_shift >= 2;
    }
}

static void init_operand(const ash_batch *batch, ash_operand *operand, const ash_place *place,
                         ashlar_access access, const ashlar_box *touched)
{
    ash_operand_init(operand, place, access,
                     &(ash_storage_needs){.wide_index = batch->form.aligned,
                                          .wide_coordinates = batch->request->wide,
                                          .touched = touched});
}

/* Returns whether one launch can take the box. */
static bool set_up(ash_batch *batch, const ash_piece *piece, int count, const ash_ending *ending)
{
    const ash_request *request = batch->request;
    batch->cells = ash_cell_count(request->shape.rank, batch->box.extent);
    bool loops = piece->device->quirks.loops_cells;
    size_t items = request->ending->size_bytes > LARGE_VALUE_BYTES ? GROUP_ITEMS / 4 : GROUP_ITEMS;
    batch->form = (ash_batch_form){.operand_count = (uint8_t)count,
                                   .wide_numbers = loops || batch->cells > INT32_MAX,
                                   .loops = loops,
                                   .group_items = (uint16_t)(loops ? 1 : items)};
    int segments = 0;
    bool in_place = false;
    for (int i = 0; i < count; i++) {
        batch->operands[i].place = piece->places[i];
        segments += piece->places[i].shard->segment_count - 1;
        in_place |= count > request->input_count && i != request->input_count &&
                    piece->places[i].store == piece->places[count - 1].store;
    }
    choose_numbering(batch, count, ending);
    bool narrows = segments > MAX_SEGMENTS && batch->cells;
    segments = narrows ? 0 : segments;
    for (int i = 0; i < count; i++) {
        ash_form *form = &batch->operands[i].form;
        init_operand(batch, &batch->operands[i], &piece->places[i],
                     i == request->input_count ? ASHLAR_UPDATE : ASHLAR_READ,
                     narrows ? &batch->box : NULL);
        form->footprint = (ash_footprint){.access = form->footprint.access, .exclusive = !in_place};
        form->route = (ash_route){.aligned = batch->form.aligned && !form->storage.shifted};
        segments += form->storage.based ? form->storage.segments - 1 : 0;
    }
    batch->form.depth = batch->form.flat && !loops && !ending->one_run ? GPU_DEPTH : 1;
    batch->form.lanes = (uint8_t)(!loops             ? GPU_LANES
                                  : batch->form.flat ? ending->cpu_lanes
                                                     : CPU_CURSOR_LANES);
    return segments <= MAX_SEGMENTS && batch->cells < MAX_BATCH_CELLS;
}

static ashlar_status run_box(ash_batch *batch, ashlar_box box, const ash_piece *piece, int count,
                             const ash_ending *ending, void *user)
{
    batch->box = box;
    if (set_up(batch, piece, count, ending) || batch->cells <= 1)
        return ending->run(batch, user);
    int axis = 0;
    while (box.extent[axis] == 1)
        axis++;
    int64_t end = ash_box_end(&box, axis);
    box.extent[axis] /= 2;
    ASH_TRY(run_box(batch, box, piece, count, ending, user));
    ash_box_set(&box, axis, ash_box_end(&box, axis), end);
    return run_box(batch, box, piece, count, ending, user);
}

ashlar_status ash_run_batches(ash_run *run, const ash_request *request, const ash_piece *piece,
                              int binding_count, const ash_ending *ending, void *user)
{
    ash_batch batch;
    batch.run = run;
    batch.request = request;
    batch.device = piece->device;
    return run_box(&batch, piece->box, piece, binding_count, ending, user);
}

void ash_batch_add_output(ash_batch *batch, const ash_place *place, const ashlar_box *touched)
{
    batch->first[batch->form.operand_count] = 0;
    init_operand(batch, &batch->operands[batch->form.operand_count++], place, ASHLAR_UPDATE,
                 touched);
}

static void add_lists(ash_template *terms, const ash_batch *batch)
{
    const ash_request *request = batch->request;
    ashlar_text *parameters = ash_template_term(terms, "parameters");
    ashlar_text *arguments = ash_template_term(terms, "arguments");
    ashlar_text *inputs = ash_template_term(terms, "inputs");
    ash_text_repeat(parameters, "in#_PARAM, ", "", request->input_count);
    ash_text_repeat(arguments, "in#_PASS, ", "", request->input_count);
    if (batch->form.operand_count > request->input_count) {
        ashlar_text_add(parameters, "out_PARAM, ");
        ashlar_text_add(arguments, "out_PASS, ");
    }
    for (int i = 0; i < request->value_count; i++)
        ashlar_text_add(parameters, "const %s value%d, ", request->values[i].type->value_name, i);
    ash_text_repeat(arguments, "value#, ", "", request->value_count);

    const char *fetch = "ashlar_in#_fetch(in#_PASS, PLACE(in#, #)), ";
    ash_text_repeat(inputs,
                    request->source == ASHLAR_FROM_RANGE
                        ? "plan.range_first + row_major_index(plan, cursor), "
                    : request->source == ASHLAR_FROM_VALUE ? "value0, "
                                                           : fetch,
                    "", 1);
    ash_text_repeat(inputs, fetch, "", request->input_count);
    ash_text_repeat(inputs, "value#, ", "", request->value_count);
}

typedef struct program {
    const ash_batch *batch;
    const ash_ending *ending;
} program;

static void emit(ashlar_text *text, const void *user)
{
    const ash_batch *batch = ((const program *)user)->batch;
    const ash_ending *ending = ((const program *)user)->ending;
    const ash_batch_form *form = &batch->form;
    ash_emit_pipeline(text, batch->request);
    for (int i = 0; i < form->operand_count; i++) {
        char name[16] = "out";
        if (i < batch->request->input_count)
            snprintf(name, sizeof name, "in%d", i);
        ash_operand_emit(text, name, &batch->operands[i]);
    }
    ash_template terms = {.rank = batch->request->shape.rank};
    ash_template_set(&terms, "function", ASH_DEVICE_FUNCTION);
    ash_template_set(&terms, "coord", batch->request->wide ? "long" : "int");
    ash_template_set(&terms, "number", form->wide_numbers ? "long" : "uint");
    ash_template_flag(&terms, "aligned", form->aligned);
    ash_template_number(&terms, "rank", terms.rank);
    ash_template_number(&terms, "depth", (int64_t)form->depth);
    ash_template_number(&terms, "lanes", form->lanes);
    ash_template_number(&terms, "group_items", form->group_items);
    ash_template_number(&terms, "operand_count", ASH_MAX(form->operand_count, 1));
    ash_template_flag(&terms, "flat", form->flat);
    ash_template_flag(&terms, "loops", form->loops);
    ash_template_list(&terms, "cursor", "cursor.at[$i]");
    ashlar_text *order = ash_template_term(&terms, "order");
    for (int i = 0; i < terms.rank; i++)
        ashlar_text_add(order, "%s%d", i ? ", " : "", form->order[i]);
    add_lists(&terms, batch);
    if (ending->add_terms)
        ending->add_terms(&terms, batch);
    ash_template_emit(&terms, batch_source, text);
    ash_template_emit(&terms, ending->source, text);
    ash_template_clear(&terms);
}

ashlar_status ash_batch_build(const ash_batch *batch, const ash_ending *ending, const char *name,
                              ash_kernel **kernel)
{
    struct key {
        uint64_t request;
        ash_batch_form form;
        ash_form forms[ASHLAR_MAX_BINDINGS];
    } key = {batch->request->digest, batch->form};
    for (int i = 0; i < batch->form.operand_count; i++)
        key.forms[i] = batch->operands[i].form;
    ash_kernel_request request = {
        name, &key, offsetof(struct key, forms) + batch->form.operand_count * sizeof(ash_form),
        .emit = emit, .user = &(program){batch, ending}};
    return ash_query_build(batch->request->query, batch->device, &request, kernel);
}

size_t ash_batch_items(const ash_batch *batch, const ash_kernel *kernel)
{
    return (size_t)1 << ash_floor_log2(ASH_MIN(kernel->max_line_items, batch->form.group_items));
}

size_t ash_batch_pass(ash_batch *batch, uint64_t most_units)
{
    const ash_request *request = batch->request;
    int rank = request->shape.rank;
    uint64_t least = batch->form.loops ? CPU_UNIT_CELLS
                                       : batch->form.depth * batch->form.group_items * GPU_LANES;
    uint64_t unit_cells = ash_round_up((ASH_MAX(batch->cells, 1) - 1) / most_units + 1, least);
    ash_args_init(&batch->args);
    for (int i = 0; i < batch->form.operand_count; i++)
        ash_operand_args(&batch->operands[i], &batch->args);
    for (int i = 0; i < request->value_count; i++)
        ash_args_value(&batch->args, request->values[i].data, request->values[i].bytes);
    ash_words plan;
    ash_words_init(&plan, true);
    ash_words_add_all(
        &plan, (int64_t[]){(int64_t)batch->cells, (int64_t)unit_cells, request->range_first}, 3);
    for (int i = 0; i < ASH_MAX(batch->form.operand_count, 1); i++)
        ash_words_add(&plan, i < batch->form.operand_count ? batch->first[i] : 0);
    ash_words_add_all(&plan, batch->box.origin, rank);
    ash_words_add_all(&plan, batch->box.extent, rank);
    for (int axis = 0; axis < rank; axis++)
        ash_words_add(&plan,
                      (int64_t)ash_cell_count(rank - 1 - axis, request->shape.extent + axis + 1));
    ash_args_value(&batch->args, &plan.data, ash_words_bytes(&plan));
    return (size_t)((batch->cells + unit_cells - 1) / unit_cells);
}

ashlar_status ash_batch_launch(ash_batch *batch, ash_kernel *kernel, size_t units)
{
    size_t items = ash_batch_items(batch, kernel);
    return units ? ash_enqueue_kernel(batch->run, kernel, &batch->args,
                                      &(ash_range){1, {units * items}, {items}})
                 : ASHLAR_OK;
}
