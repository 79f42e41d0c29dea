"""Making arrays. Each function takes the keywords of `Placement`."""

from __future__ import annotations

from typing import Any, Unpack

import numpy as np
from numpy.typing import DTypeLike

from . import dtypes
from ._ffi import ffi, lib
from .array import Array, ArrayParams, Placement, Shape
from .errors import ArgumentError, check


def empty(shape: Shape, dtype: DTypeLike = np.float32, **placement: Unpack[Placement]) -> Array:
    """An array whose cells are undefined until they are written."""
    return ArrayParams(placement).holding(shape, dtype).create()


def _zeroed(array: Array) -> Array:
    check(lib.ashlar_fill(array.handle, ffi.NULL, ffi.NULL))
    return array


def zeros(shape: Shape, dtype: DTypeLike = np.float32, **placement: Unpack[Placement]) -> Array:
    """An array of zeros."""
    return _zeroed(empty(shape, dtype, **placement))


def full(
    shape: Shape, value: Any, dtype: DTypeLike = np.float32, **placement: Unpack[Placement]
) -> Array:
    """An array with `value` in every cell."""
    array = empty(shape, dtype, **placement)
    array.set(value)
    return array


def empty_like(like: Any, dtype: DTypeLike | None = None, **placement: Unpack[Placement]) -> Array:
    """An array with the shape of `like` and, unless they are given, its dtype and placement."""
    params = ArrayParams(placement, like if isinstance(like, Array) else None)
    model = like if hasattr(like, "shape") and hasattr(like, "dtype") else dtypes.as_numpy(like)
    return params.holding(model.shape, model.dtype if dtype is None else dtype).create()


def zeros_like(like: Any, dtype: DTypeLike | None = None, **placement: Unpack[Placement]) -> Array:
    """As `empty_like`, with zeros."""
    return _zeroed(empty_like(like, dtype, **placement))


def _is_placed(array: Array, placement: Placement) -> bool:
    """Whether an array already is where `placement` asks."""
    present: dict[str, tuple[Any, ...]] = {
        "layout": (array.layout,),
        "pool": (array.pool, array.pool.kind),
        "context": (array.context,),
    }
    return all(v is None or v in present.get(key, ()) for key, v in placement.items())


def asarray(
    source: Any,
    dtype: DTypeLike | None = None,
    *,
    copy: bool | None = None,
    **placement: Unpack[Placement],
) -> Array:
    """An array with the cells of `source`, which is anything that NumPy takes, or an `Array`.

    A `dtype` such as `(np.float32, 3)` takes the last axis as the components of vectors.
    `copy=True` always copies, and `copy=False` raises where it would have to.
    """
    wanted = None if dtype is None else dtypes.native(dtype)
    same = isinstance(source, Array) and (wanted is None or wanted == source.dtype)
    if same and not copy and _is_placed(source, placement):
        return source  # type: ignore[no-any-return]
    if copy is False:
        raise ArgumentError("this array cannot be made without a copy")
    if same:
        return Array.to(source, **placement)
    params = ArrayParams(placement, source if isinstance(source, Array) else None)
    cast = None if wanted is None or isinstance(source, np.ndarray) else wanted.base
    host = dtypes.as_numpy(source, cast)
    wanted = dtypes.native(host.dtype) if wanted is None else wanted
    rank = host.ndim - wanted.ndim
    if rank < 0 or host.shape[rank:] != wanted.shape:
        raise ArgumentError(f"the shape {host.shape} does not end in that of {wanted}")
    array = params.holding(host.shape[:rank], wanted).create()
    array.set(host)
    return array
