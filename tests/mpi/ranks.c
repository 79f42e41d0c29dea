/* What the Check programs that run under mpirun share. */
#include "tests/mpi/ranks.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

ashlar_mpi *team;
int own_rank;
int rank_count;

static void stop(void)
{
    ashlar_mpi_release(team);
    MPI_Finalize();
}

Suite *ranks_suite(const char *name)
{
    setenv("CK_FORK", "no", 1);
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &(int){0});
    MPI_Comm_rank(MPI_COMM_WORLD, &own_rank);
    MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
    if (ashlar_mpi_create(MPI_COMM_WORLD, NULL, &team) != ASHLAR_OK) {
        puts(ashlar_error_message());
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    atexit(stop);
    return suite_create(name);
}

bool ranks_all(bool condition)
{
    int all = condition;
    MPI_Allreduce(MPI_IN_PLACE, &all, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
    return all;
}

ashlar_array *ranks_array(const char *type, ashlar_shape shape, const char *layout,
                          const ashlar_split *split)
{
    ashlar_array *array = NULL;
    OK(ashlar_mpi_array_create(team,
                               ASHLAR_PARAMS(ashlar_array_params, .type = ashlar_type_named(type),
                                             .shape = shape, .layout = layout, .split = split),
                               &array));
    return array;
}

void ranks_expect(ashlar_array *array, const void *expected, size_t bytes)
{
    char *cells = test_allocate(bytes);
    int root = rank_count - 1;
    OK(ashlar_mpi_gather(team, array, cells, root));
    bool same_cells = own_rank != root || memcmp(cells, expected, bytes) == 0;
    free(cells);
    EVERYWHERE(same_cells);
}

ashlar_kernel *ranks_kernel(const char *path, const char *name)
{
    char whole[PATH_MAX];
    const char *top = getenv("top");
    snprintf(whole, sizeof whole, "%s/%s", top ? top : ".", path);
    ashlar_kernel *kernel = NULL;
    OK(ashlar_mpi_agree(
        team, ashlar_kernel_create(ashlar_mpi_get_context(team),
                                   ASHLAR_PARAMS(ashlar_kernel_params, .path = whole, .name = name),
                                   &kernel)));
    return kernel;
}
