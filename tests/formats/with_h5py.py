"""HDF5 files, both ways, against h5py. Usage: with_h5py.py BUILD [BEHAVIOUR...]"""

import importlib
import os
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from judge import (
    NUMBERS,
    Array,
    convert,
    fails,
    has_axes,
    keeps_an_affine,
    noise,
    reads_as,
    real_file,
    refused,
    run,
    same,
    unwritten,
    write,
)

h5py = importlib.import_module("h5py")

SHAPE = (9, 14, 11)
PACKED: dict[str, Any] = {"chunks": (4, 6, 5), "compression": "gzip"}
STRUCTS: list[Any] = [
    [("a", "u1"), ("b", ">f8"), ("c", "<i2", (2, 3))],
    np.dtype([("a", "u1"), ("b", "f8"), ("c", "?"), ("h", "f2")], align=True),
    [("outer", [("z", ">c8"), ("n", [("deep", ">u2", (3,))], (2,))], (2,)), ("last", "u1")],
    {"names": ["a", "b"], "formats": ["i2", "f4"], "offsets": [3, 9], "itemsize": 20},
]


def make(data: Any, path: str = "a.h5", **options: Any) -> None:
    with h5py.File(path, "w") as file:
        file.create_dataset("d", data=data, **options)


def held(path: str, name: str = "d") -> Array:
    with h5py.File(path) as file:
        return np.asarray(file[name][...])


def check(data: Any, **options: Any) -> None:
    make(data, **options)
    reads_as("a.h5", held("a.h5"))


def every_type_reads_in_both_byte_orders() -> None:
    for number in NUMBERS:
        check(noise(SHAPE, number))
        check(noise(SHAPE, ">" + number), **PACKED)
    for struct in STRUCTS:
        check(noise(SHAPE, struct))
        check(noise(SHAPE, struct), shuffle=True, **PACKED)
    colours = h5py.enum_dtype({"RED": 0, "BLUE": 42}, basetype=">i2")
    check(np.array([0, 42, 7], colours))
    check(noise((5,), [("colour", colours), ("r", "f4")]))
    for options in {}, {"chunks": (2,), "compression": "gzip"}:
        with h5py.File("a.h5", "w") as file:
            dataset = file.create_dataset("d", (5,), np.dtype((">f4", (2, 3))), **options)
            dataset[...] = noise((5, 2, 3), "f4")
        reads_as("a.h5", held("a.h5"))
    cells = np.array([(1.5, b"ab", 2)] * 3, [("x pos", "f4"), ("name", "S4"), ("int", "u1")])
    make(cells)
    convert("a.h5", "r.npy")
    assert np.load("r.npy").tobytes() == cells.tobytes()
    assert np.load("r.npy").dtype.names == ("x_pos", "name", "f_int")


def what_is_not_numbers_is_refused() -> None:
    for data, words in (
        (["text"], "varying length"),
        (np.array([b"abc"]), "text"),
        (h5py.Empty("f4"), "no shape"),
        (np.zeros((1,) * 17), "17 axes"),
    ):
        make(data)
        refused("a.h5", words)
    make(None, shape=(2,), dtype=[("name", h5py.string_dtype())])
    refused("a.h5", "the field 'name'")
    make(None, shape=(2**40, 2**22), dtype="u1", chunks=(8, 8))
    refused("a.h5", "2^60")
    make(None, shape=(2**16, 2**16), dtype="u1", chunks=(2**16, 2**15 + 1))
    refused("a.h5", "limit of 2147483648 bytes")


