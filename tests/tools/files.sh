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

a_streamed_query_writes_what_a_whole_one_does() {
    for ending in npy $formats; do
        case $ending in npy | nii | zarr) ;; *) continue ;; esac
        for steps in '--select it+c0' '--where index%3==c1%2 --select it+c2'; do
            # shellcheck disable=SC2086 # a list of words
            set -- $steps
            ashlar query --in a=in.npy "$@" -o expected.npy
            ashlar query --in "a=in.$ending" "$@" -o "out.$ending" --budget 48K
            same "out.$ending"
        done
    done
}

# A slab has 2^21 longs, so the three that are kept come from two.
a_streamed_where_counts_from_the_first_cell_in_every_slab() {
    head -c 3000000 /dev/zero >zeros.raw
    ashlar query --in a=zeros.raw --shape 3000x1000 --type u8 --budget 2M -o out.raw \
        --where 'c0 % 1400 == 0 && c1 == 7' --select index
    equal "$(od -An -v -td8 out.raw | xargs)" '7 1400007 2800007'
}

a_query_with_no_step_keeps_the_type() {
    head -c 16 in.npy >sixteen.raw
    for pair in c64:2 f16:8 bool:16; do
        set -- sixteen.raw --type "${pair%:*}" --shape "${pair#*:}"
        ashlar convert "$@" expected.npy
        ashlar query --in a=expected.npy -o out.npy
        cmp expected.npy out.npy
    done
}

any_byte_of_a_bool_file_but_0_counts_as_1() {
    bytes 0 1 2 255 >truth.raw
    equal "$(ashlar query --in a=truth.raw --shape 4 --type bool --aggregate sum)" 3
}

no_draft_is_left() { equal "$(find . -name '.ashlar-*')" ''; }

phantom in.npy
bytes 1 2 3 4 >row.raw
formats=$(endings)
behaviours every_format_gives_the_same_cells_whole_and_streamed \
    steps_and_devices_stream_between_formats inout_keeps_each_format \
    no_output_is_replaced_until_all_are_written a_raw_input_takes_an_offset \
    an_unknown_ending_gets_a_warning convert_needs_no_device \
    a_streamed_query_writes_what_a_whole_one_does \
    a_streamed_where_counts_from_the_first_cell_in_every_slab a_query_with_no_step_keeps_the_type \
    any_byte_of_a_bool_file_but_0_counts_as_1 no_draft_is_left
