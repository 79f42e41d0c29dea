#!/bin/sh
# The options of `ashlar run`, on rows whose results are worked out by hand.
# shellcheck source=tests/tools/common.sh
. "${srcdir:?}/tests/tools/common.sh"

run() { ashlar run "$top/tests/tools/kernels.cl" --shape 4 --type u8 --kernel "$@"; }

# shifted EXPECTED OPTION...
shifted() {
    expected=$1
    shift
    run shift --in src=row.raw --out dst=out.raw "$@"
    equal "$(numbers out.raw)" "$expected"
}

each_boundary_mode_applies() {
    shifted '3 4 4 4' --arg by=i32:2
    shifted '3 4 1 2' --arg by=i32:2 --boundary wrap
    shifted '2 1 1 2' --arg by=i32:-2 --boundary MIRROR
    shifted '3 4 9 9' --arg by=i32:2 --boundary src=constant:9
}

steps_swap_the_input_and_the_output() {
    shifted '3 4 1 2' --arg by=i32:1 --boundary wrap --steps 2
    shifted '4 1 2 3' --arg by=i32:1 --boundary wrap --steps 35
    equal "$(numbers row.raw)" '1 2 3 4'
}

a_counter_tells_the_step() {
    shifted '4 1 2 3' --boundary wrap --steps 3 --counter by
    shifted '3 4 1 2' --arg by=i32:1 --boundary wrap --steps 3 --counter by --depth 2 --reach 3 \
        --device "${ASHLAR_DEVICE:-0},${ASHLAR_DEVICE:-0}"
    exits 2 "'none'" run shift --in src=row.raw --out dst=out.raw --arg by=i32:1 --counter none
    exits 2 'the limit is 64' run shift --in src=row.raw --out dst=out.raw --depth 65
}

# row KERNELS EXPECTED OPTION...
row() {
    kernels=$1 expected=$2
    shift 2
    run "$kernels" --in src=row.raw --arg by=i32:1 "$@"
    equal "$(numbers out.raw)" "$expected"
}

kernels_run_in_a_row() {
    row shift,shift '3 4 4 4' --out dst=out.raw
    row 'shift, shift,shift' '3 4 1 2' --out dst=out.raw --boundary wrap --steps 2
    row shift,accumulate '12 23 34 44' --out dst=out.raw
    row shift,subtract '1 1 1 0' --out change=out.raw
    row shift,count '0 0 0 0 0 0 0 0 1 0 0 0 1 0 0 0 2 0 0 0' --out bins=out.raw --shape bins=5 \
        --type bins=u32
    exits 2 'commas between' run shift,,shift --in src=row.raw --out dst=out.raw
    exits 2 "'src' is read before" run shift,shift --out dst=out.raw --arg by=i32:1
    exits 2 "parameter 'more'" run shift,shift --in src=row.raw --out dst=out.raw --arg more=u8:1
}

an_output_can_have_its_own_shape() { shifted '1 2 3 4 4 4' --arg by=i32:0 --shape dst=6; }

an_output_starts_as_zeros() {
    run count --in src=row.raw --out bins=out.raw --shape bins=6 --type bins=u32
    equal "$(od -An -v -tu4 out.raw | xargs)" '0 1 1 1 1 0'
}

an_operator_starts_from_its_identity() {
    echo 'kernel void k(src_PARAM, dst_PARAM) { src_FOREACH(x) dst_COMBINE(x / 2, src_GET(x)); }' >fold.cl
    for way in 'add:3 7 0' 'min:1 3 255' 'max:2 4 0'; do
        ashlar run fold.cl --in src=row.raw --out dst=out.raw --shape 4 --shape dst=3 --type u8 \
            --combine "dst=${way%:*}" --device "${ASHLAR_DEVICE:-0},${ASHLAR_DEVICE:-0}"
        equal "$(numbers out.raw)" "${way#*:}"
    done
    exits 2 'add, min, max' run shift --in src=row.raw --out dst=out.raw --combine dst=mean
}

