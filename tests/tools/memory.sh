#!/bin/sh
# Conversions, queries and runs on files hold no more memory for larger ones.
# shellcheck source=tests/tools/common.sh
. "${srcdir:?}/tests/tools/common.sh"

skip_if_quick
command -v python3 >/dev/null || skip 'python3 is missing'
grep -qs RssAnon /proc/self/status || skip 'the system does not tell anonymous memory'
bytes 1 >one.raw
ashlar convert one.raw one.nii --shape 1 --type u8 || skip 'this build has no NIfTI'

python3 "$top/tests/tools/memory.py" "$build/ashlar" "$examples/smooth.cl"
