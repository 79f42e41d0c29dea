/* Seeded kernels that hide their accesses, under reaches that lie, give the model's bytes or an
 * error that names one of the accesses that went too far. Those that keep their word succeed.
 *
 * ASHLAR_LIE_SEEDS=FIRST-LAST picks the programs, and ASHLAR_LIE_WORLD=N how many in a row share a
 * world: all that decides what is compiled. Each world prints a count of its outcomes.
 */
#include "tests/launch/ways.h"

#include <stdio.h>
#include <stdlib.h>

#define DRAW(count) ((int)(test_random(random) % (uint64_t)(count)))
#define DRAW_FROM(array) ((array)[DRAW(COUNT(array))])

/* As the options of lies.cl. */
enum { PLAINLY, BY_MACROS, BY_INCLUDE, BY_DRIVER, BY_POINTER, BY_MISREADING, HIDINGS };
enum { ONLY_SETS, UPDATES, POINTERS, FIELDS, USES };

enum { AGREED, AGREED_DESPITE_A_LIE, CAUGHT, REFUSED_AT_ONCE, OUTCOMES };

static struct {
    int first, last, per_world;
} seeds = {0, 479, 60};

typedef struct world {
    way how;
    int hiding, uses, rows, columns;
    bool src_drives, checked, reaches[2]; /* of src and dst */
    ashlar_reach reach[2];
    ashlar_boundary boundary;
    ashlar_box box;
    ashlar_traversal traversal;
    ashlar_context *context;
    ashlar_kernel *kernel;
    ashlar_array *src, *dst;
    int words; /* of an element */
    size_t bytes;
    uint32_t *input, *cells, *got, constant[3];
} world;

/* The kernel's arguments. */
typedef struct program {
    int32_t offset[4], map[4], swap[4], mode[4];
    uint32_t salt;
    bool conceals; /* it declares no reach for what it writes */
} program;

/* What the model finds of a program's accesses. */
typedef struct audit {
    bool lies;
    char array[4]; /* these three are of the launch's message */
    int y, x;
    bool named; /* whether that access is among the lies */
} audit;

static ashlar_array *draw_array(uint64_t *random, const world *w, const ashlar_type *type)
{
    static const char *const layouts[] = {"linear", "linear", "brick:4", "overlap:4,halo=1",
                                          "morton"};
    const ashlar_split splits[] = {
        {sizeof *splits},
        {sizeof *splits, .parts = {1, 2}},
        {sizeof *splits, (const int[]){0, 1, 1, 0}, 4, .parts = {2, 2}},
        {sizeof *splits, (const int[]){1}, 1},
    };
    char layout[64];
    const char *base = layouts[DRAW(w->how == SEGMENTED ? 3 : COUNT(layouts))];
    snprintf(layout, sizeof layout, "%s%s", base, w->uses == FIELDS && DRAW(2) ? "+soa" : "");
    ashlar_array_params params = {.type = type, {2, {w->rows, w->columns}}, layout};
    if (w->how == SPLIT)
        params.split = &splits[DRAW(3) ? (size_t)w->columns / 4 % 3 : (size_t)DRAW(COUNT(splits))];
    return way_array(w->context, w->how, params, w->input);
}

static void draw_launch(uint64_t *random, world *w)
{
    bool unseen = w->hiding == BY_INCLUDE || w->hiding == BY_MISREADING;
    w->boundary = (ashlar_boundary)DRAW(4);
    w->checked = !DRAW(8);
    w->src_drives = !DRAW(4);
    w->reaches[0] = w->how == STREAMED || DRAW(6);
    w->reach[0].rank = 2;
    for (int axis = 0; axis < 2; axis++) {
        w->reach[0].axes[axis] = (ashlar_reach_axis){axis, DRAW(3), axis};
        w->reach[0].axes[axis].above += DRAW(2);
    }
    w->reaches[1] = w->hiding != BY_MISREADING || w->src_drives || DRAW(2);
    w->reach[1].around = unseen ? DRAW(3) : 0;
    int rim = !DRAW(4);
    w->box = (ashlar_box){{rim, 2 * rim}, {w->rows - 3 * rim, w->columns - 3 * rim}};
    bool loops = w->how == SEGMENTED || DRAW(2);
    way_loop_cells(w->context, loops);
    if (DRAW(2))
        w->traversal = (ashlar_traversal){.cells = {loops ? 4 : 1, loops ? 16 : 4}};
}

