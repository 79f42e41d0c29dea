/* Heat diffusion over MPI ranks: loads a volume of f32, takes some steps, and saves it.
 *
 *     cc heat_mpi.c $(pkg-config --cflags --libs ashlar-mpi) -o heat_mpi
 *     mpirun -n 4 ./heat_mpi heat.cl start.npy end.npy 100 brick:8 wrap
 *
 * Any number of ranks gives the same bytes, and can go on from the file that another saved.
 */
#include <ashlar/mpi.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TRY(call) \
    do { \
        ashlar_status status = (call); \
        if (status != ASHLAR_OK) \
            return status; \
    } while (0)

typedef struct options {
    const char *kernel;
    const char *input;
    const char *output;
    long steps;
    const char *layout;
    ashlar_boundary boundary;
} options;

static ashlar_status read_options(int argc, char **argv, options *wanted)
{
    static const char *const modes[] = {"clamp", "wrap", "mirror", "constant"};
    int mode = 0;
    while (argc > 6 && mode < 4 && strcmp(argv[6], modes[mode]) != 0)
        mode++;
    char *end = NULL;
    long steps = argc > 4 ? strtol(argv[4], &end, 10) : -1;
    if (steps < 0 || *end || argc > 7 || mode == 4)
        return ashlar_fail(ASHLAR_ERROR_ARGUMENT, "usage: heat_mpi KERNEL.cl IN.npy OUT.npy STEPS "
                                                  "[LAYOUT [clamp|wrap|mirror|constant]]");
    *wanted = (options){
        argv[1], argv[2], argv[3], steps, argc > 5 ? argv[5] : NULL, (ashlar_boundary)mode};
    return ASHLAR_OK;
}

static ashlar_status diffuse(ashlar_mpi *team, const options *wanted)
{
    /* Each rank reads the kernel alone, so one might fail where the others do not. */
    ashlar_kernel *kernel = NULL;
    TRY(ashlar_mpi_agree(
        team, ashlar_kernel_create(ashlar_mpi_get_context(team),
                                   ASHLAR_PARAMS(ashlar_kernel_params, .path = wanted->kernel),
                                   &kernel)));

    ashlar_array *fields[2];
    ashlar_array_params params = {sizeof params, ashlar_type_named("f32"),
                                  .layout = wanted->layout};
    ashlar_array_info info = {sizeof info};
    TRY(ashlar_mpi_file_load(team, wanted->input, &params, NULL, &fields[0]));
    TRY(ashlar_array_describe(fields[0], &info));
    params.shape = info.shape;
    TRY(ashlar_mpi_array_create(team, &params, &fields[1]));

    for (long step = 0; step < wanted->steps; step++)
        TRY(ashlar_mpi_launch(
            team, kernel,
            ASHLAR_PARAMS(
                ashlar_launch_params,
                ASHLAR_ARGS(ASHLAR_ARG("now", fields[step % 2], .boundary = wanted->boundary),
                            ASHLAR_ARG("next", fields[1 - step % 2]), ASHLAR_ARG("rate", 0.1)))));
    return ashlar_mpi_file_save(team, fields[wanted->steps % 2], wanted->output, NULL);
}

int main(int argc, char **argv)
{
    int rank = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &(int){0});
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    options wanted = {0};
    ashlar_mpi *team = NULL;
    ashlar_status status = read_options(argc, argv, &wanted);
    if (status == ASHLAR_OK)
        status = ashlar_mpi_create(MPI_COMM_WORLD, NULL, &team);
    if (status == ASHLAR_OK)
        status = diffuse(team, &wanted);
    if (status != ASHLAR_OK && rank == 0)
        fprintf(stderr, "heat_mpi: %s\n", ashlar_error_message());
    ashlar_mpi_release(team);
    MPI_Finalize();
    return status != ASHLAR_OK;
}
