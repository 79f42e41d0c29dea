#!/bin/sh
# The code in the manual builds, runs and prints what the manual says, and its links lead somewhere.
if command -v mpirun >/dev/null; then
    # shellcheck source=tests/mpi/common.sh
    . "${srcdir:?}/tests/mpi/common.sh"
else
    # shellcheck source=tests/tools/common.sh
    . "${srcdir:?}/tests/tools/common.sh"
fi

skip_if_quick
grep -q '^build_libtool_libs=yes' "$build/libtool" || skip 'the build is static'

# The pages' own calls of pkg-config find the libraries that were built.
offer_the_build() {
    mkdir modules
    for module in "$build"/lib/*.pc "$build"/lib/*/*.pc; do
        name=$(basename "$module" .pc)
        [ ! -f "$build/lib$name.la" ] ||
            sed "s|^libdir=.*|libdir=$build/.libs|; s|^includedir=.*|includedir=$top/include|" \
                "$module" >"modules/$name.pc"
    done
    export PKG_CONFIG_PATH="$scratch/modules${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"
    export LD_LIBRARY_PATH="$build/.libs${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
}

# shellcheck disable=SC2086 # lists of words
cc() { command $CC $CFLAGS -Wall -Wextra -Werror -Wno-missing-field-initializers "$@" $LDFLAGS; }

# A search is cut short, and leaves no pick for other tests to find.
ashlar() {
    [ "$1" != tune ] || set -- "$@" --time 0.1 --no-cache
    "$build/ashlar" "$@"
}

# run FILE: runs its commands, unless they need a library that the build lacks.
run() {
    modules=$(sed -n 's/.*pkg-config\( --[a-z]*\)* \([^)]*\)).*/\2/p' "$1" | xargs)
    if ! pkg-config --exists "ashlar $modules"; then
        skip_part "$page needs $modules"
        return
    fi
    set +e
    (
        set -e
        # shellcheck disable=SC1090 # made just now
        . "./$1"
    ) </dev/null >output 2>errors
    status=$?
    set -e
    if [ "$status" -eq 0 ]; then
        [ ! -f "$1.expected" ] || diff -u "$1.expected" output
    elif grep -q 'built without' errors; then
        skip_part "$page: $(cat errors)"
    else
        fail "$(cat "$1" errors)"
    fi
}

run_program() {
    module=$(sed -n 's|^#include <ashlar/\([a-z]*\)\.h>|ashlar-\1|p' "$1")
    echo "cc -std=c11 $1 \$(pkg-config --cflags --libs ashlar $module) -o program; ./program" >"$1.sh"
    [ ! -f "$1.expected" ] || mv "$1.expected" "$1.sh.expected"
    run "$1.sh"
}

# An excerpt's lines are in one tested program, in order. Blanks, comments and the checks round its
# calls do not count.
find_excerpt() {
    sed 's|/\*.*\*/||; s/ //g; s/;$//' "$1" >lines
    for program in "$examples"/*.c "$examples"/*.cl "$top/tests/release/excerpts.c"; do
        tr -d ' \n' <"$program" | awk '
            NR == 1 { rest = $0; next }
            NF && !(at = index(rest, $0)) { exit 1 }
            NF { rest = substr(rest, at + length($0)) }' - lines || continue
        return
    done
    fail "this is in no tested program: $(cat "$1")"
}

check_links() {
    grep -o '\]([^):]*)' "$top/$page" | tr -d '()]' | while IFS='#' read -r path heading; do
        target=$top/$(dirname "$page")/${path:-${page##*/}}
        [ -e "$target" ] || fail "there is no $path"
        [ -z "$heading" ] || sed -n 's/^##* //p' "$target" | tr '[:upper:] ' '[:lower:]-' |
            tr -cd '[:alnum:]_\n-' | grep -qx -- "$heading" || fail "there is no $path#$heading"
    done
}

check_code() (
    mkdir -p "$page/doc" && cd "$page"
    ln -s "$examples" doc/examples
    ln -s "$build" build
    cp "$examples/smooth.cl" "$scratch/scan.npy" .
    awk -f "$top/tests/release/manual.awk" "$top/$page" >blocks
    while read -r kind file; do
        case $kind in
        program) run_program "$file" ;;
        kernel) grep -qF "$file" ./*.commands || fail "no command runs $file" ;;
        excerpt) find_excerpt "$file" ;;
        commands) run "$file" ;;
        *) fail "the block at line ${file%.*} is in no known language" ;;
        esac
    done <blocks
)

the_excerpts_run() {
    # shellcheck disable=SC2046 # a list of words
    cc -std=c11 -DCL_TARGET_OPENCL_VERSION=120 "$top/tests/release/excerpts.c" \
        $(pkg-config --cflags --libs ashlar) -o excerpts
    ./excerpts "$examples/heat.cl"
    status=0
    ./excerpts || status=$?
    if [ "$status" -eq 77 ]; then
        status=0
        OPENCL_LAYERS="$build/tests/strict/libstrict.so" ASHLAR_STRICT=discrete ./excerpts ||
            status=$?
    fi
    [ "$status" -ne 77 ] || skip_part 'sharing needs an NVIDIA GPU, or a loader that takes layers'
    [ "$status" -eq 77 ] || equal "$status" 0
}

offer_the_build
phantom scan.npy
for page in "$top"/README.md "$top"/NEWS.md "$top"/doc/*.md; do
    page=${page#"$top"/}
    echo "- $page"
    [ "$page" = README.md ] || mentions "$top/README.md" "($page)"
    check_links
    # All that page's commands are benchmarks.
    [ "$page" = doc/performance.md ] || check_code
done
behaviours the_excerpts_run
