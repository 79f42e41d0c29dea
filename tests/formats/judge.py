"""What the checks against zarr, tifffile and h5py share. They run in an empty folder."""

import os
import subprocess
import sys
import warnings
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

Array = np.ndarray[Any, np.dtype[Any]]
# An axis's name, unit, spacing and offset.
Axis = tuple[str, str, float, float]

NUMBERS = ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8", "c8", "c16", "?"]
if os.environ.get("CK_EXCLUDE_TAGS") == "large":
    NUMBERS = ["i2", "c16", "?"]
BUILD = Path(sys.argv[1])
RANDOM = np.random.default_rng(18)


def noise(shape: tuple[int, ...], dtype: Any = "u2") -> Array:
    """Random cells over the whole range of an integer, and with no NaN."""
    array = np.zeros(shape, dtype)
    if array.dtype.names:
        for name in array.dtype.names:
            array[name] = noise(array[name].shape, array[name].dtype)
    elif array.dtype.kind in "fc":
        array[...] = RANDOM.normal(size=shape) * 100
        array += 1j * RANDOM.normal(size=shape) if array.dtype.kind == "c" else 0
    elif array.dtype.kind == "b":
        array[...] = RANDOM.integers(2, size=shape)
    else:
        array = np.frombuffer(RANDOM.bytes(array.nbytes), array.dtype).reshape(shape).copy()
    return array


def same(got: Array, wanted: Array, what: str) -> None:
    """Fails unless the shape, the type but for byte order and names, and every bit agree."""
    assert got.shape == wanted.shape, f"{what}: shape {got.shape}, not {wanted.shape}"
    if wanted.dtype.names:
        for mine, theirs in zip(got.dtype.names or (), wanted.dtype.names, strict=True):
            same(got[mine], wanted[theirs], f"{what}[{theirs}]")
        return
    if wanted.dtype.kind in "SUVM" and got.dtype.kind in "iu":
        order: Any = wanted.dtype.byteorder.replace("|", "=")
        wanted = wanted.copy()[..., None].view(got.dtype.newbyteorder(order)).reshape(got.shape)
    native = wanted.dtype.newbyteorder("=")
    assert got.dtype.newbyteorder("=") == native, f"{what}: type {got.dtype}, not {native}"
    assert got.astype(native).tobytes() == wanted.astype(native).tobytes(), f"{what}: other cells"


def ashlar(*arguments: str, limit_bytes: int = 0) -> subprocess.CompletedProcess[str]:
    """Runs the command, if need be with a limit on the size of its files."""
    command = [str(BUILD / "ashlar"), *arguments]
    if limit_bytes:
        script = f'trap "" XFSZ; ulimit -f {limit_bytes // 512}; exec "$@"'
        command = ["sh", "-c", script, "sh", *command]
    return subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)


def convert(source: str, target: str) -> str:
    """Gives the warnings."""
    done = ashlar("convert", source, target)
    assert done.returncode == 0, f"{source} to {target}: {done.stderr}"
    return done.stderr


def read(path: str) -> Array:
    assert convert(path, "read.npy") == "", path
    array: Array = np.load("read.npy")
    return array


def reads_as(path: str, wanted: Array) -> None:
    same(read(path), np.atleast_1d(wanted), path)


def write(array: Array, path: str) -> str:
    np.save("written.npy", array)
    return convert("written.npy", path)


def snapshot() -> dict[str, int]:
    """Every name below the working folder, with a checksum if it is a file's."""
    paths = [Path(top, name) for top, folders, files in os.walk(".") for name in folders + files]
    return {str(path): zlib.crc32(path.read_bytes()) if path.is_file() else 0 for path in paths}


def fails(source: str, target: str, named: str, *words: str, limit_bytes: int = 0) -> None:
    """The message names the file and holds the words, and nothing on the disk has changed."""
    before = snapshot()
    done = ashlar("convert", source, target, limit_bytes=limit_bytes)
    assert done.returncode == 1, f"{source} to {target}: status {done.returncode}: {done.stderr}"
    for word in (named.split(":/")[0], *words):
        assert word in done.stderr, f"no '{word}' in: {done.stderr}"
    assert "Sanitizer" not in done.stderr and "HDF5-DIAG" not in done.stderr, done.stderr
    assert snapshot() == before, f"{source} to {target} left a trace"


def refused(path: str, *words: str) -> None:
    fails(path, "refused.npy", path, *words)


def unwritten(array: Array, path: str, *words: str, limit_bytes: int = 0) -> None:
    np.save("written.npy", array)
    fails("written.npy", path, path, *words, limit_bytes=limit_bytes)


def has_axes(path: str, wanted: list[Axis]) -> None:
    text = subprocess.check_output([BUILD / "tests/formats/geometry_of", path], text=True)
    got = [line.split("\t") for line in text.splitlines()]
    assert [tuple(axis[:2]) for axis in got] == [axis[:2] for axis in wanted], f"{path}: {got}"
    numbers = [[float(number) for number in axis[2:]] for axis in got]
    assert np.allclose(numbers, [axis[2:] for axis in wanted], 1e-12, 0), f"{path}: {got}"


def keeps_an_affine(path: str) -> None:
    """An oblique NRRD goes through the format, and its header comes back the same."""
    header = (
        "NRRD0004\ntype: uint8\ndimension: 3\nspace: right-anterior-superior\nsizes: 2 3 5\n"
        'space directions: (0,3,4) (0,-8,6) (-2,0,0)\nspace units: "mm" "mm" "mm"\n'
        "encoding: raw\nspace origin: (1.5,-2,30)\n\n"
    )
    Path("oblique.nrrd").write_bytes(header.encode() + bytes(range(30)))
    convert("oblique.nrrd", path)
    convert(path, "back.nrrd")
    for line in header.splitlines():
        assert not line.startswith("space") or line.encode() in Path("back.nrrd").read_bytes(), line


def real_file(name: str, crc: int) -> None:
    """Checks one of the public files, if they are there."""
    if "ASHLAR_DATA" in os.environ:
        assert zlib.crc32(read(f"{os.environ['ASHLAR_DATA']}/{name}").tobytes()) == crc, name


def run(*behaviours: Callable[[], None]) -> None:
    """Runs each in a folder of its own; any further arguments choose some by name."""
    warnings.simplefilter("ignore")
    top = Path.cwd()
    for behaviour in behaviours:
        if behaviour.__name__ in sys.argv[2:] or not sys.argv[2:]:
            print("-", behaviour.__name__, flush=True)
            (top / behaviour.__name__).mkdir()
            os.chdir(top / behaviour.__name__)
            behaviour()
