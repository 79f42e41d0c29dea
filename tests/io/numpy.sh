#!/bin/sh
# Files read as NumPy reads them.
# shellcheck source=tests/tools/common.sh
. "${srcdir:?}/tests/tools/common.sh"
python3 -c 'import numpy' || skip 'NumPy is not installed'
python3 "$top/tests/io/references.py" "$build/tests/io/convert" numpy
