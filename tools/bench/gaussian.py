"""Times a Gaussian written as three user kernels against CuPy's, and hands the result to PyTorch.

On a CPU the peer is SciPy's, and NumPy takes the result. It fails if the results differ by more
than 1e-5, or if the result is copied.
"""

import argparse
import statistics
import sys
import time
from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np

import ashlar

SIGMA = 2
RADIUS = 4 * SIGMA  # where the peers cut it off
TOLERANCE = 1e-5

SOURCE = """
constant float weights[] = {%(weights)s};

kernel void blur(src_PARAM, dst_PARAM)
{
    dst_FOREACH(z, y, x) {
        float sum = 0;
        for (int i = -%(radius)d; i <= %(radius)d; i++)
            sum += weights[i + %(radius)d] * src_NEAR(z, y, x, %(offset)s);
        dst_SET(z, y, x, sum);
    }
}
"""


def blur_along(offset: str) -> ashlar.Kernel:
    weights = np.exp(-0.5 * (np.arange(-RADIUS, RADIUS + 1) / SIGMA) ** 2)
    listed = ", ".join(f"{weight:.9e}f" for weight in weights / weights.sum())
    source = SOURCE % {"weights": listed, "radius": RADIUS, "offset": offset}
    return ashlar.Kernel(source, src=ashlar.bind(boundary="mirror"))


def median_seconds(name: str, run: Callable[[], object], turns: int) -> float:
    """The first run, which compiles, is not counted."""
    times = []
    for _ in range(turns + 1):
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    seconds = statistics.median(times[1:])
    print(f"{name}: {seconds * 1e3:.2f} ms (the first run: {times[0]:.2f} s)", flush=True)
    return seconds


def time_ours(src: ashlar.Array, dst: ashlar.Array, turns: int) -> float:
    along_z, along_y, along_x = map(blur_along, ["i, 0, 0", "0, i, 0", "0, 0, i"])
    between = ashlar.empty_like(src)

    def gaussian() -> None:
        along_z(src=src, dst=dst)
        along_y(src=dst, dst=between)
        along_x(src=between, dst=dst)

    return median_seconds("Ashlar", gaussian, turns)


def time_peer(ndimage: Any, src: Any, dst: Any, turns: int) -> float:
    def gaussian() -> None:
        ndimage.gaussian_filter(src, SIGMA, output=dst)
        if not isinstance(dst, np.ndarray):
            dst.device.synchronize()

    return median_seconds(ndimage.__name__, gaussian, turns)


def is_shared(array: ashlar.Array, view: Any, on_gpu: bool) -> bool:
    """Whether a second consumer gets the address of `view`, and sees a later write."""
    other = import_module("torch" if on_gpu else "numpy").from_dlpack(array)
    same = other.data_ptr() == view.data.ptr if on_gpu else other.ctypes.data == view.ctypes.data
    array[-1, -1, -1] = -1
    return bool(same and other[-1, -1, -1] == -1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=1024, help="the cube's edge")
    parser.add_argument("--turns", type=int, default=5, help="runs, of which the median counts")
    options = parser.parse_args()
    device = ashlar.default_context().devices[0]
    on_gpu = device.kind == "gpu"
    print(f"A Gaussian of {options.size}^3 f32, on {device.name}", flush=True)
    noise = np.random.default_rng(0).random([options.size] * 3, np.float32)
    src = ashlar.asarray(noise, pool="exportable" if on_gpu else "shared")
    dst = ashlar.empty_like(src)
    ours = time_ours(src, dst, options.turns)

    arrays = import_module("cupy" if on_gpu else "numpy")
    ndimage = import_module("cupyx.scipy.ndimage" if on_gpu else "scipy.ndimage")
    # The peer works in memory of its own.
    given, expected = arrays.from_dlpack(src).copy(), arrays.empty(src.shape, src.dtype)
    peers = time_peer(ndimage, given, expected, options.turns)
    result = arrays.from_dlpack(dst)
    difference = float(abs(result - expected).max())
    print(f"{peers / ours:.1f} times as fast; they differ by up to {difference:.1e}", flush=True)
    shared = is_shared(dst, result, on_gpu)
    print(f"{'PyTorch' if on_gpu else 'NumPy'} has the result with no copy: {shared}")
    sys.exit(0 if difference <= TOLERANCE and shared else 1)


if __name__ == "__main__":
    main()
