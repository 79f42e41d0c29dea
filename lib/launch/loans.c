/* Comparing the cells that a piece has lent. */
#include "lib/launch/loans.h"

#include "lib/base/box.h"
#include "lib/launch/faults.h"
#include "lib/move/transfer.h"

#include <stdlib.h>
#include <string.h>

/* The cells of a binding's window that other pieces own. The boxes may wrap. */
typedef struct halo {
    ashlar_box boxes[2 * ASHLAR_MAX_RANK];
    int count;
    size_t bytes;
} halo;

static halo halo_of(const ash_variant *variant, int slot)
{
    const ash_task *task = &variant->params.call->task;
    const ash_binding *binding = &task->bindings[slot];
    int rank = binding->part.view.shape.rank;
    ashlar_box window = ash_binding_need(binding, ash_variant_served(variant, slot));
    ashlar_box owned = ash_binding_owned(binding, &variant->params.piece->turf, &task->box);
    halo h = {.count = 0};
    h.count = ash_box_subtract(rank, &window, &owned, h.boxes);
    for (int i = 0; i < h.count; i++)
        h.bytes += ash_cell_count(rank, h.boxes[i].extent) * binding->part.store->type->size_bytes;
    return h;
}

/* One pass over a halo. The first keeps its bytes, and the second compares them. */
typedef struct pass {
    ash_run *run;
    const ash_variant *variant;
    int slot;
    char *now;
    const char *before; /* NULL in the first */
    int line;
} pass;

static ashlar_status report(const pass *p, const ashlar_box *cells, size_t number)
{
    ash_fault fault = {.kind = ASH_FAULT_FOREIGN, .slot = p->slot, .line = p->line};
    for (int axis = p->variant->operands[p->slot].form.storage.rank - 1; axis >= 0; axis--) {
        fault.cell[axis] = cells->origin[axis] + (int64_t)number % cells->extent[axis];
        number /= (size_t)cells->extent[axis];
    }
    return ash_fault_raise(p->variant->params.call, &fault);
}

static ashlar_status take_box(const ashlar_box *at, const ashlar_box *cells, void *user)
{
    pass *p = user;
    const ash_operand *operand = &p->variant->operands[p->slot];
    ashlar_box where = *cells;
    for (int axis = 0; axis < operand->form.storage.rank; axis++)
        if (operand->form.storage.cyclic >> operand->place.view.axis[axis] & 1)
            where.origin[axis] = at->origin[axis];
    ash_place place = ash_place_crop(&operand->place, &where);
    ash_host_region region = ash_host_region_packed(place.store->type, &place.view.shape, p->now);
    ASH_TRY(ash_transfer(p->run, ASH_DOWN, &place, &region));
    size_t bytes = ash_host_region_bytes(&region);
    for (size_t i = 0; p->before && i < bytes; i++)
        if (p->before[i] != p->now[i])
            return report(p, cells, i / place.store->type->size_bytes);
    p->now += bytes;
    p->before = p->before ? p->before + bytes : NULL;
    return ASHLAR_OK;
}

/* The caller frees `cells`, also after a failure. */
static ashlar_status take_halo(pass p, char **cells)
{
    halo h = halo_of(p.variant, p.slot);
    if (!(*cells = p.now = malloc(h.bytes + 1)))
        return ASH_FAIL_MEMORY();
    for (int i = 0; i < h.count; i++)
        ASH_TRY(ash_box_unwrap(&h.boxes[i], &p.variant->operands[p.slot].place.view.shape, take_box,
                               &p));
    return ASHLAR_OK;
}

ashlar_status ash_loans_open(ash_run *run, const ash_variant *variant, ash_loans *loans)
{
    for (int i = 0; i < variant->walker.count; i++)
        if (variant->operands[i].form.footprint.lends) {
            loans->any = true;
            ASH_TRY(take_halo((pass){run, variant, i}, &loans->before[i]));
        }
    return ASHLAR_OK;
}

ashlar_status ash_loans_check(ash_run *run, const ash_variant *variant, const ash_loans *loans,
                              int line)
{
    ashlar_status status = ASHLAR_OK;
    for (int i = 0; status == ASHLAR_OK && i < variant->walker.count; i++) {
        char *after = NULL;
        if (loans->before[i])
            status = take_halo((pass){run, variant, i, NULL, loans->before[i], line}, &after);
        free(after);
    }
    return status;
}

void ash_loans_free(ash_loans *loans)
{
    for (int i = 0; loans->any && i < ASHLAR_MAX_BINDINGS; i++)
        free(loans->before[i]);
}
