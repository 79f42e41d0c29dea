/* Draws a world: devices, limits, an element, layouts, views and a kind of launch. */
#include "tests/model/model.h"
#include "tests/share/cuda.h"

#include <stdlib.h>

#define MOST_CELLS 3000

static const char kernel_source[] = {
#include "tests/model/step.inc"
};

int draw(uint64_t *random, int64_t low, int64_t high)
{
    return (int)(low + (int64_t)(test_random(random) % (uint64_t)(high - low + 1)));
}

bool one_in(uint64_t *random, int count)
{
    return draw(random, 1, count) == 1;
}

void draw_order(uint64_t *random, int count, int *order)
{
    for (int i = 0; i < count; i++) {
        int other = draw(random, 0, i);
        order[i] = i;
        order[i] = order[other];
        order[other] = i;
    }
}

static element struct_element(bool padded)
{
    const ashlar_field fields[] = {{"b", ashlar_type_named("u8"), 0, {3}},
                                   {"h", ashlar_type_named("u16"), 4},
                                   {"w", ashlar_type_named("u32"), 8, {3}}};
    element e = {.bytes = padded ? 20 : 6};
    OK(ashlar_type_create(ASHLAR_PARAMS(ashlar_type_params, .size_bytes = e.bytes, .fields = fields,
                                        .field_count = padded ? 3 : 2),
                          &e.type));
    memset(e.bits, 0xff, e.bytes);
    e.bits[3] = e.bits[6] = e.bits[7] = 0;
    return e;
}

static element draw_element(uint64_t *random, bool is_struct)
{
    static const char *const names[] = {"u8",    "u16",   "u32",   "u32", "u64", "u8x3", "u16x2",
                                        "u32x4", "u32x8", "f32x3", "f16", "f32", "i8x16"};
    if (is_struct)
        return struct_element(one_in(random, 2));
    element e = {ashlar_type_named(DRAW_FROM(random, names))};
    ashlar_type_info info = {sizeof info};
    OK(ashlar_type_describe(e.type, &info));
    e.bytes = info.size_bytes;
    e.lane_bytes = info.kind == ASHLAR_KIND_UNSIGNED ? info.component_bytes : 0;
    for (size_t i = 0; i < (size_t)info.components * info.component_bytes; i++) {
        bool exponent = info.kind == ASHLAR_KIND_FLOAT && (i + 1) % info.component_bytes == 0;
        e.bits[i] = exponent ? 0xbf : 0xff;
    }
    return e;
}

static void print_list(FILE *spec, const char *before, int count, const int *numbers)
{
    for (int i = 0; i < count; i++)
        fprintf(spec, "%s%d", i ? "x" : before, numbers[i]);
}

static void draw_layout(uint64_t *random, style *s, bool is_struct)
{
    int order[RANK + 1] = {0}, edges[RANK + 1] = {0}, halos[RANK + 1] = {0};
    draw_order(random, s->rank, order);
    for (int axis = 0; axis < s->rank; axis++) {
        edges[axis] = draw(random, 2, s->rank > 3 ? 4 : 8);
        halos[axis] = draw(random, 1, s->rank > 3 ? 1 : 2);
    }
    FILE *spec = fmemopen(s->layout, sizeof s->layout, "w");
    ck_assert_ptr_nonnull(spec);
    switch (draw(random, 0, 8)) {
    case 0:
        fputs("linear", spec);
        break;
    case 1:
        print_list(spec, "linear:order=", s->rank, order);
        break;
    case 2:
        fputs("linear:pitch=64", spec);
        break;
    case 3:
        fputs("morton", spec);
        break;
    case 4:
        fprintf(spec, "brick:4%s", one_in(random, 2) ? ",order=morton" : "");
        break;
    case 5:
        print_list(spec, "brick:", s->rank, edges);
        break;
    case 6:
        fprintf(spec, "indexed:%d", s->sparse_edge = edges[0]);
        break;
    default:
        print_list(spec, "overlap:", s->rank, edges);
        print_list(spec, ",halo=", s->rank, halos);
    }
    static const char *const fields[] = {"", "+soa", "+aosoa:4"};
    fputs(is_struct ? DRAW_FROM(random, fields) : "", spec);
    fclose(spec);
}

static style draw_style(uint64_t *random, const world *w, bool is_struct)
{
    static const int steps[] = {1, 1, 1, 1, 2, -1, -2};
    style s = {.viewed = one_in(random, 2), .split = w->device_count > 1 && !one_in(random, 4)};
    bool twisted = s.viewed && one_in(random, 2);
    s.rank = w->largest.rank + (twisted && one_in(random, 3));
    for (int axis = 0; axis < s.rank; axis++) {
        s.axes[axis] = axis;
        s.step[axis] = twisted ? DRAW_FROM(random, steps) : 1;
    }
    if (twisted)
        draw_order(random, s.rank, s.axes);
    if (s.split && w->device_count == 4 && s.rank > 1)
        s.parts[0] = s.parts[s.rank - 1] = 2;
    else if (s.split && one_in(random, 2))
        s.parts[draw(random, 0, s.rank - 1)] = w->device_count;
    draw_layout(random, &s, is_struct);
    return s;
}

