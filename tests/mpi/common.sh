# shellcheck shell=sh
# Running programs on several ranks of this machine alone.
# shellcheck source=tests/tools/common.sh
. "${srcdir:?}/tests/tools/common.sh"
command -v mpirun >/dev/null || skip 'mpirun is missing'

# Open MPI's settings: more ranks than cores, shared memory only, and no spinning.
export top OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 \
    OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe \
    OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1 \
    OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none \
    OMPI_MCA_oob_tcp_if_include=127.0.0.1/8 OMPI_MCA_plm_rsh_agent=false MPIEXEC_TIMEOUT=1200
# Open MPI leaks from plugins that are unloaded by then.
export ASAN_OPTIONS="${ASAN_OPTIONS:-}:detect_leaks=0"

# Otherwise mpirun loads OpenCL itself, which can cut OCL_ICD_FILENAMES to its first driver.
export HWLOC_COMPONENTS=-opencl

# ranks COUNT PROGRAM [ARGUMENT...], for a program of the build.
ranks() {
    count=$1 program=$2
    shift 2
    mpirun -n "$count" "$build/$program" "$@" </dev/null
}
