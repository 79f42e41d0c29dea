#!/bin/sh
# Files read as pynrrd reads them, and it reads what Ashlar writes.
# shellcheck source=tests/tools/common.sh
. "${srcdir:?}/tests/tools/common.sh"
python3 -c 'import nrrd' || skip 'pynrrd is not installed'
python3 "$top/tests/io/references.py" "$build/tests/io/convert" nrrd
python3 "$top/tests/io/outputs.py" "$build/ashlar" nrrd
