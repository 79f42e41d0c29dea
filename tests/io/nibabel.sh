#!/bin/sh
# Files read as nibabel reads them.
# shellcheck source=tests/tools/common.sh
. "${srcdir:?}/tests/tools/common.sh"
python3 -c 'import nibabel' || skip 'nibabel is not installed'
python3 "$top/tests/io/references.py" "$build/tests/io/convert" nibabel
