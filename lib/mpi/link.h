/* A team's link to its other ranks, made of MPI calls. */
#ifndef ASH_MPI_LINK_H
#define ASH_MPI_LINK_H

#include "lib/team/bridge.h"

#include <ashlar/mpi.h>

struct ashlar_mpi {
    ash_team team; /* first, so that the link finds the rest */
    const ash_team_calls *calls;
    MPI_Comm communicator;
    MPI_File file;
    bool writes;
    int alias; /* a descriptor whose name `file` was opened by, or -1 */
};

/* Sets the communicator, and the team's link and ranks. It is collective. */
ashlar_status ash_mpi_connect(ashlar_mpi *self, MPI_Comm communicator);

#endif
