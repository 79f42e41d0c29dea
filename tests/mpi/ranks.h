/* What the Check programs that run under mpirun share. */
#ifndef ASHLAR_TESTS_MPI_RANKS_H
#define ASHLAR_TESTS_MPI_RANKS_H

#include "tests/support/support.h"

#include <ashlar/mpi.h>

extern ashlar_mpi *team;
extern int own_rank;
extern int rank_count;

/* Starts MPI and the team, until the program ends. */
Suite *ranks_suite(const char *name);

/* Fails on every rank if it is false on any, so that none is left waiting. */
#define EVERYWHERE(condition) ck_assert_msg(ranks_all(condition), "not on all ranks: " #condition)

bool ranks_all(bool condition);

/* `split` may be NULL. */
ashlar_array *ranks_array(const char *type, ashlar_shape shape, const char *layout,
                          const ashlar_split *split);

/* The array's cells are these, row-major. */
void ranks_expect(ashlar_array *array, const void *expected, size_t bytes);

/* A kernel of a file in the source tree. */
ashlar_kernel *ranks_kernel(const char *path, const char *name);

#endif
