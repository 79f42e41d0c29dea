/* Weak scaling over MPI ranks, and the rates of the cost model in doc/mpi.md.
 *
 * Each rank has the same cube of random cells, with wrapped borders. The cubes are stepped as one
 * array over all ranks and, in turn, each alone: both must give the same bytes.
 */
#include <ashlar/mpi.h>

#include "tools/command.h"

#include <stdlib.h>
#include <string.h>

#define ROUNDS 7
#define STEPS 4
#define DEFAULT_EDGE 256
#define MAX_EDGE 4096

typedef struct rig {
    ashlar_mpi *team;
    ashlar_context *context;
    ashlar_kernel *kernel;
    int rank;
    int size;
    int64_t edge;
    ashlar_array *fields[2][2]; /* alone, then spread */
    float *planes[2];
    size_t plane_bytes;
    int axis; /* of the face to pack */
} rig;

static void draw(void *user, const int64_t *cell, void *value)
{
    int64_t edge = ((const rig *)user)->edge;
    uint64_t bits = (uint64_t)((cell[0] % edge * edge + cell[1]) * edge + cell[2]);
    bits *= UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 31) * UINT64_C(0xbf58476d1ce4e5b9);
    *(float *)value = (float)(bits >> 40) * 0x1p-24F;
}

static ashlar_status take_steps(rig *self, bool spread)
{
    float rate = 0.1F;
    for (int step = 0; step < STEPS; step++) {
        ashlar_array **fields = self->fields[spread];
        ashlar_arg args[] = {
            ASHLAR_ARRAY_ARG("now", fields[step % 2], ASHLAR_READ, ASHLAR_WRAP, ASHLAR_AROUND(1)),
            ASHLAR_ARRAY_ARG("next", fields[1 - step % 2], ASHLAR_WRITE),
            ASHLAR_VALUE_ARG("rate", "f32", &rate)};
        ashlar_launch_params params = {sizeof params, args, COMMAND_COUNT(args)};
        COMMAND_TRY(spread ? ashlar_mpi_launch(self->team, self->kernel, &params)
                           : ashlar_launch(self->kernel, &params, NULL));
    }
    return ASHLAR_OK;
}

static ashlar_status step_alone(rig *self)
{
    return take_steps(self, false);
}

static ashlar_status step_together(rig *self)
{
    return take_steps(self, true);
}

static ashlar_status download_plane(const rig *self, bool spread, int axis, int64_t plane)
{
    ashlar_box box = {{spread ? self->rank * self->edge : 0}, {self->edge, self->edge, self->edge}};
    box.origin[axis] += plane;
    box.extent[axis] = 1;
    return ashlar_download(self->fields[spread][0], self->planes[spread],
                           ASHLAR_PARAMS(ashlar_transfer_params, .box = &box), NULL);
}

static ashlar_status pack_faces(rig *self)
{
    for (int step = 0; step < STEPS; step++)
        COMMAND_TRY(download_plane(self, true, self->axis, 0));
    return ASHLAR_OK;
}

