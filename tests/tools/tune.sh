#!/bin/sh
# `ashlar tune`, `auto`, and the example's layout as a plugin.
# shellcheck source=tests/tools/common.sh
. "${srcdir:?}/tests/tools/common.sh"

skip_if_quick
plugin=$build/doc/examples/hilbert.so

# It idles wherever the input is row-major, so that any other layout wins by far.
cat >rigged.cl <<'END'
kernel void rigged(src_PARAM, dst_PARAM)
{
    dst_FOREACH(y, x) {
        uint noise = x;
        for (int i = 0; src_INDEX(1, 0) == 16 && i < 200000; i++)
            noise = noise * noise + i;
        dst_SET(y, x, src_GET(y, x) + (noise == 0xffffffff));
    }
}
END
# shellcheck disable=SC2046 # a list of numbers
bytes $(seq 0 255) >in.raw

rigged() {
    subcommand=$1
    shift
    ashlar "$subcommand" rigged.cl --in src=in.raw --out dst=out.raw --shape 16x16 --type u8 \
        --reach 0 "$@"
}

a_plugins_layout_can_win_and_auto_then_uses_it() {
    rigged tune --plugin "$plugin" --try hilbert:4 --layout dst=linear --time 1000 -o chart.svg >table
    mentions table '* src=hilbert:4 dst=linear'
    mentions table 'src=hilbert:4 dst=linear wins'
    mentions chart.svg 'linear (baseline)'
    [ ! -e out.raw ] || fail 'tuning wrote the output'
    exits 0 'src: 16x16 u8, hilbert:4' rigged run --plugin "$plugin" --layout auto -v
    cmp in.raw out.raw
    exits 0 'src: 16x16 u8, linear' rigged run --layout auto -v
}

json_names_what_was_skipped() {
    rigged tune --try 'Brick: 32' --try LINEAR --time 1000 --no-cache --json >report
    mentions report '"brick:32"'
    ! grep -q LINEAR report || fail 'linear was tried twice'
    mentions report '"verdict": "baseline"'
    mentions report "\"skipped\": \"'src' would take 4 times its storage; the cap is 1.5\""
}

steps_are_tuned_in_both_directions() {
    rigged tune --layout morton --steps 5 --time 1000 --no-cache --json >report
    equal "$(sed -n 2p report | grep -o group | wc -l | xargs)" 3
}

a_search_that_had_no_time_is_incomplete() {
    rigged tune --layout morton --time 1e-9 --no-cache --json >report
    mentions report '"complete": false'
}

streamed_arrays_can_be_tuned() {
    phantom large.npy 40x40x40
    ashlar tune "$examples/smooth.cl" --in src=large.npy --out dst=out.npy --arg k=f32:0.1 \
        --reach 1 --budget 64K --layout linear --time 1000 --no-cache --json >report
    mentions report '"complete": true'
}

a_plugins_layout_converts_and_splits() {
    phantom scan.npy
    smooth scan.npy linear.npy
    smooth scan.npy hilbert.npy --plugin "$plugin" --layout hilbert:4 \
        --device "${ASHLAR_DEVICE:-0},${ASHLAR_DEVICE:-0}"
    cmp linear.npy hilbert.npy
}

bad_calls_are_refused() {
    exits 2 'a number above 0' rigged tune --time soon
    exits 2 "unknown layout 'hilbert'" rigged tune --try hilbert
    exits 1 'cannot write' rigged tune -o missing/chart.svg
}

behaviours a_plugins_layout_can_win_and_auto_then_uses_it json_names_what_was_skipped \
    a_search_that_had_no_time_is_incomplete streamed_arrays_can_be_tuned \
    steps_are_tuned_in_both_directions a_plugins_layout_converts_and_splits bad_calls_are_refused
