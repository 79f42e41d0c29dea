"""Making arrays. Each function takes the keywords of `Placement`."""

from __future__ import annotations

from typing import Any, Unpack

import numpy as np
from numpy.typing import DTypeLike

from . import _capsules, _dtypes, _wrap
from ._array import Array, ArrayParams, Placement, Shape
from ._errors import ArgumentError, UnsupportedError, check
from ._ffi import ffi, lib
from ._native import create
from ._opencl import from_pyopencl, is_pyopencl
from ._streams import is_sliceable, stream
from ._turns import using


def empty(shape: Shape, dtype: DTypeLike = np.float32, **placement: Unpack[Placement]) -> Array:
    """An array whose cells are undefined until they are written."""
    return ArrayParams(placement).holding(shape, dtype).create()


def _zeroed(array: Array) -> Array:
    check(lib.ashlar_fill(array._handle, ffi.NULL, ffi.NULL))
    return array


def zeros(shape: Shape, dtype: DTypeLike = np.float32, **placement: Unpack[Placement]) -> Array:
    """An array of zeros."""
    return _zeroed(empty(shape, dtype, **placement))


def full(
    shape: Shape, value: Any, dtype: DTypeLike | None = None, **placement: Unpack[Placement]
) -> Array:
    """An array with `value` in every cell. The dtype is by default that value's, else float32."""
    dtype = getattr(value, "dtype", np.float32) if dtype is None else dtype
    array = empty(shape, dtype, **placement)
    array.set(value)
    return array


def empty_like(like: Any, dtype: DTypeLike | None = None, **placement: Unpack[Placement]) -> Array:
    """An array with the shape of `like` and, unless they are given, its dtype and placement."""
    params = ArrayParams(placement, like if isinstance(like, Array) else None)
    model = like if hasattr(like, "shape") and hasattr(like, "dtype") else _dtypes.as_numpy(like)
    return params.holding(model.shape, model.dtype if dtype is None else dtype).create()


def zeros_like(like: Any, dtype: DTypeLike | None = None, **placement: Unpack[Placement]) -> Array:
    """As `empty_like`, with zeros."""
    return _zeroed(empty_like(like, dtype, **placement))


def sparse(dense: Any, background: Any = 0, **placement: Unpack[Placement]) -> Array:
    """A copy that leaves out each brick in which all cells are `background`.

    Its layout is "indexed:8" by default.
    """
    source = asarray(dense, context=placement.get("context"))
    params = ArrayParams({**placement, "context": source.context})
    cell = _dtypes.element(background, source.dtype)
    params.c.background = _dtypes.address(cell)
    with using(source):
        slot = create("ashlar_array", lib.ashlar_array_create_sparse, source._handle, params.c)
    return Array._adopt(slot, source.context, None)


def _is_placed(array: Array, placement: Placement) -> bool:
    """Whether an array already is where `placement` asks."""
    present: dict[str, tuple[Any, ...]] = {
        "layout": (array.layout,),
        "pool": (array.pool, array.pool.kind),
        "context": (array.context,),
    }
    return all(v is None or v in present.get(key, ()) for key, v in placement.items())


def _in_place(source: Any, dtype: _dtypes.DType | None, placement: Placement) -> Array:
    """The array whose storage is that of `source`."""
    if not isinstance(source, Array) and not is_sliceable(source):
        try:
            source = np.asarray(source, copy=False)
        except ValueError:
            raise UnsupportedError(f"a {type(source).__name__} shows no memory") from None
        element = _dtypes.native(source.dtype) if dtype is None else dtype
        if source.shape[source.ndim - element.ndim :] != element.shape:
            raise UnsupportedError(f"its shape does not end in that of {element}")
        return _wrap.host_memory(source, element, placement)
    if is_sliceable(source):
        array = stream(source, dtype, context=placement.get("context"))
        if array.dtype.base == _dtypes.native(source.dtype) and _is_placed(array, placement):
            return array
    raise UnsupportedError("it is not in that place, or not of that dtype")


def from_dlpack(source: Any, *, copy: bool | None = None, **placement: Unpack[Placement]) -> Array:
    """An array of any object with `__dlpack__`, on the same memory where it can be.

    That is so for the host's memory, unless another pool than "host" is named, and for OpenCL's.
    Any other device's is copied through the host.
    """
    if isinstance(source, Array):
        return asarray(source, copy=copy, **placement)
    if not hasattr(source, "__dlpack_device__"):
        raise ArgumentError(f"a {type(source).__name__} does not offer DLPack")
    kind = source.__dlpack_device__()[0]
    if kind == _capsules.OPENCL:
        return asarray(_wrap.opencl_memory(_capsules.unpack(source)), copy=copy, **placement)
    if kind in _capsules.ON_HOST:
        placement["pool"] = placement.get("pool") or "host"
        return asarray(np.from_dlpack(source), copy=copy, **placement)
    if copy is False:
        raise ArgumentError("OpenCL cannot use that device's memory; let Ashlar allocate it")
    return asarray(np.from_dlpack(source, device="cpu"), **placement)


def asarray(
    source: Any,
    dtype: DTypeLike | None = None,
    *,
    copy: bool | None = None,
    **placement: Unpack[Placement],
) -> Array:
    """An array with the cells of `source`, which is anything that NumPy takes, or an `Array`.

    A `dtype` such as `(np.float32, 3)` takes the last axis as the components of vectors.
    `copy=True` always copies, and `copy=False` raises where it would have to. With that or with
    `pool="host"`, a NumPy array becomes the storage itself. So does a PyOpenCL array. The arrays
    of Zarr, h5py and Dask are copied in pieces, or with `copy=False` streamed.
    """
    wanted = None if dtype is None else _dtypes.native(dtype)
    if is_pyopencl(source):
        source = from_pyopencl(source)
    elif hasattr(source, "__dlpack_device__") and not isinstance(source, np.ndarray | Array):
        if source.__dlpack_device__()[0] in _capsules.ON_HOST:
            source = np.from_dlpack(source)
        else:
            source = from_dlpack(source, copy=copy, **placement)
    same = isinstance(source, Array) and (wanted is None or wanted == source.dtype)
    if same and not copy and _is_placed(source, placement):
        return source  # type: ignore[no-any-return]
    pool = placement.get("pool")
    on_host = isinstance(source, np.ndarray) and getattr(pool, "kind", pool) == "host"
    if copy is False or copy is None and on_host:
        try:
            return _in_place(source, wanted, placement)
        except UnsupportedError as error:
            if copy is False:
                raise ArgumentError(f"this array cannot be made without a copy: {error}") from None
    if is_sliceable(source):
        params = ArrayParams(placement)
        streamed = stream(source, wanted, context=params.context)
        array = params.holding(streamed.shape, streamed.dtype).create()
        array.set(streamed)
        return array
    if same:
        return Array.to(source, **placement)
    params = ArrayParams(placement, source if isinstance(source, Array) else None)
    cast = None if wanted is None or isinstance(source, np.ndarray) else wanted.base
    host = _dtypes.as_numpy(source, cast)
    wanted = _dtypes.native(host.dtype) if wanted is None else wanted
    rank = host.ndim - wanted.ndim
    if rank < 0 or host.shape[rank:] != wanted.shape:
        raise ArgumentError(f"the shape {host.shape} does not end in that of {wanted}")
    array = params.holding(host.shape[:rank], wanted).create()
    array.set(host)
    return array
