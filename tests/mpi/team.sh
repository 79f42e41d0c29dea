#!/bin/sh
# Runs the Check programs for teams.
# shellcheck source=tests/mpi/common.sh
. "${srcdir:?}/tests/mpi/common.sh"

ranks 4 tests/mpi/team
ranks 4 tests/mpi/steps
ranks 4 tests/mpi/files
# Open MPI has two implementations of files. ROMIO is also MPICH's.
if ompi_info --parsable 2>/dev/null | grep -q '^mca:io:romio'; then
    (export OMPI_MCA_io=^ompio CK_RUN_CASE=names && ranks 2 tests/mpi/files)
fi
ranks 3 tests/mpi/queries
[ "${CK_EXCLUDE_TAGS:-}" != large ] || exit 0
ranks 2 tests/mpi/sweep
# Last, since it may skip, which ends the script.
ranks 2 tests/mpi/large
