/* The steps of a program, but for launches: fills, transfers, copies and maps. */
#include "tests/model/model.h"
#include "tests/share/cuda.h"

#include <stdlib.h>

static void open_gate(worker *w)
{
    if (w->gate)
        MUST(w, ashlar_fence_signal(w->gate, ASHLAR_OK));
    ashlar_fence_release(w->gate);
    w->gate = NULL;
}

const ashlar_async *draw_async(worker *w)
{
    if (one_in(&w->random, 4)) {
        NOTE(w, " blocking");
        open_gate(w);
        return NULL;
    }
    int queue = draw(&w->random, 0, w->queue_count);
    pending *earlier = &w->steps[draw(&w->random, 0, w->step)];
    w->async = (ashlar_async){sizeof w->async, w->queues[queue], .fence = &w->steps[w->step].fence};
    NOTE(w, " on queue %d", queue);
    if (one_in(&w->random, 6)) {
        if (!w->gate)
            MUST(w, ashlar_fence_create(w->world->context, &w->gate));
        w->async.wait = &w->gate;
        NOTE(w, " behind a signal");
    } else if (earlier->fence && one_in(&w->random, 4)) {
        w->async.wait = &earlier->fence;
        NOTE(w, " behind step %d", (int)(earlier - w->steps));
    }
    w->async.wait_count = w->async.wait != NULL;
    return &w->async;
}

static void step_fill(worker *w, const window *to)
{
    NOTE(w, "fill %d", to->name);
    ashlar_box box = draw_box(w, &to->shape);
    window part = window_box(to, &box);
    part = window_crop(w, to, &part.shape, box.origin);
    unsigned char *value = draw_elements(w, 1);
    MUST(w, ashlar_fill(part.array, value, draw_async(w)));
    int64_t cell[ASHLAR_MAX_RANK] = {0};
    for (size_t i = 0; i < cell_count(&part.shape); i++) {
        cell_at(&part.shape, i, cell);
        model_set(w, &part, cell, value);
    }
    ashlar_array_release(part.array);
    free(value);
}

/* A box of a window, and host memory for it whose rows may have cells to spare. */
typedef struct transfer {
    ashlar_box box;
    ashlar_transfer_params params;
    window part;
    window host;
} transfer;

static void draw_transfer(worker *w, const window *of, bool all, transfer *t)
{
    int rank = of->shape.rank;
    *t = (transfer){.params.struct_size = sizeof t->params, .part = *of};
    if (!all && one_in(&w->random, 2)) {
        t->box = draw_box(w, &of->shape);
        t->params.box = &t->box;
        t->part = window_box(of, &t->box);
    }
    bool pitched = !all && one_in(&w->random, 4);
    int64_t count = 1;
    t->host.shape = t->part.shape;
    for (int axis = rank - 1; axis >= 0; axis--) {
        t->host.stride[axis] = count;
        t->params.pitch_bytes[axis] = pitched * count * (int64_t)w->world->element.bytes;
        count *= t->host.shape.extent[axis] + draw(&w->random, 0, pitched);
    }
    note_numbers(w, "pitches", rank, t->params.pitch_bytes);
    pending *step = &w->steps[w->step];
    step->cell_count = (size_t)count;
    t->host.cells = step->host = draw_elements(w, step->cell_count);
}

static void step_upload(worker *w, const window *to)
{
    NOTE(w, "upload to %d", to->name);
    transfer t;
    draw_transfer(w, to, false, &t);
    unsigned char *values = model_read(w, &t.host);
    model_write(w, &t.part, values);
    free(values);
    MUST(w, ashlar_upload(to->array, t.host.cells, &t.params, draw_async(w)));
}

void step_download(worker *w, const window *from, bool all)
{
    NOTE(w, "download %d", from->name);
    transfer t;
    draw_transfer(w, from, all, &t);
    pending *step = &w->steps[w->step];
    size_t bytes = step->cell_count * w->world->element.bytes;
    t.host.cells = step->expected = memcpy(test_allocate(bytes), step->host, bytes);
    t.host.absent = test_allocate(step->cell_count * sizeof(bool));
    unsigned char *values = model_read(w, &t.part);
    model_write(w, &t.host, values);
    free(values);
    free(t.host.absent);
    MUST(w, ashlar_download(from->array, step->host, &t.params, draw_async(w)));
}

static void step_copy(worker *w, window to, window from)
{
    NOTE(w, "copy to %d from %d", to.name, from.name);
    crop_alike(w, &to, &from, to.cells == from.cells || one_in(&w->random, 2));
    unsigned char *values = model_read(w, &from);
    model_write(w, &to, values);
    free(values);
    MUST(w, ashlar_copy(to.array, from.array, draw_async(w)));
    ashlar_array_release(to.array);
    ashlar_array_release(from.array);
}

/* Makes an array from the model's cells, and one like the window. Both must have its cells. */
void step_single_calls(worker *w, const window *of)
{
    NOTE(w, "make an array like %d in single calls, and ", of->name);
    open_gate(w);
    ashlar_array_info info = {sizeof info};
    MUST(w, ashlar_array_describe(of->array, &info));
    unsigned char *values = model_read(w, of);
    ashlar_array *plain = NULL;
    MUST(w,
         ashlar_array_create_from(
             info.context, values,
             ASHLAR_PARAMS(ashlar_array_params, info.type, of->shape, .pool = info.pool), &plain));
    free(values);
    window twin = *of;
    MUST(w, ashlar_array_convert(of->array, NULL, &twin.array));
    if (one_in(&w->random, 2))
        MUST(w, ashlar_copy(twin.array, plain, NULL));
    double count = -1;
    MUST(w, ashlar_query_number(plain, ASHLAR_COUNT, NULL, &count));
    if (count != (double)cell_count(&of->shape))
        give_up(w, "a count", "it differs from the model");
    step_download(w, &twin, true);
    ashlar_array_release(twin.array);
    ashlar_array_release(plain);
}

