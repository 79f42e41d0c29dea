#!/bin/sh
# The main job gives the bytes of plain C in every layout, pool and split.
# shellcheck source=tests/tools/common.sh
. "${srcdir:?}/tests/tools/common.sh"

same_with() {
    smooth in.npy out.npy --verbose "$@" 2>report || fail "$*: $(cat report)"
    cmp expected.npy out.npy || fail "$* changes the result"
    rm out.npy
}

the_demo_agrees_with_plain_c() {
    "$build/tools/demo" "$examples/smooth.cl" in.npy >report
    equal "$(grep -c ' 23310 of 23310$' report)" 6
}

the_demo_notices_a_wrong_kernel() {
    sed 's/6 \* centre/5 * centre/' "$examples/smooth.cl" >wrong.cl
    exits 1 'differs from the reference' "$build/tools/demo" wrong.cl in.npy
}

layouts_give_the_same_bytes() {
    for layout in linear:order=F morton brick:8 overlap:16,halo=1 BRICK:4; do
        same_with --layout "$layout"
        grep -qi "^src: .*$layout" report || fail "$layout was not used"
    done
    same_with --layout auto
    same_with --layout src=morton --layout brick:8
    mentions report 'src: 37x21x30 i16, morton'
    mentions report 'dst: 37x21x30 i16, brick:8'
}

pools_give_the_same_bytes() {
    for pool in device host shared subbuffer src=host; do
        same_with --pool "$pool"
    done
}

segments_give_the_same_bytes() { same_with --max-alloc 16K; }

two_devices_share_the_arrays() {
    device=${ASHLAR_DEVICE:-0}
    same_with --device "$device,$device"
    mentions report 'in 2 shards'
}

a_small_budget_streams() {
    same_with --budget 32K
    mentions report streamed
    same_with --budget 128K --layout overlap:4,halo=1
    mentions report streamed
}

steps_equal_repeated_runs() {
    cp in.npy kept.npy
    for steps in 2 3; do
        smooth expected.npy expected.npy
        same_with --steps "$steps"
        same_with --steps "$steps" --budget 32K
    done
    cmp kept.npy in.npy || fail 'the input changed'
}

phantom in.npy
smooth in.npy expected.npy
! cmp -s in.npy expected.npy || fail 'smoothing changed nothing'
behaviours the_demo_agrees_with_plain_c the_demo_notices_a_wrong_kernel \
    layouts_give_the_same_bytes pools_give_the_same_bytes segments_give_the_same_bytes \
    two_devices_share_the_arrays a_small_budget_streams steps_equal_repeated_runs
