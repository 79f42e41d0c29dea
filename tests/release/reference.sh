#!/bin/sh
# Doxygen makes the API reference with no warning, so every public name is documented.
# shellcheck source=tests/tools/common.sh
. "${srcdir:?}/tests/tools/common.sh"

command -v doxygen >/dev/null || skip 'Doxygen is missing'
TOP=$top OUTPUT=$scratch VERSION=test doxygen "$top/doc/Doxyfile"
grep -rq ashlar_launch reference || fail 'the reference lacks ashlar_launch'
