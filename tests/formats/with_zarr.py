"""Zarr folders, both ways, against zarr-python. Usage: with_zarr.py BUILD [BEHAVIOUR...]"""

import importlib
import json
import os
import shutil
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

zarr = importlib.import_module("zarr")
codecs = importlib.import_module("zarr.codecs")
numcodecs = importlib.import_module("numcodecs")

SHAPE = (9, 14, 11)
RECORD = np.dtype([("a b", "u1"), ("int", "f8"), ("z", "c8"), ("s", "S3"), ("u", "U2")])

# Integers past 64 bits, among things that look like them.
NOTES = {"n": 0.1, f'"{2**70}': ["é\\", 2**63, 2**64 - 1, 1e30], "seed": [2**100, {"a": -(2**70)}]}


def make(array: Array, **options: Any) -> Any:
    """Writes a.zarr, by default in chunks that the shape cuts off on every axis."""
    options.setdefault("chunks", (4, 6, 5)[: array.ndim])
    if array.dtype.names:
        options.setdefault("fill_value", np.zeros(1, array.dtype)[0])
    made = zarr.create_array(
        "a.zarr", shape=array.shape, dtype=array.dtype, overwrite=True, **options
    )
    made[...] = array
    return made


def check(array: Array, **options: Any) -> None:
    reads_as("a.zarr", make(array, **options)[...])


def edit(path: str, **changes: Any) -> None:
    Path(path).write_text(json.dumps(json.loads(Path(path).read_text()) | changes))


def every_type_reads_in_both_byte_orders() -> None:
    for number in NUMBERS:
        check(noise(SHAPE, number))
        check(noise(SHAPE, ">" + number), zarr_format=2)
    for number in "i2", "f8", "c8":
        check(noise(SHAPE, number), serializer=codecs.BytesCodec(endian="big"))
    check(noise((7,), [("x", "i2"), ("n", [("deep", "f4"), ("on", "?")]), ("t", "M8[s]")]))
    check(noise((7,), [("a", "u1"), ("b", ">f8"), ("c", "<i2"), ("d", ">c8")]), zarr_format=2)
    cells = np.array([(1, 2.5, 3j, b"ab", "é")] * 5, RECORD)
    make(cells)
    convert("a.zarr", "r.npy")
    assert np.load("r.npy").tobytes() == cells.tobytes()
    assert np.load("r.npy").dtype.names == ("a_b", "f_int", "z", "s", "u")


def the_structs_of_version_2_may_nest_and_pad() -> None:
    dtype = np.dtype([("a", ">i2", (2, 3)), ("n", [("x", ">f4")], (2,)), ("b", "u1")], align=True)
    cells = noise((3,), dtype)
    make(noise((3,)), chunks=(3,), zarr_format=2, compressors=None)
    edit("a.zarr/.zarray", dtype=dtype.descr, fill_value=None)
    Path("a.zarr/0").write_bytes(cells.tobytes())
    reads_as("a.zarr", cells)


