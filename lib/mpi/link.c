/* A team's link to its other ranks, made of MPI calls. */
#include "lib/mpi/link.h"

#include "lib/base/error.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define TAG 0

static ashlar_status check(int code, ashlar_status failure, const char *call)
{
    if (code == MPI_SUCCESS)
        return ASHLAR_OK;
    char reason[MPI_MAX_ERROR_STRING] = "";
    int length = 0;
    MPI_Error_string(code, reason, &length);
    return ashlar_fail(failure, "%s failed: %s", call, reason);
}

#define CALL(name, ...) check(name(__VA_ARGS__), ASHLAR_ERROR_STATE, #name)
#define FILE_CALL(name, ...) check(name(__VA_ARGS__), ASHLAR_ERROR_FILE, #name)

static MPI_Comm ranks_of(ash_team *team)
{
    return ((ashlar_mpi *)team)->communicator;
}

static ashlar_status maximum(ash_team *team, uint64_t *values, int count)
{
    return CALL(MPI_Allreduce, MPI_IN_PLACE, values, count, MPI_UINT64_T, MPI_MAX, ranks_of(team));
}

static ashlar_status sum(ash_team *team, int64_t *values, int count)
{
    return CALL(MPI_Allreduce, MPI_IN_PLACE, values, count, MPI_INT64_T, MPI_SUM, ranks_of(team));
}

static ashlar_status broadcast(ash_team *team, void *data, size_t bytes, int root)
{
    return CALL(MPI_Bcast, data, (int)bytes, MPI_BYTE, root, ranks_of(team));
}

static ashlar_status gather_all(ash_team *team, const void *own, size_t bytes, void *all)
{
    return CALL(MPI_Allgather, own, (int)bytes, MPI_BYTE, all, (int)bytes, MPI_BYTE,
                ranks_of(team));
}

static ashlar_status post(ash_team *team, bool sends, int peer, void *data, size_t bytes,
                          void *request)
{
    MPI_Comm ranks = ranks_of(team);
    if (request)
        return sends ? CALL(MPI_Isend, data, (int)bytes, MPI_BYTE, peer, TAG, ranks, request)
                     : CALL(MPI_Irecv, data, (int)bytes, MPI_BYTE, peer, TAG, ranks, request);
    return sends ? CALL(MPI_Send, data, (int)bytes, MPI_BYTE, peer, TAG, ranks)
                 : CALL(MPI_Recv, data, (int)bytes, MPI_BYTE, peer, TAG, ranks, MPI_STATUS_IGNORE);
}

static ashlar_status wait_for(void *requests, size_t count)
{
    return CALL(MPI_Waitall, (int)count, requests, MPI_STATUSES_IGNORE);
}

static void factor(int count, int axes, int *parts)
{
    memset(parts, 0, (size_t)axes * sizeof *parts);
    MPI_Dims_create(count, axes, parts);
}

static ashlar_status open_as(ashlar_mpi *self, const char *name)
{
    return FILE_CALL(MPI_File_open, self->communicator, name,
                     self->writes ? MPI_MODE_RDWR : MPI_MODE_RDONLY, MPI_INFO_NULL, &self->file);
}

static void close_alias(ashlar_mpi *self)
{
    if (self->alias >= 0)
        close(self->alias);
    self->alias = -1;
}

/* ROMIO reads all before a colon as a file system's name. With "./" before it, that is never one
 * that it knows, so it refuses, and then gets the file by a descriptor's name. */
static ashlar_status open_file(ash_team *team, const char *path, bool writes)
{
    ashlar_mpi *self = (ashlar_mpi *)team;
    bool has_colon = strchr(path, ':');
    char name[PATH_MAX + 2];
    snprintf(name, sizeof name, "%s%s", has_colon && path[0] != '/' ? "./" : "", path);
    self->writes = writes;
    self->alias = -1;
    ashlar_status status = open_as(self, name);
    if (status != ASHLAR_OK && has_colon)
        self->alias = open(path, (writes ? O_RDWR : O_RDONLY) | O_CLOEXEC);
    uint64_t any_lacks_alias = self->alias < 0;
    if (maximum(team, &any_lacks_alias, 1) == ASHLAR_OK && !any_lacks_alias) {
        snprintf(name, sizeof name, "/dev/fd/%d", self->alias);
        status = open_as(self, name);
    }
    if (status != ASHLAR_OK)
        close_alias(self);
    return status;
}

