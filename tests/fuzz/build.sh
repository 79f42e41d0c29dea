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

sanitizers='-fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all'
[ -x "$top/configure" ] || autoreconf --install "$top"
"$top/configure" --quiet --disable-shared CC=clang \
    CFLAGS="-O1 -gline-tables-only $sanitizers"
make -s -j"$(getconf _NPROCESSORS_ONLN)" fuzzers FUZZ_FOLDER="$folder"
cp "$top/tests/fuzz/run.sh" "$top/tests/fuzz/seeds.sh" "$folder"
