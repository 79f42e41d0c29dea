/* A whole program for each route and guard, with no device. `.ci/run host` has clang check them. */
#include <ashlar/base.h>

/* Keys are compared as bytes, so padding in one of these structs stops the build. */
#pragma GCC diagnostic push
#pragma GCC diagnostic error "-Wpadded"
#include "lib/codegen/form.h"
#pragma GCC diagnostic pop

#include "lib/array/operand.h"
#include "lib/codegen/walk.h"
#include "lib/source/summary.h"

#include "tests/support/support.h"

#include <stdio.h>
#include <stdlib.h>

_Static_assert(sizeof(ash_walk) % _Alignof(ash_form) == 0, "a key has forms right after its walk");

#define ALL 7
#define READ .access = ASHLAR_READ
#define OWN_CELL .follows = {0, 1, 2}, .zoned = ALL, .fixed = ALL
#define STENCIL OWN_CELL, .below = {1, 1, 2}, .above = {1, 0, 2}
#define ITEMS \
    { \
        {0, 1, 2}, {2, 1, 4}, ASH_WALK_ITEMS, 3 \
    }
#define TILES \
    { \
        {0, 1, 2}, {4, 4, 16}, ASH_WALK_ROWS, 3 \
    }
#define ROWS \
    { \
        {0, 1, 2}, {0}, ASH_WALK_ROWS, 3, .edges = true \
    }

#define READS "a_T v = a_GET(z, y, x); v = a_READ(z, y, 2 * x); v = a_NEAR(z, y, x, 1, 0, -1);"
#define SAMPLES READS "a_SAMPLE(z, y, x + 0.5f);"
#define SETS "a_SET(z, y, x, a_GET(z, y, x));"
#define POINTS SETS "*a_PTR(z, y, x) = a_RUN(z, y, x) + a_INDEX(z, y, x);"
#define PARTS "int n = a_NEAR_FIELD(h, z, y, x, 1, 0, 0) + a_NEAR_ITEM(b, 1, z, y, x, 0, 0, 1);"
#define SETS_PARTS PARTS SETS "a_FIELD(h, z, y, x) = a_ITEM(b, 0, z, y, x) = n;"

/* clang-format off */
static const struct program {
    const char *name, *type, *layout, *body;
    const char *function; /* that only such a program has */
    ash_walk walk;
    ash_footprint footprint;
    ash_route route;
} programs[] = {
    {"items", "f32", "linear", SAMPLES, "ashlar_item(", ITEMS, {STENCIL, READ}, {ALL}},
    {"rows", "f64", "morton", SAMPLES, "ashlar_next_row(", ROWS, {STENCIL, .nearby = ALL, READ}, {4}},
    {"lanes_u8", "u8", "linear", SAMPLES, "_lane(", ITEMS, {STENCIL, READ}, {ALL, .lanes = 2}},
    {"lanes_f16", "f16", "brick:4", SAMPLES, "_lane(", ITEMS, {STENCIL, READ},
     {ALL, .additive = true, .lanes = 4}},
    {"lanes_held", "f32x2", "linear", SETS, "_store_held(", ITEMS, {OWN_CELL},
     {ALL, .lanes = 2, .held = true}},
    {"lanes_struct", "pair", "linear", SETS, "_vector_of(", ITEMS, {OWN_CELL},
     {ALL, .lanes = 4, .held = true}},
    {"aligned", "i32", "linear", POINTS, "align_value", {{0, 1, 2}, {2, 1, 4}, ASH_WALK_ITEMS, 3,
     .round_corner = true}, {OWN_CELL}, {ALL, .aligned = true, .round_values = true}},
    {"copies", "f16x3", "overlap:4,halo=1", SAMPLES, "_place_near(", ROWS,
     {STENCIL, .guarded = 1, READ}, {4, .copies = true}},
    {"lines", "pair", "overlap:4,halo=1", SETS, "_fill_lines(", {{0, 1, 2}, {2, 2, 1}, ASH_WALK_ITEMS, 3},
     {OWN_CELL}, {ALL, .additive = true, .fills_lines = true}},
    {"staged", "u16", "morton", SAMPLES, "_stage_row(", TILES, {STENCIL, .guarded = 5, READ},
     {.staged = true, .block = 8, .run = 2}},
    {"staged_held", "bool", "brick:4", SETS, "_hold(", TILES, {OWN_CELL, .guarded = 1, .shares = true},
     {.staged = true, .held = true, .block = 4, .run = 4}},
    {"lends", "pair", "linear+soa", SETS_PARTS, "->lent_line", ITEMS,
     {STENCIL, .guarded = 3, .shares = true, .lends = true, .slot = 3}},
    {"unloaded", "u32", "linear", POINTS, "? ASHLAR_UNLOADED", ROWS, {OWN_CELL, .unloaded = true}},
    {"kept_constant", "pair", "brick:4+aosoa:4", SETS_PARTS, "->constant_bytes", ROWS,
     {STENCIL, .kept_constant = true}},
    {"parts", "pair", "linear", PARTS READS, "_near_item_b(", ITEMS, {STENCIL, READ}},
    {"checked", "pair", "linear", SETS_PARTS, "_limits_at(global", ROWS,
     {.guarded = 1, .checked = true, .shares = true}},
};
/* clang-format on */

