/* Arrays and views, each with its twin in plain host memory. */
#include "tests/model/model.h"

#include "tests/io/memory_store.h"

#include <stdlib.h>

size_t cell_count(const ashlar_shape *shape)
{
    size_t count = 1;
    for (int axis = 0; axis < shape->rank; axis++)
        count *= (size_t)shape->extent[axis];
    return count;
}

void cell_at(const ashlar_shape *shape, size_t position, int64_t *cell)
{
    for (int axis = shape->rank - 1; axis >= 0; axis--) {
        cell[axis] = (int64_t)(position % (size_t)shape->extent[axis]);
        position /= (size_t)shape->extent[axis];
    }
}

unsigned char *draw_elements(worker *w, size_t count)
{
    const element *e = &w->world->element;
    unsigned char *values = test_random_bytes(count * e->bytes, test_random(&w->random));
    for (size_t i = 0; i < count * e->bytes; i++)
        values[i] &= e->bits[i % e->bytes];
    return values;
}

bool elements_equal(const element *e, const unsigned char *a, const unsigned char *b)
{
    for (size_t i = 0; i < e->bytes; i++)
        if (e->bits[i] && a[i] != b[i])
            return false;
    return true;
}

static size_t position_of(const window *in, const int64_t *cell)
{
    int64_t position = in->first;
    for (int axis = 0; axis < in->shape.rank; axis++)
        position += cell[axis] * in->stride[axis];
    return (size_t)position;
}

unsigned char *model_get(const worker *w, const window *from, const int64_t *cell)
{
    return from->cells + position_of(from, cell) * w->world->element.bytes;
}

void model_set(const worker *w, const window *to, const int64_t *cell, const unsigned char *value)
{
    if (!to->absent[position_of(to, cell)])
        memcpy(model_get(w, to, cell), value, w->world->element.bytes);
}

unsigned char *model_read(const worker *w, const window *from)
{
    size_t count = cell_count(&from->shape), bytes = w->world->element.bytes;
    unsigned char *values = test_allocate(count * bytes);
    int64_t cell[ASHLAR_MAX_RANK] = {0};
    for (size_t i = 0; i < count; i++) {
        cell_at(&from->shape, i, cell);
        memcpy(values + i * bytes, model_get(w, from, cell), bytes);
    }
    return values;
}

void model_write(const worker *w, const window *to, const unsigned char *values)
{
    int64_t cell[ASHLAR_MAX_RANK] = {0};
    for (size_t i = 0, count = cell_count(&to->shape); i < count; i++) {
        cell_at(&to->shape, i, cell);
        model_set(w, to, cell, values + i * w->world->element.bytes);
    }
}

/* Leaves out some bricks, whose cells then hold the background for good. */
static uint32_t *draw_placement(worker *w, window *whole, int edge, const unsigned char *background,
                                size_t *count)
{
    ashlar_shape bricks = whole->shape;
    for (int axis = 0; axis < bricks.rank; axis++)
        bricks.extent[axis] = (bricks.extent[axis] + edge - 1) / edge;
    *count = cell_count(&bricks);
    uint32_t *placement = test_allocate(*count * sizeof *placement), slots = 0;
    for (size_t i = *count; i-- > 0;)
        placement[i] = one_in(&w->random, 4) ? ASHLAR_ABSENT : slots++;
    int64_t cell[ASHLAR_MAX_RANK] = {0};
    for (size_t i = 0; i < cell_count(&whole->shape); i++) {
        int64_t brick = 0;
        cell_at(&whole->shape, i, cell);
        for (int axis = 0; axis < bricks.rank; axis++)
            brick = brick * bricks.extent[axis] + cell[axis] / edge;
        model_set(w, whole, cell, background);
        whole->absent[i] = placement[brick] == ASHLAR_ABSENT;
    }
    return placement;
}

/* Its cache has room for one chunk, a few or all. */
static void create_backed(worker *w, window *whole, ashlar_array_params params)
{
    ashlar_store_params table = {sizeof table, params.type, params.shape};
    bool chunked = !one_in(&w->random, 4);
    for (int axis = 0; chunked && axis < table.shape.rank; axis++)
        table.chunk[axis] = draw(&w->random, 1, table.shape.extent[axis] + 1);
    table.column_major = one_in(&w->random, 2);
    table.concurrent = one_in(&w->random, 2);
    table.cache_bytes = one_in(&w->random, 3) ? 0 : (uint64_t)draw(&w->random, 1, 4096);
    NOTE(w, "array %d: in a store, column-major %d, cache %d,", whole->name, table.column_major,
         (int)table.cache_bytes);
    note_numbers(w, "chunk", table.shape.rank, table.chunk);
    note_numbers(w, "shape", table.shape.rank, table.shape.extent);
    memory_store *memory = NULL;
    params.layout = NULL;
    MUST(w, memory_store_create(&table, &memory, &params.store));
    MUST(w, ashlar_array_create(w->world->context, &params, &whole->array));
    ashlar_store_release(params.store);
    whole->backed = true;
}

