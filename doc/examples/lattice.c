/* lattice.c: lattice Boltzmann in place, in half the usual memory, on two devices.
 *
 * Even steps collide within a cell. Odd ones read from its neighbours, and write back to the very
 * items that they read, so no two cells write the same one. The host checks it with two grids. */
#include <ashlar.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EDGE = 48, STEPS = 20, WAYS = 9 };

typedef struct site {
    float f[WAYS];
} site;

/* Way `i` leads to (i / 3 - 1, i % 3 - 1), and way `8 - i` back. */
static const char source[] =
    "kernel void step(grid_PARAM, int odd)\n"
    "{\n"
    "    grid_FOREACH(y, x) {\n"
    "        float f[9], mass = 0, uy = 0, ux = 0;\n"
    "        for (int i = 0; i < 9; i++) {\n"
    "            const int dy = i / 3 - 1, dx = i % 3 - 1;\n"
    "            f[i] = grid_NEAR_ITEM(f, odd ? 8 - i : i, y, x, -dy * odd, -dx * odd);\n"
    "            mass += f[i], uy += dy * f[i], ux += dx * f[i];\n"
    "        }\n"
    "        uy /= mass, ux /= mass;\n"
    "        for (int i = 0; i < 9; i++) {\n"
    "            const int dy = i / 3 - 1, dx = i % 3 - 1;\n"
    "            const float u = 3 * (dy * uy + dx * ux), weight = (dy ? 1 : 4) * (dx ? 1 : 4) / "
    "36.f;\n"
    "            const float calm = weight * mass * (1 + u + u * u / 2 - 1.5f * (uy * uy + ux * "
    "ux));\n"
    "            grid_NEAR_ITEM(f, odd ? i : 8 - i, y, x, dy * odd, dx * odd) = (f[i] + calm) / "
    "2;\n"
    "        }\n"
    "    }\n"
    "}\n";

static void check(ashlar_status status)
{
    if (status != ASHLAR_OK) {
        fprintf(stderr, "lattice: %s\n", ashlar_error_message());
        exit(EXIT_FAILURE);
    }
}

static void simulate(site (*cells)[EDGE])
{
    const char *device = getenv("ASHLAR_DEVICE");
    char two[256];
    snprintf(two, sizeof two, "%s,%s", device ? device : "0", device ? device : "0");
    ashlar_context *context;
    const ashlar_type *type;
    ashlar_array *grid;
    ashlar_kernel *kernel;
    const ashlar_field field = {"f", ashlar_type_named("f32"), 0, {WAYS}};
    check(ashlar_context_create(ASHLAR_PARAMS(ashlar_context_params, .devices = two), &context));
    check(ashlar_type_create(ASHLAR_PARAMS(ashlar_type_params, .size_bytes = sizeof(site),
                                           .fields = &field, .field_count = 1),
                             &type));
    check(ashlar_array_create_from(context, cells,
                                   ASHLAR_PARAMS(ashlar_array_params, .type = type,
                                                 .shape = {2, {EDGE, EDGE}}, .layout = "linear+soa",
                                                 .split = ASHLAR_PARAMS(ashlar_split, 0)),
                                   &grid));
    ashlar_type_release(type);
    check(ashlar_kernel_create(
        context,
        ASHLAR_PARAMS(ashlar_kernel_params, .source = source,
                      ASHLAR_ARGS(ASHLAR_ARG("grid", NULL, .boundary = ASHLAR_WRAP,
                                             .combine = ASHLAR_COMBINE_DISJOINT))),
        &kernel));
    for (int step = 0; step < STEPS; step++) {
        const int odd = step % 2;
        check(ASHLAR_LAUNCH(kernel, ASHLAR_ARG("grid", grid, .reach = ASHLAR_AROUND(odd)),
                            ASHLAR_ARG("odd", odd, .compiled = true)));
    }
    check(ashlar_download(grid, cells, NULL, NULL));
    ashlar_context_release(context);
}

static const int way_y[WAYS] = {-1, -1, -1, 0, 0, 0, 1, 1, 1};
static const int way_x[WAYS] = {-1, 0, 1, -1, 0, 1, -1, 0, 1};
static const double weights[WAYS] = {1, 4, 1, 4, 16, 4, 1, 4, 1};

static void collide_and_push(const site *from, int y, int x, site (*to)[EDGE])
{
    double mass = 0, py = 0, px = 0;
    for (int i = 0; i < WAYS; i++) {
        mass += from->f[i];
        py += way_y[i] * (double)from->f[i];
        px += way_x[i] * (double)from->f[i];
    }
    for (int i = 0; i < WAYS; i++) {
        double p = way_y[i] * py + way_x[i] * px;
        double calm =
            weights[i] / 36 * (mass + 3 * p + (4.5 * p * p - 1.5 * (py * py + px * px)) / mass);
        to[(y + way_y[i] + EDGE) % EDGE][(x + way_x[i] + EDGE) % EDGE].f[i] =
            (float)((from->f[i] + calm) / 2);
    }
}

int main(void)
{
    static site cells[EDGE][EDGE], grids[2][EDGE][EDGE];
    for (int n = 0; n < EDGE * EDGE * WAYS; n++)
        cells[n / WAYS / EDGE][n / WAYS % EDGE].f[n % WAYS] =
            (float)(weights[n % WAYS] / 36 * (1 + 0.2 * sin(n / 700.0 + n % WAYS)));
    memcpy(grids[0], cells, sizeof cells);
    simulate(cells);

    for (int step = 0; step < STEPS; step++)
        for (int n = 0; n < EDGE * EDGE; n++)
            collide_and_push(&grids[step % 2][n / EDGE][n % EDGE], n / EDGE, n % EDGE,
                             grids[1 - step % 2]);
    int wrong = 0;
    for (int n = 0; n < EDGE * EDGE; n++)
        for (int i = 0; i < WAYS; i++)
            wrong += !(fabsf(cells[n / EDGE][n % EDGE].f[i] - grids[0][n / EDGE][n % EDGE].f[i]) <
                       1e-5f);
    printf("after %d steps, %d items differ from two grids on the host\n", STEPS, wrong);
    return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