/* The number alone picks the main traits, so that a few worlds in a row have them all. */
static void world_create(world *w, int number)
{
    static const way ways[] = {SPLIT,    STREAMED, SPLIT,     WHOLE,   SPLIT,
                               STREAMED, SPLIT,    SEGMENTED, STREAMED};
    uint64_t *random = &(uint64_t){~(uint64_t)number};
    *w = (world){ways[(size_t)number % COUNT(ways)], .uses = (number + number / 12) % USES};
    w->hiding = (int[]){BY_MISREADING, BY_POINTER,    BY_INCLUDE, BY_MACROS,
                        BY_DRIVER,     BY_MISREADING, PLAINLY}[number % 7];
    /* Only a large launch is given just some of the segments. */
    int least = w->how == SEGMENTED ? 520 : w->how == STREAMED ? 96 : 12;
    w->rows = least + DRAW(24);
    w->columns = least + 4 * DRAW(6);
    w->words = w->uses == FIELDS ? 3 : 1;
    w->bytes = (size_t)w->rows * (size_t)w->columns * (size_t)w->words * sizeof(uint32_t);
    w->context = way_context(w->how, w->bytes);
    draw_launch(random, w);
    w->input = test_random_bytes(w->bytes, (uint64_t)number);
    w->cells = test_random_bytes(w->bytes, ~(uint64_t)number);
    w->got = test_allocate(w->bytes);
    memcpy(w->constant, w->cells, sizeof w->constant);

    const ashlar_type *type = ashlar_type_named("u32");
    const ashlar_field fields[] = {{"a", type, 0}, {"b", type, 4, {2}}};
    if (w->uses == FIELDS)
        OK(ashlar_type_create(ASHLAR_PARAMS(ashlar_type_params, NULL, 12, fields, 2), &type));
    w->src = draw_array(random, w, type);
    w->dst = draw_array(random, w, type);
    ashlar_type_release(type);
    char options[64];
    snprintf(options, sizeof options, "-DHIDING=%d -DUSES=%d -DSRC_DRIVES=%d", w->hiding, w->uses,
             w->src_drives);
    w->kernel = way_kernel(w->context, "model/lies.cl", "lie", options);
}

static void world_release(world *w)
{
    ashlar_context_release(w->context);
    free(w->input);
    free(w->cells);
    free(w->got);
}

/* Most lies are small, or are told by few cells, since those are the ones that could slip by. */
static program draw_program(uint64_t *random, const world *w)
{
    static const int rarities[] = {0, 0, 7, 255, 2047};
    program p = {.map = {0, 1, 1}, .salt = (uint32_t)test_random(random)};
    p.mode[0] = DRAW(3);
    p.mode[1] = !DRAW(3);
    p.mode[2] = DRAW_FROM(rarities);
    int reads = DRAW(10), writes = DRAW(12);
    for (int axis = 0; axis < 2; axis++) {
        const ashlar_reach_axis *rule = &w->reach[0].axes[axis];
        int extent = axis ? w->columns : w->rows;
        int beyond = reads == axis || reads == 2 ? 1 : reads == 3 ? 3 * extent : 0;
        p.offset[axis] =
            DRAW(rule->below + rule->above + 1 + 2 * beyond) - (int)rule->below - beyond;
        p.offset[2 + axis] = writes != axis ? 0 : DRAW(2) ? 1 : extent - 1;
        if (writes == 2 + axis || writes == 4) {
            int first = p.swap[2 * axis] = DRAW(2) ? DRAW(extent) : extent / 2 - DRAW(3);
            p.swap[2 * axis + 1] = (first + (DRAW(4) ? 1 : DRAW(extent))) % extent;
        }
    }
    if (reads == 4)
        p.map[DRAW(3)]++;
    p.map[3] = writes == 5 && !DRAW(3);
    p.conceals = w->how == SPLIT && !DRAW(40);
    return p;
}