def every_compressor_and_filter_of_version_2_reads() -> None:
    smooth = (np.arange(9 * 14 * 11).reshape(SHAPE) // 3 - 200).astype("i4")
    blosc = [numcodecs.Blosc(name, shuffle=i % 3) for i, name in enumerate(("lz4", "zstd", "zlib"))]
    named = ["Zlib", "GZip", "Zstd", "LZ4", "BZ2", "LZMA"]
    named += ["CRC32", "CRC32C", "Adler32", "Fletcher32", "Shuffle"]
    for compressor in None, *blosc, *(getattr(numcodecs, name)() for name in named):
        check(smooth, zarr_format=2, compressors=compressor)
    real = noise(SHAPE, "f8")
    for cells, filters in (
        (smooth, [numcodecs.Delta("<i4", "<i2"), numcodecs.Shuffle(2)]),
        (noise(SHAPE, ">u8"), [numcodecs.Delta(">u8")]),
        (real.astype("f4"), [numcodecs.Delta("<f4")]),
        (real, [numcodecs.FixedScaleOffset(-3.5, 7, "<f8", "<i2")]),
        (real.astype("f4"), [numcodecs.FixedScaleOffset(0.1, 0.3, "<f4")]),
        (real, [numcodecs.Quantize(1, "<f8", "<f2")]),
        (real, [numcodecs.AsType("<f4", "<f8"), numcodecs.CRC32(location="end")]),
        (real, [numcodecs.BitRound(5)]),
        (noise(SHAPE, "?"), [numcodecs.PackBits()]),
    ):
        check(cells, zarr_format=2, filters=filters)
    check(smooth, zarr_format=2, filters=[numcodecs.Delta("<i4")], order="F")


def every_order_key_and_codec_of_version_3_reads() -> None:
    cells = noise(SHAPE)
    for order in (2, 1, 0), (1, 2, 0), (0, 2, 1):
        check(cells, filters=[codecs.TransposeCodec(order=order)])
    check(cells, filters=[codecs.TransposeCodec(order=o) for o in ((1, 2, 0), (0, 2, 1))])
    for name, separator in ("default", "."), ("v2", "."), ("v2", "/"):
        check(cells, chunk_key_encoding={"name": name, "separator": separator})
    check(cells, zarr_format=2, chunk_key_encoding={"name": "v2", "separator": "/"})
    check(cells, compressors=None)
    check(cells, compressors=[codecs.BloscCodec(), codecs.Crc32cCodec(), codecs.GzipCodec()])
    delta = {"name": "numcodecs.delta", "configuration": {"dtype": "uint16"}}
    check(cells, filters=[delta], compressors=[{"name": "numcodecs.zlib", "configuration": {}}])
    for version in 2, 3:
        check(np.array(7.5), zarr_format=version)
        check(noise((0, 3)), zarr_format=version)
    check(noise((3, 2)), chunks=(100, 100))
    check(noise((3, 300), "f8"), chunks=(2, 40))
    check(noise((300, 3), "f8"), chunks=(70, 2), zarr_format=2, order="F")
    check(noise((3, 300), "f8"), chunks=(2, 10), shards=(4, 30))


def shards_read_at_any_depth_with_their_index_at_either_end() -> None:
    cells = noise((13, 20, 9))
    cells[:4, :6] = 0
    cells[8:, 12:] = 0
    check(cells, shards=(8, 12, 10))
    check(cells, shards={"shape": (8, 12, 10), "index_location": "start"})
    check(cells, shards=(8, 12, 10), filters=[codecs.TransposeCodec(order=(2, 1, 0))])
    big = [codecs.BytesCodec(endian="big")]
    inner = codecs.ShardingCodec(chunk_shape=(2, 3, 5), codecs=big, index_location="start")
    outer = codecs.ShardingCodec(chunk_shape=(4, 6, 5), codecs=[inner], index_codecs=big)
    check(cells, chunks=(8, 12, 10), serializer=outer, compressors=None)
    check(cells, chunks=(8, 12, 10), serializer=outer, compressors=[codecs.GzipCodec()])
    turned = codecs.ShardingCodec(chunk_shape=(6, 2, 4))
    turn = [codecs.TransposeCodec(order=(1, 2, 0))]
    check(cells, chunks=(12, 12, 12), filters=turn, serializer=turned, compressors=None)


def absent_chunks_hold_the_fill_value() -> None:
    record = np.array([(3, -2.5)], [("a", "i2"), ("b", "f4")])[0]
    for dtype, fill in (
        ("u8", 2**64 - 1),
        ("i8", -(2**63)),
        ("f4", np.nan),
        ("f2", -np.inf),
        ("f8", 0.1),
        ("f8", -0.0),
        ("c8", complex(np.inf, -1.5)),
        ("?", True),
        (record.dtype, record),
    ):
        for version in 2, 3:
            made = zarr.create_array(
                "a.zarr",
                shape=(5,),
                chunks=(2,),
                dtype=dtype,
                fill_value=fill,
                zarr_format=version,
                overwrite=True,
            )
            made[2:4] = noise((2,), dtype)
            reads_as("a.zarr", made[...])
    make(np.zeros(3, "f4"))
    edit("a.zarr/zarr.json", fill_value="0x7fc00123")
    reads_as("a.zarr", np.full(3, 0x7FC00123, "u4").view("f4"))
    fields = [{"name": "a", "data_type": "int16"}, {"name": "b", "data_type": "float32"}]
    struct = {"name": "struct", "configuration": {"fields": fields}}
    edit("a.zarr/zarr.json", data_type=struct, fill_value={"b": -2.5, "a": 3})
    reads_as("a.zarr", np.full(3, record))
    make(np.zeros(3, "u1"), zarr_format=2)
    edit("a.zarr/.zarray", fill_value=7.0)
    reads_as("a.zarr", np.full(3, 7, "u1"))


def damaged_chunks_are_named() -> None:
    chunk = Path("a.zarr/c/1/0/1")
    for compressor in None, codecs.ZstdCodec(), codecs.GzipCodec(), codecs.BloscCodec():
        make(noise(SHAPE), compressors=compressor)
        chunk.write_bytes(chunk.read_bytes()[:-5])
        refused("a.zarr", "chunk c/1/0/1", "truncated")
    make(noise(SHAPE))
    for length, word in (238, "short"), (242, "more than 240 bytes"):
        chunk.write_bytes(numcodecs.Zstd().encode(bytes(length)))
        refused("a.zarr", "chunk c/1/0/1", word)
    chunk.write_bytes(b"")
    refused("a.zarr", "chunk c/1/0/1", "short")
    chunk.unlink()
    os.mkfifo(chunk)
    refused("a.zarr", "not a plain file")
    make(noise(SHAPE), compressors=[codecs.Crc32cCodec()])
    chunk.write_bytes(chunk.read_bytes()[::-1])
    refused("a.zarr", "crc32c checksum is wrong")
    make(noise(SHAPE), shards=(8, 12, 10))
    shard = Path("a.zarr/c/0/0/0")
    whole = shard.read_bytes()
    shard.write_bytes(whole[:-1])
    refused("a.zarr", "shard c/0/0/0", "checksum of its index")
    shard.write_bytes(whole[:20])
    refused("a.zarr", "shard c/0/0/0", "truncated")
    shard.write_bytes(whole[-132:])
    refused("a.zarr", "shard c/0/0/0", "past its end")


def bad_metadata_is_refused_with_its_cause() -> None:
    make(noise((8, 8)))
    sound = Path("a.zarr/zarr.json").read_text()

    def grid(*shape: int) -> dict[str, Any]:
        return {"name": "regular", "configuration": {"chunk_shape": shape}}

    cases: list[tuple[dict[str, Any], str]] = [
        ({"codecs": ["bytes", {"name": "zfp"}]}, "codec 'zfp'"),
        ({"codecs": [{"name": "vlen-utf8"}]}, "codec 'vlen-utf8'"),
        ({"codecs": [{"name": "transpose", "configuration": {"order": [0, 0]}}]}, "each of 2 axes"),
        ({"data_type": "string"}, '"string"'),
        ({"shape": [2**40, 2**40]}, "2^60"),
        ({"shape": [8, -1]}, "-1"),
        ({"shape": [1] * 17}, "limit is 16"),
        ({"chunk_grid": grid(2**20, 2**20)}, "limit of 2147483648 bytes"),
        ({"chunk_grid": grid(0, 4)}, "extent of 0"),
        ({"chunk_grid": grid(4)}, "its chunks have 1"),
        ({"chunk_grid": {"name": "rectilinear"}}, "rectilinear"),
        ({"chunk_key_encoding": {"name": "v2", "configuration": {"separator": "/../"}}}, "/../"),
        ({"fill_value": 65536}, "fill_value 65536"),
        ({"fill_value": "NaN"}, "fill_value"),
        ({"storage_transformers": [{"name": "moved"}]}, "'moved'"),
        ({"novel": {}}, "extension 'novel'"),
        ({"zarr_format": 4}, "zarr_format is 4"),
    ]
    for changes, words in cases:
        Path("a.zarr/zarr.json").write_text(json.dumps(json.loads(sound) | changes))
        refused("a.zarr", words)
    Path("a.zarr/zarr.json").write_text(sound[:-9])
    refused("a.zarr", "zarr.json", "not a JSON object")
    wanted = make(noise((8, 8)), attributes={"bad": float("nan")})[...]
    edit("a.zarr/zarr.json", novel={"must_understand": False}, shape=[8.0, 8])
    text = json.dumps(json.loads(Path("a.zarr/zarr.json").read_text()), indent=1) + "\n\n"
    Path("a.zarr/zarr.json").write_text(text, encoding="utf-8-sig", newline="\r\n")
    reads_as("a.zarr", wanted)


def a_group_gives_its_only_array_or_lists_them() -> None:
    for version in 2, 3:
        group = zarr.open_group("g.zarr", mode="w", zarr_format=version)
        refused("g.zarr", "no array")
        first = group.create_array("deep/é one", data=noise((3, 4)))
        reads_as("g.zarr", first[...])
        zarr.consolidate_metadata("g.zarr")
        second = zarr.open_group("g.zarr", use_consolidated=False).create_array(
            "two", data=noise((5,))
        )
        os.symlink("..", "g.zarr/deep/ring")
        refused("g.zarr", "2 arrays", "\n/deep/é one\n/two")
        refused("g.zarr:/deep", "is a group", "/two")
        refused("g.zarr:/three", "not there", "/two")
        reads_as("g.zarr:/two", second[...])
        reads_as("g.zarr/deep/é one", first[...])
        shutil.rmtree("g.zarr")


def image(version: int) -> Any:
    """An OME-Zarr of two levels, whose whole is scaled and moved once more."""
    axes = [
        {"name": "c", "type": "channel"},
        {"name": "y", "type": "space", "unit": "micrometer"},
        {"name": "x", "type": "space", "unit": "nanometer"},
    ]
    steps: list[Any] = [
        {"type": "scale", "scale": [1, 0.5, "0.25"]},
        {"type": "translation", "translation": [0, 3, -1]},
    ]
    levels = [
        {"path": "s/0", "coordinateTransformations": [{"type": "scale", "scale": [1, 1, 1]}]},
        {"path": "s/1", "coordinateTransformations": steps},
    ]
    whole = [{"type": "scale", "scale": [1, 2, 2]}]
    said = {"multiscales": [{"axes": axes, "datasets": levels, "coordinateTransformations": whole}]}
    attributes = {"ome": said | {"version": "0.5"}} if version == 3 else said
    group = zarr.open_group("i.zarr", mode="w", zarr_format=version, attributes=attributes)
    for level in levels:
        group.create_array(level["path"], data=noise((2, 4, 6)))
    return group


def a_level_of_an_image_has_its_scale() -> None:
    axes = [("c", "", 1.0, 0.0), ("y", "micrometer", 1.0, 6.0), ("x", "nanometer", 0.5, -2.0)]
    for version in 2, 3:
        image(version)
        has_axes("i.zarr:/s/1", axes)
        has_axes("i.zarr/s/1", axes)
    convert("i.zarr:/s/1", "alone.zarr")
    has_axes("alone.zarr", axes)
    assert zarr.open_array("alone.zarr").metadata.dimension_names == ("c", "y", "x")
    convert("alone.zarr", "new.zarr:/0")
    said: Any = zarr.open_group("new.zarr").attrs["ome"]["multiscales"][0]
    assert [axis.get("unit") for axis in said["axes"]] == [None, "micrometer", "nanometer"]
    assert said["datasets"][0]["path"] == "0"
    scale, shift = said["datasets"][0]["coordinateTransformations"]
    assert (scale["scale"], shift["translation"]) == ([1, 1, 0.5], [0, 6, -2])
    assert "former scale" in write(noise((2, 2, 2)), "i.zarr:/s/1")
    keeps_an_affine("oblique.zarr")
    name = 'q"\\\n\U0001f600é'
    make(noise((2,)), dimension_names=[name])
    convert("a.zarr", "named.zarr")
    assert zarr.open_array("named.zarr").metadata.dimension_names == (name,)


def what_is_written_is_version_3_with_zstd() -> None:
    padded = np.dtype([("a", "u1"), ("n", [("b", "i2"), ("c", "f8")]), ("d", "u1")], align=True)
    large = noise((130, 70, 129), "f4")
    large[:64] = 0
    for cells in *(noise((5, 3), each) for each in (*NUMBERS, padded)), noise((0, 2)), large:
        assert write(cells, "w.zarr") == ""
        written = zarr.open_array("w.zarr")
        same(written[...], cells, str(cells.dtype))
        assert written.metadata.zarr_format == 3
        assert isinstance(written.compressors[0], codecs.ZstdCodec)
    assert 1 < written.nchunks_initialized < written.nchunks
    cells = noise((4,), [("v", "f4", (3,)), ("w", "u2")])
    assert "'v' is written as plain bytes" in write(cells, "w.zarr")
    assert zarr.open_array("w.zarr")[...].tobytes() == cells.tobytes()


def an_array_joins_a_group_of_either_version() -> None:
    cells = noise((6, 7))
    for version in 2, 3:
        group = zarr.open_group("g.zarr", mode="w", zarr_format=version, attributes=NOTES)
        kept = group.create_array("kept", data=noise((3,)), attributes=NOTES)[...]
        group.create_array("old", data=noise((2,), "f4"))
        zarr.consolidate_metadata("g.zarr")
        assert "consolidated" in write(cells, "g.zarr:/old")
        write(cells, "g.zarr:/new/deep/one")
        convert("g.zarr:/kept", "g.zarr:/kept")
        group = zarr.open_group("g.zarr")
        for name, wanted in ("kept", kept), ("old", cells), ("new/deep/one", cells):
            same(group[name][...], wanted, name)
        assert dict(group.attrs) == dict(group["kept"].attrs) == NOTES and "deep" in group["new"]


def the_groups_round_a_folder_count_too() -> None:
    cells = noise((4, 4))
    for version in 2, 3:
        for path in "g.zarr/sub/a.zarr", "g.zarr/sub/new.zarr", "g.zarr/sub:/a.zarr":
            group = zarr.open_group("g.zarr", mode="w", zarr_format=version)
            group.create_array("sub/a.zarr", data=noise((4, 4)), chunks=(2, 2))
            zarr.consolidate_metadata("g.zarr")
            assert "consolidated" in write(cells, path)
            same(zarr.open_group("g.zarr")[path[7:].replace(":", "")][...], cells, path)


def an_array_that_replaces_its_input_keeps_its_metadata() -> None:
    names = ["latitude_of_the_centre_in_degrees_north", None]
    for version, number, fill in (2, "i2", -9999), (2, "u1", None), (3, "f4", np.nan), (3, "u1", 0):
        cells = np.zeros((1100, 2100), number)
        cells[:, -1] = noise((1100,), number)
        named = {"dimension_names": names} if version == 3 else {}
        before = make(cells, chunks=(900, 900), zarr_format=version, fill_value=fill, **named)
        convert("a.zarr", "a.zarr")
        after = zarr.open_array("a.zarr")
        same(after[...], cells, number)
        for key in "zarr_format", "fill_value", "dimension_names":
            assert str(getattr(after.metadata, key, 0)) == str(getattr(before.metadata, key, 0))
        assert (after.nchunks_initialized < after.nchunks) == (fill == 0)


def version_2_is_written_as_xarray_needs_it() -> None:
    """It wants the names in an attribute, and takes a fill value to mean a missing cell."""
    cells = np.zeros((5, 6), "i4")
    make(cells, dimension_names=["lat", "lon"])
    group = zarr.open_group("g.zarr", mode="w", zarr_format=2)
    convert("a.zarr", "g.zarr:/a")
    assert group["a"].attrs["_ARRAY_DIMENSIONS"] == ["lat", "lon"]
    assert group["a"].metadata.fill_value is None and group["a"].nchunks_initialized == 1
    same(group["a"][...], cells, "zeros")
    write(noise((0, 3)), "g.zarr:/empty")
    assert group["empty"].shape == (0, 3)


def only_an_array_is_replaced_and_only_by_a_whole_one() -> None:
    cells = noise((600, 600))
    make(noise(SHAPE), zarr_format=2)
    unwritten(cells, "a.zarr", "too large", limit_bytes=65536)
    unwritten(cells, "a.zarr:/inner", "cannot hold another")
    write(cells, "a.zarr")
    assert sorted(os.listdir("a.zarr")) == ["c", "zarr.json"]
    Path("papers.zarr").mkdir()
    Path("papers.zarr/thesis.txt").write_text("mine")
    Path("file.zarr").write_text("mine")
    zarr.open_group("g.zarr", mode="w").create_group("sub")
    os.symlink("../a.zarr", "g.zarr/link")
    for path, words in (
        ("papers.zarr", "not a Zarr array"),
        ("papers.zarr:/a", "not a Zarr group"),
        ("file.zarr", "not a Zarr array"),
        ("g.zarr", "is a Zarr group"),
        ("g.zarr:/sub", "is a Zarr group"),
        ("g.zarr:/link", "is a link"),
        ("g.zarr:/zarr.json", "cannot be zarr.json"),
    ):
        unwritten(cells, path, words)
    Path("a.zarr/c/0/0").write_bytes(b"broken")
    fails("a.zarr", "fresh.zarr:/a/b", "a.zarr", "corrupt")


def public_files_read() -> None:
    real_file("array_blosc.zarr", 0x2B17C258)
    real_file("array_blosc_F.zarr", 0x2B17C258)
    real_file("sharded_array_write_read.zarr:/group/array", 0x428D69DF)
    real_file("image-02.zarr:/0", 0xB185A961)


run(
    every_type_reads_in_both_byte_orders,
    the_structs_of_version_2_may_nest_and_pad,
    every_compressor_and_filter_of_version_2_reads,
    every_order_key_and_codec_of_version_3_reads,
    shards_read_at_any_depth_with_their_index_at_either_end,
    absent_chunks_hold_the_fill_value,
    damaged_chunks_are_named,
    bad_metadata_is_refused_with_its_cause,
    a_group_gives_its_only_array_or_lists_them,
    a_level_of_an_image_has_its_scale,
    what_is_written_is_version_3_with_zstd,
    an_array_joins_a_group_of_either_version,
    the_groups_round_a_folder_count_too,
    an_array_that_replaces_its_input_keeps_its_metadata,
    version_2_is_written_as_xarray_needs_it,
    only_an_array_is_replaced_and_only_by_a_whole_one,
    public_files_read,
)
