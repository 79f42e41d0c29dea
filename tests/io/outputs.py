"""nibabel and pynrrd must find the cells and the geometry in what Ashlar writes.

Usage: outputs.py ASHLAR nibabel|nrrd, in a scratch folder.
"""

import importlib
import importlib.util
import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

NUMBERS = ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f4", "f8"]
RANDOM = np.random.default_rng(2)
CUBE = np.arange(60, dtype="i2").reshape(3, 4, 5)
SHEARED = np.array([[0.1, -2, 0.3, 10], [1.5, 0.2, 0, -20], [0, 0.1, -3, 30.5], [0, 0, 0, 1]])
TURNED = np.array([[0, -2, 0, 1], [0.6, 0, 2.4, 2], [0.8, 0, -1.8, 3], [0, 0, 0, 1]])
KERNEL = "kernel void k(a_PARAM, b_PARAM) { b_FOREACH(z, y, x) b_SET(z, y, x, a_GET(z, y, x) + 1); }"


def ashlar(*words: str, status: int = 0) -> str:
    """Gives all that the command prints."""
    done = subprocess.run([sys.argv[1], *words], capture_output=True, text=True, check=False)
    assert done.returncode == status, f"{words}: {done.returncode}, {done.stderr}"
    return done.stdout + done.stderr


def add_one(source: str, target: str, *options: str) -> str:
    Path("k.cl").write_text(KERNEL)
    return ashlar("run", "k.cl", "--in", f"a={source}", "--out", f"b={target}", *options)


def check_cells(read: Callable[[str], Any], endings: list[str], dtypes: list[Any]) -> None:
    shapes = [(3, 4, 5), (7,), (2, 1, 3, 2, 2), (40000, 2)]
    cases = [(dtype, shapes[i % len(shapes)]) for i, dtype in enumerate(dtypes)]
    for dtype, shape in [*cases, ("u1", (1500, 1501, 2))]:
        size = int(np.prod(shape)) * np.dtype(dtype).itemsize
        cells = np.frombuffer(RANDOM.bytes(size), dtype).reshape(shape)
        np.save("cells.npy", cells)
        for ending in endings:
            ashlar("convert", "cells.npy", "out" + ending)
            ashlar("convert", "out" + ending, "back.npy")
            for got in read("out" + ending), np.load("back.npy"):
                assert (got.dtype, got.shape) == (cells.dtype, shape), (dtype, ending)
                assert got.tobytes() == cells.tobytes(), (dtype, ending)
    np.save("pixels.npy", CUBE[..., :3].astype("f4"))
    for ending in endings:
        ashlar("convert", "pixels.npy", "out" + ending, "--type", "f32x3")
        ashlar("convert", "out" + ending, "back.npy", "--type", "f32x3")
        assert np.array_equal(read("out" + ending), CUBE[..., :3])
        assert np.array_equal(np.load("back.npy"), CUBE[..., :3])
    np.save("half.npy", CUBE.astype("f2"))
    assert "cannot hold f16" in ashlar("convert", "half.npy", "never" + endings[0], status=2)


def check_forms(nibabel: Any, kind: Any) -> None:
    image = kind(CUBE, None)
    image.set_qform(TURNED, 1)
    image.set_sform(SHEARED, 4)
    image.header.set_xyzt_units("micron", "msec")
    image.header["descrip"] = b"a scan"
    image.to_filename("in.nii.gz")
    ashlar("convert", "in.nii.gz", "copy.nii")
    add_one("in.nii.gz", "whole.nii.gz")
    add_one("in.nii.gz", "streamed.nii", "--budget", "256", "--reach", "0")
    for name, added in [("copy.nii", 0), ("whole.nii.gz", 1), ("streamed.nii", 1)]:
        got = nibabel.load(name)
        assert got.header.binaryblock == nibabel.load("in.nii.gz").header.binaryblock, name
        assert np.array_equal(got.dataobj, CUBE + added), name
    shown = ashlar("info", "copy.nii")
    assert "origin  (10, -20, 30.5)" in shown and "spacing 1.50332964 micrometer" in shown, shown


