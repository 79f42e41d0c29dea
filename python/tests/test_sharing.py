"""NumPy, DLPack and PyOpenCL on an array's own memory."""

import gc
import threading
import weakref

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ashlar

CELLS = np.arange(60, dtype=np.int32).reshape(3, 4, 5)


def test_numpy_and_commands_see_each_others_writes():
    for pool in ("host", "shared"):
        array = ashlar.asarray(CELLS, pool=pool, copy=True)
        if pool == "shared" and not array._describe().zero_copy:
            assert not np.shares_memory(np.asarray(array), np.asarray(array))
            continue
        view, corner = np.asarray(array), np.asarray(array[1:, ::-2, 3])
        assert np.shares_memory(view, corner)
        assert np.array_equal(corner, CELLS[1:, ::-2, 3])
        view += 1
        assert np.array_equal(array.to(pool="device").get(), CELLS + 1)
        array[2] = 7
        assert (view[2] == 7).all() and (corner[1] == 7).all()
        assert not np.shares_memory(np.array(array), view)


def test_an_array_may_be_assigned_its_own_numpy_view():
    array = ashlar.asarray(CELLS, pool="host", copy=True)
    array[...] = np.asarray(array)[::-1]
    assert np.array_equal(array.get(), CELLS[::-1])
    array.get(out=np.asarray(array)[::-1])
    assert np.array_equal(array.get(), CELLS)


@pytest.mark.parametrize("dtype", [np.dtype((np.float32, 3)), np.dtype("i2,f8", align=True), "?"])
def test_views_keep_vectors_and_structs(dtype):
    array = ashlar.zeros(4, dtype, pool="host")
    view = np.asarray(array, copy=False)
    view[2] = 1
    expected = np.zeros(4, dtype)
    expected[2] = 1
    assert view.dtype == expected.dtype and np.array_equal(array.get(), expected)


def test_a_view_stays_put_while_its_pool_compacts():
    pool = ashlar.Pool("host", budget=1 << 17)
    arrays = [ashlar.full(256, i, np.uint8, pool=pool) for i in range(2)]
    with pytest.raises(ashlar.OutOfMemoryError):
        while True:
            arrays.append(ashlar.empty(256, np.uint8, pool=pool))
    kept = arrays[1]
    view = np.asarray(kept)
    del arrays[::2]
    with kept._turns.command(), pytest.raises(ashlar.OutOfMemoryError):
        while True:
            arrays.append(ashlar.zeros(1 << 12, np.uint8, pool=pool))
    stats = pool.stats()
    assert stats.compacted_bytes > 0 or stats.live_bytes == stats.budget_bytes
    assert arrays[-1].size == 1 << 12 and not arrays[-1].get().any()
    kept[...] = 9
    assert (view == 9).all()


def test_copy_false_raises_where_memory_cannot_be_shared():
    with pytest.raises(ValueError, match="not linear"):
        np.asarray(ashlar.zeros((4, 4), layout="brick:2", pool="host"), copy=False)
    with pytest.raises(ValueError, match="dtype"):
        np.asarray(ashlar.zeros(4, pool="host"), np.int8, copy=False)
    with pytest.raises(BufferError, match="not linear"):
        np.from_dlpack(ashlar.zeros((4, 4), layout="brick:2", pool="host"), copy=False)
    unaligned = np.frombuffer(bytearray(17), np.int32, 4, 1)
    for source, placement, cause in [
        (CELLS[:, ::2], {}, "gaps"),
        (np.broadcast_to(CELLS[0], (2, 4, 5)), {}, "repeat"),
        (CELLS.astype(">i4"), {}, "elements"),
        (unaligned, {}, "align"),
        (CELLS, {"layout": "morton"}, "layout"),
        (CELLS, {"pool": "device"}, "host"),
        ([1, 2], {}, "copy"),
    ]:
        with pytest.raises(ashlar.ArgumentError, match=cause):
            ashlar.asarray(source, copy=False, **placement)
        assert np.array_equal(ashlar.asarray(source, **{"pool": "host", **placement}).get(), source)


@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(st.permutations(range(3)), st.tuples(*[st.sampled_from([1, -1])] * 3))
def test_dense_numpy_memory_is_wrapped_in_any_order(axes, steps):
    host = CELLS.copy().transpose(axes)[tuple(slice(None, None, step) for step in steps)]
    array = ashlar.asarray(host, copy=False)
    assert np.array_equal(array.get(), host)
    array[1, 2] = -1
    assert (host[1, 2] == -1).all() and (host == -1).sum() == host.shape[2]
    host[0, 1, 2] = 99
    assert array[0, 1, 2] == 99


def test_memory_may_be_wrapped_again_and_is_held_just_as_long_as_needed():
    host = CELLS.copy()
    alive = weakref.ref(host)
    for _ in range(20):
        ashlar.asarray(host, copy=False)[0] = 1
    first, second = ashlar.asarray(host, copy=False), ashlar.asarray(host, pool="host")
    part = first[1]
    second[1] = 5
    del host, first, second
    gc.collect()
    assert alive() is not None and (part.get() == 5).all()
    context = part.context
    del part
    context.finish()
    ashlar.asarray(CELLS.copy(), copy=False)
    assert alive() is None


