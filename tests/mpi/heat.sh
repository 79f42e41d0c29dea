#!/bin/sh
# The heat example gives the bytes of one process. With --all, as `make check-mpi-all`, it does so
# for every layout, boundary mode and number of ranks, not for a sample of them.
# shellcheck source=tests/mpi/common.sh
. "${srcdir:?}/tests/mpi/common.sh"

all=${1:-}
kernel=$examples/heat.cl
layouts='linear brick:4 overlap:4,halo=1 morton linear:order=F'
[ -z "$all" ] || layouts="$layouts linear:pitch=128 brick:2x4x8,order=morton indexed:4"
ashlar run "$examples/phantom.cl" --out dst=start.npy --shape 23x17x19 --type f32

# alone BOUNDARY: six steps in one process, to BOUNDARY.npy.
alone() {
    [ -f "$1.npy" ] || ashlar run "$kernel" --in now=start.npy --out "next=$1.npy" --arg rate=f32:0.1 \
        --reach 1 --steps 6 --boundary "now=$(echo "$1" | sed 's/constant/&:0/')"
}

heat() {
    count=$1
    shift
    ranks "$count" doc/examples/heat_mpi "$kernel" "$@"
}

any_number_of_ranks_gives_the_bytes_of_one_process() {
    turn=0
    for layout in $layouts; do
        sample=0
        for count in 2 3 4 6 1; do
            for boundary in wrap mirror constant clamp; do
                sample=$((sample + 1))
                [ -n "$all" ] || [ $sample -eq $((4 * turn + turn % 4 + 1)) ] || continue
                echo "$layout, $boundary, $count ranks"
                alone $boundary
                heat $count start.npy end.npy 6 "$layout" $boundary
                cmp $boundary.npy end.npy
            done
        done
        turn=$((turn + 1))
    done
}

a_run_saved_by_four_ranks_resumes_on_three() {
    alone wrap
    heat 4 start.npy state.npy 3 linear wrap
    heat 3 state.npy state.npy 3 linear wrap
    cmp wrap.npy state.npy
}

a_rank_killed_while_saving_leaves_the_former_file() {
    cp start.npy state.npy
    ! ranks 2 tests/mpi/killed state.npy || fail 'no rank was killed'
    ls .ashlar-draft-*
    cmp start.npy state.npy
}

the_benchmark_checks_its_result() {
    ranks 2 tools/bench/scaling "$kernel" 16 >figures
    mentions figures '"ratio": '
}

skip_if_quick
behaviours any_number_of_ranks_gives_the_bytes_of_one_process \
    a_run_saved_by_four_ranks_resumes_on_three a_rank_killed_while_saving_leaves_the_former_file \
    the_benchmark_checks_its_result
