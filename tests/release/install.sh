#!/bin/sh
# Installs Ashlar as a stranger would, and uses the result. Run it in a git clone. It builds twice:
# the tarball through `make distcheck` with gcc, and the clone's own files with clang.
srcdir=$(dirname "$0")/../..
# shellcheck source=tests/tools/common.sh
. "$srcdir/tests/tools/common.sh"

prefix=$scratch/prefix
jobs=$(getconf _NPROCESSORS_ONLN)
export CFLAGS='-O0 -Werror' XDG_CACHE_HOME="${XDG_CACHE_HOME:-$scratch/cache}"

quietly() { "$@" >"$scratch/log" 2>&1 || fail "$*: $(tail -n 40 "$scratch/log")"; }
ashlar() { "$prefix/bin/ashlar" "$@"; }

# compile COMPILER SOURCE OPTION...: against the installed files alone.
compile() {
    compiler=$1 source=$2
    shift 2
    quietly "$compiler" -Wall -Werror "$examples/$source" "$@" -o program
}

is_linked_to_shared_library() { readelf -d "$1" | grep -q 'NEEDED.*libashlar'; }

a_clone_installs_with_clang() (
    git -C "$top" ls-files | LC_ALL=C sort >tracked
    mkdir clone && tar -C "$top" -cf - -T tracked | tar -C clone -xf -
    cd clone
    quietly autoreconf --install
    quietly ./configure CC=clang --prefix="$prefix"
    quietly make -j "$jobs" install
)

# The tests themselves have their own stages, so only one of them runs here.
the_tarball_passes_distcheck_with_gcc() (
    cd clone
    quietly make -j "$jobs" distcheck DISTCHECK_CONFIGURE_FLAGS='CC=gcc --disable-static' \
        check_PROGRAMS= check_LTLIBRARIES= TESTS=tests/tools/calls.sh VERBOSE=1
)

the_tarball_holds_every_file() {
    tar -tf clone/ashlar-*.tar.gz | sed 's|^[^/]*/||' | LC_ALL=C sort >packed
    ! LC_ALL=C comm -23 tracked packed | grep -v '^\.' || fail 'the tarball lacks those files'
}

# The clone's objects are there already, so this compiles only the extension.
pip_builds_one_wheel_for_every_python() {
    quietly python3 -m venv venv
    quietly venv/bin/pip wheel --no-deps --wheel-dir wheels ./clone
    quietly venv/bin/pip install --no-compile wheels/ashlar-*-cp311-abi3-*.whl
}

the_wheel_alone_runs_the_readmes_python() {
    set -- venv/lib/python3*/site-packages/ashlar
    [ -f "$1/py.typed" ] || fail 'py.typed is missing'
    ! readelf -d "$1/_ffi.abi3.so" | grep libashlar || fail 'the wheel needs an installed Ashlar'
    sed -n '/^```python$/,/^```$/{/^```/!p;}' "$top/README.md" >readme.py
    mentions readme.py ashlar.Kernel
    quietly venv/bin/python -I readme.py
}

the_command_runs_the_main_job() {
    phantom in.npy
    smooth in.npy linear.npy
    smooth in.npy brick.npy --layout brick:8
    cmp linear.npy brick.npy
    [ -s "$prefix/share/man/man1/ashlar.1" ] || fail 'the man page is missing'
}

# shellcheck disable=SC2046 # pkg-config gives lists of words
examples_build_through_pkg_config() {
    for source in "$examples"/*.c; do
        modules='ashlar OpenCL'
        ! grep -q '<png.h>' "$source" || modules="$modules libpng"
        ! grep -q '<clblast' "$source" || modules="$modules clblast"
        ! grep -q 'mpi.h>' "$source" || modules="$modules ashlar-mpi"
        ! grep -q '"headless.h"' "$source" || modules="$modules egl opengl"
        needs=$(echo "$modules" | sed 's/ashlar-mpi/mpi-c/; s/^ashlar //')
        ! grep -q '<ashlar/gl.h>' "$source" || modules="$modules ashlar-gl"
        if ! pkg-config --exists "$needs"; then
            skip_part "${source##*/} needs $modules"
            continue
        fi
        set -- -Wl,--no-undefined $(pkg-config --cflags --libs "$modules") -lm
        grep -q '^int main' "$source" || set -- -shared -fPIC "$@"
        for header in $(sed -n 's/^#include "\(.*\)\.h"/\1/p' "$source"); do
            [ "$examples/$header.c" = "$source" ] || set -- "$examples/$header.c" "$@"
        done
        compile gcc "${source##*/}" "$@"
    done
}

# shellcheck disable=SC2046 # pkg-config gives lists of words
c_and_cpp_link_shared_and_static() {
    for pair in gcc:first.c clang:first.c g++:squares.cpp clang++:squares.cpp; do
        compile "${pair%:*}" "${pair#*:}" $(pkg-config --cflags --libs ashlar)
        is_linked_to_shared_library program || fail "$pair is not shared"
        LD_LIBRARY_PATH=$prefix/lib quietly ./program
        compile "${pair%:*}" "${pair#*:}" \
            $(pkg-config --static --cflags --libs ashlar | sed 's/-lashlar/-l:libashlar.a/')
        ! is_linked_to_shared_library program || fail "$pair is not static"
        quietly ./program
    done
}

examples_build_with_cmake() {
    quietly cmake -S "$examples" -B cmake
    quietly cmake --build cmake
    quietly cmake/first
    equal "$(cmake/squares)" '0 1 4 9 16 25 36 49'
}

uninstall_leaves_nothing() {
    quietly make -C clone uninstall
    equal "$(find "$prefix" ! -type d)" ''
}

configuring_again_changes_the_readers() (
    cd clone
    quietly ./configure CC=clang --prefix="$prefix" --without-nifti
    quietly make -j "$jobs" ashlar
    echo packed | gzip >scan.nii.gz
    exits 1 'built without libnifti2' ./ashlar info scan.nii.gz
)

examples=$prefix/share/doc/ashlar/examples
export PKG_CONFIG_PATH="$prefix/lib/pkgconfig"
behaviours a_clone_installs_with_clang the_tarball_passes_distcheck_with_gcc \
    the_tarball_holds_every_file pip_builds_one_wheel_for_every_python
mv clone gone
behaviours the_command_runs_the_main_job examples_build_through_pkg_config \
    c_and_cpp_link_shared_and_static examples_build_with_cmake the_wheel_alone_runs_the_readmes_python
mv gone clone
behaviours uninstall_leaves_nothing configuring_again_changes_the_readers
