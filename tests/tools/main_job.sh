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

a_plugins_layout_gives_the_same_bytes() {
    same_with --plugin "$build/doc/examples/hilbert.so" --layout hilbert:8
}

indexed_drops_an_inputs_empty_bricks() {
    same_with --layout indexed:4
    awk '{ size[$1] = $5 } END { exit !(size["src:"] < 0.8 * size["dst:"]) }' report ||
        fail "$(cat report)"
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

progress_shows_only_on_a_terminal() {
    smooth in.npy out.npy --budget 32K 2>report
    equal "$(cat report)" ''
    if ! script --version 2>&1 | grep -q util-linux; then
        skip_part "a terminal needs util-linux's script"
        return
    fi
    script -qec "'$build/ashlar' run '$examples/smooth.cl' --in src=in.npy --out dst=out.npy \
        --arg k=f32:0.1 --reach 1 --budget 32K" report >/dev/null </dev/null
    mentions report ' s left'
    script -qec "'$build/ashlar' query --in a=in.npy --aggregate max --budget 32K" report \
        >/dev/null </dev/null
    mentions report ' s left'
}

steps_equal_repeated_runs() {
    cp in.npy kept.npy
    for steps in 2 3; do
        smooth expected.npy expected.npy
        same_with --steps "$steps"
        same_with --steps "$steps" --budget 32K
        same_with --steps "$steps" --layout indexed:4
    done
    cmp kept.npy in.npy || fail 'the input changed'
}

phantom in.npy
smooth in.npy expected.npy
! cmp -s in.npy expected.npy || fail 'smoothing changed nothing'
behaviours the_demo_agrees_with_plain_c the_demo_notices_a_wrong_kernel \
    layouts_give_the_same_bytes a_plugins_layout_gives_the_same_bytes \
    indexed_drops_an_inputs_empty_bricks pools_give_the_same_bytes segments_give_the_same_bytes \
    two_devices_share_the_arrays a_small_budget_streams progress_shows_only_on_a_terminal \
    steps_equal_repeated_runs
