/* A launch of step.cl with a random reach, and the same on the host. */
#include "tests/model/model.h"

#include <stdlib.h>

#define MAX_ARGS 10

/* The kernel's arguments. */
typedef struct rule {
    int32_t follows[RANK], scale[RANK], divisor[RANK], low[RANK], span[RANK];
    uint32_t salt;
    int32_t gathers, updates;
    unsigned char *constant;
} rule;

static ashlar_reach draw_rule(worker *w, int rank, rule *r)
{
    uint64_t *random = &w->random;
    *r = (rule){.salt = (uint32_t)test_random(random) / 2,
                .gathers = w->world->gathers,
                .updates = w->world->access == ASHLAR_UPDATE};
    r->constant = draw_elements(w, 1);
    int far = !w->world->budget_bytes && one_in(random, 8) ? 15 : 2;
    ashlar_reach reach = {.rank = r->gathers || one_in(random, 2) ? rank : 0};
    reach.around = reach.rank ? 0 : draw(random, 0, far);
    for (int axis = 0; axis < RANK; axis++) {
        ashlar_reach_axis along = {axis, reach.around, reach.around, 1, 1};
        if (axis < reach.rank) {
            along.below = draw(random, 0, far);
            along.above = draw(random, 0, far);
        }
        if (axis < reach.rank && r->gathers) {
            along.follows = draw(random, 0, rank - 1);
            along.scale = draw(random, 1, 2);
            along.divisor = draw(random, 1, 3);
        }
        r->follows[axis] = along.follows;
        r->scale[axis] = along.scale;
        r->divisor[axis] = along.divisor;
        r->low[axis] = (int32_t)-along.below;
        r->span[axis] = (int32_t)(along.below + along.above + 1);
        if (axis < reach.rank && !w->world->budget_bytes && one_in(random, 8))
            along = (ashlar_reach_axis){ASHLAR_WHOLE_AXIS};
        if (axis < reach.rank)
            reach.axes[axis] = along;
        if (axis < rank)
            NOTE(w, " [axis %d * %d / %d, from %d, %d wide]", along.follows, along.scale,
                 along.divisor, r->low[axis], r->span[axis]);
    }
    return reach;
}

/* Where a coordinate lands in the array, or -1 for the constant. */
static int64_t bounded(int64_t at, int64_t extent, ashlar_boundary boundary)
{
    while (at < 0 || at >= extent) {
        if (boundary == ASHLAR_CONSTANT)
            return -1;
        if (boundary == ASHLAR_CLAMP)
            at = at < 0 ? 0 : extent - 1;
        else if (boundary == ASHLAR_WRAP)
            at += at < 0 ? extent : -extent;
        else
            at = at < 0 ? -1 - at : 2 * extent - 1 - at;
    }
    return at;
}

static void step_cell(const worker *w, const rule *r, const window *to, const window *from,
                      const int64_t *cell)
{
    const element *e = &w->world->element;
    int64_t sum = cell[0] * 7919 + cell[1] * 104729 + cell[2] * 1299709 + cell[3] * 15485863;
    uint32_t hash = ((uint32_t)sum + r->salt) * 2654435761U;
    if (r->updates && hash >> 30 == 0)
        return;
    int64_t at[ASHLAR_MAX_RANK] = {0};
    bool outside = false;
    for (int axis = 0; axis < from->shape.rank && axis < RANK; axis++) {
        int offset = r->low[axis] + (int)(hash >> (8 + 5 * axis) & 31) % r->span[axis];
        at[axis] = bounded(cell[r->follows[axis]] * r->scale[axis] / r->divisor[axis] + offset,
                           from->shape.extent[axis], w->world->boundary);
        outside |= at[axis] < 0;
    }
    unsigned char value[MAX_ELEMENT_BYTES];
    memcpy(value, outside ? r->constant : model_get(w, from, at), e->bytes);
    const unsigned char *old = model_get(w, to, cell);
    unsigned carry = 0;
    for (size_t i = 0; r->updates && e->lane_bytes && i < e->bytes; i++) {
        carry = (i % e->lane_bytes ? carry >> 8 : 0) + value[i] + old[i];
        value[i] = (unsigned char)carry;
    }
    model_set(w, to, cell, value);
}

/* Leaves out all that the kernel states or its text shows, and the types of the scalars. */
static ashlar_status launch_briefly(worker *w, ashlar_launch_params params, const rule *r)
{
    enum { ARRAYS = 2, SCALARS = 3 };
    const ashlar_arg scalars[SCALARS] = {ASHLAR_ARG("salt", r->salt),
                                         ASHLAR_ARG("gathers", r->gathers),
                                         ASHLAR_ARG("updates", (double)r->updates)};
    ashlar_arg args[MAX_ARGS];
    params.args = memcpy(args, params.args, sizeof args);
    memcpy(args + MAX_ARGS - SCALARS, scalars, sizeof scalars);
    args[0].access = 0;
    args[0].boundary = 0;
    args[0].reach = w->world->finds_reach ? NULL : args[0].reach;
    for (int i = 0; i < ARRAYS; i++)
        args[i].infer = true;
    NOTE(w, " briefly");
    return ashlar_launch(w->world->kernel, &params, draw_async(w));
}

