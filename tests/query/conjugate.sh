#!/bin/sh
# The example of conjugate gradients finds its known solution, alone and on a split grid.
# shellcheck source=tests/tools/common.sh
. "${srcdir:?}/tests/tools/common.sh"

"$build/doc/examples/conjugate" >report
mentions report '576 of 576 cells are right; the iterations moved 0 bytes'
[ "${CK_EXCLUDE_TAGS:-}" != large ] || exit 0
device=${ASHLAR_DEVICE:-0}
ASHLAR_DEVICE=$device,$device "$build/doc/examples/conjugate" >report
mentions report '576 of 576 cells are right'
