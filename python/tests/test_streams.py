"""Objects that can be sliced, as streamed inputs and outputs."""

import gc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ashlar

CELLS = np.arange(6 * 8 * 10, dtype=np.float32).reshape(6, 8, 10)


class Sliced:
    """Has no more than a stream needs. `spy` gets each key, and whether it is written."""

    def __init__(self, cells, spy=lambda key, written: None):
        self.cells, self.spy = cells.copy(), spy
        self.shape, self.dtype = cells.shape, cells.dtype

    def __getitem__(self, key):
        self.spy(key, False)
        return self.cells[key]

    def __setitem__(self, key, value):
        self.spy(key, True)
        self.cells[key] = value


class Refusal(Exception):
    pass


@settings(max_examples=20, deadline=None, derandomize=True, database=None)
@given(
    st.tuples(*[st.integers(1, n + 1) for n in CELLS.shape]),
    st.tuples(*[st.slices(n) for n in CELLS.shape]),
    st.sampled_from(["<f4", ">f4"]),
)
def test_any_slice_is_read_and_written_in_any_chunks(chunks, key, dtype):
    source, expected = Sliced(CELLS.astype(dtype)), CELLS.copy()
    array = ashlar.stream(source, chunks=chunks)
    assert np.array_equal(array[key].get(), CELLS[key])
    array[key] = expected[key] = -CELLS[key]
    assert np.array_equal(source.cells, expected)
    source.cells += 1
    assert np.array_equal(np.asarray(array), expected + 1)


def test_only_the_chunks_that_are_needed_are_sliced():
    keys = []
    source = Sliced(CELLS, lambda key, written: keys.append((key, written)))
    array = ashlar.stream(source, chunks=(2, 8, 10))
    assert array[3, 1, 1] == CELLS[3, 1, 1]
    array[4:] = 0
    assert keys == [(np.s_[2:4, 0:8, 0:10], False), (np.s_[4:6, 0:8, 0:10], True)]


@pytest.mark.parametrize("failure", [Refusal, KeyboardInterrupt])
def test_an_objects_exception_comes_through_and_the_array_works_on(failure):
    def refuse(key, written):
        if key[0].start == 2 and written == refuses_writes:
            raise failure("no")

    source = Sliced(CELLS, refuse)
    array = ashlar.stream(source, chunks=(2, 8, 10))
    refuses_writes = False
    for read in (array.get, array.to, lambda: ashlar.asarray(source), lambda: array[2, 0, 0]):
        source.chunks = (2, 8, 10)
        with pytest.raises(failure, match="no"):
            read()
    refuses_writes = True
    for key in (np.s_[...], np.s_[2, 3]):
        with pytest.raises(failure, match="no"):
            array[key] = 1
    refuses_writes = None
    array[...] = -CELLS
    assert np.array_equal(source.cells, -CELLS) and np.array_equal(array.get(), -CELLS)


def test_a_kernel_streams_objects_that_pass_the_budget_and_their_exceptions_come_through():
    def refuse(key, written):
        raise Refusal

    context = ashlar.Context(budget=1 << 20)
    source = """kernel void step(src_PARAM, dst_PARAM) {
        dst_FOREACH(y, x) { dst_SET(y, x, src_NEAR(y, x, 1, 0) - src_GET(y, x)); }
    }"""
    step = ashlar.Kernel(source, context=context, src=ashlar.bind(boundary="wrap"))
    cells = np.random.default_rng(0).random((1024, 512), np.float32)
    src, dst = Sliced(cells), Sliced(cells)
    src.chunks = dst.chunks = (50, 512)
    step(src=src, dst=dst)
    assert np.array_equal(dst.cells, np.roll(cells, -1, 0) - cells)
    assert context.stats().peak_bytes <= 1 << 20
    for arrays in [(Sliced(cells, refuse), dst), (src, Sliced(cells, refuse))]:
        with pytest.raises(Refusal):
            step(src=arrays[0], dst=arrays[1])


def test_what_cannot_be_streamed_is_refused():
    source = Sliced(CELLS)
    for arguments, keywords, cause in [
        ([[1, 2]], {}, "lacks a shape"),
        ([source], {"chunks": (2, 2)}, "3 axes"),
        ([source], {"chunks": (2, -1, 2)}, "chunk"),
        ([source], {"chunks": (2, 1.5, 2)}, "integer"),
        ([source], {"cache": -1}, "number of bytes"),
        ([source, (np.float32, 4)], {}, "no array of"),
        ([ashlar.zeros(4)], {}, "already"),
    ]:
        with pytest.raises(ashlar.ArgumentError, match=cause):
            ashlar.stream(*arguments, **keywords)
    source.cells = source.cells[:3]
    with pytest.raises(ashlar.ArgumentError, match="has the shape"):
        ashlar.stream(source).get()


def test_slices_of_a_wider_dtype_are_not_cut_down_unasked():
    scaled = Sliced(CELLS / 4)
    scaled.dtype = np.dtype(np.int16)
    with pytest.raises(ashlar.ArgumentError, match="int16, but its slices have float32"):
        ashlar.asarray(scaled)
    assert np.array_equal(ashlar.asarray(scaled, np.float32).get(), CELLS / 4)


def test_the_last_axis_may_be_a_vector():
    source = Sliced(CELLS[..., :3])
    array = ashlar.stream(source, (np.float32, 3), chunks=(4, 3))
    array[0] = [1, 2, 3]
    assert (source.cells[0] == [1, 2, 3]).all() and np.array_equal(array.get(), source.cells)
    assert np.array_equal(ashlar.asarray(source, (np.int16, 3)).get(), source.cells)


def test_arrays_may_be_collected_while_an_object_is_sliced():
    garbage = [ashlar.zeros(4), ashlar.zeros(4, pool="host"), ashlar.stream(Sliced(CELLS))]
    garbage += [ashlar.Pool(), ashlar.Context(), ashlar.asarray(CELLS.copy(), copy=False)]

    def collect(key, written):
        garbage.clear()
        gc.collect(0)

    assert np.array_equal(ashlar.asarray(Sliced(CELLS, collect)).get(), CELLS)


def test_zarr_h5py_and_dask_are_streamed(tmp_path):
    zarr, h5py, dask = map(pytest.importorskip, ["zarr", "h5py", "dask.array"])
    lazy = ashlar.asarray(dask.from_array(CELLS, chunks=(4, 8, 5)) * 2, copy=False)
    stored = zarr.create_array(tmp_path / "z", shape=CELLS.shape, dtype="f4", chunks=(3, 8, 4))
    ashlar.stream(stored)[...] = lazy
    assert np.array_equal(stored[...], CELLS * 2)
    with h5py.File(tmp_path / "h", "w") as file:
        dataset = file.create_dataset("cells", CELLS.shape, ">f4", chunks=(2, 2, 10))
        ashlar.stream(dataset)[...] = ashlar.asarray(stored)
        assert np.array_equal(dataset[...], CELLS * 2)
    with h5py.File(tmp_path / "h") as file, pytest.raises(OSError, match="write"):
        ashlar.stream(file["cells"])[...] = 0
