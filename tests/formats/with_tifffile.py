"""TIFF files, both ways, against tifffile. Usage: with_tifffile.py BUILD [BEHAVIOUR...]"""

import importlib
import os
import struct
from pathlib import Path
from typing import Any

import numpy as np
from judge import (
    NUMBERS,
    Array,
    Axis,
    convert,
    has_axes,
    keeps_an_affine,
    noise,
    read,
    reads_as,
    real_file,
    refused,
    run,
    same,
    unwritten,
    write,
)

tifffile = importlib.import_module("tifffile")

STACK = (5, 37, 43)
UM = "micrometer"


def make(array: Array, path: str = "a.tif", **options: Any) -> None:
    options.setdefault("photometric", "minisblack")
    tifffile.imwrite(path, array, **options)


def check(array: Array, **options: Any) -> None:
    make(array, **options)
    reads_as("a.tif", tifffile.imread("a.tif"))


def retag(name: str, value: Any, page: int = 0, **options: Any) -> None:
    with tifffile.TiffFile("a.tif", mode="r+") as file:
        file.pages[page].tags[name].overwrite(value, **options)


def ome(pixels: str, inside: str) -> str:
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\r\n<OME UUID="urn:uuid:1">\r\n<Image ID="Image:0">'
        f'<Pixels Type="uint16" SizeX="6" SizeY="5" {pixels}>{inside}</Pixels></Image>'
        "</OME>\r\n"
    )