/* Axes that run on with no gap become one run. The caller frees `*type` unless it is MPI_BYTE. */
static ashlar_status describe(const ash_file_box *box, MPI_Datatype *type, int *bytes)
{
    int axis = box->rank - 1;
    int run_bytes = (int)box->item_bytes;
    for (; axis >= 0 && (box->pitch_bytes[axis] == run_bytes || box->extent[axis] == 1); axis--)
        run_bytes *= (int)box->extent[axis];
    int total_bytes = run_bytes;
    for (; axis >= 0; axis--) {
        MPI_Datatype inner = *type;
        MPI_Datatype outer = MPI_DATATYPE_NULL;
        ASH_TRY(CALL(MPI_Type_create_hvector, (int)box->extent[axis],
                     inner == MPI_BYTE ? run_bytes : 1, (MPI_Aint)box->pitch_bytes[axis], inner,
                     &outer));
        *type = outer;
        if (inner != MPI_BYTE)
            MPI_Type_free(&inner);
        total_bytes *= (int)box->extent[axis];
    }
    if (*type != MPI_BYTE)
        ASH_TRY(CALL(MPI_Type_commit, type));
    *bytes = total_bytes;
    return ASHLAR_OK;
}

static ashlar_status transfer(ashlar_mpi *self, uint64_t offset_bytes, MPI_Datatype type,
                              void *data, int bytes)
{
    MPI_Status outcome;
    int moved = 0;
    ASH_TRY(FILE_CALL(MPI_File_set_view, self->file, (MPI_Offset)offset_bytes, MPI_BYTE, type,
                      "native", MPI_INFO_NULL));
    ASH_TRY(self->writes
                ? FILE_CALL(MPI_File_write_all, self->file, data, bytes, MPI_BYTE, &outcome)
                : FILE_CALL(MPI_File_read_all, self->file, data, bytes, MPI_BYTE, &outcome));
    if (bytes && (MPI_Get_count(&outcome, MPI_BYTE, &moved) != MPI_SUCCESS || moved != bytes))
        return ASH_FAIL(ASHLAR_ERROR_FILE, "MPI %s only %d of %d bytes",
                        self->writes ? "wrote" : "read", moved, bytes);
    return ASHLAR_OK;
}

/* A rank that cannot describe its box still takes part, with no bytes. */
static ashlar_status move(ash_team *team, const ash_file_box *box, void *data)
{
    MPI_Datatype type = MPI_BYTE;
    int bytes = 0;
    ashlar_status described = describe(box, &type, &bytes);
    ashlar_status status =
        transfer((ashlar_mpi *)team, box->offset_bytes, bytes ? type : MPI_BYTE, data, bytes);
    if (type != MPI_BYTE)
        MPI_Type_free(&type);
    return status == ASHLAR_OK ? described : status;
}

static ashlar_status close_file(ash_team *team)
{
    ashlar_mpi *self = (ashlar_mpi *)team;
    ashlar_status synced = self->writes ? FILE_CALL(MPI_File_sync, self->file) : ASHLAR_OK;
    ashlar_status closed = FILE_CALL(MPI_File_close, &self->file);
    close_alias(self);
    return closed == ASHLAR_OK ? synced : closed;
}

static ashlar_status find_node_rank(ashlar_mpi *self)
{
    MPI_Comm node = MPI_COMM_NULL;
    ASH_TRY(CALL(MPI_Comm_split_type, self->communicator, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL,
                 &node));
    MPI_Comm_rank(node, &self->team.node_rank);
    return CALL(MPI_Comm_free, &node);
}

static ashlar_status find_grid(ashlar_mpi *self)
{
    int topology = MPI_UNDEFINED;
    int axes = 0;
    ASH_TRY(CALL(MPI_Topo_test, self->communicator, &topology));
    if (topology == MPI_CART)
        ASH_TRY(CALL(MPI_Cartdim_get, self->communicator, &axes));
    if (axes == 0 || axes > ASHLAR_MAX_RANK)
        return ASHLAR_OK;
    int periods[ASHLAR_MAX_RANK];
    int position[ASHLAR_MAX_RANK];
    self->team.grid_rank = axes;
    return CALL(MPI_Cart_get, self->communicator, axes, self->team.grid, periods, position);
}

ashlar_status ash_mpi_connect(ashlar_mpi *self, MPI_Comm communicator)
{
    static const ash_link link = {.maximum = maximum,
                                  .sum = sum,
                                  .broadcast = broadcast,
                                  .gather_all = gather_all,
                                  .post = post,
                                  .wait = wait_for,
                                  .request_bytes = sizeof(MPI_Request),
                                  .factor = factor,
                                  .open = open_file,
                                  .move = move,
                                  .close = close_file};
    int started = 0;
    int finished = 0;
    int joins_two = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&finished);
    if (!started || finished)
        return ASH_FAIL(ASHLAR_ERROR_STATE, "a team needs MPI between MPI_Init and MPI_Finalize");
    if (communicator != MPI_COMM_NULL)
        ASH_TRY(CALL(MPI_Comm_test_inter, communicator, &joins_two));
    if (communicator == MPI_COMM_NULL || joins_two)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "a team needs an intracommunicator");
    ASH_TRY(CALL(MPI_Comm_dup, communicator, &self->communicator));
    MPI_Comm_set_errhandler(self->communicator, MPI_ERRORS_RETURN);
    MPI_Comm_rank(self->communicator, &self->team.rank);
    MPI_Comm_size(self->communicator, &self->team.size);
    self->team.link = &link;
    ASH_TRY(find_node_rank(self));
    return find_grid(self);
}
