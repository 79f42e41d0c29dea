/* One trial of routes.cl against the same steps on the host. */
#include "tests/launch/trial.h"

#include "lib/base/box.h"

#include <stdio.h>
#include <stdlib.h>

#define MAX_TAPS 7
#define MAX_ELEMENT_BYTES 32
#define SPARSE_EDGE 4
#define FURTHEST 5
#define MANY_CELLS 100000

static const struct taps {
    int count;
    int offset[MAX_TAPS][TRIAL_RANK];
} stencils[STENCILS] = {
    [STAR] = {7, {{1}, {0, 1}, {0, -1}, {0, 0, 1}, {0, 0, -1}, {0, 0, 0, 1}, {0, 0, 0, -1}}},
    [CORNERS] = {3, {{-1, -1, -1, -1}, {0, 1, 1, 2}, {1, 0, -1, 1}}},
    [LONG_ROW] = {4, {{0, 0, 0, -5}, {0, 0, 0, -2}, {0, 0, 0, 3}, {0, 0, 1, 4}}},
};
static const int secret_tap[TRIAL_RANK] = {1, -2, 3, -5};

/* An array, the view of it that is bound, and its cells on the host. */
typedef struct twin {
    ashlar_array *whole, *view;
    ashlar_shape shape; /* the view's */
    unsigned char *cells;
    bool *absent;
    int64_t first, stride[TRIAL_RANK];
} twin;

typedef struct run {
    const trial *trial;
    ashlar_context *context;
    ashlar_kernel *kernel;
    const ashlar_type *type;
    ashlar_type_info element;
    ashlar_pool *pool;
    unsigned char *constant;
    twin src, dst, out;
} run;

static const ashlar_type *make_type(const char *name)
{
    static const struct {
        const char *name, *item;
        size_t item_bytes, items;
    } structs[] = {{"pair", "u8", 1, 4}, {"triple", "u16", 2, 3}, {"octet", "u32", 4, 8}};
    for (size_t i = 0; i < COUNT(structs); i++) {
        if (strcmp(name, structs[i].name) != 0)
            continue;
        const ashlar_type *item = ashlar_type_named(structs[i].item), *type = NULL;
        size_t bytes = structs[i].item_bytes;
        const ashlar_field fields[] = {{"first", item},
                                       {"rest", item, bytes, {structs[i].items - 1}}};
        OK(ashlar_type_create(
            ASHLAR_PARAMS(ashlar_type_params, name, bytes * structs[i].items, fields, 2), &type));
        return type;
    }
    return ashlar_type_named(name);
}

/* No float is a NaN, whose bits a move may change. */
static unsigned char *draw_elements(const run *r, size_t count, uint64_t seed)
{
    unsigned char *bytes = test_random_bytes(count * r->element.size_bytes, seed);
    for (size_t i = 0; r->element.kind == ASHLAR_KIND_FLOAT && i < count * r->element.size_bytes;
         i++)
        bytes[i] &= 0xbf;
    return bytes;
}

/* The shape of the array that has such a view, and the view. */
static ashlar_shape lay_view(view kind, twin *t, ashlar_view_params *params, ashlar_box *box)
{
    int rank = t->shape.rank;
    ashlar_shape whole = {rank};
    *params = (ashlar_view_params){sizeof *params, box, .rank = rank};
    for (int axis = 0; axis < rank; axis++) {
        int base = params->axes[axis] = kind == TRANSPOSED ? rank - 1 - axis : axis;
        params->step[base] = kind == STEPPED && axis == 0 ? -2 : 1;
        box->origin[base] = kind == SHIFTED ? (axis == rank - 1 ? 16 : 2) : kind == ASKEW ? 1 : 0;
        box->extent[base] = (t->shape.extent[axis] - 1) * llabs(params->step[base]) + 1;
        whole.extent[base] = box->extent[base] + 2 * box->origin[base];
    }
    int64_t stride = 1;
    t->first = 0;
    for (int base = rank - 1; base >= 0; stride *= whole.extent[base--]) {
        t->stride[kind == TRANSPOSED ? rank - 1 - base : base] = stride * params->step[base];
        t->first +=
            stride * (params->step[base] < 0 ? ash_box_end(box, base) - 1 : box->origin[base]);
    }
    return whole;
}

