#!/bin/sh
# TIFF files, read and written as tifffile does.
# shellcheck source=tests/tools/common.sh
. "${srcdir:?}/tests/tools/common.sh"
python3 -c 'import tifffile, imagecodecs' || skip 'tifffile or imagecodecs is not installed'
[ -n "${ASHLAR_DATA:-}" ] || skip_part 'ASHLAR_DATA is not set, so there are no public files'
python3 -B "$top/tests/formats/with_tifffile.py" "$build"