static void note(audit *a, const char *array, int y, int x, bool lies)
{
    a->lies |= lies;
    a->named |= lies && y == a->y && x == a->x && strcmp(array, a->array) == 0;
}

static const uint32_t *read_src(const world *w, audit *a, int y, int x, int from_y, int from_x)
{
    const ashlar_reach_axis *rule = w->reach[0].axes;
    /* With no reach of its own, an array that drives may be taken to keep to its cell. */
    note(a, "src", from_y, from_x,
         !w->reaches[0] ? w->src_drives && (from_y != y || from_x != x)
                        : from_y < y - rule[0].below || from_y > y + rule[0].above ||
                              from_x < x - rule[1].below || from_x > x + rule[1].above);
    int64_t row = rig_bound(from_y, w->rows, w->boundary);
    int64_t column = rig_bound(from_x, w->columns, w->boundary);
    return row < 0 || column < 0 ? w->constant : w->input + (row * w->columns + column) * w->words;
}

static uint32_t *touch_dst(const world *w, audit *a, int y, int x, int to_y, int to_x)
{
    note(a, "dst", to_y, to_x, to_y != y || to_x != x);
    return w->cells + (to_y * w->columns + to_x) * w->words;
}

static int swapped(int c, const int32_t *pair)
{
    return c == pair[0] ? pair[1] : c == pair[1] ? pair[0] : c;
}

static void model_cell(const world *w, const program *p, audit *a, int y, int x)
{
    uint32_t hash = ((uint32_t)y * 7919U + (uint32_t)x * 104729U + p->salt) * 2654435761U;
    bool chosen = (hash >> 8 & (uint32_t)p->mode[2]) == 0;
    int ry = (p->map[0] ? x : y) * p->map[1] / p->map[2] + chosen * p->offset[0];
    int rx = (p->map[0] ? y : x) + chosen * p->offset[1];
    int gy = (int)rig_bound(ry, w->rows, ASHLAR_CLAMP);
    int gx = (int)rig_bound(rx, w->columns, ASHLAR_CLAMP);
    int wy = swapped(p->map[3] ? w->rows - 1 - y : (y + p->offset[2]) % w->rows, p->swap);
    int wx = swapped((x + p->offset[3]) % w->columns, p->swap + 2);
    uint32_t value = read_src(w, a, y, x, p->mode[0] ? ry : gy, p->mode[0] ? rx : gx)[w->words - 1];
    value += *read_src(w, a, y, x, y, x + 1);
    if (w->uses != ONLY_SETS && hash >> 30 == 0)
        return;
    if (w->uses >= POINTERS && p->mode[1]) {
        touch_dst(w, a, y, x, gy, gx)[w->uses == FIELDS] += value;
        return;
    }
    uint32_t *to = touch_dst(w, a, y, x, wy, wx);
    *to = w->uses == ONLY_SETS  ? value
          : w->uses == UPDATES  ? 3 * *to + value
          : w->uses == POINTERS ? *to ^ value
                                : value + touch_dst(w, a, y, x, gy, gx)[2];
}

static ashlar_status launch(const world *w, const program *p)
{
    const ashlar_arg args[] = {
        READS("src", w->src, .boundary = w->boundary, .reach = w->reaches[0] ? &w->reach[0] : NULL,
              .value = w->boundary == ASHLAR_CONSTANT ? w->constant : NULL),
        ASHLAR_ARRAY_ARG("dst", w->dst, w->uses == ONLY_SETS ? ASHLAR_WRITE : ASHLAR_UPDATE,
                         .reach = w->reaches[1] && !p->conceals ? &w->reach[1] : NULL),
        ASHLAR_VALUE_ARG("offset", "i32x4", p->offset),
        ASHLAR_VALUE_ARG("map", "i32x4", p->map),
        ASHLAR_VALUE_ARG("swap", "i32x4", p->swap),
        ASHLAR_VALUE_ARG("mode", "i32x4", p->mode),
        ASHLAR_VALUE_ARG("salt", "u32", &p->salt)};
    return rig_launch(w->kernel, args, COUNT(args),
                      &(ashlar_launch_params){.box = &w->box, w->traversal, .checked = w->checked});
}

