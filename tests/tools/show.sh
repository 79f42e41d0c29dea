#!/bin/sh
# `ashlar show`.
# shellcheck source=tests/tools/common.sh
. "${srcdir:?}/tests/tools/common.sh"

# The numbers in a picture's cells, row by row.
indexes() {
    sed -n 's/^<text x="\([^"]*\)" y="\([^"]*\)" font-size[^>]*>\([0-9]*\)<.*/\2 \1 \3/p' "$1" |
        LC_ALL=C sort -k1,1n -k2,2n | cut -d ' ' -f 3 | xargs
}

cells_show_their_indexes() {
    ashlar show --shape 4x4 --layout morton -o morton.svg
    equal "$(indexes morton.svg)" '0 1 4 5 2 3 6 7 8 9 12 13 10 11 14 15'
    ashlar show --shape 6 --layout indexed:2 --placement 1,-,0 >indexed.svg
    equal "$(indexes indexed.svg)" '2 3 0 1'
    ashlar show --shape 4 --layout overlap:2,halo=1 >overlap.svg
    equal "$(indexes overlap.svg)" '1 2 5 6'
    mentions overlap.svg halo
}

of_a_huge_array_a_corner_is_shown() {
    ashlar show --shape 9x100000x100000x100000 --layout brick:8 -o huge.svg
    mentions huge.svg 'only a corner'
}

the_manuals_pictures_are_current() {
    while read -r name shape layout more; do
        # shellcheck disable=SC2086 # a list of words
        ashlar show --plugin "$build/doc/examples/hilbert.so" --shape "$shape" --layout "$layout" \
            $more | cmp - "$top/doc/pictures/$name.svg"
    done <<END
morton 8x8 morton
brick 8x12 brick:4
overlap 8x12 overlap:4,halo=1
indexed 8x12 indexed:4 --placement 0,-,-,2,1,-
hilbert 8x8 hilbert:8
END
}

a_dumps_blocks_are_to_scale_and_its_names_stay_text() {
    printf 'ashlar-pool 1\npool device 0\nslab 0 1000\nblock 250 500 live <a> & \377b\n' >dump
    ashlar show --dump dump -o pool.svg
    mentions pool.svg '<rect x="196" y="34" width="360"'
    mentions pool.svg '>&#60;a&#62; &#38; ?b 500 B<'
    { printf '\357\273\277' && LC_ALL=C awk '{ print $0 "\r" }' dump; } >edited
    ashlar show --dump edited | cmp - pool.svg
}

bad_calls_leave_no_file() {
    exits 2 'either --shape' ashlar show -o bad.svg
    exits 2 'no cells' ashlar show --shape 0x4 -o bad.svg
    exits 2 'as in 0,-,-,1' ashlar show --shape 4 --layout indexed:2 --placement 0, -o bad.svg
    printf 'ashlar-pool 1\npool device 0\nslab 0 10\nblock 8 4 live a\n' >dump
    exits 1 'dump:4: 4 bytes at 8' ashlar show --dump dump -o bad.svg
    printf 'ashlar-pool 1\npool device 0\nslab\302\2400 10\n' >dump
    exits 1 'dump:3: its first word has the stray byte 0xc2' ashlar show --dump dump -o bad.svg
    exits 1 "no pool's dump" ashlar show --dump "$examples/smooth.cl" -o bad.svg
    exits 1 'cannot write' ashlar show --shape 4 -o missing/bad.svg
    equal "$(find . -name 'bad*')" ''
}

behaviours cells_show_their_indexes of_a_huge_array_a_corner_is_shown \
    the_manuals_pictures_are_current a_dumps_blocks_are_to_scale_and_its_names_stay_text \
    bad_calls_leave_no_file