static ashlar_status send_faces(rig *self)
{
    int next = (self->rank + 1) % self->size;
    int previous = (self->rank + self->size - 1) % self->size;
    for (int step = 0; step < STEPS; step++)
        MPI_Sendrecv(self->planes[0], (int)self->plane_bytes, MPI_BYTE, next, 0, self->planes[1],
                     (int)self->plane_bytes, MPI_BYTE, previous, 0, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
    return ASHLAR_OK;
}

static int by_time(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Times up to two things in turn: the median for one step of the slowest rank, after a warm-up. */
static ashlar_status measure(rig *self, ashlar_status (*first)(rig *),
                             ashlar_status (*second)(rig *), double *seconds)
{
    double times[2][1 + ROUNDS] = {0};
    for (int round = 0; round <= ROUNDS; round++) {
        for (int side = 0; side < (second ? 2 : 1); side++) {
            double start_s = MPI_Wtime();
            COMMAND_TRY(ashlar_mpi_agree(self->team, side ? second(self) : first(self)));
            times[side][round] = (MPI_Wtime() - start_s) / STEPS;
        }
    }
    for (int side = 0; side < 2; side++) {
        qsort(times[side] + 1, ROUNDS, sizeof(double), by_time);
        seconds[side] = times[side][1 + ROUNDS / 2];
    }
    return ASHLAR_OK;
}

static ashlar_status compare(const rig *self)
{
    for (int64_t plane = 0; plane < self->edge; plane++) {
        COMMAND_TRY(download_plane(self, false, 0, plane));
        COMMAND_TRY(download_plane(self, true, 0, plane));
        if (memcmp((void *)self->planes[0], (void *)self->planes[1], self->plane_bytes) != 0)
            return COMMAND_FAIL(ASHLAR_ERROR_STATE, "the results differ in plane %d", (int)plane);
    }
    return ASHLAR_OK;
}

static ashlar_status prepare_alone(rig *self, const char *path, const ashlar_array_params *params)
{
    self->plane_bytes = (size_t)(self->edge * self->edge) * sizeof(float);
    for (int i = 0; i < 2; i++) {
        COMMAND_TRY(ashlar_array_create(self->context, params, &self->fields[0][i]));
        if (!(self->planes[i] = calloc(1, self->plane_bytes)))
            return COMMAND_NO_MEMORY();
        COMMAND_TRY(ashlar_fill_with(self->fields[i][0], draw, self, NULL));
    }
    return ashlar_kernel_create(self->context, ASHLAR_PARAMS(ashlar_kernel_params, .path = path),
                                &self->kernel);
}

static ashlar_status prepare(rig *self, const char *path)
{
    int64_t edge = self->edge;
    ashlar_array_params params = {sizeof params,
                                  ashlar_type_named("f32"),
                                  {3, {edge * self->size, edge, edge}},
                                  .split = ASHLAR_PARAMS(ashlar_split, .parts = {self->size})};
    COMMAND_TRY(ashlar_mpi_create(MPI_COMM_WORLD, NULL, &self->team));
    self->context = ashlar_mpi_get_context(self->team);
    for (int i = 0; i < 2; i++)
        COMMAND_TRY(ashlar_mpi_array_create(self->team, &params, &self->fields[1][i]));
    params.shape.extent[0] = edge;
    params.split = NULL;
    return ashlar_mpi_agree(self->team, prepare_alone(self, path, &params));
}

static ashlar_status run(rig *self, const char *path)
{
    COMMAND_TRY(prepare(self, path));
    double step_s[2];
    double link_s[2];
    double pack_s[3][2];
    COMMAND_TRY(measure(self, step_together, step_alone, step_s));
    COMMAND_TRY(ashlar_mpi_agree(self->team, compare(self)));
    COMMAND_TRY(measure(self, send_faces, NULL, link_s));
    for (self->axis = 0; self->axis < 3; self->axis++)
        COMMAND_TRY(measure(self, pack_faces, NULL, pack_s[self->axis]));
    ashlar_device_info device = {sizeof device};
    COMMAND_TRY(ashlar_device_describe(self->context, 0, &device));
    if (self->rank != 0)
        return ASHLAR_OK;
    printf("{\"case\": \"scaling\", \"variant\": \"%d ranks of %d^3\", \"device\": ", self->size,
           (int)self->edge);
    command_print_json(stdout, device.name);
    printf(", \"baseline\": \"independent runs side by side\", \"ratio\": %.4g, \"seconds\": %.4g, "
           "\"baseline_seconds\": %.4g, \"face_link_seconds\": %.4g, "
           "\"face_pack_seconds\": [%.4g, %.4g, %.4g]}\n",
           step_s[1] / step_s[0], step_s[0], step_s[1], link_s[0], pack_s[0][0], pack_s[1][0],
           pack_s[2][0]);
    return ASHLAR_OK;
}

int main(int argc, char **argv)
{
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &(int){0});
    rig self = {.edge = argc == 3 ? strtol(argv[2], NULL, 10) : DEFAULT_EDGE};
    MPI_Comm_rank(MPI_COMM_WORLD, &self.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &self.size);
    ashlar_status status = ASHLAR_ERROR_ARGUMENT;
    if (argc < 2 || argc > 3 || self.edge < 1 || self.edge > MAX_EDGE)
        ashlar_fail(status, "usage: mpirun -n RANKS scaling HEAT.cl [EDGE, up to %d]", MAX_EDGE);
    else
        status = run(&self, argv[1]);
    int code = self.rank == 0 ? command_report(status) : 0;
    free(self.planes[0]);
    free(self.planes[1]);
    ashlar_mpi_release(self.team);
    MPI_Finalize();
    return code;
}