static ashlar_shape draw_largest(uint64_t *random, int rank)
{
    static const int edges[RANK] = {MOST_CELLS, 70, 20, 9};
    ashlar_shape shape = {rank};
    do {
        for (int axis = 0; axis < rank; axis++)
            shape.extent[axis] = draw(random, edges[rank - 1] / 3, edges[rank - 1]);
    } while (cell_count(&shape) > MOST_CELLS);
    return shape;
}

/* The most that an array of this world takes. */
static uint64_t storage_bytes(const world *w)
{
    uint64_t most = 0;
    for (const style *s = w->styles; s < w->styles + STYLES; s++) {
        ashlar_shape shape = {s->rank};
        for (int i = 0; i < s->rank; i++)
            shape.extent[s->axes[i]] =
                (i < w->largest.rank ? w->largest.extent[i] : 1) * abs(s->step[s->axes[i]]) +
                2 * s->viewed;
        ashlar_layout *layout = NULL;
        OK(ashlar_layout_create(ASHLAR_PARAMS(ashlar_layout_params, .spec = s->layout,
                                              .type = w->element.type, .shape = shape),
                                &layout));
        uint64_t bytes = ashlar_layout_get_plan(layout)->cells * w->element.bytes;
        most = bytes > most ? bytes : most;
        ashlar_layout_release(layout);
    }
    return most;
}

/* The number alone picks the main traits, so that a few worlds in a row have them all. */
void world_create(world *w, uint64_t number)
{
    enum { PLAIN, SPLIT, SEGMENTED, STREAMED, SPLIT_AND_SEGMENTED, KINDS };
    static const int ranks[] = {3, 2, 1, 2, 3, 4, 3};
    uint64_t random = ~number, kind = number % KINDS;
    bool is_struct = number % 4 == 2;
    *w = (world){number, .device_count = 1, .element = draw_element(&random, is_struct)};
    if (kind == SPLIT || kind == SPLIT_AND_SEGMENTED)
        w->device_count = draw(&random, 2, 4);
    w->largest = draw_largest(&random, ranks[number % COUNT(ranks)]);
    for (int i = 0; i < STYLES; i++)
        w->styles[i] = draw_style(&random, w, is_struct);
    if (kind == SEGMENTED || kind == SPLIT_AND_SEGMENTED)
        w->max_alloc_bytes = storage_bytes(w) / (kind == SEGMENTED ? 2 : 4) + 4096;
    if (kind == STREAMED)
        w->budget_bytes = storage_bytes(w) + (64 << 10);
    w->boundary = (ashlar_boundary)((number + number / 4) % 4);
    w->access = one_in(&random, 3) ? ASHLAR_WRITE : ASHLAR_UPDATE;
    w->declares_reach = kind == STREAMED || !one_in(&random, 4);
    w->gathers = one_in(&random, 3);
    w->crops = one_in(&random, 3);
    w->checked = one_in(&random, 6);
    w->finds_reach = w->declares_reach && number % 3 == 0;
    bool adds = w->element.lane_bytes && w->access == ASHLAR_UPDATE;
    w->combine = number % 2 == 0 ? ASHLAR_COMBINE_NONE
                 : adds          ? ASHLAR_COMBINE_ADD
                                 : ASHLAR_COMBINE_DISJOINT;

    bool peers = w->device_count > 1 && number / KINDS % 2 == (kind == SPLIT ? 0 : 1);
    w->context = (peers ? test_peers : test_devices)(
        w->device_count, ASHLAR_PARAMS(ashlar_context_params, .max_alloc_bytes = w->max_alloc_bytes,
                                       .budget_bytes = w->budget_bytes));
    w->exports = !w->budget_bytes && cuda_serves(w->context);
    char name[16];
    snprintf(name, sizeof name, "step%d", w->largest.rank);
    OK(ashlar_kernel_create(
        w->context,
        ASHLAR_PARAMS(ashlar_kernel_params, .source = kernel_source, .name = name,
                      .options = w->combine == ASHLAR_COMBINE_ADD ? "-DFOLDS"
                                 : w->element.lane_bytes          ? "-DADDS"
                                                                  : NULL,
                      ASHLAR_ARGS(ASHLAR_ARG("src", NULL, .boundary = w->boundary))),
        &w->kernel));
}

void world_release(world *w)
{
    ashlar_kernel_release(w->kernel);
    ashlar_context_release(w->context);
    ashlar_type_release(w->element.type);
}
