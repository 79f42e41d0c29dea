"""Launches give what NumPy computes. Each form of a kernel is a build, so the forms are few."""

import os
import signal
import threading
import time
import xml.etree.ElementTree
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import ashlar
from ashlar import bind

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=60)

SHIFT = """kernel void shift(src_PARAM, dst_PARAM, int t)
{ dst_FOREACH(y, x) dst_SET(y, x, src_NEAR(y, x, -1, 0) + t); }"""

NUMBERS = """typedef struct { int a, b; long c; } pair;
kernel void numbers(out_PARAM, uchar small, long large, ulong huge, float real, int3 three, pair own)
{
    out_SET(0, small); out_SET(1, large); out_SET(2, (long)(huge >> 1)); out_SET(3, as_int(real));
    out_SET(4, three.z); out_SET(5, own.b);
}"""
PAIR = np.array((1, 2, 3), "i4,i4,i8")[()]
FITTING = {"small": 0, "large": 0, "huge": 0, "real": 0, "three": 0, "own": PAIR}


def numbered(*shape):
    return np.arange(np.prod(shape), dtype=np.float32).reshape(shape)


def shifted(host, t):
    return np.roll(host, 1, axis=0) + np.float32(t)


@pytest.fixture(scope="module")
def shift():
    return ashlar.Kernel(SHIFT, src=bind(boundary="wrap"))


@pytest.fixture(scope="module")
def numbers():
    kernel, out = ashlar.Kernel(NUMBERS), ashlar.zeros(6, np.int64)

    def run(**values):
        kernel(out=out, global_size=1, **FITTING | values)
        return out.get().tolist()

    return run


def test_a_kernel_describes_itself(tmp_path):
    (tmp_path / "shift.cl").write_text(SHIFT)
    shift = ashlar.Kernel(str(tmp_path / "shift.cl"))
    assert repr(shift) == "<ashlar.Kernel shift(read src, write dst, int t)>"
    assert shift.parameters["t"] == ashlar.Parameter("value", "int", "")


def test_a_launch_may_override_the_kernels_binding(shift):
    host = numbered(8, 6)
    src, dst = ashlar.asarray(host), ashlar.empty(host.shape)
    for constant in (7, -1.5):
        shift(src=bind(src, constant=constant, reach=[(1, 0), 0]), dst=dst, t=0)
        assert_array_equal(dst.get(), np.vstack([np.full(6, constant), host[:-1]]))
    shift(src=src, dst=dst, t=3)
    assert_array_equal(dst.get(), shifted(host, 3))


def test_an_input_that_is_too_small_is_an_error(shift):
    with pytest.raises(ashlar.AccessError, match="'src'.*2x6"):
        shift(src=numbered(2, 6), dst=ashlar.empty((8, 6)), t=0)


def test_a_box_leaves_other_cells_alone(shift):
    host = numbered(8, 6)
    dst, expected = np.full_like(host, -1), np.full_like(host, -1)
    for box in (np.s_[1:3, 2:], np.s_[-1]):
        shift(src=host, dst=dst, t=1, box=box)
        expected[box] = shifted(host, 1)[box]
        assert_array_equal(dst, expected)


@seeded
@given(
    st.integers(0, 255),
    st.integers(-(2**63), 2**63 - 1),
    st.integers(0, 2**64 - 1),
    st.floats(-1e38, 1e38) | st.sampled_from([3, True, 10**30, np.float16(0.5), np.uint8(9)]),
    st.integers(-(2**31), 2**31 - 1),
)
def test_numbers_take_their_parameters_types(numbers, small, large, huge, real, z):
    got = numbers(small=small, large=large, huge=huge, real=real, three=(0, 1, z))
    assert got == [small, large, huge >> 1, np.float32(real).view(np.int32), z, 2]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("small", 256),
        ("small", -1),
        ("small", 0.5),
        ("large", 2**63),
        ("large", -(2**63) - 1),
        ("huge", 2**64),
        ("real", 1e39),
        ("real", 10**400),
        ("real", "1"),
        ("real", None),
        ("real", 1j),
        ("three", (1, 2)),
        ("three", (1, 2, 2**31)),
        ("own", (1, 2)),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_number_that_does_not_fit_is_refused(numbers, name, value):
    with pytest.raises(ashlar.ArgumentError, match=f"'{name}'"):
        numbers(**{name: value})


