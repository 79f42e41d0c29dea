#!/bin/sh
# Help, the subcommands that only print, and calls that are refused before any kernel runs.
# shellcheck source=tests/tools/common.sh
. "${srcdir:?}/tests/tools/common.sh"

subcommands() { ashlar --help | sed -n 's/^  \([a-z]*\)  .*/\1/p'; }

every_option_is_in_the_help_and_the_manual() {
    sed 's/\\-/-/g' "$top/doc/ashlar.1" >man.txt
    for name in $(subcommands); do
        ashlar "$name" --help >help.txt
        mentions help.txt "Usage: ashlar $name"
        sed -n 's/^  \(-., \)\{0,1\}\(--[a-z-]*\).*/\2/p' help.txt | while read -r option; do
            grep -q -- "$option" man.txt || fail "ashlar.1 lacks $name $option"
        done
    done
    subcommands | grep -qx run
}

devices_are_listed() {
    ashlar devices >text
    ashlar devices --json >json
    mentions text '0: '
    equal "$(grep -c '"max_alloc_bytes": [1-9]' json)" "$(grep -c '^[0-9]' text)"
}

info_gives_storage_and_waste() {
    head -c 200 /dev/zero >square.raw
    ashlar info square.raw --shape 10x10 --type u16 --layout brick:8 --layout linear >report
    mentions report 'shape   10x10'
    equal "$(awk '$1 == "brick:8" { print $2, $5 }' report)" '512 156.0%'
    equal "$(awk '$1 == "linear" { print $2, $5 }' report)" '200 0.0%'
}

macros_need_no_device() (
    export OCL_ICD_VENDORS="$scratch/none"
    unset OCL_ICD_FILENAMES
    ashlar macros --shape 64x64x64 --type f32 --layout brick:8 --name vol >macros.cl
    mentions macros.cl '#define vol_PARAM'
    mentions macros.cl '#define vol_FOREACH'
    exits 1 install ashlar devices
)

wrong_calls_exit_with_2() {
    exits 2 Usage ashlar
    exits 2 "unknown command 'walk'" ashlar walk
    exits 2 'needs a kernel file' ashlar run
    exits 2 'needs --shape' ashlar macros
    exits 2 "'9a'" ashlar macros --shape 4 --name 9a
    exits 2 'needs --shape and --type' ashlar run "$examples/phantom.cl" --out dst=out.npy
    while IFS='|' read -r words options; do
        # shellcheck disable=SC2086 # a list of words
        exits 2 "$words" smooth in.npy out.npy $options
    done <<'END'
unknown option '--fast'|--fast
--layout takes|--layout
unexpected argument 'more'|more
expected NAME=FILE|--in other.npy
already an array named 'src'|--in src=in.npy
already written to that file|--out other=out.npy
no array named 'scr'|--layout scr=morton
no array named 'scr'|--reach scr=1
spiral|--layout spiral
brick:0|--layout brick:0
attic|--pool attic
f33|--type dst=f33
expected a shape|--shape dst=4y4
4294967296|--shape dst=4294967296x4294967296x4294967296
as in c=f32:0.5|--arg c=0.5
300|--arg c=u8:300
expected clamp|--boundary bounce
40000|--boundary constant:40000
whole number|--reach -1
at least one step|--steps 0
one shape and one type|--steps 2 --type dst=f32
expected a size|--budget lots
--global has 0|--local 8
END
    exits 2 out.png smooth in.npy out.png
    exits 2 'already written to that file' smooth in.npy out.npy --out other=./out.npy
    ln -s in.npy link.npy
    exits 2 'already written to that file' smooth in.npy link.npy --inout other=in.npy
}

failures_exit_with_1() {
    head -c 500 in.npy >short.npy
    echo 'a,b' >table.csv
    exits 1 absent.npy smooth absent.npy out.npy
    exits 1 short.npy smooth short.npy out.npy
    exits 1 table.csv ashlar info table.csv
    exits 1 'cannot write absent/out.npy' smooth in.npy absent/out.npy
    exits 1 'cannot write .' smooth in.npy .
    exits 1 absent.cl ashlar run absent.cl --in src=in.npy
    exits 1 abacus smooth in.npy out.npy --device abacus
    exits 1 absent.so smooth in.npy out.npy --plugin absent.so
    exits 1 budget smooth in.npy out.npy --budget 32K --pool device
    [ ! -e out.npy ] || fail 'a failed run left an output'
}

a_full_standard_output_is_a_failure() {
    to_full_disk() { ashlar info in.npy >/dev/full; }
    if [ -c /dev/full ]; then
        exits 1 'cannot write the results' to_full_disk
    else
        skip_part 'there is no /dev/full'
    fi
}

phantom in.npy
behaviours every_option_is_in_the_help_and_the_manual devices_are_listed \
    info_gives_storage_and_waste macros_need_no_device wrong_calls_exit_with_2 \
    failures_exit_with_1 a_full_standard_output_is_a_failure