static const ashlar_type *make_type(const char *name)
{
    const ashlar_field fields[] = {{"h", ashlar_type_named("u16"), 0},
                                   {"b", ashlar_type_named("u8"), 2, {2}}};
    const ashlar_type *type = NULL;
    if (strcmp(name, "pair") != 0)
        return ashlar_type_named(name);
    OK(ashlar_type_create(ASHLAR_PARAMS(ashlar_type_params, name, 4, fields, 2), &type));
    return type;
}

/* One of the modes also gets the most awkward storage. */
static char *generate(const struct program *p, ashlar_boundary boundary)
{
    const ashlar_shape shape = {3, {8, 8, 16}};
    const ashlar_type *type = make_type(p->type);
    ashlar_layout *layout = NULL;
    OK(ashlar_layout_create(
        ASHLAR_PARAMS(ashlar_layout_params, .spec = p->layout, .type = type, .shape = shape),
        &layout));
    bool awkward = boundary == ASHLAR_WRAP;
    ash_view view = ash_view_whole(&shape);
    ash_storage_needs needs = {
        .wide_index = awkward, .wide_coordinates = awkward, .cyclic = awkward};
    ash_form form = {ash_storage_of(type, layout, &view, &needs), p->footprint, p->route};
    form.storage.segments += awkward;
    form.storage.based = awkward;
    form.footprint.boundary = (uint8_t)boundary;
    form.route.drives = true;
    ash_walk walk = p->walk;
    walk.wide = awkward;

    const ash_named_form array = {"a", &form, type, layout};
    ashlar_text text = {0};
    ash_emit_prelude(&text);
    if (ash_footprint_reports(&form.footprint))
        ash_emit_record(&text);
    ash_emit_walk(&text, &walk);
    ash_emit_array(&text, &array, &walk);
    ash_emit_foreach(&text, &walk, &array, 1, ASH_RETURN_FROM_BODY);
    ashlar_text_add(&text, "kernel void k(a_PARAM) { a_FOREACH(z, y, x) { if (!x) %s; %s } }\n",
                    ASH_RETURN_FROM_BODY, p->body);
    ck_assert(!text.failed);
    ashlar_layout_release(layout);
    ashlar_type_release(type);
    return text.data;
}

START_TEST(a_program_has_its_route_and_no_trace_of_its_templates)
{
    const struct program *p = &programs[_i];
    for (ashlar_boundary boundary = 0; boundary <= ASHLAR_CONSTANT; boundary++) {
        if (p->footprint.kept_constant && boundary != ASHLAR_CONSTANT)
            continue;
        char *text = generate(p, boundary);
        ck_assert_msg(!strchr(text, '$'), "a term is left: %.40s", strchr(text, '$'));
        ck_assert_msg(strstr(text, p->function), "%s lacks %s", p->name, p->function);
        ck_assert(!strstr(text, "\n#else") && !strstr(text, "\n//"));
        ck_assert_int_eq(strstr(text, "ashlar_fault_t") != NULL,
                         ash_footprint_reports(&p->footprint));
        char name[64];
        snprintf(name, sizeof name, "route_%s_%d", p->name, boundary);
        test_keep_program(name, text);
        free(text);
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("programs");
    tcase_add_loop_test(test_case(suite, "programs"),
                        a_program_has_its_route_and_no_trace_of_its_templates, 0, COUNT(programs));
    return suite;
}
