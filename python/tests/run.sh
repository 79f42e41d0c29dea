#!/bin/sh
# Builds the Python package and runs its tests; then those of sharing on a mock discrete GPU.
# shellcheck source=tests/tools/common.sh
. "${srcdir:?}/tests/tools/common.sh"

skip_if_quick
grep -q '^build_libtool_libs=yes' "$build/libtool" || skip 'the build is static'
"$PYTHON" - <<'END' || skip "$PYTHON needs version 3.11, its headers, cffi, NumPy 2.1, pytest and Hypothesis"
import os, sys, sysconfig, cffi, hypothesis, numpy, pytest
assert sys.version_info >= (3, 11) and numpy.lib.NumpyVersion(numpy.__version__) >= "2.1.0"
assert os.path.exists(sysconfig.get_path("include") + "/Python.h")
END
MAKEFLAGS='' "$MAKE" -s -C "$build" python-package PYTHON="$PYTHON"
export PYTHONPATH="$build/python"

run() {
    "$PYTHON" -m pytest -q -rfEs -p no:cacheprovider "$@" >log || fail "$(cat log)"
    cat log
    ! grep -q '^SKIPPED' log || skip_part "$(sed -n 's/^SKIPPED [^ ]* [^ ]* //p' log | sort -u | xargs -0)"
}

# The tests of real CUDA libraries are run by hand; see doc/contributing.md.
run "$top/python/tests" -m 'not cuda and not discrete'
# PyOpenCL's wheel brings a loader of its own, which would bypass the layer.
export OPENCL_LAYERS="$build/tests/strict/libstrict.so" ASHLAR_STRICT=discrete
run "$top/python/tests/test_sharing.py" "$top/python/tests/test_cuda.py" -m 'not cuda' \
    -k 'not pyopencl' --capture=sys
