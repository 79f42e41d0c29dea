#!/bin/sh
# Builds the libFuzzer harnesses with clang, ASan and UBSan: tests/fuzz/build.sh FOLDER
# FOLDER then holds all that FOLDER/run.sh needs, and may be copied to another machine.
set -eu
top=$(cd "$(dirname "$0")/../.." && pwd)
mkdir -p "${1:?usage: $0 FOLDER}"
folder=$(cd "$1" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

compile() {
    clang -std=c11 -O1 -gline-tables-only -I"$top" -I"$top/include" -D_XOPEN_SOURCE=700 \
        -DCL_TARGET_OPENCL_VERSION=120 -DPACKAGE_VERSION='"fuzz"' -ffunction-sections \
        -fsanitize=address,undefined -fno-sanitize-recover=all "$@"
}

# No harness reaches a device, so the linker drops whatever would call one.
for source in "$top"/lib/base/*.c "$top"/lib/layout/*.c "$top"/layouts/*.c "$top"/lib/io/*.c \
    "$top/lib/device/cache.c" "$top/tools/values.c" "$top/tools/command.c"; do
    compile -fsanitize=fuzzer-no-link -fvisibility=hidden -c "$source" -o "$(mktemp XXXXXX.o)"
done
for source in "$top"/tests/fuzz/*.c; do
    compile -fsanitize=fuzzer "$source" ./*.o -lm -Wl,--gc-sections \
        -Wl,--unresolved-symbols=ignore-all -o "$folder/fuzz-$(basename "$source" .c)"
done
cp "$top/tests/fuzz/run.sh" "$folder"
