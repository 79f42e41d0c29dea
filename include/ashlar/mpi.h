/** @file
 * Arrays across MPI ranks. This header is not part of `ashlar.h`; link with `ashlar-mpi`.
 *
 * Unless it says otherwise, a call here is collective: every rank makes it, in the same order,
 * from a thread that may call MPI. It blocks, and gives every rank the same status and message.
 * After a failure the team can go on, but the cells that the call writes are undefined.
 *
 * An array that is spread over ranks has the whole shape on each of them. ashlar_fill() and
 * ashlar_fill_with() set the caller's own cells of it. Other calls outside this header take only
 * boxes or views that lie within those cells.
 */
#ifndef ASHLAR_MPI_H
#define ASHLAR_MPI_H

#include <ashlar.h>

#include <mpi.h>

/** A team: the ranks of a communicator, each with a context. */
typedef struct ashlar_mpi ashlar_mpi;

/**
 * Makes a team on a duplicate of @p communicator; @p params may be NULL. The ranks of a node take
 * in turn the devices that `devices` or `ASHLAR_DEVICE` lists or matches; by default its GPUs.
 */
ASHLAR_API ashlar_status ashlar_mpi_create(MPI_Comm communicator,
                                           const ashlar_context_params *params, ashlar_mpi **team);

/** Releases a team, with its context and all made from that. Call it before `MPI_Finalize`. */
ASHLAR_API void ashlar_mpi_release(ashlar_mpi *team);

/** This rank's context, which the team owns. It is not collective. */
ASHLAR_API ashlar_context *ashlar_mpi_get_context(ashlar_mpi *team);

/** Shares the outcome of a call that each rank made alone: the lowest rank's failure, if any. */
ASHLAR_API ashlar_status ashlar_mpi_agree(ashlar_mpi *team, ashlar_status status);

/**
 * Makes an array of which each rank owns a box. Ranks fill a grid in row-major order, as in MPI's
 * Cartesian topology. The grid is the `parts` of `params->split`, else that of a Cartesian
 * communicator of the array's rank, else the one that leaves a rank least to store. A split's
 * `weights` are one for each rank, and its `halo` is at least 1; it names no devices. With `like`,
 * each rank owns the box that matches its own of that array.
 */
ASHLAR_API ashlar_status ashlar_mpi_array_create(ashlar_mpi *team,
                                                 const ashlar_array_params *params,
                                                 ashlar_array **array);

/** The box of an array or view that a rank owns, which may be empty. It is not collective. */
ASHLAR_API ashlar_status ashlar_mpi_get_owned(ashlar_mpi *team, ashlar_array *array, int rank,
                                              ashlar_box *box);

/**
 * ashlar_launch() on every rank, each for its own cells of the driving array. The cells that the
 * bindings' reaches need travel meanwhile. An array that is not spread is each rank's own.
 */
ASHLAR_API ashlar_status ashlar_mpi_launch(ashlar_mpi *team, ashlar_kernel *kernel,
                                           const ashlar_launch_params *params);

/**
 * ashlar_query_run() over all ranks' cells. An aggregate needs a first array that is spread, and
 * gives every rank the result in an array of its own. Selects alone need an `into` that is spread.
 */
ASHLAR_API ashlar_status ashlar_mpi_query_run(ashlar_mpi *team, ashlar_query *query,
                                              const ashlar_query_run_params *params,
                                              ashlar_array **result);

/**
 * ashlar_copy() between arrays that share no cell, however each is spread. If @p to is not spread,
 * every rank gets all the cells.
 */
ASHLAR_API ashlar_status ashlar_mpi_copy(ashlar_mpi *team, ashlar_array *to, ashlar_array *from);

/** Fills an array or view from the row-major memory of @p root. Other ranks may pass NULL. */
ASHLAR_API ashlar_status ashlar_mpi_scatter(ashlar_mpi *team, ashlar_array *array, const void *host,
                                            int root);

/** Copies an array or view to the row-major memory of @p root. Other ranks may pass NULL. */
ASHLAR_API ashlar_status ashlar_mpi_gather(ashlar_mpi *team, ashlar_array *array, void *host,
                                           int root);

/** ashlar_file_load() into an array as ashlar_mpi_array_create() makes it, through MPI-IO. */
ASHLAR_API ashlar_status ashlar_mpi_file_load(ashlar_mpi *team, const char *path,
                                              const ashlar_array_params *array_params,
                                              const ashlar_file_params *params,
                                              ashlar_array **array);

/** ashlar_file_read() through MPI-IO. */
ASHLAR_API ashlar_status ashlar_mpi_file_read(ashlar_mpi *team, ashlar_array *array,
                                              const char *path, const ashlar_file_params *params);

/** ashlar_file_save() through MPI-IO. The file appears whole or not at all. */
ASHLAR_API ashlar_status ashlar_mpi_file_save(ashlar_mpi *team, ashlar_array *array,
                                              const char *path, const ashlar_file_params *params);

#endif