def every_type_reads_in_both_byte_orders() -> None:
    for number in NUMBERS:
        check(noise(STACK, number), rowsperstrip=8)
        check(noise(STACK, number), byteorder=">", compression="zlib", tile=(16, 32), bigtiff=True)
    check(noise(STACK, "c8"), byteorder=">")
    for bits, number in (2, "u1"), (4, "u1"), (12, "u2"):
        # tifffile packs no such samples itself, so they are written as bytes and renamed.
        make(noise((7, (11 * bits + 7) // 8), "u1"), metadata=None, rowsperstrip=3)
        retag("BitsPerSample", bits)
        retag("ImageWidth", 11)
        assert tifffile.imread("a.tif").dtype == number
        reads_as("a.tif", tifffile.imread("a.tif"))


def strips_tiles_and_compressions_read() -> None:
    for compression in "lzw", "zlib", "packbits", "zstd", "lzma":
        check(noise(STACK), compression=compression, rowsperstrip=10)
    for number in "u1", "i2", "u4", "f4", "f8":
        check(noise(STACK, number), compression="lzw", predictor=True, byteorder=">")
    check(noise(STACK), tile=(32, 16))
    check(noise(STACK), tile=(2, 16, 16), volumetric=True, compression="zlib")
    make(noise(STACK), volumetric=True, rowsperstrip=9)
    refused("a.tif", "ImageDepth")
    check(noise((2, 700, 300)), rowsperstrip=33)
    check(noise((2, 300000), "u1"))
    tiles = [noise((16, 16)), None, None, noise((16, 16))]
    no_data = [(42113, "s", 0, "77", True)]
    tifffile.imwrite(
        "a.tif", iter(tiles), shape=(30, 30), dtype="u2", tile=(16, 16), extratags=no_data
    )
    assert tifffile.imread("a.tif")[0, 20] == 77
    reads_as("a.tif", tifffile.imread("a.tif"))


def samples_and_palettes_read_as_they_are_stored() -> None:
    metadata: Any
    for metadata in None, {}:
        check(noise((2, 20, 30, 3), "u1"), photometric="rgb", metadata=metadata)
        check(noise((20, 30, 4)), photometric="rgb", tile=(16, 16), metadata=metadata)
        planar = {"photometric": "rgb", "planarconfig": "separate", "metadata": metadata}
        check(noise((2, 3, 20, 30)), rowsperstrip=7, **planar)
        check(noise((3, 20, 30)), compression="lzw", tile=(16, 16), **planar)
    check(noise((20, 30, 7), "f4"), planarconfig="contig", compression="zlib", predictor=True)
    check(noise((20, 30), "u1"), photometric="palette", colormap=noise((3, 256)))
    check(noise((20, 30), "?"), photometric="miniswhite")
    # Decoders of JPEG may round differently.
    ramp = (np.indices((40, 50, 3)).sum(0) * 2).astype("u1")
    make(ramp, photometric="rgb", compression="jpeg", tile=(32, 32))
    assert np.abs(read("a.tif").astype(int) - tifffile.imread("a.tif")).max() <= 2


def shapes_are_those_of_tifffile() -> None:
    for shape in (9,), (1, 9), (9, 1), (1, 1), (1, 5, 6), (2, 1, 3, 5, 6), (5, 6, 1), (3, 1, 6):
        check(noise(shape), photometric=None)
    for shape in (5, 6), (3, 5, 6), (9, 1, 6):
        check(noise(shape), metadata=None)
    check(noise((2, 3, 5, 6)), truncate=True)
    check(noise((2, 3, 5, 6)), metadata=None, description="shape=(2, 3, 5, 6)")
    check(noise((2, 5, 6)), metadata=None, description='{"shape": [7, 7]}')
    cells = noise((4, 5, 6))
    planes = [(33629, "2I", 4, (1, 1) * 4, True)]
    make(cells, truncate=True, extratags=planes)
    retag("ImageDescription", "MetaMorph")
    reads_as("a.tif", cells)


def imagej_stacks_read_with_their_calibration() -> None:
    for axes, shape in ("TZCYX", (2, 3, 4, 5, 6)), ("ZYX", (7, 5, 6)), ("TCYX", (2, 1, 5, 6)):
        check(noise(shape), imagej=True, metadata={"axes": axes})
    check(noise((2, 5, 6, 3), "u1"), imagej=True, photometric="rgb")
    check(noise((2, 3, 5, 6), "f4"), imagej=True, truncate=True, byteorder=">")
    check(noise((6, 5, 6)), metadata=None, description="ImageJ=1\nslices=2\nframes=3\norder=tzc")
    check(noise((6, 5, 6)), metadata=None, description="ImageJ=1\nimages=6\n")
    cells = noise((7, 5, 6))
    make(cells, truncate=True)
    retag("ImageDescription", "ImageJ=1.53\r\nimages = 7 \r\n")
    reads_as("a.tif", cells)
    said = {"axes": "TZYX", "unit": "\\u00B5m", "spacing": 2.5, "finterval": 3, "xorigin": 10}
    make(noise((2, 3, 5, 6)), imagej=True, resolution=(1 / 0.325, 1 / 0.1), metadata=said)
    has_axes(
        "a.tif",
        [("t", "second", 3, 0), ("z", UM, 2.5, 0), ("y", UM, 0.1, 0), ("x", UM, 0.325, -3.25)],
    )
    make(noise((5, 6)), resolution=(20, 40), resolutionunit="centimeter")
    has_axes("a.tif", [("y", "millimeter", 0.25, 0), ("x", "millimeter", 0.5, 0)])
    make(noise((5, 6)), resolution=(72, 72), resolutionunit="inch")
    has_axes("a.tif", [])


def ome_images_read_in_every_order() -> None:
    for axes in "TZC", "TCZ", "ZTC", "ZCT", "CTZ", "CZT":
        check(noise((2, 3, 4, 5, 6)), ome=True, metadata={"axes": axes + "YX"})
    check(noise((2, 5, 6, 3), "u1"), ome=True, photometric="rgb")
    check(noise((2, 3, 5, 6), "u1"), ome=True, photometric="rgb", planarconfig="separate")
    check(noise((2, 3, 4, 5, 6)), ome=True, metadata={"axes": "TAZYX"})
    sizes = 'DimensionOrder="XYCZT" SizeC="2" SizeZ="3" SizeT="1"'
    spans = "".join(
        f'<TiffData IFD="{5 - 3 * c - z}" FirstC="{c}" FirstZ="{z}"/>'
        for c in range(2)
        for z in range(3)
    )
    said = ' PhysicalSizeX="0.5" PhysicalSizeY="4" PhysicalSizeYUnit="nm" PhysicalSizeZ="2"'
    for encoding in "utf-8", "latin-1":
        text = ome(sizes + said + ' PhysicalSizeZUnit="µm"', spans).encode(encoding)
        check(noise((6, 5, 6)), metadata=None, description=text)
        has_axes(
            "a.tif", [("z", UM, 2, 0), ("c", "", 0, 0), ("y", "nanometer", 4, 0), ("x", UM, 0.5, 0)]
        )


def an_ome_image_may_span_files_in_its_folder() -> None:
    def split(name: str) -> None:
        spans = "".join(
            f'<TiffData FirstT="{t}" PlaneCount="2"><UUID FileName="{file}">urn:uuid:{t + 1}</UUID>'
            "</TiffData>"
            for t, file in enumerate(("renamed.tif", name))
        )
        text = ome('DimensionOrder="XYZCT" SizeC="1" SizeZ="2" SizeT="2"', spans)
        make(cells[0], "set/a.tif", metadata=None, description=text)

    cells = noise((2, 2, 5, 6))
    os.mkdir("set")
    make(cells[1], "set/b &.tif", metadata=None)
    make(cells[1], "b.tif", metadata=None)
    split("b &amp;.tif")
    reads_as("set/a.tif", tifffile.imread("set/a.tif"))
    reads_as("set/a.tif", cells)
    for name, words in ("../b.tif", "own folder"), ("gone.tif", "No such file"):
        split(name)
        refused("set/a.tif", name, words, ":/pages")
    reads_as("set/a.tif:/pages", cells[0])


def several_series_are_listed_and_a_pyramid_gives_its_base() -> None:
    first, second = noise((2, 32, 48)), noise((7, 9), "f4")
    for is_ome, metadata in (True, {}), (False, {}), (False, None):
        with tifffile.TiffWriter("a.tif", ome=is_ome) as file:
            file.write(first, metadata=metadata)
            file.write(second, metadata=metadata)
        refused("a.tif", "2 arrays", "\n/0\n/1")
        refused("a.tif:/2", "not there")
        reads_as("a.tif:/0", first)
        reads_as("a.tif:/1", second)
    with tifffile.TiffWriter("a.tif") as file:
        for plane in first:
            file.write(plane)
    refused("a.tif", "/pages\n/0\n/1")
    reads_as("a.tif:/pages", first)
    with tifffile.TiffWriter("a.tif") as file:
        file.write(second, subfiletype=1, metadata=None)
        file.write(first, metadata=None)
    reads_as("a.tif", first)
    with tifffile.TiffWriter("a.tif", ome=True) as file:
        file.write(first, subifds=2, tile=(16, 16), metadata={"PhysicalSizeX": 0.5, "axes": "ZYX"})
        for step in 2, 4:
            file.write(first[:, ::step, ::step], subfiletype=1, tile=(16, 16), compression="zlib")
    reads_as("a.tif", first)
    reads_as("a.tif:/0/2", tifffile.imread("a.tif", level=2))
    has_axes("a.tif:/0/2", [("z", "", 0, 0), ("y", "", 0, 0), ("x", UM, 2, 0)])
    refused("a.tif:/0/3", "no level 3")


def damage_is_refused_with_its_cause() -> None:
    file = Path("a.tif")
    cases: list[dict[str, Any]] = [
        {},
        {"metadata": None},
        {"compression": "zlib"},
        {"ome": True},
        {"imagej": True, "truncate": True},
    ]
    for options in cases:
        make(noise(STACK), **options)
        os.truncate(file, file.stat().st_size // 2)
        refused("a.tif", "truncated")
    for compression in "zlib", "lzw", "zstd", "packbits", None:
        make(noise((32, 32)), compression=compression, tile=(32, 32))
        retag("TileByteCounts", 1000)
        refused("a.tif", "tile 0 is corrupt or truncated")
    make(noise(STACK), rowsperstrip=20)
    retag("StripByteCounts", (1720, 100), page=3)
    refused("a.tif", "plane 3", "strip 1 is short")
    make(noise((8, 8)), compression="zlib", metadata=None)
    retag("Compression", 34712)
    refused("a.tif", "compression 34712")
    retag("Compression", 8)
    for name in "ImageWidth", "ImageLength", "RowsPerStrip":
        retag(name, 100000, dtype="I")
    refused("a.tif", "limit of 2147483648 bytes")
    for text, words in (
        ("ImageJ=1\nslices=9", "9 pages, but there are 4"),
        ("ImageJ=1\nslices=2", "2 pages, but there are 4"),
        ("ImageJ=1\nslices=-4", "slices=-4"),
        ("<OME><Image></OME>", "XML"),
        (ome('DimensionOrder="XYZCT" SizeC="1" SizeZ="5" SizeT="1"', "<TiffData/>"), "plane 4"),
        (ome('DimensionOrder="XYZZT" SizeC="1" SizeZ="4" SizeT="1"', "<TiffData/>"), "XYZZT"),
        (ome('DimensionOrder="XYZCT" SizeC="9999" SizeZ="9999" SizeT="9"', "<TiffData/>"), "limit"),
    ):
        make(noise((4, 5, 6)), metadata=None, description=text)
        refused("a.tif", words)
    make(noise((5, 6)), metadata=None)
    data = bytearray(file.read_bytes())
    struct.pack_into("<I", data, 10 + 12 * data[8], 8)
    file.write_bytes(data)
    refused("a.tif", "corrupt")


def what_is_written_reads_in_tifffile() -> None:
    shapes = (9,), (1, 1), (9, 1), (1, 5, 6), (3, 1, 6), (5, 6, 1), (2, 5, 6, 3), (2, 1, 3, 5, 6)
    odd = noise((4, 5, 2), "f4"), noise((1, 1, 4)), noise((3, 300001), "?"), noise((9, 9, 3), "?")
    for cells in *(noise(STACK, each) for each in NUMBERS), *map(noise, shapes), *odd:
        assert write(cells, "w.tif") == ""
        same(tifffile.imread("w.tif"), cells, f"{cells.dtype} {cells.shape}")
        reads_as("w.tif", cells)
    write(noise((5, 6, 3), "u1"), "w.tiff")
    assert tifffile.TiffFile("w.tiff").pages[0].photometric == tifffile.PHOTOMETRIC.RGB
    unwritten(noise((2,), [("a", "u1")]), "w.tif", "structs")
    unwritten(noise((0, 4)), "w.tif", "empty")
    unwritten(np.zeros((2**20, 1, 5), "u1"), "w.tif", "1048575 pages")
    unwritten(noise((600, 600)), "w.tif", "too large", limit_bytes=65536)


def a_spacing_is_written_for_imagej_or_as_ome() -> None:
    said = {"axes": "TZYX", "TimeIncrement": 3, "PhysicalSizeZ": 2.5}
    said |= {"PhysicalSizeY": 0.3, "PhysicalSizeX": 0.325}
    axes: list[Axis] = [("t", "second", 3, 0), ("z", UM, 2.5, 0), ("y", UM, 0.3, 0)]
    axes.append(("x", UM, 0.325, 0))
    for number, name, is_ome in ("u2", "w.tif", 0), ("f8", "w.tif", 1), ("u2", "w.ome.tif", 1):
        cells = noise((2, 3, 5, 6), number)
        make(cells, ome=True, metadata=said)
        assert convert("a.tif", name) == ""
        has_axes(name, axes)
        with tifffile.TiffFile(name) as file:
            same(file.asarray(), cells, name)
            assert file.series[0].axes == "TZYX" and file.series[0].dataoffset
            if is_ome:
                pixels = tifffile.xml2dict(file.ome_metadata)["OME"]["Image"]["Pixels"]
                assert all(pixels[key] == said[key] for key in said if key != "axes")
                assert pixels["PhysicalSizeXUnit"] == "µm"
            else:
                got = [file.imagej_metadata[key] for key in ("spacing", "unit", "finterval")]
                assert got == [2.5, "um", 3]
                assert file.pages[0].tags["XResolution"].value == (40, 13)
                assert file.pages[0].tags["YResolution"].value == (10, 3)
    assert "plain TIFF" in write(noise((2, 5, 6), "i8"), "w.ome.tif")
    keeps_an_affine("oblique.tif")
    for cells in noise((5, 1, 1)), noise((2, 5, 1, 1)):
        assert "plain TIFF" in write(cells, "w.ome.tif")
        same(tifffile.imread("w.ome.tif"), cells, "one sample")


def write_with(fields: str) -> str:
    """Writes w.tif from a NRRD that has these fields."""
    header = f"NRRD0004\ntype: uint8\ndimension: 3\nsizes: 2 5 6\nencoding: raw\n{fields}\n\n"
    Path("a.nrrd").write_bytes(header.encode() + bytes(60))
    return convert("a.nrrd", "w.tif")


def other_programs_get_the_geometry_or_the_user_a_warning() -> None:
    for spacings, wanted in ("1 1e-10 1e-10", 1e-10), ("1 nan 2", 2):
        assert write_with(f'spacings: {spacings}\nunits: "m" "m" "m"') == ""
        said = tifffile.xml2dict(tifffile.TiffFile("w.tif").ome_metadata)
        assert said["OME"]["Image"]["Pixels"]["PhysicalSizeX"] == wanted
    assert "'foot'" in write_with('spacings: 1 nan 2\nunits: "m" "m" "foot"')
    for name, axes in ("channel", "CYX"), ("time", "TYX"):
        write_with(f'spacings: nan 1 1\nlabels: "{name}" "y" "x"')
        assert tifffile.TiffFile("w.tif").series[0].axes == axes


def public_files_read() -> None:
    real_file("4D-series.ome.tif", 0x37F77AFB)
    real_file("shapes_lzw_tiled_planar.tif", 0x6BB5CF9B)


run(
    every_type_reads_in_both_byte_orders,
    strips_tiles_and_compressions_read,
    samples_and_palettes_read_as_they_are_stored,
    shapes_are_those_of_tifffile,
    imagej_stacks_read_with_their_calibration,
    ome_images_read_in_every_order,
    an_ome_image_may_span_files_in_its_folder,
    several_series_are_listed_and_a_pyramid_gives_its_base,
    damage_is_refused_with_its_cause,
    what_is_written_reads_in_tifffile,
    a_spacing_is_written_for_imagej_or_as_ome,
    other_programs_get_the_geometry_or_the_user_a_warning,
    public_files_read,
)
