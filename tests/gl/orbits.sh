#!/bin/sh
# The example draws its particles where their orbits have taken them.
# shellcheck source=tests/tools/common.sh
. "${srcdir:?}/tests/tools/common.sh"

skip_if_quick
python3 -c 'import numpy' 2>/dev/null || skip 'NumPy is missing'
if ! "$build/doc/examples/orbits" orbits.png >output 2>errors; then
    ! grep -q 'no OpenGL context' errors || skip 'EGL gives no surfaceless context'
    fail "$(cat errors)"
fi
grep 'drawing through' output
python3 "$top/tests/gl/orbits.py" orbits.png
