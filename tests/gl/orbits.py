"""Checks the picture of doc/examples/orbits against Kepler's third law."""

import struct
import sys
import zlib
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

SIDE, PARTICLES, SECONDS = 512, 20000, 0.6


def paeth(left: int, up: int, corner: int) -> int:
    return min((left, up, corner), key=lambda near: abs(left + up - corner - near))


def green_channel(path: str) -> NDArray[np.uint8]:
    data, packed, at = Path(path).read_bytes(), b"", 8
    while at < len(data):
        size, kind = struct.unpack_from(">I4s", data, at)
        packed += data[at + 8 : at + 8 + size] if kind == b"IDAT" else b""
        at += size + 12
    lines = np.frombuffer(zlib.decompress(packed), np.uint8).reshape(SIDE, 1 + 4 * SIDE)
    rows = [[0] * (SIDE + 1)]
    for line in lines.tolist():
        above, row = rows[-1], [0]
        for x, value in enumerate(line[2::4]):
            left, up = row[x], above[x + 1]
            guess = (
                paeth(left, up, above[x])
                if line[0] == 4
                else (0, left, up, (left + up) // 2)[line[0]]
            )
            row.append((value + guess) % 256)
        rows.append(row)
    return np.array(rows, np.uint8)[1:, 1:]


def widen(mask: NDArray[np.bool_]) -> NDArray[np.bool_]:
    shifts = [(y, x) for y in range(-2, 3) for x in range(-2, 3)]
    wide: NDArray[np.bool_] = np.sum([np.roll(mask, shift, (0, 1)) for shift in shifts], 0) > 0
    return wide


def main() -> None:
    i = np.arange(PARTICLES)
    radius = 0.2 + i * 3.5e-5
    angle = i % 2 * np.pi + i * 37 % 101 * 0.004 + SECONDS * radius**-1.5
    rows = ((1 - radius * np.sin(angle)) * SIDE / 2).astype(int)
    columns = ((1 + radius * np.cos(angle)) * SIDE / 2).astype(int)
    expected = np.zeros((SIDE, SIDE), bool)
    expected[rows, columns] = True
    drawn = green_channel(sys.argv[1]) > 0
    stray, missing = (drawn & ~widen(expected)).sum(), (expected & ~widen(drawn)).sum()
    print(f"{drawn.sum()} pixels are lit; {stray} are stray and {missing} missing")
    sys.exit(int(stray + missing > 0))


main()