static int run_program(world *w, int seed)
{
    program p = draw_program(&(uint64_t){(uint64_t)seed}, w);
    OK(ashlar_upload(w->dst, w->cells, NULL, NULL));
    ashlar_status status = launch(w, &p);
    char message[512];
    snprintf(message, sizeof message, "%s", status == ASHLAR_OK ? "" : ashlar_error_message());
    if (status == ASHLAR_ERROR_UNSUPPORTED && strstr(message, "the launch cannot be split")) {
        rig_expect(w->dst, w->cells);
        return REFUSED_AT_ONCE;
    }
    audit a = {false};
    const char *place = strstr(message, "lies.cl:");
    /* NOLINTNEXTLINE(cert-err34-c) */
    bool tells = place && sscanf(place, "lies.cl:%*d: the access to '%3s' at (%d, %d)", a.array,
                                 &a.y, &a.x) == 3;
    for (int y = 0; y < w->box.extent[0]; y++)
        for (int x = 0; x < w->box.extent[1]; x++)
            model_cell(w, &p, &a, (int)w->box.origin[0] + y, (int)w->box.origin[1] + x);
    if (status != ASHLAR_OK) {
        ck_assert_msg(status == ASHLAR_ERROR_ACCESS && tells && a.named,
                      "seed %d failed with no such lie: %s", seed, message);
        return CAUGHT;
    }
    OK(ashlar_download(w->dst, w->got, NULL, NULL));
    ck_assert_msg(memcmp(w->got, w->cells, w->bytes) == 0, "seed %d gave wrong cells", seed);
    return a.lies ? AGREED_DESPITE_A_LIE : AGREED;
}

START_TEST(programs_that_lie_give_the_models_bytes_or_an_error)
{
    world w;
    world_create(&w, _i);
    int counts[OUTCOMES] = {0};
    for (int seed = _i * seeds.per_world; seed / seeds.per_world == _i; seed++)
        if (seed >= seeds.first && seed <= seeds.last)
            counts[run_program(&w, seed)]++;
    rig_expect(w.src, w.input);
    printf("world %d: %d agreed, %d agreed despite a lie, %d caught, %d refused\n", _i,
           counts[AGREED], counts[AGREED_DESPITE_A_LIE], counts[CAUGHT], counts[REFUSED_AT_ONCE]);
    fflush(stdout);
    world_release(&w);
}
END_TEST

Suite *test_suite(void)
{
    char *range = getenv("ASHLAR_LIE_SEEDS"), *per_world = getenv("ASHLAR_LIE_WORLD");
    if (range) {
        seeds.first = seeds.last = (int)strtol(range, &range, 10);
        if (*range == '-')
            seeds.last = (int)strtol(range + 1, &range, 10);
    }
    if (per_world)
        seeds.per_world = (int)strtol(per_world, NULL, 10);
    if ((range && *range) || seeds.first < 0 || seeds.last < seeds.first || seeds.per_world < 1) {
        fputs("ASHLAR_LIE_SEEDS must be SEED or FIRST-LAST, and ASHLAR_LIE_WORLD a count\n",
              stderr);
        exit(EXIT_FAILURE);
    }
    Suite *suite = suite_create("lies");
    int first = seeds.first / seeds.per_world;
    tcase_add_loop_test(test_case(suite, "lies"),
                        programs_that_lie_give_the_models_bytes_or_an_error, first, first + 1);
    tcase_add_loop_test(test_case(suite, "large"),
                        programs_that_lie_give_the_models_bytes_or_an_error, first + 1,
                        seeds.last / seeds.per_world + 1);
    return suite;
}