static void create_array(worker *w, const style *s, window *whole)
{
    static const char *const pools[] = {"device", "device", "host", "shared", "subbuffer"};
    const char *pool = w->world->budget_bytes ? "host" : DRAW_FROM(&w->random, pools);
    whole->exportable = one_in(&w->random, 3) && w->world->exports;
    pool = whole->exportable ? "exportable" : pool;
    double weights[ASHLAR_MAX_DEVICES];
    for (int i = 0; i < w->world->device_count; i++)
        weights[i] = draw(&w->random, 1, 3);
    ashlar_split split = {sizeof split, .weights = weights, .halo = draw(&w->random, 0, 1)};
    memcpy(split.parts, s->parts, sizeof s->parts);
    ashlar_array_params params = {
        sizeof params,
        .type = w->world->element.type,
        .shape = whole->shape,
        .layout = s->layout,
        .device = s->split ? 0 : draw(&w->random, 1, w->world->device_count) - 1,
        .split = s->split ? &split : NULL};
    /* A store always streams, and only such a world has built the kernels for that. */
    if (w->world->budget_bytes && !whole->exportable && one_in(&w->random, 2)) {
        create_backed(w, whole, params);
        return;
    }
    unsigned char *background = draw_elements(w, 1);
    uint32_t *placement = NULL;
    if (s->sparse_edge) {
        placement = draw_placement(w, whole, s->sparse_edge, background, &params.placement_count);
        params.placement = placement;
        params.background = background;
    }
    NOTE(w, "array %d: %s in %s, %s %d,", whole->name, s->layout, pool,
         s->split ? "split with halo" : "on device", s->split ? (int)split.halo : params.device);
    note_numbers(w, "shape", whole->shape.rank, whole->shape.extent);
    MUST(w, ashlar_pool_named(w->world->context, pool, &params.pool));
    MUST(w, ashlar_array_create(w->world->context, &params, &whole->array));
    free(placement);
    free(background);
}

static void create_view(worker *w, const style *s, const window *whole, const ashlar_box *box,
                        window *view)
{
    ashlar_view_params params = {sizeof params, .box = box, .rank = view->shape.rank};
    for (int i = 0; i < s->rank; i++) {
        int axis = s->axes[i];
        int64_t start = box->origin[axis] + (s->step[axis] < 0 ? box->extent[axis] - 1 : 0);
        view->first += start * whole->stride[axis];
        view->stride[i] = s->step[axis] * whole->stride[axis];
        params.step[axis] = s->step[axis];
        params.axes[i] = i < params.rank ? axis : 0;
    }
    note_numbers(w, "seen from", s->rank, box->origin);
    note_numbers(w, "with steps", s->rank, params.step);
    note_numbers(w, "as", params.rank, view->shape.extent);
    note_numbers(w, "with strides", params.rank, view->stride);
    NOTE(w, "\n");
    MUST(w, ashlar_array_view(whole->array, &params, &view->array));
}

void window_create(worker *w, int style_number, const ashlar_shape *shape, window *whole,
                   window *view)
{
    const style *s = &w->world->styles[style_number];
    ashlar_box box = {0};
    *whole = (window){.shape.rank = s->rank, .name = w->window_count, .style = style_number};
    for (int i = 0; i < s->rank; i++) {
        int axis = s->axes[i];
        box.origin[axis] = s->viewed;
        box.extent[axis] = i < shape->rank ? (shape->extent[i] - 1) * abs(s->step[axis]) + 1 : 1;
        whole->shape.extent[axis] =
            box.origin[axis] + box.extent[axis] + draw(&w->random, 0, s->viewed);
    }
    int64_t count = 1;
    for (int axis = s->rank - 1; axis >= 0; axis--) {
        whole->stride[axis] = count;
        count *= whole->shape.extent[axis];
    }
    whole->cells = test_allocate((size_t)count * w->world->element.bytes);
    whole->absent = test_allocate((size_t)count * sizeof(bool));
    create_array(w, s, whole);
    *view = *whole;
    view->shape = *shape;
    create_view(w, s, whole, &box, view);

    unsigned char *values = draw_elements(w, (size_t)count);
    MUST(w, ashlar_upload(whole->array, values, NULL, NULL));
    model_write(w, whole, values);
    free(values);
}

window window_box(const window *from, const ashlar_box *box)
{
    window part = *from;
    part.first = (int64_t)position_of(from, box->origin);
    memcpy(part.shape.extent, box->extent, sizeof box->extent);
    return part;
}

ashlar_box draw_box(worker *w, const ashlar_shape *within)
{
    ashlar_box box = {0};
    for (int axis = 0; axis < within->rank; axis++) {
        int64_t extent = within->extent[axis];
        box.extent[axis] = one_in(&w->random, 3) ? extent : draw(&w->random, extent > 0, extent);
        box.origin[axis] = draw(&w->random, 0, extent - box.extent[axis]);
    }
    note_numbers(w, "box at", within->rank, box.origin);
    note_numbers(w, "of", within->rank, box.extent);
    return box;
}

window window_crop(worker *w, const window *from, const ashlar_shape *shape, const int64_t *origin)
{
    ashlar_box box = {0};
    for (int axis = 0; axis < shape->rank; axis++) {
        box.extent[axis] = shape->extent[axis];
        box.origin[axis] = origin
                               ? origin[axis]
                               : draw(&w->random, 0, from->shape.extent[axis] - box.extent[axis]);
    }
    note_numbers(w, "cropped at", shape->rank, box.origin);
    note_numbers(w, "to", shape->rank, box.extent);
    window part = window_box(from, &box);
    MUST(w, ashlar_array_view(from->array, ASHLAR_PARAMS(ashlar_view_params, .box = &box),
                              &part.array));
    return part;
}

void crop_alike(worker *w, window *a, window *b, bool shrinks)
{
    ashlar_shape shape = a->shape;
    for (int axis = 0; axis < shape.rank; axis++) {
        if (b->shape.extent[axis] < shape.extent[axis])
            shape.extent[axis] = b->shape.extent[axis];
        if (shrinks)
            shape.extent[axis] -= draw(&w->random, 0, shape.extent[axis] / 2);
    }
    *a = window_crop(w, a, &shape, NULL);
    *b = window_crop(w, b, &shape, NULL);
}