def check_nifti(nibabel: Any) -> None:
    rgb = [("R", "u1"), ("G", "u1"), ("B", "u1")]
    dtypes = [*NUMBERS, "c8", "c16", rgb]
    check_cells(lambda name: np.asarray(nibabel.load(name).dataobj), [".nii", ".nii.gz"], dtypes)
    check_forms(nibabel, nibabel.Nifti1Image)
    check_forms(nibabel, nibabel.Nifti2Image)
    assert "no geometry" in add_one("in.nii.gz", "small.nii", "--shape", "b=2x2x2")
    header = nibabel.load("small.nii").header
    assert (header["qform_code"], header["sform_code"], header.get_zooms()) == (0, 0, (1, 1, 1))

    image = nibabel.Nifti1Image(CUBE, TURNED)
    image.header["scl_slope"], image.header["scl_inter"] = 0.5, -3
    image.to_filename("scaled.nii")
    ashlar("convert", "scaled.nii", "stored.npy", "--type", "i16")
    assert np.load("stored.npy").dtype == "i2" and np.array_equal(np.load("stored.npy"), CUBE)
    for options, dtype in [([], "f8"), (["--type", "f32"], "f4"), (["--type", "i16"], "i2")]:
        ashlar("convert", "scaled.nii", "values.nii", *options)
        got = nibabel.load("values.nii")
        assert got.get_data_dtype() == dtype and np.array_equal(got.dataobj, CUBE * 0.5 - 3)
    for path in Path(os.environ.get("ASHLAR_DATA", "none")).glob("*.nii*"):
        ashlar("convert", str(path), "real.nii.gz")
        got, wanted = nibabel.load("real.nii.gz"), nibabel.load(path)
        assert np.array_equal(got.dataobj, wanted.dataobj), path
        assert np.array_equal(got.get_qform(), wanted.get_qform()), path
        assert np.array_equal(got.get_sform(), wanted.get_sform()), path


def check_across(nrrd: Any, nibabel: Any) -> None:
    """lps.nrrd has the affine SHEARED, and plain.nrrd only spacings."""
    ashlar("convert", "lps.nrrd", "lps.nii")
    got = nibabel.load("lps.nii")
    assert np.allclose(got.affine, SHEARED) and got.header["qform_code"] == 0
    assert got.header.get_xyzt_units()[0] == "mm"
    ashlar("convert", "plain.nrrd", "plain.nii")
    header = nibabel.load("plain.nii").header
    assert np.allclose(header.get_zooms(), (0.5, 2, 3)) and header.get_xyzt_units()[0] == "micron"

    series = nibabel.Nifti1Image(CUBE.reshape(3, 2, 5, 2), TURNED)
    series.header.set_xyzt_units("mm", "sec")
    series.header["pixdim"][4] = 2.5
    series.to_filename("series.nii")
    ashlar("convert", "series.nii", "series.nhdr")
    header = nrrd.read_header("series.nhdr")
    assert header["space"] == "right-anterior-superior" and header["spacings"][3] == 2.5
    assert np.allclose(header["space directions"][:3], TURNED[:3, :3].T)
    assert np.allclose(header["space origin"], TURNED[:3, 3])
    ashlar("convert", "series.nhdr", "again.nii")
    got = nibabel.load("again.nii")
    assert np.allclose(got.get_qform(), TURNED, atol=1e-5) and np.allclose(got.get_sform(), TURNED)
    assert got.header.get_zooms()[3] == 2.5 and got.header.get_xyzt_units() == ("mm", "sec")

    steps = np.vstack([[np.nan] * 3, np.eye(3)])
    nrrd.write("late.nrrd", CUBE[None], {"space": "RAS", "space directions": steps})
    assert "first three axes" in ashlar("convert", "late.nrrd", "late.nii")
    assert nibabel.load("late.nii").header["sform_code"] == 0


def check_nrrd(nrrd: Any) -> None:
    check_cells(lambda name: nrrd.read(name)[0], [".nrrd", ".nhdr"], NUMBERS)
    lps = np.diag([-1, -1, 1]) @ SHEARED[:3]
    fields = {
        "space": "left-posterior-superior",
        "space directions": lps[:, :3].T,
        "space origin": lps[:, 3],
        "space units": ["mm"] * 3,
        "kinds": ["domain"] * 3,
        "modality": "DWMRI: 100%s",
    }
    nrrd.write("lps.nrrd", CUBE, dict(fields))
    add_one("lps.nrrd", "my 100% scan.nhdr")
    cells, header = nrrd.read("my 100% scan.nhdr")
    assert np.array_equal(cells, CUBE + 1)
    assert all(np.array_equal(header[key], np.asarray(value)) for key, value in fields.items())
    assert "origin  (10, -20, 30.5)" in ashlar("info", "my 100% scan.nhdr")
    assert "no geometry" in add_one("lps.nrrd", "small.nrrd", "--shape", "b=2x2x2")
    assert "space" not in nrrd.read_header("small.nrrd")
    nrrd.write("plain.nrrd", CUBE, {"spacings": [500, 2, 3], "units": ["nm", "um", "microns"]})
    Path("none.nii").touch()
    tried = subprocess.run([sys.argv[1], "info", "none.nii"], capture_output=True, check=False)
    if importlib.util.find_spec("nibabel") and b"built without" not in tried.stderr:
        check_across(nrrd, importlib.import_module("nibabel"))
    else:
        print("Skipped the conversions to and from NIfTI")


if __name__ == "__main__":
    {"nibabel": check_nifti, "nrrd": check_nrrd}[sys.argv[2]](importlib.import_module(sys.argv[2]))
    print(f"{sys.argv[2]} reads what Ashlar writes")
