"""NumPy's dtypes as Ashlar's element types, and back.

A vector is a dtype with one axis, such as `(np.float32, 3)`. As in NumPy, host arrays of it have
that axis as their last.
"""

from __future__ import annotations

import functools
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ._errors import ArgumentError
from ._ffi import ffi, lib
from ._native import CData, chars, create, describe, new, text

DType: TypeAlias = np.dtype[Any]

_NAME = "ashlar_name"
_KINDS = {
    lib.ASHLAR_KIND_SIGNED: "i",
    lib.ASHLAR_KIND_UNSIGNED: "u",
    lib.ASHLAR_KIND_FLOAT: "f",
    lib.ASHLAR_KIND_BOOL: "b",
}


def struct(name: str, dtype: DTypeLike) -> DType:
    """A structured dtype that kernels know by the typedef `name`."""
    described = np.dtype(dtype)
    if described.names is None:
        raise ArgumentError(f"{described} has no fields")
    return np.dtype(described, metadata={_NAME: name})


def native(dtype: DTypeLike) -> DType:
    """The dtype in the host's byte order."""
    try:
        return np.dtype(dtype).newbyteorder("=")
    except (TypeError, ValueError) as error:
        raise ArgumentError(str(error)) from None


def stored(dtype: DType) -> DType:
    """The dtype as it lies in memory, where a 3-vector takes four components."""
    return np.dtype((dtype.base, 4)) if dtype.shape == (3,) else dtype


def _fields(dtype: DType) -> list[tuple[str, DType, int]]:
    fields: Any = dtype.fields
    return [(name, fields[name][0], fields[name][1]) for name in dtype.names or ()]


def _typedefs(dtype: DType) -> tuple[Any, ...]:
    """The names of a struct and of those in it, which the equality of dtypes ignores."""
    inner = (_typedefs(field.base) for _, field, _ in _fields(dtype))
    return (dtype.metadata.get(_NAME) if dtype.metadata else None, *inner)


def type_of(dtype: DType) -> CData:
    """The `ashlar_type` of a dtype in the host's byte order. It is never released."""
    return _type_of(dtype, _typedefs(dtype))


@functools.cache
def _type_of(dtype: DType, typedefs: tuple[Any, ...]) -> CData:
    if dtype.names is not None:
        return _struct_type(dtype, typedefs[0])
    base = dtype.base
    name = "bool" if base.kind == "b" else f"{base.kind}{8 * base.itemsize}"
    handle = lib.ashlar_type_named("x".join([name, *map(str, dtype.shape)]).encode())
    if not handle or base.kind not in "biufc":
        raise ArgumentError(f"no element type matches the dtype {dtype}")
    return handle


def _struct_type(dtype: DType, typedef: str | None) -> CData:
    members = _fields(dtype)
    # The library lists fields by offset, and NumPy assigns them by position.
    if members != sorted(members, key=lambda member: member[2]):
        raise ArgumentError(
            f"the fields {dtype.names} are not in the order of their offsets; "
            "numpy.lib.recfunctions.repack_fields puts them so"
        )
    for name, field, _ in members:
        if field.ndim > lib.ASHLAR_MAX_FIELD_RANK or 0 in field.shape:
            raise ArgumentError(f"the field {name!r} cannot have the shape {field.shape}")
    names = [chars(name) for name, _, _ in members]
    fields = ffi.new(
        "ashlar_field[]",
        [(n, type_of(field.base), at, field.shape) for n, (_, field, at) in zip(names, members)],
    )
    own_name = chars(typedef)
    params = new(
        "ashlar_type_params",
        name=own_name,
        size_bytes=dtype.itemsize,
        fields=fields,
        field_count=len(members),
    )
    return create("const ashlar_type", lib.ashlar_type_create, params)[0]


def dtype_of(handle: CData) -> DType:
    """The dtype of an `ashlar_type`."""
    info = describe("ashlar_type_info", lib.ashlar_type_describe, handle)
    if info.kind == lib.ASHLAR_KIND_COMPLEX:
        return np.dtype(f"c{info.size_bytes}")
    if info.kind != lib.ASHLAR_KIND_STRUCT:
        scalar = np.dtype(f"{_KINDS[info.kind]}{info.component_bytes}")
        return scalar if info.components == 1 else np.dtype((scalar, info.components))
    fields = [info.fields[i] for i in range(info.field_count)]
    members: Any = {
        "names": [text(field.name) for field in fields],
        "formats": [_field_dtype(field) for field in fields],
        "offsets": [field.offset_bytes for field in fields],
        "itemsize": info.size_bytes,
    }
    return struct(text(info.name), members)


def _field_dtype(field: CData) -> DType:
    item = dtype_of(field.type)
    extents = tuple(extent for extent in field.extent if extent)
    return np.dtype((item.base, extents + stored(item).shape)) if extents else item


def as_numpy(value: Any, dtype: DType | None = None) -> NDArray[Any]:
    """`np.asarray`, whose refusals are Ashlar's errors."""
    try:
        return np.asarray(value, dtype)
    except (TypeError, ValueError, OverflowError) as error:
        raise ArgumentError(str(error)) from error


def packed(values: NDArray[Any], shape: tuple[int, ...], dtype: DType) -> NDArray[Any]:
    """A row-major copy of `values`, broadcast to `shape`, with elements as they are in memory."""
    cells = np.zeros(shape, stored(dtype))
    try:
        trimmed(cells, dtype)[...] = values
    except (TypeError, ValueError) as error:
        raise ArgumentError(str(error)) from error
    return cells


def trimmed(cells: NDArray[Any], dtype: DType) -> NDArray[Any]:
    """Elements as they are in memory, less the padding of 3-vectors."""
    return cells[..., :3] if dtype.shape == (3,) else cells


def element(value: Any, dtype: DType) -> NDArray[Any]:
    """One element as it is in memory. A number stands for every component."""
    return packed(as_numpy(value, dtype.base), (), dtype)


def address(cells: NDArray[Any]) -> CData:
    """A pointer to the first cell, which holds as long as `cells` does."""
    return ffi.cast("void *", cells.ctypes.data)
