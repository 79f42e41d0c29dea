"""Arrays hold what NumPy would, whatever they are given and however they are indexed."""

import copy
import traceback
import xml.etree.ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from numpy.testing import assert_array_equal

import ashlar

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=60)

PARTICLE = [("at", "f4", 3), ("tag", "u1"), ("inner", [("mass", "f8"), ("spin", "i2")])]
DTYPES = [*map(np.dtype, ["?", "i1", "u2", "i4", "u8", "f2", "f4", "f8", "c8", "c16", PARTICLE])]
DTYPES.append(np.dtype(PARTICLE, align=True))
shapes = hnp.array_shapes(min_dims=1, max_dims=4, min_side=0, max_side=5)


def numbered(shape, dtype=np.int32):
    return np.arange(np.prod(shape, dtype=int)).reshape(shape).astype(dtype)


@st.composite
def awkward(draw, writable=False):
    """Any order of axes, any steps, either byte order and any alignment."""
    dtype = draw(st.sampled_from(DTYPES)).newbyteorder(draw(st.sampled_from("<>")))
    shape = draw(shapes)
    steps = [draw(st.sampled_from([1, 1, -1, 2, -3])) for _ in shape]
    whole = [n * abs(step) for n, step in zip(shape, steps)]
    offset = draw(st.sampled_from([0, 0, 1]))
    memory = np.zeros(np.prod(whole) * dtype.itemsize + 1, np.uint8)
    host = np.ndarray(whole, dtype, memory, offset)
    host[...] = numbered(whole) % 101
    host = host[tuple(slice(None, None, step) for step in steps)]
    host = host.transpose(draw(st.permutations(range(len(shape)))))
    if not writable and draw(st.booleans()):
        host = np.broadcast_to(host[..., None, :], (*host.shape[:-1], 2, host.shape[-1]))
    return host


@seeded
@given(awkward(), st.sampled_from(["device", "host"]))
def test_any_numpy_array_comes_back(host, pool):
    array = ashlar.asarray(host, pool=pool, copy=True)
    assert (array.shape, array.size, array.nbytes) == (host.shape, host.size, host.nbytes)
    assert array.dtype == host.dtype.newbyteorder("=")
    assert_array_equal(np.asarray(array), host)


@seeded
@given(awkward(writable=True))
def test_any_numpy_array_can_be_filled(host):
    expected = host.copy()
    array = ashlar.asarray(host)
    host[...] = 0
    assert array.get(host) is host
    assert_array_equal(host, expected)


def test_converts_in_slabs(monkeypatch):
    monkeypatch.setattr(ashlar._transfer, "SLAB_BYTES", 100)
    host = numbered((11, 7), ">i4")
    assert_array_equal(ashlar.asarray(host).get(np.zeros_like(host)), host)


@seeded
@given(st.data(), shapes)
def test_views_read_and_write_as_numpys_do(data, shape):
    whole = host = numbered(shape)
    root = array = ashlar.asarray(host)
    for _ in range(2):
        order = data.draw(st.permutations(range(host.ndim)))
        host, array = host.transpose(order), array.transpose(order)
        key = data.draw(hnp.basic_indices(host.shape))
        assert np.shape(array[key]) == np.shape(host[key])
        assert_array_equal(np.asarray(array[key]), host[key])
        value_shape = np.shape(host[key])[data.draw(st.integers(0, 2)) :]
        array[key] = host[key] = numbered(value_shape, float) - 7.5
        assert_array_equal(root.get(), whole)
        if np.ndim(host[key]):
            host, array = host[key], array[key]


def test_lists_of_points_read_and_write():
    host = numbered((4, 5))
    array = ashlar.asarray(host)
    key = (np.array([[0], [-1]]), [4, 0, 2])
    assert_array_equal(array[key], host[key])
    array[key] = host[key] = [7, 8, 9]
    assert_array_equal(array.get(), host)


def test_assigns_arrays_that_overlap_or_need_a_cast():
    host = numbered((6, 4))
    array = ashlar.asarray(host)
    array[1:], host[1:] = array[:-1], host[:-1]
    array[:2], host[:2] = ashlar.asarray([1.5, 2.5, 3.5, 4.5]), [1, 2, 3, 4]
    assert_array_equal(array.get(), host)
    assert_array_equal(array.astype(np.float16).get(), host.astype(np.float16), strict=True)


def test_vectors_are_the_last_axis_in_numpy():
    host = numbered((4, 5, 3), np.float32)
    array = ashlar.asarray(host, (np.float32, 3))
    assert (array.shape, array.dtype) == ((4, 5), np.dtype((np.float32, 3)))
    array[1, 2] = host[1, 2] = (7, 8, 9)
    assert_array_equal(array[::-1, 1:].get(), host[::-1, 1:])
    assert_array_equal(array[3, 4], host[3, 4])
    assert_array_equal(array.astype(np.int32).get(), host.astype(np.int32), strict=True)