static void step_box(const worker *w, const rule *r, const window *to, const window *from,
                     const ashlar_box *box)
{
    window part = box ? window_box(to, box) : *to;
    for (size_t i = 0; i < cell_count(&part.shape); i++) {
        int64_t cell[ASHLAR_MAX_RANK] = {0};
        cell_at(&part.shape, i, cell);
        for (int axis = 0; box && axis < part.shape.rank; axis++)
            cell[axis] += box->origin[axis];
        step_cell(w, r, to, from, cell);
    }
}

/* Takes steps, or a chain that takes steps and then one more, which leaves no cell unspecified. */
static void repeat(worker *w, ashlar_launch_params params, rule *r, const window *to,
                   const window *from)
{
    bool chains = !r->updates || one_in(&w->random, 2);
    params.steps = draw(&w->random, 1, 5);
    params.depth = draw(&w->random, 0, 6);
    params.swap = "src:dst";
    params.counter = "salt";
    NOTE(w, " for %d steps, %d deep%s", (int)params.steps, params.depth, chains ? ", chained" : "");
    ashlar_arg args[MAX_ARGS];
    memcpy(args, params.args, params.arg_count * sizeof *args);
    args[params.steps % 2].array = from->array;
    args[1 - params.steps % 2].array = to->array;
    ashlar_launch_params links[] = {params, params};
    links[1].args = args;
    links[1].steps = 1;
    ashlar_kernel *kernel = w->world->kernel;
    MUST(w, chains
                ? ashlar_launch_chain((ashlar_kernel *[]){kernel, kernel}, links, 2, draw_async(w))
                : ashlar_launch(kernel, &params, draw_async(w)));
    uint32_t first = r->salt;
    for (uint32_t step = 0; step < params.steps + chains; step++) {
        r->salt = first + (step < params.steps ? step : 0);
        step_box(w, r, step % 2 ? from : to, step % 2 ? to : from, params.box);
    }
}

static void launch(worker *w, const window *to, const window *from)
{
    const world *in = w->world;
    rule r;
    ashlar_reach reach = draw_rule(w, to->shape.rank, &r);
    const ashlar_arg args[MAX_ARGS] = {
        ASHLAR_ARRAY_ARG("src", from->array, .access = ASHLAR_READ, .boundary = in->boundary,
                         .reach = in->finds_reach      ? ASHLAR_AROUND(ASHLAR_AUTO)
                                  : in->declares_reach ? &reach
                                                       : NULL,
                         .value = in->boundary == ASHLAR_CONSTANT ? r.constant : NULL),
        ASHLAR_ARRAY_ARG("dst", to->array, .access = in->access,
                         .reach = in->declares_reach || in->device_count > 1
                                      ? ASHLAR_AROUND(in->combine != ASHLAR_COMBINE_NONE)
                                      : NULL,
                         .boundary = in->combine && in->boundary == ASHLAR_WRAP ? ASHLAR_WRAP
                                                                                : ASHLAR_CLAMP,
                         .combine = in->combine),
        ASHLAR_VALUE_ARG("follows", "u32x4", r.follows),
        ASHLAR_VALUE_ARG("scale", "i32x4", r.scale),
        ASHLAR_VALUE_ARG("divisor", "i32x4", r.divisor),
        ASHLAR_VALUE_ARG("low", "i32x4", r.low),
        ASHLAR_VALUE_ARG("span", "i32x4", r.span),
        ASHLAR_VALUE_ARG("salt", "u32", &r.salt),
        ASHLAR_VALUE_ARG("gathers", "i32", &r.gathers),
        ASHLAR_VALUE_ARG("updates", "i32", &r.updates)};
    ashlar_launch_params params = {sizeof params, args, COUNT(args), .checked = in->checked};
    ashlar_box box = {0};
    if (r.updates && one_in(&w->random, 3)) {
        box = draw_box(w, &to->shape);
        params.box = &box;
    }
    if (!r.gathers && !from->read_only && one_in(&w->random, 3)) {
        repeat(w, params, &r, to, from);
    } else {
        MUST(w, in->declares_reach && w->seed % 2
                    ? launch_briefly(w, params, &r)
                    : ashlar_launch(in->kernel, &params, draw_async(w)));
        step_box(w, &r, to, from, params.box);
    }
    free(r.constant);
}

void step_launch(worker *w, const window *to, const window *from)
{
    NOTE(w, "launch to %d from %d", to->name, from->name);
    window target = *to, source = *from;
    crop_alike(w, &target, &source, w->world->crops);
    launch(w, &target, w->world->gathers && cell_count(&from->shape) ? from : &source);
    ashlar_array_release(target.array);
    ashlar_array_release(source.array);
}
