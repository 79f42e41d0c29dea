#!/bin/sh
# The binary interface is the one pinned in abi/. With --update, as `make update-abi`, pins it anew.
# Either way it may only add to that of each release, whose pins are in a folder there.
# shellcheck source=tests/tools/common.sh
. "${srcdir:?}/tests/tools/common.sh"

# The libtool archive names the shared library, or else the static one.
exported_symbols() {
    file=$(sed -n "s/^dlname='\(..*\)'/\1/p" "$build/$1.la")
    readelf -sW "$build/.libs/${file:-$1.a}" |
        awk '$5 == "GLOBAL" && $6 == "DEFAULT" && $7 != "UND" && $8 !~ /^_/ { print "symbol", $8 }'
}

# describe LIBRARY HEADER...
describe() {
    library=$1
    shift
    awk -f "$top/tests/release/abi.awk" "$@" >describe.c
    # shellcheck disable=SC2086 # lists of words
    $CC -I"$top/include" $MPI_CFLAGS describe.c -o describe
    { ./describe && exported_symbols "$library"; } >unsorted
    echo "libtool version $LIBRARY_VERSION"
    LC_ALL=C sort -u unsorted
}

pin() {
    describe "$@" >found
    for released in "$top"/tests/release/abi/*/"$1.txt"; do
        [ ! -f "$released" ] || awk -f "$top/tests/release/additions.awk" "$released" found ||
            fail "$1 no longer offers what $released promises"
    done
    [ "$mode" != --update ] || cp found "$top/tests/release/abi/$1.txt"
    diff -u "$top/tests/release/abi/$1.txt" found ||
        fail "$1 changed. If that is meant, run 'make update-abi'"
}

[ "$(getconf LONG_BIT)" = 64 ] || skip 'the pinned offsets are those of 64-bit systems'
command -v readelf >/dev/null || skip 'readelf is missing'
mode=${1:-}
set --
for header in "$top"/include/ashlar/*.h; do
    case ${header##*/} in formats.h | gl.h | mpi.h) ;; *) set -- "$@" "$header" ;; esac
done
pin libashlar "$@"
pin libashlar-formats "$top/include/ashlar/formats.h"
[ ! -f "$build/libashlar-gl.la" ] || pin libashlar-gl "$top/include/ashlar/gl.h"
[ ! -f "$build/libashlar-mpi.la" ] || pin libashlar-mpi "$top/include/ashlar/mpi.h"
