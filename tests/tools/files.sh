#!/bin/sh
# The command's files: each format streamed and whole, endings, offsets, and outputs all or none.
# shellcheck source=tests/tools/common.sh
. "${srcdir:?}/tests/tools/common.sh"

add() { ashlar run "$top/tests/tools/kernels.cl" --kernel add --arg amount=u8:10 "$@"; }

# The endings that this build writes.
endings() {
    for ending in nii nii.gz nrrd nhdr zarr tif h5; do
        if ashlar convert in.npy "in.$ending" 2>stderr; then
            echo "$ending"
        else
            mentions stderr 'built without'
        fi
    done
}

# same FILE: it holds the cells of expected.npy.
same() {
    ashlar convert "$1" got.npy
    cmp expected.npy got.npy || fail "$1 differs"
}

every_format_gives_the_same_cells_whole_and_streamed() {
    smooth in.npy once.npy
    smooth once.npy expected.npy
    for ending in $formats; do
        smooth "in.$ending" "half.$ending" --budget 48K
        smooth "half.$ending" "out.$ending"
        same "out.$ending"
    done
}

steps_and_devices_stream_between_formats() {
    last=npy device=${ASHLAR_DEVICE:-0}
    for ending in $formats; do
        smooth "in.$last" "out.$ending" --budget 48K --steps 2 --device "$device,$device"
        same "out.$ending"
        last=$ending
    done
}

inout_keeps_each_format() {
    for ending in $formats; do
        ashlar convert row.raw "row.$ending" --shape 4 --type u8
        add --inout "a=row.$ending"
        ashlar convert "row.$ending" out.raw
        equal "$(numbers out.raw)" '11 12 13 14'
    done
}

no_output_is_replaced_until_all_are_written() {
    if [ ! -c /dev/full ]; then
        skip_part 'there is no /dev/full'
        return
    fi
    cp row.raw kept.raw
    exits 1 /dev/full ashlar run "$top/tests/tools/kernels.cl" --kernel shift --arg by=i32:1 \
        --shape 4 --type u8 --inout dst=kept.raw --out src=/dev/full
    cmp row.raw kept.raw
}

a_raw_input_takes_an_offset() {
    ashlar convert row.raw out.raw --shape 3 --type u8 --offset 1
    equal "$(numbers out.raw)" '2 3 4'
    ashlar run "$top/tests/tools/kernels.cl" --kernel shift --arg by=i32:0 --shape 2 --type u8 \
        --in src=row.raw --offset 2 --out dst=out.raw
    equal "$(numbers out.raw)" '3 4'
    exits 1 'holds 2 after its offset' ashlar info row.raw --shape 3 --type u8 --offset 2
    exits 2 'takes no --offset' add --inout a=row.raw --shape 3 --type u8 --offset 1
}

an_unknown_ending_gets_a_warning() {
    for name in x.mha x.mrc x.dcm; do
        exits 0 'it will be a .npy file' ashlar convert in.npy "$name"
        cmp in.npy "$name"
    done
    ashlar convert in.npy /dev/stdout 2>stderr | cmp - in.npy
    equal "$(cat stderr)" ''
}

convert_needs_no_device() (
    export OCL_ICD_VENDORS="$scratch/none"
    unset OCL_ICD_FILENAMES
    ashlar convert in.npy copy.npy
    cmp in.npy copy.npy
    exits 2 'needs IN and OUT' ashlar convert in.npy
    exits 1 'cannot write absent/x.npy' ashlar convert in.npy absent/x.npy
)

no_draft_is_left() { equal "$(find . -name '.ashlar-*')" ''; }

phantom in.npy
bytes 1 2 3 4 >row.raw
formats=$(endings)
behaviours every_format_gives_the_same_cells_whole_and_streamed \
    steps_and_devices_stream_between_formats inout_keeps_each_format \
    no_output_is_replaced_until_all_are_written a_raw_input_takes_an_offset \
    an_unknown_ending_gets_a_warning convert_needs_no_device no_draft_is_left
