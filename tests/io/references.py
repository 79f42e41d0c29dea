"""Files written by NumPy, nibabel and pynrrd must read as those libraries read them.

Usage: references.py CONVERT numpy|nibabel|nrrd, in an empty folder.
"""

import bz2
import gzip
import importlib
import io
import os
import shutil
import subprocess
import sys
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

Array = np.ndarray[Any, np.dtype[Any]]
# A file, and the array in it or the words of its refusal.
Cases = Iterator[tuple[str, Array | str]]

NUMBERS = ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f4", "f8"]
STRUCTS: list[Any] = [
    [("a", "u1"), ("b", ">f8"), ("c", "<i2", (2, 3))],
    np.dtype([("a", "u1"), ("b", "f8"), ("c", "?")], align=True),
    [("outer", [("z", ">c8"), ("n", [("deep", ">u2", (3,))], (2,))], (2,)), ("last", "u1")],
    {"names": ["a", "b"], "formats": ["i2", "f4"], "offsets": [3, 9], "itemsize": 20},
    [("x pos", "f4"), ("x_pos", "f4"), ("int", "u1"), ("it's", "u1"), (("Title", "t"), "u1")],
    [("温度", "f4"), ("é", "u1")],
    [("name", "S5"), ("words", ">U3", (2,)), ("when", ">M8[ns]"), ("blob", "V3")],
    [(f"a_long_name_for_the_field_{i:040}", "u1") for i in range(1000)],
]
RANDOM = np.random.default_rng(1)


def copy_fields(to: Array, source: Array) -> None:
    """Copies all but the padding, bit for bit."""
    for name in to.dtype.names or []:
        copy_fields(to[name], source[name])
    if not to.dtype.names:
        to[...] = source


def native(array: Array) -> Array:
    """What Ashlar should save: row-major, in the host's byte order, with zeros for padding."""
    result = np.zeros(array.shape, array.dtype.newbyteorder("="))
    copy_fields(result, array)
    return np.atleast_1d(result)