a_reach_is_found_or_given_for_each_axis() {
    two=${ASHLAR_DEVICE:-0},${ASHLAR_DEVICE:-0}
    shifted '3 4 4 4' --arg by=i32:2 --reach auto --device "$two"
    echo 'kernel void k(src_PARAM, dst_PARAM) { dst_FOREACH(y, x) dst_SET(y, x, src_READ(y + 1, x)); }' >up.cl
    set -- ashlar run up.cl --in src=row.raw --out dst=out.raw --shape 2x2 --type u8 --device "$two"
    "$@" --reach src=1,0
    equal "$(numbers out.raw)" '3 4 3 4'
    exits 1 'past the declared reach' "$@" --reach src=0,1
    exits 2 'its reach has 3' "$@" --reach src=1,0,0
}

unequal_shapes_are_checked() {
    echo 'kernel void k(src_PARAM, dst_PARAM) { dst_FOREACH(x) dst_SET(x, src_GET(x)); }' >copy.cl
    exits 1 "'src' at (4) is out of bounds" ashlar run copy.cl --in src=row.raw --out dst=out.raw \
        --shape src=4 --shape dst=5 --type u8
}

inout_updates_a_file_in_its_own_format() {
    cp row.raw 'résumé 1.dat'
    run add --inout 'a=résumé 1.dat' --arg amount=u8:10 --steps 3
    equal "$(numbers 'résumé 1.dat')" '31 32 33 34'
}

a_kernel_can_have_its_own_sizes() {
    run reverse_groups --in src=row.raw --out dst=out.raw --global 4 --local 2 --arg tile=local:2
    equal "$(numbers out.raw)" '2 1 4 3'
}

checked_mode_names_the_array_and_keeps_the_old_output() {
    bytes 7 >out.raw
    exits 1 src run overrun --in src=row.raw --out dst=out.raw --checked
    exits 1 reach run shift --in src=row.raw --out dst=out.raw --checked --reach 1 --arg by=i32:2
    equal "$(numbers out.raw)" 7
}

a_windows_kernel_file_works_with_compiler_options() {
    printf '\357\273\277kernel void fill(a_PARAM)\r\n{\r\n a_FOREACH(x) a_SET(x, x + N);\r\n}\r\n' >w.cl
    ashlar run w.cl --out a=out.raw --shape 3 --type U8 --options -DN=5
    equal "$(numbers out.raw)" '5 6 7'
}

names_of_built_in_functions_can_be_reused() {
    echo 'kernel void mix(min_PARAM, int step) { min_FOREACH(x) min_SET(x, x * step); }' >ramp.cl
    ashlar run ramp.cl --out min=out.raw --shape 3 --type u8 --arg step=i32:7
    equal "$(numbers out.raw)" '0 7 14'
}

a_build_error_has_the_users_line() {
    printf 'kernel void bad(a_PARAM)\n{\n a_FOREACH(x)\n  a_SET(x, nowhere);\n}\n' >bad.cl
    exits 1 nowhere ashlar run bad.cl --out a=never.npy --shape 3 --type u8
    mentions stderr 'bad.cl:4'
    [ ! -e never.npy ] || fail 'a failed run left an output'
}

arguments_must_match_the_kernel() {
    exits 2 "'by'" run shift --in src=row.raw --out dst=out.raw
    exits 2 "'dst'" run shift --in src=row.raw --arg by=i32:1
    exits 2 "'by'" run shift --in src=row.raw --out dst=out.raw --arg by=f32:1
    exits 2 "'extra'" run shift --in src=row.raw --out dst=out.raw --arg by=i32:1 --arg extra=u8:1
    exits 2 'needs --global' run reverse_groups --in src=row.raw --out dst=out.raw
}

bytes 1 2 3 4 >row.raw
behaviours each_boundary_mode_applies steps_swap_the_input_and_the_output \
    a_counter_tells_the_step kernels_run_in_a_row an_output_can_have_its_own_shape an_output_starts_as_zeros \
    an_operator_starts_from_its_identity a_reach_is_found_or_given_for_each_axis \
    unequal_shapes_are_checked \
    inout_updates_a_file_in_its_own_format a_kernel_can_have_its_own_sizes \
    checked_mode_names_the_array_and_keeps_the_old_output \
    a_windows_kernel_file_works_with_compiler_options a_build_error_has_the_users_line \
    names_of_built_in_functions_can_be_reused arguments_must_match_the_kernel