def test_moves_between_layouts_pools_devices_and_contexts():
    with pytest.raises(ashlar.ArgumentError, match="position"):
        ashlar.Context(ashlar.devices()[0])
    context = ashlar.Context([0, 0])
    host = numbered((16, 12), np.float32)
    split = ashlar.asarray(host, layout="brick:4x2", devices="all", context=context)
    assert (split.layout, split.devices) == ("brick:4x2", (0, 1))
    assert repr(split) == (
        "ashlar.Array(shape=(16, 12), dtype=float32, layout='brick:4x2', pool='device', "
        "devices=[0, 1])"
    )
    like = ashlar.empty_like(split, np.uint8)
    assert (like.layout, like.devices, like.dtype) == ("brick:4x2", (0, 1), np.uint8)
    assert ashlar.empty_like(split[0]).layout == "linear"
    moved = [split.to(layout="linear", pool="host", devices=device) for device in (0, 1)]
    assert [(a.layout, a.pool.kind, a.devices) for a in moved] == [
        ("linear", "host", (0,)),
        ("linear", "host", (1,)),
    ]
    elsewhere = split.to(context=ashlar.default_context())
    assert (elsewhere.context, elsewhere.layout) == (ashlar.default_context(), "brick:4x2")
    for array in (*moved, elsewhere, copy.deepcopy(moved[0])):
        assert_array_equal(array.get(), host)
    assert ashlar.asarray(split) is split


def test_a_sparse_array_leaves_out_its_background():
    host = np.full((64, 64), 3, np.float32)
    host[9, 9] = 1
    array = ashlar.sparse(host, 3)
    assert array.storage_bytes < host.nbytes / 4
    assert_array_equal(array.get(), host)


def test_compares_and_converts_by_value():
    array = ashlar.asarray([0, 2, 0])
    assert (array == 0).tolist() == [True, False, True]
    assert (array != 0).tolist() == [False, True, False]
    assert (list(array), bool(array[:1]), int(array[1:2])) == ([0, 2, 0], False, 2)
    assert type(array[1:2].item()) is int and type(array[1]) is np.int64
    assert 2 in ashlar.full((2, 2), 2) and 1 not in array
    assert ashlar.full(1, np.int64(2**40 + 1)).item() == 2**40 + 1


def test_what_describes_an_array_cannot_be_assigned():
    array = ashlar.zeros((3, 4))
    for name, value in [("shape", (2, 4)), ("dtype", np.uint8), ("layout", "morton")]:
        with pytest.raises(AttributeError, match=name):
            setattr(array, name, value)
    assert array.transpose(None).shape == (4, 3)


@pytest.mark.parametrize(
    ("act", "error", "words"),
    [
        (lambda a: ashlar.asarray(np.float32(1)), ValueError, "at least one axis"),
        (lambda a: ashlar.asarray(["a"]), TypeError, "no element type"),
        (lambda a: ashlar.asarray([[1], [2, 3]]), ValueError, "inhomogeneous"),
        (lambda a: ashlar.empty((1,) * 17), ValueError, "up to 16"),
        (lambda a: ashlar.empty((2, -1)), ValueError, "-1"),
        (lambda a: ashlar.empty(2.5), TypeError, "integers"),
        (lambda a: ashlar.full(2, 300, np.uint8), ValueError, "300"),
        (lambda a: a.to(layout="bricks"), ValueError, "bricks"),
        (lambda a: a.to(pool="heap"), ValueError, "heap"),
        (lambda a: a.to(devices=5), ValueError, "5"),
        (lambda a: a.to(devices=2**40), ValueError, "devices"),
        (lambda a: a.to(order="F"), TypeError, "order"),
        (lambda a: a.to(context="gpu"), TypeError, "Context"),
        (lambda a: a[3], IndexError, "out of bounds"),
        (lambda a: a[0, 0, 0], IndexError, "too many"),
        (lambda a: a[None], IndexError, "new axes"),
        (lambda a: a[np.ones((3, 4), bool)], IndexError, "integers"),
        (lambda a: a.set(np.ones(3)), ValueError, "broadcast"),
        (lambda a: a.get(np.broadcast_to(0, (3, 4))), ValueError, "read-only"),
        (lambda a: ashlar.Array([1, 2]), TypeError, "asarray"),
        (lambda a: ashlar.asarray(np.ones(2, "i4,i4")[["f1", "f0"]]), ValueError, "repack_fields"),
        (lambda a: ashlar.Context(budget="1G"), TypeError, "number of bytes"),
        (lambda a: ashlar.set_default_context("gpu"), TypeError, "Context"),
        (lambda a: ashlar.save(a, "a.npy"), TypeError, "path"),
        (lambda a: ashlar.save("a.nii", a, geometry=np.eye(4)), TypeError, "Geometry"),
        (bool, ValueError, "12 cells"),
    ],
)
def test_refuses_with_an_error_that_names_the_cause(act, error, words):
    with pytest.raises(error, match=words) as caught:
        act(ashlar.zeros((3, 4)))
    assert isinstance(caught.value, ashlar.Error)


def test_budgets_hold_and_statistics_count():
    pool = ashlar.Pool(budget=1 << 20)
    array = ashlar.empty(1 << 17, pool=pool)
    assert (array.pool, pool.stats().live_bytes) == (pool, 1 << 19)
    with pytest.raises(ashlar.OutOfMemoryError, match="budget"):
        ashlar.empty(1 << 18, pool=pool)
    del array
    assert ashlar.empty(1 << 18, pool=pool).storage_bytes == 1 << 20


def test_a_layout_places_cells_and_draws_itself():
    layout = ashlar.empty((4, 4), layout="morton")[1:].layout
    assert [layout.place(1, x) for x in range(4)] == [2, 3, 6, 7]
    assert ashlar.Layout("brick:4", (5, 5)).cells == 64
    words = list(xml.etree.ElementTree.fromstring(layout._repr_svg_()).itertext())
    assert {"morton on 4x4", "15"} <= set(words)


def test_the_package_shows_only_what_it_lists():
    assert [name for name in dir(ashlar) if name[0] != "_"] == sorted(ashlar.__all__)
    assert traceback.format_exception_only(ashlar.FileError("x")) == ["ashlar.FileError: x\n"]
