"""Times reading a zstd Zarr whole into memory, with Ashlar and with tensorstore by turns.

Usage: zarr_read.py BUILD/tools/bench/read_dataset [TURNS]
It needs numpy, zarr and tensorstore, and prints Ashlar's speed over tensorstore's.
"""

import importlib
import statistics
import subprocess
import sys
import tempfile
import time
from typing import Any

import numpy as np

zarr = importlib.import_module("zarr")
tensorstore = importlib.import_module("tensorstore")

SHAPE = (512, 512, 512)
VARIANTS: dict[str, dict[str, Any]] = {
    "chunks of 64^3": {"chunks": (64, 64, 64)},
    "chunks of 128^3": {"chunks": (128, 128, 128)},
    "32^3 in shards of 256^3": {"chunks": (32, 32, 32), "shards": (256, 256, 256)},
}


def volume() -> Any:
    """Smooth waves under a camera's noise, which compress to about two thirds."""
    z, y, x = (np.sin(np.arange(n, dtype="f4") / 40) for n in SHAPE)
    waves = (2000 + 600 * (z[:, None, None] + y[:, None] + x)).astype("u2")
    return waves + np.random.default_rng(0).integers(64, size=SHAPE, dtype="u2")


def time_tensorstore(path: str) -> float:
    start = time.perf_counter()
    spec = {"driver": "zarr3", "kvstore": {"driver": "file", "path": path}}
    cells = tensorstore.open(spec, read=True).result().read().result()
    seconds = time.perf_counter() - start
    del cells
    return seconds


def time_ashlar(*arguments: str) -> float:
    return float(subprocess.check_output([sys.argv[1], *arguments]))


def main() -> None:
    turns = int(sys.argv[2]) if len(sys.argv) > 2 else 7
    cells = volume()
    for name, options in VARIANTS.items():
        with tempfile.TemporaryDirectory() as folder:
            path = f"{folder}/a.zarr"
            zarr.create_array(path, data=cells, **options)
            time_tensorstore(path)
            time_ashlar(path, f"{folder}/cells")
            if not np.array_equal(np.fromfile(f"{folder}/cells", "u2"), cells.ravel()):
                sys.exit("Ashlar read other cells than were written")
            pairs = [(time_ashlar(path), time_tensorstore(path)) for _ in range(turns)]
        ours, theirs = (statistics.median(side) for side in zip(*pairs))
        print(f"{name}: {theirs / ours:.2f} (Ashlar {ours:.3f} s, tensorstore {theirs:.3f} s)")


main()
