"""Files, against NumPy and each format's usual reader."""

import os

import numpy as np
import pytest

import ashlar

CELLS = np.arange(60, dtype=np.int32).reshape(3, 4, 5)

# For each ending: its usual reader's module, and how that reads.
READERS = {
    "npy": ("numpy", lambda numpy, path: numpy.load(path)),
    "nii.gz": ("nibabel", lambda nibabel, path: nibabel.load(path).dataobj),
    "nrrd": ("nrrd", lambda nrrd, path: nrrd.read(path)[0]),
    "zarr": ("zarr", lambda zarr, path: zarr.open(path)[...]),
    "tif": ("tifffile", lambda tifffile, path: tifffile.imread(path)),
    "h5": ("h5py", lambda h5py, path: next(iter(h5py.File(path).values()))[...]),
}


def save(path, source, **keywords):
    try:
        ashlar.save(path, source, **keywords)
    except ashlar.Error as error:
        if "built without" not in str(error):
            raise
        pytest.skip(str(error))


@pytest.mark.parametrize("ending", READERS)
def test_each_format_holds_what_its_usual_reader_expects(ending, tmp_path):
    path = tmp_path / f"cells.{ending}"
    save(path, CELLS)
    info = ashlar.describe(path)
    assert (info.shape, info.dtype) == (CELLS.shape, CELLS.dtype)
    assert np.array_equal(ashlar.load(path).get(), CELLS)
    assert np.array_equal(np.asarray(ashlar.open(path)[1:]), CELLS[1:])
    module, read = READERS[ending]
    assert np.array_equal(read(pytest.importorskip(module), str(path)), CELLS)


def test_a_file_loads_into_any_place_and_a_view_is_saved(tmp_path):
    raw = tmp_path / "in.raw"
    raw.write_bytes(b"head" + CELLS.tobytes())
    array = ashlar.load(raw, np.int32, shape=CELLS.shape, offset=4, layout="brick:2", pool="host")
    assert array.layout.startswith("brick") and array.pool.kind == "host"
    ashlar.save(tmp_path / "out.npy", array[1:, ::-1])
    assert np.array_equal(np.load(tmp_path / "out.npy"), CELLS[1:, ::-1])
    ashlar.save(tmp_path / "again.npy", ashlar.open(tmp_path / "out.npy"))
    assert np.array_equal(np.load(tmp_path / "again.npy"), CELLS[1:, ::-1])


def test_geometry_reaches_nibabel(tmp_path):
    axes = [ashlar.Axis(spacing=i + 2, direction=tuple(row)) for i, row in enumerate(np.eye(3))]
    geometry = ashlar.Geometry(tuple(axes), "RAS", (7, 8, 9))
    save(tmp_path / "cells.nii", CELLS, geometry=geometry)
    found = ashlar.describe(tmp_path / "cells.nii").geometry
    assert [axis.spacing for axis in found.axes] == [2, 3, 4] and found.origin == (7, 8, 9)
    affine = pytest.importorskip("nibabel").load(tmp_path / "cells.nii").affine
    assert np.array_equal(affine[:3], [[2, 0, 0, 7], [0, 3, 0, 8], [0, 0, 4, 9]])


def test_a_draft_appears_only_if_its_block_succeeds(tmp_path):
    path = tmp_path / "cells.npy"
    with ashlar.create(path, CELLS.shape, CELLS.dtype) as draft:
        draft[1] = 5
        assert not path.exists()
    assert np.array_equal(np.load(path), np.full_like(CELLS, 5) * [[[0]], [[1]], [[0]]])
    with pytest.raises(ashlar.StateError, match="committed"):
        draft.get()


FAILING = """
import sys, ashlar
with ashlar.create(sys.argv[1], (4, 4), "i4") as draft:
    draft[...] = 1
    draft[1:] = [1, 2, 3]
"""


def test_a_program_that_fails_leaves_the_old_file_and_no_draft(tmp_path, run_python):
    path = tmp_path / "cells.zarr"
    save(path, CELLS)
    ended = run_python(FAILING, path)
    assert ended.returncode == 1 and b"cannot broadcast" in ended.stderr
    assert os.listdir(tmp_path) == [path.name]
    assert np.array_equal(ashlar.load(path).get(), CELLS)


def test_bad_files_and_uses_are_named(tmp_path):
    path = tmp_path / "cells.npy"
    with pytest.raises(OSError, match="cells.npy"):
        ashlar.load(path)
    np.save(path, CELLS)
    with pytest.raises(ashlar.Error, match="f32"):
        ashlar.load(path, np.float32)
    with pytest.raises(ashlar.Error, match="read.only"):
        ashlar.open(path)[0] = 1
    with pytest.raises(ValueError, match="without a copy"):
        np.asarray(ashlar.open(path), copy=False)
    with pytest.warns(UserWarning, match="npy"):
        ashlar.save(tmp_path / "cells.what", CELLS)
    os.truncate(path, 200)
    with pytest.raises(ashlar.FileError, match="cells.npy"):
        ashlar.load(path)