def every_storage_and_filter_reads() -> None:
    smooth = (np.arange(9 * 14 * 11).reshape(SHAPE) // 7).astype("i4")
    for cells in smooth, noise(SHAPE, "u1"):
        check(cells, chunks=(4, 6, 5))
        check(cells, shuffle=True, fletcher32=True, **PACKED)
        check(cells, chunks=(3, 5, 5), compression="lzf", fletcher32=True)
    check(smooth, scaleoffset=0, **PACKED)
    check(smooth, compression="szip")
    check(smooth, chunks=(64, 14, 11), maxshape=(None, 14, 11), compression="gzip")
    check(np.float32(2.5))
    check(noise((0, 3)))
    check(noise((3, 700, 800), "f4"))
    check(None, shape=(4, 5), dtype="i2", fillvalue=-3)
    with h5py.File("a.h5", "w", userblock_size=512, libver=("v110", "v110")) as file:
        file.create_dataset("d", SHAPE, "f4", fillvalue=np.nan, **PACKED)[5:, :3] = 1
    reads_as("a.h5", held("a.h5"))


def damage_is_refused_with_its_cause() -> None:
    sound = zlib.compress(bytes(240))
    for chunk, words in (
        (zlib.compress(bytes(100)), "100 bytes of cells, not 240"),
        (zlib.compress(bytes(10**6)), "more than"),
        (sound[:-3], "truncated"),
        (sound[:-1] + b"?", "corrupt"),
    ):
        make(noise(SHAPE), **PACKED)
        with h5py.File("a.h5", "r+") as file:
            file["d"].id.write_direct_chunk((4, 6, 0), chunk)
        refused("a.h5", "chunk at 4x6x0", words)
    make(noise((4,)), chunks=(4,), fletcher32=True)
    with h5py.File("a.h5", "r+") as file:
        file["d"].id.write_direct_chunk((0,), b"twelve bytes")
    refused("a.h5", "checksum is wrong")
    make(None, shape=(4,), dtype="u1", compression=40001, allow_unknown_filter=True)
    refused("a.h5", "filter 40001", "HDF5_PLUGIN_PATH")
    make(noise(SHAPE))
    os.truncate("a.h5", 3000)
    refused("a.h5", "truncated")


def a_file_gives_its_only_dataset_or_lists_them() -> None:
    first, second = noise((3, 4)), noise((5,))
    with h5py.File("a.h5", "w") as file:
        file.create_group("deep")
    refused("a.h5", "no array")
    with h5py.File("a.h5", "r+") as file:
        file["deep/é one"] = first
        file["deep/ring"] = file["/"]
        file["soft"] = h5py.SoftLink("/deep/é one")
        file["dangling"] = h5py.SoftLink("/nothing")
    reads_as("a.h5", first)
    with h5py.File("a.h5", "r+") as file:
        file["two"] = second
    refused("a.h5", "\n/deep/é one\n/soft\n/two")
    refused("a.h5:/deep", "is a group", "/two")
    refused("a.h5:/three", "three", "/two")
    reads_as("a.h5:/soft", first)
    reads_as("a.h5:/two", second)


def other_files_are_read_only_within_the_folder() -> None:
    cells = noise((4, 5))
    os.mkdir("set")
    for path in "set/near.h5", "far.h5":
        make(cells, path)
        cells.tofile(path + ".raw")
    with h5py.File("set/a.h5", "w") as file:
        for key, name in (
            ("near", "near.h5"),
            ("whole", os.path.realpath("set/near.h5")),
            ("up", "../far.h5"),
            ("far", os.path.realpath("far.h5")),
        ):
            file[f"link/{key}"] = h5py.ExternalLink(name, "/d")
            file.create_dataset(f"raw/{key}", (4, 5), "u2", external=[(name + ".raw", 0, 40)])
            layout = h5py.VirtualLayout((4, 5), "u2")
            layout[...] = h5py.VirtualSource(name, "d", (4, 5))
            file.create_virtual_dataset(f"virtual/{key}", layout)
    for kind in "link", "raw", "virtual":
        for key in "near", "whole":
            reads_as(f"set/a.h5:/{kind}/{key}", cells)
        for key in "up", "far":
            refused(f"set/a.h5:/{kind}/{key}", "outside its folder")
    os.remove("set/near.h5")
    refused("set/a.h5:/virtual/near", "near.h5")


def what_is_written_reads_in_h5py() -> None:
    typed = [noise((5, 3), each) for each in NUMBERS + STRUCTS]
    for cells in *typed, noise((0, 2)), noise((3, 700, 800), "f4"):
        Path("w.h5").write_bytes(b"")
        assert write(cells, "w.h5") == ""
        same(held("w.h5", "data"), cells, str(cells.dtype))


def writing_keeps_the_rest_of_the_file() -> None:
    kept, cells = noise(SHAPE), noise((600, 600))
    with h5py.File("a.h5", "w", userblock_size=512) as file:
        file.create_dataset("g/kept", data=kept, **PACKED)
        file["g/old"] = noise((2,), "f4")
        file["g"].attrs["note"] = "mine"
        file["out"] = h5py.ExternalLink("other.h5", "/")
        file["by"] = h5py.SoftLink("/out/d")
    make(kept, "other.h5")
    for name in "g/old", "new/é/deep":
        write(cells, f"a.h5:/{name}")
        same(held("a.h5", name), cells, name)
    size = os.path.getsize("a.h5")
    write(cells, "a.h5:/g/old")
    assert os.path.getsize("a.h5") < size + cells.nbytes / 2
    same(held("a.h5", "g/kept"), kept, "kept")
    with h5py.File("a.h5") as file:
        assert file["g"].attrs["note"] == "mine"
    unwritten(cells, "a.h5:/g", "is a group")
    unwritten(cells, "a.h5:/g/kept/more", "not a group")
    unwritten(cells, "a.h5:/out/d", "another file")
    unwritten(cells, "a.h5:/by", "another file")
    unwritten(cells, "a.h5:/more", "too large", limit_bytes=size + 65536)
    os.truncate("a.h5", size // 2)
    fails("other.h5", "a.h5:/more", "a.h5", "could not be kept")


def a_dataset_that_replaces_its_input_keeps_its_name_and_attributes() -> None:
    cells = noise((4, 5))
    make(cells)
    with h5py.File("a.h5", "r+") as file:
        file["d"].attrs.update(note="é", numbers=[1, 2], nothing=h5py.Empty("f4"))
    convert("a.h5", "a.h5")
    with h5py.File("a.h5") as file:
        attributes = file["d"].attrs
        assert list(file) == ["d"] and len(attributes) == 3
        assert (attributes["note"], list(attributes["numbers"])) == ("é", [1, 2])
    same(held("a.h5"), cells, "in place")


def a_spacing_comes_and_goes() -> None:
    make(noise((2, 3, 4)))
    has_axes("a.h5", [])
    with h5py.File("a.h5", "r+") as file:
        file["d"].attrs["element_size_um"] = np.array([2, 0.5, 0.25], "f4")
    axes = [(name, "micrometer", size, 0.0) for name, size in zip("zyx", (2, 0.5, 0.25))]
    has_axes("a.h5", axes)
    convert("a.h5", "b.hdf5:/x")
    has_axes("b.hdf5", axes)
    keeps_an_affine("oblique.h5")
    with h5py.File("oblique.h5") as file:
        assert np.allclose(file["data"].attrs["element_size_um"], [5000, 10000, 2000])


def public_files_read() -> None:
    real_file("test_compressed_chunked_datasets_latest.hdf5:/float/float32", 0xE73B1652)


run(
    every_type_reads_in_both_byte_orders,
    what_is_not_numbers_is_refused,
    every_storage_and_filter_reads,
    damage_is_refused_with_its_cause,
    a_file_gives_its_only_dataset_or_lists_them,
    other_files_are_read_only_within_the_folder,
    what_is_written_reads_in_h5py,
    writing_keeps_the_rest_of_the_file,
    a_dataset_that_replaces_its_input_keeps_its_name_and_attributes,
    a_spacing_comes_and_goes,
    public_files_read,
)
