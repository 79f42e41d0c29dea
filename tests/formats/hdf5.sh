#!/bin/sh
# HDF5 files, read and written as h5py does.
# shellcheck source=tests/tools/common.sh
. "${srcdir:?}/tests/tools/common.sh"
python3 -c 'import h5py' || skip 'h5py is not installed'
[ -n "${ASHLAR_DATA:-}" ] || skip_part 'ASHLAR_DATA is not set, so there are no public files'
python3 -B "$top/tests/formats/with_h5py.py" "$build"
