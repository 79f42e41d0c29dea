"""Moving cells between arrays and NumPy's memory, whatever its strides and byte order."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _dtypes
from ._errors import ArgumentError, check
from ._ffi import ffi, lib
from ._native import CData, new

if TYPE_CHECKING:
    from ._array import Array

# Host memory that the library cannot address as it lies is converted this much at a time.
SLAB_BYTES = 64 << 20


def addressable(host: NDArray[Any], dtype: _dtypes.DType) -> bool:
    """Whether `host` holds distinct elements of `dtype`, as they are in memory."""
    if host.dtype != dtype.base or not host.flags.aligned or dtype.shape == (3,):
        return False
    if dtype.shape and host.strides[-1] != host.itemsize:
        return False
    rank = host.ndim - dtype.ndim
    span = dtype.itemsize
    for pitch, extent in sorted(zip(map(abs, host.strides[:rank]), host.shape)):
        if extent > 1 and pitch < span:
            return False
        span += pitch * (extent - 1)
    return True


def _pitches(host: NDArray[Any], rank: int) -> CData:
    return new("ashlar_transfer_params", pitch_bytes=host.strides[:rank])


def _slabs(array: Array) -> Iterator[tuple[slice, tuple[int, ...], CData]]:
    """Runs of the first axis, each with its shape and its transfer's parameters."""
    rest = array.shape[1:]
    rows = max(1, SLAB_BYTES // (math.prod(rest) * array.dtype.itemsize))
    for first in range(0, len(array), rows):
        shape = (min(rows, len(array) - first), *rest)
        box = ffi.new("ashlar_box *", ([first], shape))
        yield slice(first, first + rows), shape, new("ashlar_transfer_params", box=box)


def upload(array: Array, value: Any) -> None:
    """Sets every cell from `value`, which is cast and broadcast as by NumPy's assignment."""
    dtype = array.dtype
    given = value if isinstance(value, np.ndarray) else _dtypes.as_numpy(value, dtype.base)
    shape = array.shape + dtype.shape
    while given.ndim > len(shape) and given.shape[0] == 1:
        given = np.asarray(given)[0, ...]
    try:
        host = np.broadcast_to(given, shape)
    except ValueError:
        raise ArgumentError(f"cannot broadcast the shape {given.shape} to {shape}") from None
    if array.size == 0:
        return
    if not any(host.strides[: array.ndim]):
        cell = _dtypes.packed(host[(0,) * array.ndim], (), dtype)
        check(lib.ashlar_fill(array._handle, _dtypes.address(cell), ffi.NULL))
    elif addressable(host, dtype):
        params = _pitches(host, array.ndim)
        check(lib.ashlar_upload(array._handle, _dtypes.address(host), params, ffi.NULL))
    else:
        for rows, extents, params in _slabs(array):
            cells = _dtypes.packed(host[rows], extents, dtype)
            check(lib.ashlar_upload(array._handle, _dtypes.address(cells), params, ffi.NULL))


def download(array: Array, host: NDArray[Any]) -> None:
    """Copies every cell into `host`, casting as NumPy's assignment does."""
    dtype = array.dtype
    if host.shape != array.shape + dtype.shape:
        raise ArgumentError(f"the shape {host.shape} is not {array.shape + dtype.shape}")
    if not host.flags.writeable:
        raise ArgumentError("the NumPy array to be written is read-only")
    if array.size == 0:
        return
    if addressable(host, dtype):
        params = _pitches(host, array.ndim)
        check(lib.ashlar_download(array._handle, _dtypes.address(host), params, ffi.NULL))
        return
    for rows, extents, params in _slabs(array):
        cells = np.empty(extents, _dtypes.stored(dtype))
        check(lib.ashlar_download(array._handle, _dtypes.address(cells), params, ffi.NULL))
        host[rows] = _dtypes.trimmed(cells, dtype)


def _move_points(move: Any, array: Array, cells: NDArray[Any], points: NDArray[np.int64]) -> None:
    count = points.size // array.ndim
    check(move(array._handle, _dtypes.address(cells), _dtypes.address(points), count, ffi.NULL))


def upload_points(array: Array, points: NDArray[np.int64], value: Any) -> None:
    """Sets the cells whose coordinates are along the last axis of `points`."""
    cells = _dtypes.packed(
        _dtypes.as_numpy(value, array.dtype.base), points.shape[:-1], array.dtype
    )
    _move_points(lib.ashlar_upload_points, array, cells, points)


def download_points(array: Array, points: NDArray[np.int64]) -> NDArray[Any]:
    """Reads such cells."""
    cells = np.zeros(points.shape[:-1], _dtypes.stored(array.dtype))
    _move_points(lib.ashlar_download_points, array, cells, points)
    return _dtypes.trimmed(cells, array.dtype)
