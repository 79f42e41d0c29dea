#!/bin/sh
# The example of a chain, streamed, against SciPy.
# shellcheck source=tests/tools/common.sh
. "${srcdir:?}/tests/tools/common.sh"
skip_if_quick
python3 -c 'import scipy' || skip 'SciPy is not installed'

python3 -c '
import numpy as np
np.save("in.npy", np.random.default_rng(1).integers(0, 1000, (2400, 32, 32), dtype="i2"))'
ashlar run "$examples/gaussian.cl" --kernel blur_z,blur_y,blur_x,threshold --in src=in.npy \
    --out mask=mask.npy --type dst=f32 --type mask=u8 --arg level=f32:500 --boundary mirror \
    --budget 4M --verbose 2>report
cat report
python3 - <<'END'
import re
import numpy as np
from scipy import ndimage

volume = np.load("in.npy")
blurred = ndimage.gaussian_filter(volume.astype("f8"), 2, mode="reflect")
clear = abs(blurred - 500) > 1e-2
assert clear.mean() > 0.99 and 0.3 < (blurred > 500).mean() < 0.7
assert np.array_equal(np.load("mask.npy")[clear], (blurred > 500)[clear])
tiles, uploaded = map(int, re.search(r"tiles (\d+), uploaded (\d+)", open("report").read()).groups())
assert tiles > 1 and 1 <= uploaded / volume.nbytes <= 1.5, (tiles, uploaded / volume.nbytes)
END
