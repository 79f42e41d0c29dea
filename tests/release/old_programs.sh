#!/bin/sh
# Programs of release 1.0, compiled with its own headers, run against today's library; and they
# still compile with today's headers. The release comes from git's history.
# shellcheck source=tests/tools/common.sh
. "${srcdir:?}/tests/tools/common.sh"

skip_if_quick
release=e7b336b59d7c4168008e68202b8678796387197c
git -C "$top" cat-file -e "$release" 2>/dev/null ||
    skip 'release 1.0 is not in the history, as in a tarball or a shallow clone'
git -C "$top" archive -o "$scratch/release.tar" "$release" include doc/examples tests
tar -xf release.tar

# shellcheck disable=SC2086 # lists of words
compile() {
    $CC $CFLAGS -O0 -std=c11 -pthread -Wall -D_XOPEN_SOURCE=700 -DCL_TARGET_OPENCL_VERSION=120 \
        -I. $OPENCL_CFLAGS $CHECK_CFLAGS "$@"
}

# objects SOURCE...: compiles each, once, with the headers of then and of today.
objects() {
    for source; do
        [ ! -f "${source%.c}.o" ] || continue
        compile -I"$top/include" -Werror -fsyntax-only "$source"
        compile -Iinclude -fPIC -c "$source" -o "${source%.c}.o"
    done
}

# runs SOURCE...: links them with the shared library, where the build has one, and runs that.
# shellcheck disable=SC2046,SC2086 # lists of words
runs() {
    echo "-- $1"
    objects "$@"
    "$build/libtool" --quiet --tag=CC --mode=link $CC $CFLAGS -pthread -no-install \
        $(echo "$@" | sed 's/\.c/.o/g') "$build/libashlar.la" $LDFLAGS $CHECK_LIBS $OPENCL_LIBS \
        -lm -o program
    [ ! -e "$build/.libs/libashlar.so" ] || readelf -d program | grep -qF '[libashlar.so.0]' ||
        fail 'it is not linked to libashlar.so.0'
    ./program
}

suite() { runs "$@" tests/support/support.c tests/support/fixtures.c; }

macros_of() { compile -I"$1" -E -dM "$1/ashlar.h" | grep '^#define ASHLAR_'; }

macros_keep_their_text() {
    macros_of include >before
    macros_of "$top/include" >today
    grep -Fxv -f today before >changed || [ $? -eq 1 ]
    equal "$(cat changed)" ''
}

its_pins_are_kept_as_they_were() {
    for pin in tests/release/abi/*.txt; do
        cmp "$pin" "$top/tests/release/abi/1.0/${pin##*/}"
    done
}

its_examples_run() {
    for name in first combine range particles; do
        runs "doc/examples/$name.c"
    done
    runs doc/examples/file_pool.c doc/examples/file_backend.c
}

its_layout_plugin_loads() {
    objects doc/examples/hilbert.c
    compile -shared doc/examples/hilbert.o -o hilbert.so
    examples=doc/examples
    phantom in.npy
    smooth in.npy linear.npy
    smooth in.npy hilbert.npy --plugin ./hilbert.so --layout hilbert:8
    cmp linear.npy hilbert.npy
}

# Those that use only the public interface.
its_tests_pass() {
    { od -An -v -td1 tests/launch/kernels.cl | sed 's/[0-9][0-9]*/&,/g' && echo 0; } \
        >tests/launch/kernels.inc
    export CK_EXCLUDE_TAGS=large
    suite tests/base/type.c
    suite tests/io/headers.c tests/io/scratch.c
    suite tests/launch/macros.c tests/launch/rig.c tests/launch/volume.c
    suite tests/move/calls.c tests/move/model.c
    suite tests/move/mapping.c tests/move/model.c
    suite tests/query/aggregates.c tests/query/results.c tests/launch/rig.c
}

behaviours macros_keep_their_text its_pins_are_kept_as_they_were its_examples_run \
    its_layout_plugin_loads its_tests_pass