def noise(dtype: Any, shape: tuple[int, ...] = (3, 4, 5)) -> Array:
    """Random bits, so floats include NaNs."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    return np.frombuffer(RANDOM.bytes(size), dtype).reshape(shape)


def real_files(*patterns: str) -> Iterator[str]:
    if "ASHLAR_DATA" not in os.environ:
        print("Skipped the real files: ASHLAR_DATA is not set")
        return
    for pattern in patterns:
        for path in Path(os.environ["ASHLAR_DATA"]).glob(pattern):
            yield str(shutil.copyfile(path, path.name))


def damaged(name: str, source: str, change: Callable[[bytes], bytes]) -> str:
    Path(name).write_bytes(change(Path(source).read_bytes()))
    return name


def with_wrong_checksum(data: bytes) -> bytes:
    """Packs the data, and much more after it."""
    packed = gzip.compress(data + RANDOM.bytes(1 << 20))
    return packed[:-8] + bytes(4) + packed[-4:]


def numpy_cases(_: Any) -> Cases:
    dtypes = [order + code for code in [*NUMBERS, "f2", "c8", "c16", "?"] for order in "<>"]
    arrays = [noise(dtype) for dtype in dtypes + STRUCTS]
    arrays += [noise("i2", shape) for shape in [(), (0,), (3, 0, 2), (1, 2) * 8, (1001,)]]
    for i, array in enumerate(arrays):
        for version, stored in enumerate([array, array.T, array], 1):
            name = f"{i}-{version}.npy"
            with open(name, "wb") as file:
                plain = version > 1 and not array.dtype.names
                np.lib.format.write_array(file, stored, (version, 0) if plain else None)
            yield name, stored
    for name in real_files("*.npy"):
        yield name, np.load(name)
    np.savez("several.npz", a=arrays[0])
    yield "several.npz", "ZIP archive"
    np.save("objects.npy", np.array([{}]))
    yield "objects.npy", "pickled"


def nifti_cases(nibabel: Any) -> Cases:
    def write(name: str, array: Array, kind: Any = nibabel.Nifti1Image, **fields: float) -> str:
        header = kind.header_class(endianness=array.dtype.byteorder.replace("|", "="))
        header.set_data_dtype(array.dtype)
        image = kind(array, np.eye(4), header)
        for key, value in fields.items():
            image.header[key] = value
        image.header.extensions.append(nibabel.nifti1.Nifti1Extension("comment", b"a note"))
        image.to_filename(name)
        return name

    names = list(real_files("*.nii", "*.nii.gz"))
    for i, code in enumerate([*NUMBERS, "c8", "c16"]):
        names.append(write(f"{code}.nii", noise("<" + code)))
        names.append(write(f"{code}-2.nii.gz", noise(">" + code), nibabel.Nifti2Image))
        counts = (np.arange(60).reshape(3, 4, 5) - 9).astype("<>"[i % 2] + code)
        names.append(write(f"{code}-scaled.nii.gz", counts, scl_slope=0.1, scl_inter=-1024.3))
    names.append(write("rgb.nii", noise([("R", "u1"), ("G", "u1"), ("B", "u1")])))
    names.append(write("axes.nii", noise("u1", (2, 1, 3, 1, 2, 2, 1))))
    names.append(write("chunks.nii", noise("u1", (1500, 1501, 2))))
    names.append(write("pair.hdr", noise("i2"), nibabel.Nifti1Pair))
    names += ["pair.img", write("PAIR2.HDR", noise(">f4"), nibabel.Nifti2Pair), "PAIR2.IMG"]
    names += [write("pair.hdr.gz", noise("i2"), nibabel.Nifti1Pair), "pair.img.gz"]
    for name, slope in [("analyze.hdr", 0.0), ("spm.img.gz", 0.5)]:
        old = nibabel.Spm2AnalyzeImage(noise("i2"), np.eye(4))
        old.header["scl_slope"], old.header["scl_inter"] = slope, 3 * slope
        old.to_filename(name)
        names.append(name)
    for name in names:
        yield name, np.asarray(nibabel.load(name).dataobj)
    yield damaged("tail.nii.gz", "f4.nii", with_wrong_checksum), "damaged"
    yield damaged("renamed", "i2-2.nii.gz", bytes), np.asarray(nibabel.load("i2-2.nii.gz").dataobj)
    yield damaged("short.nii", "f4.nii", lambda data: data[:-1]), "truncated"
    yield damaged("stub.nii", "f4.nii", lambda data: data[:200]), "truncated"
    yield damaged("short.nii.gz", "f4-2.nii.gz", lambda data: data[:-30]), "truncated"
    yield damaged("sum.nii.gz", "f4-2.nii.gz", lambda d: d[:-8] + bytes(4) + d[-4:]), "damaged"
    huge = damaged("huge.nii", "f4.nii", lambda data: data[:42] + b"\xff\x7f" * 3 + data[48:])
    yield damaged("huge.nii.gz", huge, gzip.compress), "header promises"
    yield damaged("alone.hdr", "pair.hdr", bytes), "no .img file"


def nrrd_cases(nrrd: Any) -> Cases:
    def write(name: str, array: Array, encoding: str) -> str:
        nrrd.write(name, array, {"encoding": encoding})
        return name

    list(real_files("*.raw"))
    names = list(real_files("*.nrrd", "*.nhdr"))
    for code in NUMBERS:
        names.append(write(f"{code}.nrrd", noise("<" + code), "raw"))
        names.append(write(f"{code}-gzip.nrrd", noise(">" + code), "gzip"))
    names.append(write("bzip2.nrrd", noise(">i2"), "bzip2"))
    names.append(write("text.nrrd", noise("i2"), "ascii"))
    names.append(write("apart.nhdr", noise(">f4", (7,)), "raw"))
    names.append(write("packed.nhdr", noise("f4", (2, 1, 3, 4)), "gzip"))
    head = b"NRRD0004\ntype: uchar\ndimension: 2\nsizes: 2 3\n"
    for name, rest in {
        "skip.nrrd": b"encoding: raw\nline skip: 1\nbyte skip: 2\n\nline\n..abcdef",
        "end.nrrd": b"encoding: raw\nbyte skip: -1\n\n.....abcdef",
        "magic.nrrd": b"encoding: raw\n\n\x1f\x8bcdef",
    }.items():
        Path(name).write_bytes(head + rest)
        names.append(name)
    for name in names:
        yield name, nrrd.read(name)[0]
    windows = damaged("windows.nhdr", "apart.nhdr", lambda data: data.replace(b"\n", b"\r\n"))
    yield windows, nrrd.read("apart.nhdr")[0]
    yield damaged("short.nrrd", "f4.nrrd", lambda data: data[:-1]), "truncated"
    yield damaged("cut.nrrd", "f4-gzip.nrrd", lambda data: data[:-30]), "truncated"
    yield damaged("lost.nhdr", "apart.nhdr", lambda d: d.replace(b"apart.", b"gone.")), "gone.raw"
    yield damaged("type.nrrd", "f4.nrrd", lambda data: data.replace(b"float", b"real")), "real"
    yield from typed_nrrd_cases()


def typed_nrrd_cases() -> Cases:
    """Headers as people and other programs write them, with the cells worked out by hand."""
    files = {"d.raw": b"\x09\x09\x01\x02", "s08.raw": b"\x01", "s10.raw": b"\x02"}
    for name, data in files.items():
        Path(name).write_bytes(data)
    two = np.array([1, 2], "u1")
    head = b"NRRD0004\ntype: uchar\ndimension: 1\nsizes: 2\n"
    apart = head + b"encoding: raw\ndata file: d.raw\nbyte skip: 2"
    raw = head + b"encoding: raw\n"
    text = b"NRRD0004\ndimension: 1\nsizes: 2\nencoding: ascii\ntype: "
    packed = head + b"encoding: gzip\n"
    cases: list[tuple[bytes, Array | str]] = [
        (apart, two),
        (apart.replace(b"\n", b" \t\n"), two),
        (apart.replace(b"\n", b"\r"), two),
        (apart.replace(b"\n", b"\n\n"), two),
        (apart.replace(b": ", b":").replace(b"byte skip", b"ByteSkip"), two),
        (b"\xef\xbb\xbf" + apart, two),
        (apart.decode().encode("utf-16"), "UTF-16"),
        (apart + b"\nsizes: 3", "twice"),
        (apart.replace(b"skip: 2", b"skip: 2x"), "2x"),
        (apart.replace(b"skip: 2", b"skip: 1"), "2 bytes of cells, but its data come to 3"),
        (apart.replace(b"sizes: 2", b"sizes: 2,5"), "2,5"),
        (apart.replace(b"uchar", b"short"), "endian"),
        (raw + b"data file: LIST\ns08.raw\ns10.raw", two),
        (raw + b"data file: s%02d.raw 8 10 2\n", two),
        (raw + b"data file: s%s%n.raw 8 10 2\n", "no pattern"),
        (raw + b"data file: LIST\ns08.raw\nd.raw", "too long"),
        (raw + b"spacings: 2\nspace: RAS\nspace directions: (1,0,0)\n\n\x01\x02", two),
        (raw + b"space: moon\nspace origin: (a\nkinds: 1 2 3\nspacings: 0,5\n\n\x01\x02", two),
        (head + b"encoding: hex\n\n01\n02\n", two),
        (head + b"encoding: bzip2\n\n" + bz2.compress(b"\x01") + bz2.compress(b"\x02"), two),
        (head + b"encoding: bzip2\n\n" + bz2.compress(b"\x01\x02")[:-5], "truncated"),
        (packed + b"byte skip: -1\n\n" + gzip.compress(files["d.raw"]), two),
        (packed + b"\n" + gzip.compress(files["d.raw"]), "too long"),
        (packed + b"\n" + with_wrong_checksum(b"\x01\x02"), "damaged"),
        (text + b"int64\n\n2e+17 -9007199254740993", np.array([2 * 10**17, -(2**53) - 1], "i8")),
        (text + b"uint64\n\n18446744073709551615, 3.0\r\n", np.array([2**64 - 1, 3], "u8")),
        (text + b"float\n\n1,5 2", "1,5"),
        (text + b"int\n\n1.5 2", "1.5"),
        (text + b"uchar\n\n256 2", "256"),
        (text + b"uchar\n\n1 2 3", "too long"),
        (text + b"uchar\n\n1", "truncated"),
    ]
    for i, (data, expected) in enumerate(cases):
        Path(f"typed-{i}.nhdr").write_bytes(data)
        yield f"typed-{i}.nhdr", expected


def agrees(name: str, expected: Array | str, messages: dict[str, str]) -> bool:
    if isinstance(expected, str):
        return expected in messages.get(name, "")
    saved = io.BytesIO()
    np.save(saved, native(expected))
    return name not in messages and Path(f"{name}.out").read_bytes() == saved.getvalue()


def main(convert: str, library: str) -> int:
    warnings.simplefilter("ignore")
    make = {"numpy": numpy_cases, "nibabel": nifti_cases, "nrrd": nrrd_cases}[library]
    cases = dict(make(importlib.import_module(library)))
    printed = subprocess.run([convert, *cases], stdout=subprocess.PIPE, text=True, check=True)
    messages = {line.split(":")[0]: line for line in printed.stdout.splitlines()}
    wrong = [name for name, expected in cases.items() if not agrees(name, expected, messages)]
    for name in wrong:
        print("FAILED:", messages.get(name, f"{name} was read otherwise"))
    print(f"{len(cases) - len(wrong)} of {len(cases)} files agree with {library}")
    return int(bool(wrong))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
