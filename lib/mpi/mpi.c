/* The public calls of libashlar-mpi, each of which crosses the bridge. */
#include "lib/mpi/link.h"

#include "lib/base/error.h"

#include <stdlib.h>

static void disconnect(ashlar_mpi *self)
{
    ashlar_context_release(self->team.context);
    if (self->communicator != MPI_COMM_NULL)
        MPI_Comm_free(&self->communicator);
}

/* The team lives on the stack until all have theirs, so that a lack of memory can be shared. */
ashlar_status ashlar_mpi_create(MPI_Comm communicator, const ashlar_context_params *params,
                                ashlar_mpi **team)
{
    ASH_NEED(team);
    ashlar_mpi self = {.communicator = MPI_COMM_NULL};
    *team = NULL;
    ASH_TRY(ashlar_private_team_calls(PACKAGE_VERSION, &self.calls));
    ashlar_status status = ash_mpi_connect(&self, communicator);
    ashlar_mpi *made = malloc(sizeof *made);
    if (status == ASHLAR_OK) {
        if (!made)
            status = ASH_FAIL_MEMORY();
        status = self.calls->start(&self.team, params, status);
    }
    if (status != ASHLAR_OK || !made) {
        disconnect(&self);
        free(made);
        return status;
    }
    *made = self;
    *team = made;
    return ASHLAR_OK;
}

void ashlar_mpi_release(ashlar_mpi *team)
{
    if (team)
        disconnect(team);
    free(team);
}

ashlar_context *ashlar_mpi_get_context(ashlar_mpi *team)
{
    return team ? team->team.context : NULL;
}

ashlar_status ashlar_mpi_agree(ashlar_mpi *team, ashlar_status status)
{
    ASH_NEED(team);
    return team->calls->agree(&team->team, status);
}

ashlar_status ashlar_mpi_array_create(ashlar_mpi *team, const ashlar_array_params *params,
                                      ashlar_array **array)
{
    ASH_NEED(team);
    return team->calls->create(&team->team, params, array);
}

ashlar_status ashlar_mpi_get_owned(ashlar_mpi *team, ashlar_array *array, int rank, ashlar_box *box)
{
    ASH_NEED(team);
    ASH_NEED(box);
    return team->calls->owned(&team->team, array, rank, box);
}

ashlar_status ashlar_mpi_launch(ashlar_mpi *team, ashlar_kernel *kernel,
                                const ashlar_launch_params *params)
{
    ASH_NEED(team);
    return team->calls->launch(&team->team, kernel, params);
}

ashlar_status ashlar_mpi_query_run(ashlar_mpi *team, ashlar_query *query,
                                   const ashlar_query_run_params *params, ashlar_array **result)
{
    ASH_NEED(team);
    return team->calls->query(&team->team, query, params, result);
}

ashlar_status ashlar_mpi_copy(ashlar_mpi *team, ashlar_array *to, ashlar_array *from)
{
    ASH_NEED(team);
    return team->calls->copy(&team->team, to, from);
}

ashlar_status ashlar_mpi_scatter(ashlar_mpi *team, ashlar_array *array, const void *host, int root)
{
    ASH_NEED(team);
    return team->calls->deal(&team->team, array, (void *)host, root, false);
}

ashlar_status ashlar_mpi_gather(ashlar_mpi *team, ashlar_array *array, void *host, int root)
{
    ASH_NEED(team);
    return team->calls->deal(&team->team, array, host, root, true);
}

ashlar_status ashlar_mpi_file_load(ashlar_mpi *team, const char *path,
                                   const ashlar_array_params *array_params,
                                   const ashlar_file_params *params, ashlar_array **array)
{
    ASH_NEED(team);
    return team->calls->load(&team->team, path, array_params, params, array);
}

ashlar_status ashlar_mpi_file_read(ashlar_mpi *team, ashlar_array *array, const char *path,
                                   const ashlar_file_params *params)
{
    ASH_NEED(team);
    return team->calls->read(&team->team, array, path, params);
}

ashlar_status ashlar_mpi_file_save(ashlar_mpi *team, ashlar_array *array, const char *path,
                                   const ashlar_file_params *params)
{
    ASH_NEED(team);
    return team->calls->save(&team->team, array, path, params);
}
