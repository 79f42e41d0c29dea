/* Steps of a seven-point stencil between two volumes, and their check on the host. */
#include "tools/bench/smoothing.h"

#include <stdlib.h>

#define EDGE 32 /* of the boxes that are checked */

static const char smoothing_source[] = {
#include "tools/bench/smoothing.inc"
};

void smoothing_stop(smoothing *self)
{
    ashlar_kernel_release(self->kernel);
    ashlar_array_release(self->arrays[0]);
    ashlar_array_release(self->arrays[1]);
    self->kernel = NULL;
    self->arrays[0] = self->arrays[1] = NULL;
}

ashlar_status smoothing_start(smoothing *self)
{
    smoothing_stop(self);
    char options[32];
    snprintf(options, sizeof options, self->rounds ? "-DROUNDS=%d" : "%.0d", self->rounds);
    self->params.struct_size = sizeof self->params;
    self->params.type = ashlar_type_named("f32");
    BENCH_TRY(ashlar_kernel_create(
        self->rig->context,
        ASHLAR_PARAMS(ashlar_kernel_params, .source = smoothing_source, .options = options),
        &self->kernel));
    BENCH_TRY(bench_array(self->rig, &self->params, &self->arrays[0]));
    return ashlar_array_create(self->rig->context, &self->params, &self->arrays[1]);
}

ashlar_status smoothing_run(void *user)
{
    const smoothing *self = user;
    for (int step = 0; step < self->steps; step++) {
        const ashlar_arg args[] = {
            ASHLAR_ARRAY_ARG("src", self->arrays[step % 2], .access = ASHLAR_READ,
                             .reach = ASHLAR_AROUND(1)),
            ASHLAR_ARRAY_ARG("dst", self->arrays[1 - step % 2], .access = ASHLAR_WRITE,
                             .reach = ASHLAR_AROUND(0))};
        BENCH_TRY(ashlar_launch(self->kernel,
                                ASHLAR_PARAMS(ashlar_launch_params, .args = args, .arg_count = 2),
                                ASHLAR_PARAMS(ashlar_async, .queue = NULL)));
    }
    return ashlar_finish(self->rig->context, NULL);
}

double smoothing_bytes(const smoothing *self)
{
    const int64_t *extent = self->params.shape.extent;
    return 2.0 * sizeof(float) * (double)(extent[0] * extent[1] * extent[2]) * self->steps;
}

typedef float cube[EDGE][EDGE][EDGE];

static int clamped(int c)
{
    return c < 0 ? 0 : c < EDGE ? c : EDGE - 1;
}

static void step_on_host(cube to, cube from, int rounds)
{
    for (int cell = 0; cell < EDGE * EDGE * EDGE; cell++) {
        int z = cell / EDGE / EDGE, y = cell / EDGE % EDGE, x = cell % EDGE;
        float around = from[clamped(z - 1)][y][x] + from[clamped(z + 1)][y][x] +
                       from[z][clamped(y - 1)][x] + from[z][clamped(y + 1)][x] +
                       from[z][y][clamped(x - 1)] + from[z][y][clamped(x + 1)];
        float value = 0.25f * from[z][y][x] + 0.125f * around;
        for (int round = 0; round < rounds; round++)
            value = value * (1.0f - 0.001f * value) + 0.0005f;
        to[z][y][x] = value;
    }
}

/* Cells near a face of the box that is none of the volume's depend on cells outside it. */
static bool is_known(const smoothing *self, const ashlar_box *box, const int *cell)
{
    bool known = true;
    for (int axis = 0; axis < 3; axis++)
        known &= (box->origin[axis] == 0 || cell[axis] >= self->steps) &&
                 (box->origin[axis] + EDGE == self->params.shape.extent[axis] ||
                  cell[axis] < EDGE - self->steps);
    return known;
}

static ashlar_status check_box(const smoothing *self, const ashlar_box *box, cube *cubes)
{
    const int64_t *extent = self->params.shape.extent, *at = box->origin;
    for (int cell = 0; cell < EDGE * EDGE * EDGE; cell++) {
        int z = cell / EDGE / EDGE, y = cell / EDGE % EDGE, x = cell % EDGE;
        cubes[0][z][y][x] =
            bench_float((uint64_t)(((at[0] + z) * extent[1] + at[1] + y) * extent[2] + at[2] + x));
    }
    for (int step = 0; step < self->steps; step++)
        step_on_host(cubes[1 - step % 2], cubes[step % 2], self->rounds);
    int last = self->steps % 2;
    BENCH_TRY(ashlar_download(self->arrays[last], cubes[1 - last],
                              ASHLAR_PARAMS(ashlar_transfer_params, .box = box), NULL));
    for (int cell = 0; cell < EDGE * EDGE * EDGE; cell++) {
        int z = cell / EDGE / EDGE, y = cell / EDGE % EDGE, x = cell % EDGE;
        if (is_known(self, box, (int[]){z, y, x}) && cubes[0][z][y][x] != cubes[1][z][y][x])
            return COMMAND_FAIL(ASHLAR_ERROR_STATE, "cell (%lld, %lld, %lld) is wrong",
                                (long long)at[0] + z, (long long)at[1] + y, (long long)at[2] + x);
    }
    return ASHLAR_OK;
}

ashlar_status smoothing_check(void *user)
{
    smoothing *self = user;
    if (self->steps > 1) {
        BENCH_TRY(smoothing_start(self));
        BENCH_TRY(smoothing_run(self));
    }
    cube *cubes = malloc(2 * sizeof(cube));
    if (!cubes)
        return COMMAND_NO_MEMORY();
    const int boxes = 9; /* along the diagonal, from corner to corner */
    ashlar_status status = ASHLAR_OK;
    for (int i = 0; i < boxes && status == ASHLAR_OK; i++) {
        ashlar_box box = {.extent = {EDGE, EDGE, EDGE}};
        for (int axis = 0; axis < 3; axis++)
            box.origin[axis] = (self->params.shape.extent[axis] - EDGE) * i / (boxes - 1);
        status = check_box(self, &box, cubes);
    }
    free(cubes);
    return status;
}
