#!/bin/sh
# The code in the manual builds, runs and prints what the manual says.
# shellcheck source=tests/tools/common.sh
. "${srcdir:?}/tests/tools/common.sh"

skip_if_quick

check_programs() {
    for program in *.c; do
        [ -f "$program" ] || continue
        # shellcheck disable=SC2086 # lists of words
        "$build/libtool" --quiet --tag=CC --mode=link $CC $CFLAGS -std=c11 -Wall -Wextra -Werror \
            -Wno-missing-field-initializers -I"$top/include" $OPENCL_CFLAGS "$program" \
            "$build/libashlar.la" $LDFLAGS $OPENCL_LIBS -lm -o program
        ./program >output
        [ ! -f "$program.expected" ] || diff -u "$program.expected" output
    done
}

check_excerpts() {
    find . "$examples" -type f \( -name '*.c' -o -name '*.cl' \) -exec sed 's/^ *//' {} + >tested
    ! grep -Fxv -f tested excerpts || fail 'those lines are in no tested program'
}

check_page() (
    echo "- $1"
    mkdir -p "$1/doc" && cd "$1"
    ln -s "$examples" doc/examples
    cp "$scratch/stent.npy" .
    touch excerpts commands
    awk -f "$top/tests/release/manual.awk" "$top/$1"
    [ -n "$(find . -type f -size +0 ! -name stent.npy)" ] || fail 'no code was found in that page'
    check_programs
    check_excerpts
    # shellcheck disable=SC1091 # made just now
    . ./commands >output
)

phantom stent.npy
for page in README.md doc/tutorial.md doc/arrays.md doc/queries.md doc/porting.md doc/command.md \
    doc/steps.md; do
    check_page "$page"
done
