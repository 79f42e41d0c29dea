"""Arrays whose storage is another library's. What cannot be one raises `UnsupportedError`."""

from __future__ import annotations

import ctypes
import math
import threading
import weakref
from collections.abc import Callable
from typing import Any

from numpy.typing import NDArray

from . import _dtypes
from ._array import Array, ArrayParams, Placement
from ._capsules import Buffer
from ._context import Context, context_in
from ._errors import ArgumentError, OpenCLError, UnsupportedError, check
from ._ffi import ffi, lib
from ._lend import DENSE_LAYOUTS, no_wait
from ._native import CData, address_of, describe
from ._turns import Borrower

_CL_MEM_CONTEXT = 0x1106

# The library wraps a stretch of memory only once.
_wraps: weakref.WeakValueDictionary[tuple[Any, ...], Array] = weakref.WeakValueDictionary()
_wrapping = threading.RLock()

# The owners of memory that the library may still use, each by the flag that it sets when done. A
# callback into Python could come from a driver's thread while the interpreter exits.
_held: dict[CData, object] = {}
ctypes.pythonapi.Py_IncRef(ctypes.py_object(_held))


def _drop_owners() -> None:
    for flag in _held.copy():
        if lib.python_flag_is_set(flag):
            _held.pop(flag, None)


class _Sweeper:
    """Goes just after the handle that needs it."""

    def __init__(self) -> None:
        weakref.finalize(self, _drop_owners).atexit = False


def _order_of(cells: Buffer) -> list[int]:
    """The axes from the slowest to the fastest, if the cells lie with no gaps between them."""
    if not cells.shape or 0 in cells.shape:
        raise UnsupportedError("it has no cells, or no axes")
    axes = list(range(len(cells.shape)))
    for order in (axes, axes[::-1], sorted(axes, key=lambda axis: -abs(cells.strides[axis]))):
        extents = [cells.shape[axis] for axis in order]
        if all(
            abs(cells.strides[axis]) == cells.dtype.itemsize * math.prod(extents[i + 1 :])
            for i, axis in enumerate(order)
            if extents[i] > 1
        ):
            return order
    raise UnsupportedError("its cells have gaps between them, or repeat")


def _create(params: ArrayParams, cells: Buffer, guest: str, wait: Callable[[], object]) -> Array:
    _drop_owners()
    params.c.read_only = cells.read_only
    try:
        array = params.create(_Sweeper())
    except ArgumentError as error:
        raise UnsupportedError(str(error)) from None
    flag = ffi.new("char *")
    _held[flag] = cells.owner
    if status := lib.ashlar_array_on_release(array._handle, lib.python_set_flag, flag):
        del _held[flag]
        check(status)
    turns = array._turns
    turns.read_only = cells.read_only
    turns.owner = Borrower(None, wait)
    with turns.lending(guest, turns.owner):
        return array


def _wrap(cells: Buffer, placement: Placement, guest: str, wait: Callable[[], object]) -> Array:
    """Wraps the block that holds the cells, and takes the view of it that shows them."""
    order = _order_of(cells)
    axes = list(range(len(order)))
    layout = "linear:order=f" if order != axes and order == axes[::-1] else "linear"
    if (placement.get("layout") or layout).lower() != layout:
        raise UnsupportedError(f"its layout is {layout}")
    params = ArrayParams({**placement, "layout": layout})
    order = axes if DENSE_LAYOUTS[layout] == "F" else order
    shape = [cells.shape[axis] for axis in order]
    flips = [cells.strides[axis] < 0 for axis in order]
    below_bytes = sum(min(s, 0) * (n - 1) for s, n in zip(cells.strides, cells.shape))
    first = cells.offset_bytes + below_bytes
    size_bytes = math.prod(shape) * cells.dtype.itemsize
    key: list[slice] = [slice(None, None, -1 if flip else None) for flip in flips]
    slowest = -1 if DENSE_LAYOUTS[layout] == "F" else 0
    skipped = 0
    if guest == "NumPy":
        params.c.host, params.c.host_bytes = ffi.cast("void *", cells.address + first), size_bytes
    else:
        params.c.cl_buffer = ffi.cast("struct _cl_mem *", cells.address)
        skipped, rest = divmod(first, size_bytes // shape[slowest])
        if rest:
            raise UnsupportedError("it starts in the middle of a slice of its buffer")
        shape[slowest] += skipped
    params.holding(shape, cells.dtype)
    where = (params.pool._handle, params.c.device, cells.address, first, layout, *shape)
    identity = (*where, params.c.type, cells.read_only)
    with _wrapping:
        array = None if params.c.split else _wraps.get(identity)
        if array is None:
            array = _wraps[identity] = _create(params, cells, guest, wait)
    if skipped:
        array = array[..., skipped:] if slowest else array[skipped:]
    if any(flips):
        array = array[tuple(key)]
    return array if order == axes else array.transpose([order.index(axis) for axis in axes])


def host_memory(host: NDArray[Any], dtype: _dtypes.DType, placement: Placement) -> Array:
    """An array of `dtype` in the "host" pool, on NumPy's memory."""
    pool = placement.get("pool") or "host"
    if getattr(pool, "kind", pool) != "host":
        raise UnsupportedError('only the "host" pool uses memory of yours')
    if host.dtype != dtype.base or dtype.shape == (3,):
        raise UnsupportedError(f"its elements are not {dtype} as the device stores it")
    if dtype.shape and host.strides[-1] != host.itemsize:
        raise UnsupportedError("its vectors have gaps in them")
    rank = host.ndim - dtype.ndim
    read_only = not host.flags.writeable
    cells = Buffer(
        host.ctypes.data, 0, host.shape[:rank], host.strides[:rank], dtype, read_only, host
    )
    return _wrap(cells, {**placement, "pool": pool}, "NumPy", no_wait)


def _cl_context_of(buffer: int) -> int:
    found = ffi.new("void **")
    handle = ffi.cast("struct _cl_mem *", buffer)
    if code := lib.clGetMemObjectInfo(handle, _CL_MEM_CONTEXT, ffi.sizeof(found), found, ffi.NULL):
        raise OpenCLError(f"clGetMemObjectInfo failed with the code {code}")
    return address_of(found[0])


def opencl_memory(cells: Buffer, wait: Callable[[], object] = no_wait, cl_queue: int = 0) -> Array:
    """An array on a `cl_mem`, in a context that shares its `cl_context`."""
    _order_of(cells)
    cl_context = _cl_context_of(cells.address)
    with _wrapping:
        context = context_in(cl_context) or Context(_cl_context=cl_context, _cl_queue=cl_queue)
    infos = (
        describe("ashlar_device_info", lib.ashlar_device_describe, context._handle, device)
        for device in range(len(context.devices))
    )
    device = [address_of(info.cl_context) for info in infos].index(cl_context)
    return _wrap(cells, {"context": context, "devices": device}, "OpenCL", wait)