static void await_step(worker *w)
{
    open_gate(w);
    pending *step = &w->steps[w->step];
    if (step->fence)
        MUST(w, ashlar_fence_wait(&step->fence, 1, NULL));
    ashlar_fence_release(step->fence);
    step->fence = NULL;
}

static void step_map(worker *w, const window *of)
{
    ashlar_access access = (ashlar_access)draw(&w->random, ASHLAR_UPDATE, ASHLAR_WRITE);
    NOTE(w, "map %d with access %d", of->name, access);
    MUST(w, ashlar_map(of->array, access, draw_async(w)));
    await_step(w);

    const element *e = &w->world->element;
    size_t count = cell_count(&of->shape);
    unsigned char *values = draw_elements(w, count), got[MAX_ELEMENT_BYTES];
    int64_t cell[ASHLAR_MAX_RANK] = {0};
    for (size_t i = 0; i < count; i++) {
        cell_at(&of->shape, i, cell);
        if (access != ASHLAR_WRITE) {
            MUST(w, ashlar_mapped_get(of->array, cell, got));
            if (!elements_equal(e, got, model_get(w, of, cell))) {
                note_numbers(w, "at", of->shape.rank, cell);
                give_up(w, "a mapped cell", "it differs from the model");
            }
        }
        if (access == ASHLAR_WRITE || (access == ASHLAR_UPDATE && one_in(&w->random, 3))) {
            MUST(w, ashlar_mapped_set(of->array, cell, values + i * e->bytes));
            model_set(w, of, cell, values + i * e->bytes);
        }
    }
    free(values);
    MUST(w, ashlar_unmap(of->array, draw_async(w)));
}

/* CUDA checks some cells of a window that has pitches, and changes them if it may. */
static void visit_with_cuda(worker *w, const window *of, bool writes)
{
    const element *e = &w->world->element;
    ashlar_external_memory memory = {sizeof memory};
    MUST(w, ashlar_array_export(of->array, 0, 0, &memory));
    uint64_t random = w->seed; /* its own, so that a program is the same on every device */
    for (int visits = 0; memory.strided && visits < 16; visits++) {
        int64_t cell[ASHLAR_MAX_RANK] = {0}, offset_bytes = (int64_t)memory.first_bytes;
        unsigned char value[MAX_ELEMENT_BYTES];
        cell_at(&of->shape, test_random(&random) % cell_count(&of->shape), cell);
        for (int axis = 0; axis < of->shape.rank; axis++)
            offset_bytes += cell[axis] * memory.pitch_bytes[axis];
        cuda_read(&memory, offset_bytes, e->bytes, value);
        if (!elements_equal(e, value, model_get(w, of, cell)))
            give_up(w, "an exported cell", "it differs from the model");
        for (size_t i = 0; i < e->bytes; i++)
            value[i] = (unsigned char)test_random(&random) & e->bits[i];
        if (writes) {
            cuda_write(&memory, offset_bytes, e->bytes, value);
            model_set(w, of, cell, value);
        }
    }
}

static void step_hand_over(worker *w, const window *of)
{
    ashlar_access access = one_in(&w->random, 3) ? ASHLAR_READ : ASHLAR_UPDATE;
    NOTE(w, "hand over %d with access %d", of->name, access);
    MUST(w, ashlar_hand_over(of->array, access, draw_async(w)));
    await_step(w);
    if (ashlar_fill(of->array, NULL, NULL) != ASHLAR_ERROR_STATE)
        give_up(w, "a fill", "it was not refused");
    if (of->exportable)
        visit_with_cuda(w, of, access != ASHLAR_READ);
    MUST(w, ashlar_take_back(of->array, draw_async(w)));
}

static void run_step(worker *w)
{
    const window *to, *from = &w->windows[draw(&w->random, 0, w->window_count - 1)];
    do
        to = &w->windows[draw(&w->random, 0, w->window_count - 1)];
    while (to->read_only);
    int choice = draw(&w->random, 0, 9);
    if (choice < 4 && to->style != from->style)
        step_launch(w, to, from);
    else if (choice < 3 || choice == 4)
        step_download(w, from, false);
    else if (choice < 7)
        step_copy(w, *to, *from);
    else if (choice == 7)
        step_fill(w, to);
    else if (choice == 8 && !to->shared && !to->backed)
        step_map(w, to);
    else if (!to->shared && !to->backed && one_in(&w->random, 2))
        step_hand_over(w, to);
    else
        step_upload(w, to);
}

void run_steps(worker *w)
{
    for (int count = draw(&w->random, MAX_STEPS / 3, MAX_STEPS); w->step < count; w->step++) {
        NOTE(w, "%d: ", w->step);
        run_step(w);
        NOTE(w, "\n");
    }
    open_gate(w);
}

void settle(worker *w)
{
    const element *e = &w->world->element;
    open_gate(w);
    for (pending *step = w->steps; step < w->steps + w->step; step++) {
        NOTE(w, "%s%d", step == w->steps ? "settling " : ", ", (int)(step - w->steps));
        if (step->fence)
            MUST(w, ashlar_fence_wait(&step->fence, 1, NULL));
        for (size_t i = 0; step->expected && i < step->cell_count; i++)
            if (!elements_equal(e, step->host + i * e->bytes, step->expected + i * e->bytes)) {
                NOTE(w, " at host cell %zu of %zu", i, step->cell_count);
                give_up(w, "a download", "it differs from the model");
            }
        ashlar_fence_release(step->fence);
        free(step->host);
        free(step->expected);
        *step = (pending){0};
    }
    NOTE(w, "\n");
    w->step = 0;
}
