#!/bin/sh
# Files read as nibabel reads them, and it reads what Ashlar writes.
# shellcheck source=tests/tools/common.sh
. "${srcdir:?}/tests/tools/common.sh"
python3 -c 'import nibabel' || skip 'nibabel is not installed'
python3 "$top/tests/io/references.py" "$build/tests/io/convert" nibabel
python3 "$top/tests/io/outputs.py" "$build/ashlar" nibabel
