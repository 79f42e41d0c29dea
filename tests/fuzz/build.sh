#!/bin/sh
# Builds the libFuzzer harnesses with clang, ASan and UBSan: tests/fuzz/build.sh FOLDER
# FOLDER then holds all that FOLDER/run.sh needs, and may be copied to another machine
# that has an OpenCL loader.
set -eu
top=$(cd "$(dirname "$0")/../.." && pwd)
mkdir -p "${1:?usage: $0 FOLDER}"
folder=$(cd "$1" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

flags='-O1 -gline-tables-only -fsanitize=address,undefined -fno-sanitize-recover=all'
[ -x "$top/configure" ] || autoreconf --install "$top"
"$top/configure" --quiet --disable-shared --without-nifti --without-teem CC=clang \
    CFLAGS="$flags -fsanitize=fuzzer-no-link"
make -s built-sources
make -s -j"$(getconf _NPROCESSORS_ONLN)" tools/libcommand.la

for source in "$top"/tests/fuzz/*.c; do
    # shellcheck disable=SC2046,SC2086
    clang -std=c11 $flags $(make -s print-cppflags) "$source" \
        -fsanitize=fuzzer tools/.libs/libcommand.a .libs/libcore.a \
        $(pkg-config --libs OpenCL) -lm -o "$folder/fuzz-$(basename "$source" .c)"
done
cp "$top/tests/fuzz/run.sh" "$folder"