/* Leaves out every third brick, whose cells then read as zeros. */
static uint32_t *thin_out(const run *r, twin *t, ashlar_array_params *params)
{
    const ashlar_shape *shape = &params->shape;
    uint32_t *slots = test_allocate(rig_cells(*shape) * sizeof *slots);
    int64_t cell[ASHLAR_MAX_RANK] = {0};
    for (size_t i = 0; i < rig_cells(*shape);
         i++, ash_next_cell(shape->rank, shape->extent, cell)) {
        int64_t brick = 0;
        for (int axis = 0; axis < shape->rank; axis++)
            brick = brick * ((shape->extent[axis] + SPARSE_EDGE - 1) / SPARSE_EDGE) +
                    cell[axis] / SPARSE_EDGE;
        t->absent[i] = brick % 3 == 1;
        slots[brick] = t->absent[i] ? ASHLAR_ABSENT : (uint32_t)brick;
        params->placement_count = (size_t)brick + 1;
        if (t->absent[i])
            memset(t->cells + i * r->element.size_bytes, 0, r->element.size_bytes);
    }
    params->placement = slots;
    return slots;
}

static twin make_twin(const run *r, side s, bool backwards, uint64_t seed)
{
    const ashlar_shape *shape = &r->trial->shape;
    twin t = {.shape = *shape};
    for (int axis = 0; backwards && axis < shape->rank; axis++)
        t.shape.extent[axis] = shape->extent[shape->rank - 1 - axis];
    ashlar_view_params viewing;
    ashlar_box box = {0};
    ashlar_array_params params = {.type = r->type,
                                  .shape = lay_view(s.view, &t, &viewing, &box),
                                  .layout = s.layout,
                                  .pool = r->pool};
    t.cells = draw_elements(r, rig_cells(params.shape), seed);
    t.absent = test_allocate(rig_cells(params.shape));
    uint32_t *slots = strstr(s.layout, "indexed") ? thin_out(r, &t, &params) : NULL;
    t.whole = way_array(r->context, r->trial->how, params, t.cells);
    free(slots);
    OK(ashlar_array_view(t.whole, &viewing, &t.view));
    return t;
}

static void free_twin(twin *t)
{
    ashlar_array_release(t->view);
    ashlar_array_release(t->whole);
    free(t->cells);
    free(t->absent);
}

static int64_t place_of(const twin *t, const int64_t *cell)
{
    int64_t place = t->first;
    for (int axis = 0; axis < t->shape.rank; axis++)
        place += cell[axis] * t->stride[axis];
    return place;
}

static void store(const run *r, const twin *t, int64_t place, const unsigned char *value)
{
    if (!t->absent[place])
        memmove(t->cells + place * (int64_t)r->element.size_bytes, value, r->element.size_bytes);
}

/* `cell` and `offset` have four axes, of which the trial has the last. */
static const unsigned char *tap(const run *r, const int64_t *cell, const int *offset)
{
    int rank = r->trial->shape.rank;
    int64_t at[TRIAL_RANK] = {0};
    for (int axis = 0; axis < rank; axis++) {
        int from = r->trial->crossed ? TRIAL_RANK - 1 - axis : TRIAL_RANK - rank + axis;
        at[axis] =
            rig_bound(cell[from] + offset[from], r->src.shape.extent[axis], r->trial->boundary);
        if (at[axis] < 0)
            return r->constant;
    }
    return r->src.cells + place_of(&r->src, at) * (int64_t)r->element.size_bytes;
}

static bool swaps(const trial *t)
{
    return t->secret == MISREAD_TAP && t->how == WHOLE && !t->every_pool;
}

static void pick(const run *r, const int64_t *cell, int salt)
{
    static const int own[TRIAL_RANK];
    const trial *t = r->trial;
    const struct taps *taps = &stencils[t->stencil];
    int64_t w = cell[0], z = cell[1], y = cell[2], x = cell[3];
    int64_t choice = (w + 5 * z + 3 * y + x + salt) % (taps->count + 2);
    bool has_secret = t->secret == INCLUDED_TAP || t->secret == MISREAD_TAP;
    const unsigned char *value = tap(r, cell,
                                     choice < taps->count                  ? taps->offset[choice]
                                     : choice == taps->count && has_secret ? secret_tap
                                                                           : own);
    int unused = TRIAL_RANK - t->shape.rank;
    int64_t to[] = {w, z, y, swaps(t) && (x ^ 1) < t->shape.extent[t->shape.rank - 1] ? x ^ 1 : x};
    int64_t place = place_of(&r->dst, to + unused);
    const unsigned char *now = r->dst.cells + place * (int64_t)r->element.size_bytes;
    unsigned char old[MAX_ELEMENT_BYTES];
    memcpy(old, now, r->element.size_bytes);
    if ((z + y + salt) % 3 || (5 * x + salt) % 7 < 4)
        store(r, &r->dst, place, value);
    store(r, &r->out, place_of(&r->out, cell + unused), (x / 3 + salt) % 2 ? old : now);
}

