/* Saves zeros to the file that it is given, and loses its last rank after the cells are written. */
#include <ashlar/mpi.h>

#include <signal.h>

/* MPI's profiling interface lets a program stand in for any call. */
__attribute__((visibility("default"))) int MPI_File_sync(MPI_File file)
{
    int rank = 0;
    int size = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (rank == size - 1)
        raise(SIGKILL);
    return PMPI_File_sync(file);
}

int main(int argc, char **argv)
{
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &(int){0});
    ashlar_mpi *team = NULL;
    ashlar_array *array = NULL;
    if (ashlar_mpi_create(MPI_COMM_WORLD, NULL, &team) == ASHLAR_OK &&
        ashlar_mpi_file_load(team, argv[1], NULL, NULL, &array) == ASHLAR_OK &&
        ashlar_fill(array, NULL, NULL) == ASHLAR_OK)
        ashlar_mpi_file_save(team, array, argv[1], NULL);
    ashlar_mpi_release(team);
    MPI_Finalize();
    return 0;
}
