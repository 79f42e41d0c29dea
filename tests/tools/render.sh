#!/bin/sh
# The renderer example draws one picture in every layout.
# shellcheck source=tests/tools/common.sh
. "${srcdir:?}/tests/tools/common.sh"

skip_if_quick
render() { "$build/doc/examples/render" "$examples/render.cl" "$@"; }

a_dense_block_is_lit_against_the_background() {
    head -c 512 /dev/zero | tr '\0' d >block.raw
    ashlar run "$examples/render.cl" --kernel cast --in volume=block.raw --out image=row.raw \
        --shape volume=8x8x8 --type volume=u8 --shape image=1x3 --type image=u8x4 \
        --arg peak=f32:100 --arg degrees=f32:0 --boundary constant:0
    # shellcheck disable=SC2046 # a list of numbers
    set -- $(numbers row.raw)
    equal "$1 $2 $3 $4" '10 13 20 255'
    [ "$5" -gt 128 ] || fail "the block has a red of only $5"
}

layouts_give_one_picture_and_angles_another() {
    phantom scan.npy 48x8x10
    render scan.npy linear.png linear
    render scan.npy brick.png brick:4
    render scan.npy turned.png brick:4 120
    equal "$(head -c 4 linear.png | tail -c 3)" PNG
    cmp linear.png brick.png
    ! cmp -s brick.png turned.png || fail 'the angle is ignored'
}

behaviours a_dense_block_is_lit_against_the_background layouts_give_one_picture_and_angles_another