def with_gaps(host):
    return np.repeat(host, 2, axis=1)[:, ::2]


def unaligned(host):
    made = np.ndarray(host.shape, host.dtype, bytearray(host.nbytes + 1), 1)
    made[...] = host
    return made


@pytest.mark.parametrize(
    "form", [np.copy, np.asfortranarray, with_gaps, unaligned, lambda host: host.astype(">f4")]
)
def test_numpys_arrays_are_inputs_and_outputs(shift, form):
    host = numbered(8, 6)
    src, dst = form(host), form(np.zeros_like(host))
    src.flags.writeable = False
    shift(src=src, dst=dst, t=2)
    assert_array_equal(dst, shifted(host, 2))


def test_a_launch_is_seen_through_numpys_view(shift):
    src, dst = ashlar.zeros((8, 6), pool="host"), ashlar.zeros((8, 6), pool="host")
    seen_src, seen_dst = np.asarray(src), np.asarray(dst)
    for t in range(3):
        seen_src[...] = numbered(8, 6) * t
        shift(src=src, dst=dst, t=t)
        assert_array_equal(seen_dst, shifted(seen_src, t))


def test_a_launch_on_no_cells_does_nothing(shift):
    dst = ashlar.full((8, 6), 1)
    shift(src=np.zeros((0, 6), "f4"), dst=dst[:0], t=0)
    assert (dst == 1).all()


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda a: {"dst": a}, "share cells"),
        (lambda a: {"dst": a[::-1]}, "share cells"),
        (lambda a: {"dst": np.broadcast_to(a[0], a.shape).copy().tolist()}, "'dst' is written"),
        (lambda a: {"dst": np.broadcast_to(np.float32(0), a.shape)}, "read-only"),
        (lambda a: {"src": 3}, "'src' takes an array"),
        (lambda a: {"t": ashlar.zeros(1)}, "'t' takes a value"),
        (lambda a: {"source": a}, "no parameter 'source'"),
        (lambda a: {"k": 1}, "'k'"),
        (lambda a: {"src": bind(a, boundary="edge")}, "one of clamp"),
        (lambda a: {"src": bind(a, reach="far")}, "not a reach"),
        (lambda a: {"src": bind(a, halo=1)}, "halo"),
        (lambda a: {"steps": 0}, "at least 1"),
        (lambda a: {"steps": 2, "swap": ("src", "out")}, "out"),
        (lambda a: {"box": np.s_[::2]}, "no steps"),
    ],
)
def test_a_wrong_launch_is_refused(shift, change, words):
    host = numbered(8, 6)
    with pytest.raises(ashlar.ArgumentError, match=words):
        shift(**{"src": host, "dst": np.zeros_like(host), "t": 0} | change(host))


def test_the_compilers_message_comes_through():
    with pytest.raises(ashlar.BuildError, match=r"(?s):2:.*missing"):
        ashlar.Kernel("kernel void f(a_PARAM)\n{ a_FOREACH(i) missing; }")(a=ashlar.empty(1))


def test_checked_mode_names_the_cell(shift):
    src, dst = ashlar.zeros((8, 6)), ashlar.zeros((8, 7))
    with pytest.raises(ashlar.AccessError, match=r"'src' at \(\d, 6\)"):
        shift(src=src, dst=dst, t=0, checked=True)


def test_steps_swap_and_count(shift):
    expected = numbered(8, 6)
    src, dst = expected.copy(), np.zeros_like(expected)
    shift(src=src, dst=dst, t=10, steps=4, swap=("src", "dst"), counter="t", depth=1)
    for t in range(10, 14):
        expected = shifted(expected, t)
    assert_array_equal(src, expected)


def test_a_chain_passes_cells_through_a_transient_array(shift):
    host = numbered(8, 6)
    between = ashlar.empty_like(ashlar.asarray(host), transient=True)
    dst = np.zeros_like(host)
    first = shift.prepare(src=host, dst=between, t=1)
    ashlar.chain(first, shift.prepare(src=between, dst=dst, t=2))
    assert_array_equal(dst, shifted(shifted(host, 1), 2))
    with pytest.raises(ashlar.Error, match="transient"):
        first()


