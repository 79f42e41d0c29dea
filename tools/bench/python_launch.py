"""Times a repeated small launch from Python against the same call of `ashlar_launch()`.

C's side has its structs made once and is called through cffi, whose own cost is taken off.
"""

import statistics
import time
from collections.abc import Callable

import ashlar
from ashlar._errors import check
from ashlar._ffi import ffi, lib
from ashlar._native import chars, new

LAUNCHES = 500
TURNS = 15
SOURCE = """
kernel void scale(src_PARAM, dst_PARAM, float k)
{
    dst_FOREACH(z, y, x) {
        dst_SET(z, y, x, k * src_GET(z, y, x));
    }
}
"""


def microseconds(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    for _ in range(LAUNCHES):
        call()
    ashlar.default_context().finish()
    return (time.perf_counter() - start) * 1e6 / LAUNCHES


def compare(title: str, from_python: Callable[[], object], from_c: Callable[[], object]) -> None:
    sides = (from_python, from_c, lambda: lib.ashlar_version())
    turns = [[microseconds(side) for side in sides] for _ in range(TURNS + 1)][1:]
    in_c = statistics.median(c - cffi for _, c, cffi in turns)
    more = statistics.median(python - (c - cffi) for python, c, cffi in turns)
    print(f"{title}: {in_c:.1f} us from C, and {more:.1f} us more from Python", flush=True)


def main() -> None:
    src, dst = ashlar.full((4, 4, 4), 3), ashlar.zeros((4, 4, 4))
    scale = ashlar.Kernel(SOURCE)
    names, k = [chars(name) for name in ("src", "dst", "k")], ffi.new("float *", 0.5)
    listed = [
        new("ashlar_arg", name=names[0], array=src._handle, access=lib.ASHLAR_READ),
        new("ashlar_arg", name=names[1], array=dst._handle, access=lib.ASHLAR_WRITE),
        new("ashlar_arg", name=names[2], type=lib.ashlar_type_named(b"f32"), value=k),
    ]
    args = ffi.new("ashlar_arg[]", [arg[0] for arg in listed])
    params = new("ashlar_launch_params", args=args, arg_count=len(args))
    handle, waits, returns = scale._handle, ffi.NULL, new("ashlar_async")
    check(lib.ashlar_launch(handle, params, waits))
    assert (dst.get() == 1.5).all()
    scale(src=src, dst=dst, k=2.0)
    assert (dst.get() == 6).all()

    print(f"A launch on two arrays of 64 cells and a number, on {src.context.devices[0].name}")
    compare(
        "waiting for each",
        lambda: scale(src=src, dst=dst, k=0.5),
        lambda: lib.ashlar_launch(handle, params, waits),
    )
    compare(
        "waiting at the end",
        lambda: scale(src=src, dst=dst, k=0.5, wait=False),
        lambda: lib.ashlar_launch(handle, params, returns),
    )


if __name__ == "__main__":
    main()