def test_any_buffer_is_wrapped():
    memory = bytearray(3)
    ashlar.asarray(memory, copy=False)[1] = 7
    assert memory == b"\0\7\0"


def test_a_memmap_is_written_in_place_unless_it_is_read_only(tmp_path):
    path = tmp_path / "cells.npy"
    np.save(path, CELLS)
    ashlar.asarray(np.load(path, mmap_mode="r+"), copy=False)[0] = 3
    assert (np.load(path)[0] == 3).all()
    array = ashlar.asarray(np.load(path, mmap_mode="r"), copy=False)
    assert np.array_equal(array[1:].get(), CELLS[1:])
    assert not np.asarray(array).flags.writeable and not np.from_dlpack(array).flags.writeable
    with pytest.raises(ashlar.Error, match="read.only"):
        array[0] = 1


def test_threads_share_an_array_that_numpy_sees():
    array = ashlar.zeros((4, 100), np.int32, pool="host")
    view = np.asarray(array)

    def count(row):
        for value in range(1, 31):
            array[row] = value
            np.asarray(array[row])

    threads = [threading.Thread(target=count, args=(row,)) for row in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert (view == 30).all()


def test_dlpack_shares_host_memory_both_ways():
    host = CELLS.copy()
    array = ashlar.from_dlpack(host, copy=False)
    assert array.__dlpack_device__() == (1, 0)
    assert np.shares_memory(np.from_dlpack(array[1]), host[1])
    assert not np.shares_memory(np.from_dlpack(array, copy=True), host)
    assert np.array_equal(np.from_dlpack(ashlar.asarray(CELLS), device="cpu"), CELLS)
    with pytest.raises(BufferError, match="not \\(2, 0\\)"):
        array.__dlpack__(dl_device=(2, 0))


class Foreign:
    """Offers nothing but DLPack."""

    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


@pytest.mark.parametrize("layout", ["linear", "linear:order=F"])
def test_dlpack_shares_opencl_memory_both_ways(layout):
    array = ashlar.asarray(CELLS, layout=layout)
    assert array.__dlpack_device__() == (4, 0)
    twin = ashlar.from_dlpack(Foreign(array), copy=False)
    assert twin.context is array.context and np.array_equal(twin.get(), CELLS)
    twin[1] = 4
    assert (array[1].get() == 4).all()
    with pytest.raises(BufferError, match="view"):
        array[1:].__dlpack__(copy=False)
    assert np.array_equal(ashlar.from_dlpack(Foreign(array[::2])).get(), CELLS[::2])


def test_importing_pyopencl_late_works_or_is_refused(run_python):
    pytest.importorskip("pyopencl")
    done = run_python("import ashlar; print(ashlar.to_pyopencl(ashlar.full(2, 7)).get())")
    assert done.stdout == b"[7. 7.]\n" or b"import pyopencl before" in done.stderr


def test_pyopencl_works_on_ashlars_arrays_and_queues():
    cl = pytest.importorskip("pyopencl")
    array = ashlar.asarray(CELLS, context=ashlar.Context())
    own = ashlar.to_pyopencl(array.context)
    assert ashlar.from_pyopencl(own) is array.context
    theirs = ashlar.to_pyopencl(array, cl.CommandQueue(own.context))
    assert np.array_equal(theirs.get(), CELLS)
    theirs.set(-CELLS, async_=True)
    assert np.array_equal(array.get(), -CELLS)
    array[...] = 6
    part = theirs[1:]
    del array, theirs
    ashlar.zeros_like(CELLS)
    assert (part.get() == 6).all()
    with pytest.raises(ashlar.UnsupportedError, match="linear"):
        ashlar.to_pyopencl(ashlar.zeros((4, 4), layout="morton", context=ashlar.Context()))


def test_ashlar_works_on_pyopencls_arrays_and_queues():
    cl, arrays = pytest.importorskip("pyopencl"), pytest.importorskip("pyopencl.array")
    their_context = cl.Context([ashlar.to_pyopencl(ashlar.Context()).device])
    queue = cl.CommandQueue(their_context)
    context = ashlar.from_pyopencl(queue)
    assert ashlar.to_pyopencl(context) == queue
    theirs = arrays.to_device(queue, CELLS)
    array = ashlar.asarray(theirs[1:], copy=False)
    assert array.context is context and np.array_equal(array.get(), CELLS[1:])
    array[0] = 8
    assert np.array_equal(theirs.get(), [CELLS[0], np.full((4, 5), 8), CELLS[2]])
    with pytest.raises(ashlar.UnsupportedError, match="gaps"):
        ashlar.from_pyopencl(theirs[:, ::2])
