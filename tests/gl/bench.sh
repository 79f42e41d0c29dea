#!/bin/sh
# The benchmark of sharing runs, and checks its results, at a tiny size.
# shellcheck source=tests/tools/common.sh
. "${srcdir:?}/tests/tools/common.sh"

"$build/tools/bench/sharing" --small opengl >output || fail "$(cat output)"
! grep 'is skipped' output || skip 'EGL gives no surfaceless context'
grep 'of download and upload' output