static ashlar_box box_of(const trial *t)
{
    ashlar_box box = ash_box_whole(&t->shape);
    for (int axis = 0; t->boxed && axis < t->shape.rank; axis++)
        if (box.extent[axis] > 3)
            ash_box_set(&box, axis, 1, box.extent[axis] - 1);
    return box;
}

static void launch(const run *r, int salt)
{
    const trial *t = r->trial;
    int rank = t->shape.rank;
    ashlar_reach reach = {.rank = rank};
    ashlar_box box = box_of(t);
    ashlar_launch_params params = {.box = &box};
    for (int axis = 0; axis < rank; axis++) {
        int follows = t->crossed ? rank - 1 - axis : axis;
        int far = follows == rank - 1 ? FURTHEST : t->secret ? 3 : 1;
        reach.axes[axis] = (ashlar_reach_axis){follows, far, far};
        params.traversal.cells[axis] = t->cells[axis];
    }
    bool cut = t->how != WHOLE;
    const ashlar_arg args[] = {
        READS("src", r->src.view, .boundary = t->boundary, .reach = cut ? &reach : NULL,
              .value = t->boundary == ASHLAR_CONSTANT ? r->constant : NULL),
        ASHLAR_ARRAY_ARG("dst", r->dst.view, .reach = cut ? ASHLAR_AROUND(0) : NULL),
        WRITES("out", r->out.view, .reach = cut ? ASHLAR_AROUND(0) : NULL),
        ASHLAR_VALUE_ARG("salt", "i32", &salt)};
    OK(rig_launch(r->kernel, args, COUNT(args), &params));
    int64_t within[ASHLAR_MAX_RANK] = {0};
    for (uint64_t i = ash_cell_count(rank, box.extent); i--;
         ash_next_cell(rank, box.extent, within)) {
        int64_t cell[TRIAL_RANK] = {0};
        for (int axis = 0; axis < rank; axis++)
            cell[TRIAL_RANK - rank + axis] = box.origin[axis] + within[axis];
        pick(r, cell, salt);
    }
}

static ashlar_kernel *make_kernel(ashlar_context *context, const trial *t)
{
    const struct taps *taps = &stencils[t->stencil];
    char options[512];
    int used = snprintf(options, sizeof options,
                        "-DRANK=%d -DCROSSED=%d -DINCLUDES=%d -DMISLEADS=%d -DSWAPS=%d "
                        "-DBREAKS_HINTS=%d -DTAP_COUNT=%d -DTAPS=",
                        t->shape.rank, t->crossed, t->secret == INCLUDED_TAP,
                        t->secret == MISREAD_TAP, swaps(t), t->secret == BROKEN_HINTS, taps->count);
    for (int k = 0; k < taps->count; k++) {
        const int *d = taps->offset[k];
        used += snprintf(options + used, sizeof options - (size_t)used, "{%d,%d,%d,%d},", d[0],
                         d[1], d[2], d[3]);
    }
    return way_kernel(context, "launch/routes.cl", "pick", options);
}

/* Over the salts, every cell takes every tap. The cells that the views hide are checked too. */
static void run_in_pool(run *r)
{
    const trial *t = r->trial;
    r->src = make_twin(r, t->from, t->crossed, 1);
    r->dst = make_twin(r, t->to, false, 2);
    r->out = make_twin(r, t->to, false, 3);
    int salts = rig_cells(t->shape) > MANY_CELLS ? 2 : stencils[t->stencil].count + 2;
    for (int salt = 0; salt < salts; salt++) {
        launch(r, salt);
        rig_expect(r->dst.whole, r->dst.cells);
        rig_expect(r->out.whole, r->out.cells);
    }
    rig_expect(r->src.whole, r->src.cells);
    free_twin(&r->src);
    free_twin(&r->dst);
    free_twin(&r->out);
}

void trial_run(const trial *t)
{
    static const char *const pools[] = {"device", "subbuffer", "host"};
    run r = {t, .type = make_type(t->type), .element = {sizeof r.element}};
    OK(ashlar_type_describe(r.type, &r.element));
    r.context = way_context(t->how, rig_cells(t->shape) * r.element.size_bytes);
    way_loop_cells(r.context, t->loops);
    r.kernel = make_kernel(r.context, t);
    r.constant = draw_elements(&r, 1, 4);
    for (size_t i = 0; i < (t->every_pool ? COUNT(pools) : 1); i++) {
        OK(ashlar_pool_named(r.context, pools[i], &r.pool));
        run_in_pool(&r);
    }
    free(r.constant);
    ashlar_context_release(r.context);
    ashlar_type_release(r.type);
}