def test_combines_into_cells_that_structs_name():
    events = np.zeros(100, ashlar.struct("event", [("weight", "u1"), ("bin", "i4")]))
    events["bin"], events["weight"] = np.arange(100) % 7, np.arange(100)
    totals = np.ones(7, np.int32)
    ashlar.Kernel(
        """kernel void tally(in_PARAM, sum_PARAM)
        { in_FOREACH(i) { event e = in_GET(i); sum_COMBINE(e.bin, e.weight); } }"""
    )(**{"in": events, "sum": bind(totals, combine="add")})
    assert_array_equal(totals, 1 + np.bincount(events["bin"], events["weight"]))


def test_streams_through_the_budget_of_its_arrays_context(shift):
    context = ashlar.Context(budget=256 << 10)
    host = numbered(512, 256)
    dst, news = ashlar.empty_like(host, pool="host", context=context), []
    shift(src=host, dst=dst, t=1, progress=lambda *pair: news.append(pair))
    assert_array_equal(dst, shifted(host, 1))
    assert len(news) > 3 and news == sorted(news) and news[-1] == (host.size, host.size)
    assert context.stats().tiles > 3 and context.stats().peak_bytes <= 256 << 10
    with pytest.raises(ZeroDivisionError):
        shift(src=host, dst=dst, t=1, progress=lambda *_: 1 / 0)
    shift(src=host, dst=dst, t=2)
    assert_array_equal(dst, shifted(host, 2))


def test_launches_that_do_not_wait_keep_their_order_and_values(shift):
    expected = numbered(8, 6)
    src, dst = ashlar.asarray(expected), ashlar.empty((8, 6))
    for t in range(20):
        shift(src=src, dst=dst, t=t, wait=False)
        src, dst, expected = dst, src, shifted(expected, t)
    assert_array_equal(src.get(), expected)


def test_threads_share_a_kernel(shift):
    host = numbered(8, 6)
    src = ashlar.asarray(host)

    def run(t):
        dst = ashlar.empty_like(src)
        shift(src=src, dst=dst, t=t)
        return dst.get()

    with ThreadPoolExecutor(4) as threads:
        assert_array_equal(
            list(threads.map(run, range(200))), [shifted(host, t) for t in range(200)]
        )


def test_progress_is_drawn_and_ctrl_c_stops_the_launch(shift, capsys, monkeypatch):
    monkeypatch.setattr(ashlar._waiting, "QUIET_S", 0)
    host = numbered(8, 6)
    src, dst = ashlar.asarray(host), ashlar.empty((8, 6))

    def press_once_drawn():
        for _ in range(3000):
            if "shift: 0%" in capsys.readouterr().err:
                drawn.set()
                break
            time.sleep(0.01)
        os.kill(os.getpid(), signal.SIGINT)

    drawn = threading.Event()
    former = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        threading.Thread(target=press_once_drawn).start()
        shift(src=src, dst=dst, t=0, steps=10**12, progress=True)
    signal.signal(signal.SIGINT, former)
    assert drawn.is_set()
    shift(src=src, dst=dst, t=5)
    assert_array_equal(dst.get(), shifted(host, 5))


def test_tuning_reports_and_draws_itself(shift):
    host = numbered(8, 6)
    src, dst, tried = ashlar.asarray(host), ashlar.zeros((8, 6)), []
    launch = shift.prepare(src=src, dst=dst, t=0)
    report = ashlar.tune(launch, fixed=[src], time_limit=1e-3, cache=False, progress=tried.append)
    assert report.baseline.layouts == {"src": "linear", "dst": "linear"}
    assert report.pick.round_s > 0 and not report.complete and "linear" in tried[0]
    assert "dst=linear" in repr(report) and not dst.get().any()
    assert "the pick" in xml.etree.ElementTree.fromstring(report._repr_svg_()).itertext()
    assert ashlar.tuned_layout(shift, "dst", (8, 6)) == "linear"
