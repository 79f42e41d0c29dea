"""Showing an array's storage to other libraries. What cannot be shown raises `UnsupportedError`."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _capsules, _cuda, _dtypes
from ._capsules import DeviceId
from ._errors import ArgumentError, UnsupportedError, check
from ._ffi import ffi, lib
from ._native import CData, address_of, create, describe
from ._turns import Borrower

if TYPE_CHECKING:
    from ._array import Array

_HOST_POOLS = ("host", "shared")
DENSE_LAYOUTS = {"linear": "C", "linear:order=f": "F"}


def no_wait() -> None:
    """For a side whose work is done when its calls return, or that waits for it itself."""


def _show(borrower: Borrower, array: Array, address: int, pitches: Sequence[int]) -> Borrower:
    item = array.dtype.base
    borrower.__array_interface__ = {
        "version": 3,
        "data": (address, array._turns.read_only),
        "typestr": item.str,
        "shape": array.shape + array.dtype.shape,
        "strides": (*pitches, *[item.itemsize] * array.dtype.ndim),
    }
    return borrower


def _only_shard(array: Array) -> CData:
    if array.size == 0:
        raise UnsupportedError("it has no cells")
    if array._describe().shard_count != 1:
        raise UnsupportedError("it is split over devices")
    return describe("ashlar_shard_info", lib.ashlar_array_describe_shard, array._handle, 0)


def host_view(array: Array) -> NDArray[Any]:
    """A NumPy array on the same memory."""
    if not array.layout.startswith("linear") or "+" in array.layout:
        raise UnsupportedError("its layout is not linear, or keeps fields apart")
    if _only_shard(array).segment_count and not array._describe().zero_copy:
        raise UnsupportedError("its memory is the device's")
    borrower = Borrower(array, no_wait)
    pointer, pitches = ffi.new("void **"), ffi.new("int64_t[]", array.ndim)
    with array._turns.lending("NumPy", borrower):
        check(lib.ashlar_mapped_pointer(array._handle, pointer, pitches))
        check(lib.ashlar_array_keep_in_place(array._handle))
    view = np.asarray(_show(borrower, array, address_of(pointer[0]), list(pitches)))
    return view.view(array.dtype.base)


def to_numpy(array: Array, dtype: Any, copy: bool | None) -> NDArray[Any]:
    """`Array.__array__`. Only the pool decides whether it tries to share, on any device."""
    if array.size and (copy is False or copy is None and array.pool.kind in _HOST_POOLS):
        try:
            if dtype is not None and np.dtype(dtype) != array.dtype.base:
                raise UnsupportedError(f"its dtype is not {dtype}")
            return host_view(array)
        except UnsupportedError as error:
            if copy is False:
                raise ArgumentError(f"NumPy cannot see {array!r} without a copy: {error}") from None
    return np.asarray(array.get(), dtype)


def aliases(array: Array, host: object) -> bool:
    """Whether `host` may be NumPy's view of the array's own cells."""
    guest = array._turns.guest
    if guest is None or guest.name != "NumPy" or not isinstance(host, np.ndarray):
        return False
    try:
        return bool(np.may_share_memory(host_view(array), host))
    except UnsupportedError:
        return array.size > 0


def opencl_view(array: Array, wait: Callable[[], object]) -> Borrower:
    """A borrower whose address is a `cl_mem`."""
    if array._turns.slot is not array._slot:
        raise UnsupportedError("it is a view")
    if array.layout not in DENSE_LAYOUTS:
        raise UnsupportedError("its layout is not plain linear")
    if _only_shard(array).segment_count != 1:
        raise UnsupportedError("it does not lie in one OpenCL buffer")
    with array._turns.command():
        buffer = create("struct _cl_mem", lib.ashlar_array_get_cl, array._handle, 0, 0)[0]
    way = 1 if DENSE_LAYOUTS[array.layout] == "F" else -1
    pitches = np.cumprod([_dtypes.stored(array.dtype).itemsize, *array.shape[::way][:-1]])[::way]
    borrower = Borrower(array, wait)
    with array._turns.lending("OpenCL", borrower):
        return _show(borrower, array, address_of(buffer), pitches.tolist())


def _exported(array: Array) -> CData:
    return describe("ashlar_external_memory", lib.ashlar_array_export, array._handle, 0, 0)


def _cuda_view(array: Array) -> Borrower:
    _only_shard(array)
    memory = _exported(array)
    pitches = list(memory.pitch_bytes[0 : array.ndim])
    if not memory.strided:
        raise UnsupportedError("it is not linear, or does not lie in one segment")
    if min(pitches) < 0:
        raise UnsupportedError("it has a negative stride, on which PyTorch aborts")
    borrower = Borrower(array, functools.partial(_cuda.synchronize, memory.cuda_device))
    with array._turns.lending("CUDA", borrower):
        return _show(borrower, array, memory.cuda_pointer + memory.first_bytes, pitches)


def dlpack_device(array: Array) -> DeviceId:
    """`Array.__dlpack_device__`."""
    if array.size == 0 or array.pool.kind in _HOST_POOLS:
        return _capsules.HOST
    if array.pool.kind == "exportable":
        return _capsules.CUDA, _exported(array).cuda_device
    return _capsules.OPENCL, array.devices[0]


def _view_on(array: Array, device: DeviceId) -> object:
    if device == _capsules.HOST:
        return host_view(array) if array.size else array.get()
    return _cuda_view(array) if device[0] == _capsules.CUDA else opencl_view(array, no_wait)


def to_dlpack(
    array: Array, max_version: DeviceId | None, device: DeviceId | None, copy: bool | None
) -> object:
    """`Array.__dlpack__`."""
    own = dlpack_device(array)
    device = own if device is None else (int(device[0]), int(device[1]))
    if device not in (own, _capsules.HOST):
        raise BufferError(f"{array!r} is on the DLPack device {own}, not {device}")
    if array.dtype.names:
        raise BufferError("DLPack has no structured elements")
    if copy is False or copy is None and device == own:
        try:
            return _capsules.pack(_view_on(array, device), device, max_version, False)
        except UnsupportedError as error:
            if copy is False:
                raise BufferError(f"{array!r} cannot be shared without a copy: {error}") from None
    if device == _capsules.HOST:
        return _capsules.pack(array.get(), device, max_version, True)
    try:
        plain = _view_on(array.to(layout="linear", devices=array.devices[0]), device)
    except UnsupportedError as error:
        raise BufferError(f"{array!r} cannot be exported: {error}") from None
    return _capsules.pack(plain, device, max_version, True)
