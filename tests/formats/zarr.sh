#!/bin/sh
# Zarr folders, read and written as zarr does.
# shellcheck source=tests/tools/common.sh
. "${srcdir:?}/tests/tools/common.sh"
python3 -c 'import zarr; zarr.create_array' || skip 'zarr 3 is not installed'
[ -n "${ASHLAR_DATA:-}" ] || skip_part 'ASHLAR_DATA is not set, so there are no public files'
python3 -B "$top/tests/formats/with_zarr.py" "$build"
