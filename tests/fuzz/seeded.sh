#!/bin/sh
# Each harness survives the same few thousand mutations of its seeds.
# shellcheck source=tests/tools/common.sh
. "${srcdir:?}/tests/tools/common.sh"
# shellcheck source=tests/fuzz/seeds.sh
. "$top/tests/fuzz/seeds.sh"

export LC_ALL=C XDG_CACHE_HOME="$scratch/cache"
for corpus in corpus-*; do
    name=${corpus#corpus-}
    echo "- $name"
    if [ ! -x "$build/tests/fuzz/$name" ]; then
        skip_part "$name is not built"
        continue
    fi
    "$build/tests/fuzz/$name" 5000 "$corpus"/* || fail "on this input: $(od -An -v -c input)"
done
