#!/bin/sh
# The main job on real scans, in each format, against plain C.
# shellcheck source=tests/tools/common.sh
. "${srcdir:?}/tests/tools/common.sh"

skip_if_quick
[ -n "${ASHLAR_DATA:-}" ] || skip 'ASHLAR_DATA names no folder of scans'

"$build/tools/demo" "$examples/smooth.cl" "$ASHLAR_DATA/stent.npy"
smooth "$ASHLAR_DATA/stent.npy" linear.npy
smooth "$ASHLAR_DATA/stent.npy" streamed.npy --budget 2M
cmp linear.npy streamed.npy

# Streaming a file that cannot be mapped goes through a scratch copy.
for name in anatomical.nii BallBinary30x30x30_gz.nrrd; do
    if ! ashlar info "$ASHLAR_DATA/$name" 2>stderr; then
        mentions stderr 'built without'
        skip_part "$(cat stderr)"
        continue
    fi
    "$build/tools/demo" "$examples/smooth.cl" "$ASHLAR_DATA/$name"
    smooth "$ASHLAR_DATA/$name" linear.npy
    smooth "$ASHLAR_DATA/$name" streamed.npy --budget 48K
    cmp linear.npy streamed.npy
done
rm stderr
equal "$(echo ./* ./.[!.]*)" './linear.npy ./streamed.npy ./.[!.]*'
