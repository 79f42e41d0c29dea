/* Batches: the boxes of a piece that one launch of a query's kernel takes. */
#include "lib/query/batch.h"

#include "lib/base/box.h"
#include "lib/base/number.h"

#include <stdio.h>

#define MAX_SEGMENTS 32 /* of all operands, which leaves room for the other arguments */
#define MAX_BATCH_NUMBERS \
    ((uint64_t)1 << 32) /* so that an item's counts fit in 32 bits, and ids \
                         */

static const char batch_source[] = {
#include "lib/query/batch.inc"
};

static void init_operand(ash_batch *batch, const ash_place *place, const ashlar_box *touched,
                         bool in_place)
{
    int slot = batch->operand_count++;
    ash_operand *operand = &batch->operands[slot];
    bool aligned = batch->walk.form.aligned >> slot & 1;
    ashlar_access access = slot == batch->request->input_count ? ASHLAR_UPDATE : ASHLAR_READ;
    ash_operand_init(operand, place, access,
                     &(ash_storage_needs){.wide_index = aligned,
                                          .wide_coordinates = batch->request->wide,
                                          .touched = touched});
    operand->form.footprint = (ash_footprint){.access = (uint8_t)access, .exclusive = !in_place};
    operand->form.route = (ash_route){.aligned = aligned};
}

/* Returns whether one launch can take the box. */
static bool set_up(ash_batch *batch, const ashlar_box *box, const ash_piece *piece, int count,
                   const ash_ending *ending)
{
    const ash_request *request = batch->request;
    uint16_t all_axes = (uint16_t)((1 << request->shape.rank) - 1);
    batch->walk = (ash_numbered){.device = piece->device, .shape = request->shape, .box = *box};
    ash_numbered_choose(
        &batch->walk, piece->places, count,
        &(ash_numbering_needs){.row_major = ending->row_major,
                               .coordinates = request->query->uses_coordinates ||
                                              request->source == ASHLAR_FROM_RANGE,
                               .wide_coordinates = request->wide,
                               .lanes_apart = ending->lanes_apart,
                               .one_run = ending->one_run,
                               .reduced = request->kept_axes ? all_axes ^ request->kept_axes : 0,
                               .single = request->scalars,
                               .value_bytes = request->ending->size_bytes});
    int segments = 0;
    bool in_place = false;
    for (int i = 0; i < count; i++) {
        segments += piece->places[i].shard->segment_count - 1;
        in_place |= count > request->input_count && i != request->input_count &&
                    piece->places[i].store == piece->places[count - 1].store;
    }
    bool narrows = segments > MAX_SEGMENTS && batch->walk.numbers;
    segments = narrows ? 0 : segments;
    batch->operand_count = 0;
    for (int i = 0; i < count; i++) {
        const ash_place *place = &piece->places[i];
        ashlar_box touched = request->scalars >> i & 1 ? ash_box_whole(&place->view.shape) : *box;
        init_operand(batch, place, narrows ? &touched : NULL, in_place);
        const ash_storage *storage = &batch->operands[i].form.storage;
        segments += storage->based ? storage->segments - 1 : 0;
    }
    return segments <= MAX_SEGMENTS && batch->walk.numbers < MAX_BATCH_NUMBERS;
}

static ashlar_status run_box(ash_batch *batch, ashlar_box box, const ash_piece *piece, int count,
                             const ash_ending *ending, void *user)
{
    if (set_up(batch, &box, piece, count, ending) ||
        ash_cell_count(batch->request->shape.rank, box.extent) <= 1)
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
    init_operand(batch, place, touched, false);
}

static void emit_operands(ashlar_text *text, ash_template *terms, const ash_batch *batch)
{
    const ash_request *request = batch->request;
    for (int i = 0; i < batch->operand_count; i++) {
        char name[16] = "out";
        if (i < request->input_count)
            snprintf(name, sizeof name, "in%d", i);
        ash_operand_emit(text, name, &batch->operands[i]);
        if (i < batch->walk.form.array_count)
            ash_emit_numbered_place(text, terms, &batch->walk.form, name, i,
                                    batch->operands[i].place.store->type);
    }
    for (int i = 0, count = terms->count; i < request->value_count; i++) {
        ash_template_set(terms, "value_type", request->values[i].type->value_name);
        ash_template_number(terms, "slot", i);
        ash_template_emit(terms, batch_source, text);
        ash_template_keep(terms, count);
    }
}

static void add_lists(ash_template *terms, const ash_batch *batch)
{
    const ash_request *request = batch->request;
    ash_template_flag(terms, "stores", batch->operand_count > request->input_count);
    ash_template_join(terms, "input_parameters", "in$i_PARAM, ", "", request->input_count);
    ash_template_join(terms, "input_arguments", "in$i_PASS, ", "", request->input_count);
    ash_template_join(terms, "inputs", "in$i_LANE, ", "", request->input_count);
    ash_template_join(terms, "value_parameters", "const value$i_t value$i, ", "",
                      request->value_count);
    ash_template_join(terms, "values", "value$i, ", "", request->value_count);
    ash_template_set(terms, "source",
                     request->source == ASHLAR_FROM_RANGE   ? "range_first + index"
                     : request->source == ASHLAR_FROM_VALUE ? "value0"
                                                            : "in0_LANE");
}

typedef struct program {
    const ash_batch *batch;
    const ash_ending *ending;
} program;

static void emit(ashlar_text *text, const void *user)
{
    const ash_batch *batch = ((const program *)user)->batch;
    ash_template terms = {.rank = batch->request->shape.rank};
    ash_template_set(&terms, "function", ASH_DEVICE_FUNCTION);
    ash_emit_pipeline(text, batch->request);
    ash_emit_numbering(text, &terms, &batch->walk.form);
    emit_operands(text, &terms, batch);
    add_lists(&terms, batch);
    ash_template_emit(&terms, batch_source, text);
    ((const program *)user)->ending->emit(text, &terms, batch);
    ash_template_clear(&terms);
}

ashlar_status ash_batch_build(const ash_batch *batch, const ash_ending *ending, const char *name,
                              ash_kernel **kernel)
{
    struct key {
        uint64_t request;
        ash_numbering walk;
        ash_form forms[ASHLAR_MAX_BINDINGS];
    } key = {batch->request->digest, batch->walk.form};
    for (int i = 0; i < batch->operand_count; i++)
        key.forms[i] = batch->operands[i].form;
    ash_kernel_request request = {
        name, &key, offsetof(struct key, forms) + (size_t)batch->operand_count * sizeof(ash_form),
        .emit = emit, .user = &(program){batch, ending}};
    return ash_query_build(batch->request->query, batch->device, &request, kernel);
}

size_t ash_batch_pass(ash_batch *batch, uint64_t most_units)
{
    const ash_request *request = batch->request;
    ash_args_init(&batch->args);
    for (int i = 0; i < batch->operand_count; i++)
        ash_operand_args(&batch->operands[i], &batch->args);
    for (int i = 0; i < request->value_count; i++)
        ash_args_value(&batch->args, request->values[i].data, request->values[i].bytes);
    ash_args_value(&batch->args, &request->range_first, sizeof request->range_first);
    return ash_numbered_pass(&batch->walk, most_units, &batch->args);
}

ashlar_status ash_batch_launch(ash_batch *batch, ash_kernel *kernel, size_t groups)
{
    size_t items = ash_numbered_items(&batch->walk, kernel);
    return groups ? ash_enqueue_kernel(batch->run, kernel, &batch->args,
                                       &(ash_range){1, {groups * items}, {items}})
                  : ASHLAR_OK;
}
