/* deposit.c: particles give their charge to the four cells around them, on two devices.
 *
 * The particles are in order of their rows. So Ashlar finds that each device's half touches only
 * half of the grid and a little more. Neither has room for all of it. */
#include <ashlar.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { EDGE = 2048, PARTICLES = 32768 };

static const char source[] =
    "kernel void deposit(places_PARAM, grid_PARAM)\n"
    "{\n"
    "    places_FOREACH(i) {\n"
    "        const float2 place = places_GET(i), part = place - floor(place);\n"
    "        for (int dy = 0; dy < 2; dy++)\n"
    "            for (int dx = 0; dx < 2; dx++)\n"
    "                grid_COMBINE((int)place.y + dy, (int)place.x + dx,\n"
    "                             (dy ? part.y : 1 - part.y) * (dx ? part.x : 1 - part.x));\n"
    "    }\n"
    "}\n";

static void check(ashlar_status status)
{
    if (status != ASHLAR_OK) {
        fprintf(stderr, "deposit: %s\n", ashlar_error_message());
        exit(EXIT_FAILURE);
    }
}

static ashlar_array *split_array(ashlar_context *context, const char *type, ashlar_shape shape)
{
    ashlar_array *array;
    const ashlar_split halves = {.struct_size = sizeof halves, .halo = 2};
    check(ashlar_array_create(
        context,
        ASHLAR_PARAMS(ashlar_array_params, ashlar_type_named(type), shape, .split = &halves),
        &array));
    return array;
}

static void deposit(float (*places)[2], float (*charges)[EDGE])
{
    const char *device = getenv("ASHLAR_DEVICE");
    char two[256];
    snprintf(two, sizeof two, "%s,%s", device ? device : "0", device ? device : "0");
    ashlar_context *context;
    ashlar_kernel *kernel;
    check(ashlar_context_create(ASHLAR_PARAMS(ashlar_context_params, .devices = two,
                                              .budget_bytes = sizeof *charges * EDGE * 3 / 4),
                                &context));
    check(ashlar_kernel_create(context, ASHLAR_PARAMS(ashlar_kernel_params, .source = source),
                               &kernel));
    ashlar_array *swarm = split_array(context, "f32x2", (ashlar_shape){1, {PARTICLES}});
    ashlar_array *grid = split_array(context, "f32", (ashlar_shape){2, {EDGE, EDGE}});
    check(ashlar_upload(swarm, places, NULL, NULL));
    check(ASHLAR_LAUNCH(kernel, ASHLAR_ARG("places", swarm),
                        ASHLAR_ARG("grid", grid, .access = ASHLAR_WRITE, .boundary = ASHLAR_WRAP,
                                   .combine = ASHLAR_COMBINE_ADD)));
    check(ashlar_download(grid, charges, NULL, NULL));
    ashlar_context_release(context);
}

int main(void)
{
    static float places[PARTICLES][2], charges[EDGE][EDGE];
    static double expected[EDGE][EDGE];
    for (int i = 0; i < PARTICLES; i++) {
        double x = places[i][0] = (float)(i * 37 % (8 * EDGE)) / 8;
        double y = places[i][1] = (float)i * EDGE / PARTICLES;
        for (int row = (int)y; row < y + 1; row++)
            for (int column = (int)x; column < x + 1; column++)
                expected[row % EDGE][column % EDGE] += (1 - fabs(y - row)) * (1 - fabs(x - column));
    }
    deposit(places, charges);
    int wrong = 0;
    for (int n = 0; n < EDGE * EDGE; n++)
        wrong += !(fabs(charges[n / EDGE][n % EDGE] - expected[n / EDGE][n % EDGE]) < 1e-5);
    printf("%d cells differ from a deposit on the host\n", wrong);
    return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
