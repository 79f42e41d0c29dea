#!/bin/sh
# Runs the Check programs for teams.
# shellcheck source=tests/mpi/common.sh
. "${srcdir:?}/tests/mpi/common.sh"

ranks 4 tests/mpi/team
ranks 4 tests/mpi/files
ranks 3 tests/mpi/queries
ranks 2 tests/mpi/sweep
# Last, since it may skip, which ends the script.
[ "${CK_EXCLUDE_TAGS:-}" = large ] || ranks 2 tests/mpi/large
