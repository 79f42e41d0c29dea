"""Tunes kernels that suit different layouts, on arrays beyond the cache, and prints a table."""

import argparse
from collections.abc import Callable
from pathlib import Path

import numpy as np

import ashlar

FIELDS = [(name, np.uint32) for name in "abcdefgh"]


def kernel(file: str, name: str) -> ashlar.Kernel:
    return ashlar.Kernel(Path(__file__).with_name(file), name, options=f"-DWITH_{name}")


def noise(edge: int) -> ashlar.Array:
    block = np.random.default_rng(0).random(1_000_003, np.float32)
    return ashlar.asarray(np.resize(block, [edge] * 3))


def filtering(name: str, volume: ashlar.Array) -> list[ashlar.Launch]:
    return [kernel("kernels.cl", name).prepare(src=volume, dst=ashlar.empty_like(volume))]


def rays(volume: ashlar.Array) -> list[ashlar.Launch]:
    """A picture along z and one along x. A camera is across, down, forward and its corner."""
    middle = volume.shape[0] / 2
    cameras = [
        [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0.25, 0.25, middle, 0],
        [0, 1, 0, 0, 0, 0, 1, 0, 1, 0, 0, 0, middle, 0.25, 0.25, 0],
    ]
    cast, picture = kernel("tuned.cl", "rays"), ashlar.empty(volume.shape[1:])
    return [cast.prepare(src=volume, dst=picture, camera=camera) for camera in cameras]


def one_field(volume: ashlar.Array) -> list[ashlar.Launch]:
    items = ashlar.zeros(volume.size // len(FIELDS), FIELDS)
    return [kernel("fields.cl", "count").prepare(items=items)]


ROUNDS: dict[str, Callable[[ashlar.Array], list[ashlar.Launch]]] = {
    "star7": lambda volume: filtering("star7", volume),
    "star7, odd edges": lambda volume: filtering("star7", volume[3:, 3:, 3:]),
    "blur17 along z": lambda volume: filtering("blur17_z", volume),
    "transpose": lambda volume: filtering("transpose", volume),
    "rays along z and x": rays,
    "one field of eight": one_field,
}


def row(name: str, report: ashlar.Tuning) -> str:
    pick, baseline = report.pick, report.baseline
    layouts = ", ".join(f"{array}=`{spec}`" for array, spec in pick.layouts.items())
    times = f"{baseline.round_s * 1e3:.1f} ms | {pick.round_s * 1e3:.1f} ms"
    return f"| {name} | {layouts} | {times} | {baseline.round_s / pick.round_s:.1f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=1024, help="the cube's edge")
    parser.add_argument("--time", type=float, default=15, help="seconds for each search")
    parser.add_argument("--verbose", action="store_true", help="lists every candidate too")
    options = parser.parse_args()
    print(f"{options.size}^3 f32, on {ashlar.default_context().devices[0].name}\n")
    print("| kernel | pick | untuned `linear` | the pick | gain |\n" + "| --- " * 5 + "|")
    volume = noise(options.size)
    for name, launches in ROUNDS.items():
        report = ashlar.tune(*launches(volume), time_limit=options.time, cache=False)
        print(row(name, report), *([report] if options.verbose else []), sep="\n", flush=True)


if __name__ == "__main__":
    main()
