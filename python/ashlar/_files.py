"""Arrays in `.npy`, raw, NIfTI, NRRD, Zarr, TIFF and HDF5 files.

A path is `FILE`, or `FILE:/PATH` for an array inside an HDF5 file or a Zarr group. An input's
format is told from its contents, and an output's from its ending.
"""

from __future__ import annotations

import contextlib
import os
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias, Unpack

import numpy as np
from numpy.typing import DTypeLike

from . import _dtypes, _native
from ._array import Array, ArrayParams, Placement, Shape
from ._context import Context, byte_count
from ._creation import asarray
from ._errors import ArgumentError, check
from ._ffi import ffi, lib
from ._native import CData, Owner, c_shape, chars, new, text
from ._streams import is_sliceable, on_store, stream
from ._waiting import LongCall, command

Path: TypeAlias = str | os.PathLike[str]
_SPACES = (None, "plain", "RAS")


@dataclass(frozen=True)
class Axis:
    """Where the cells of one axis lie. `direction` counts if the geometry has a space."""

    name: str = ""
    unit: str = ""
    spacing: float = 0
    offset: float = 0
    direction: tuple[float, ...] = (0, 0, 0)


@dataclass(frozen=True)
class Geometry:
    """Where an array lies in the world. Its `space` is None, "plain" or "RAS"."""

    axes: tuple[Axis, ...]
    space: str | None = None
    origin: tuple[float, ...] = (0, 0, 0)


@dataclass(frozen=True)
class FileInfo:
    """What a file holds."""

    format: str
    shape: tuple[int, ...]
    dtype: _dtypes.DType
    geometry: Geometry | None


def _geometry_of(c: CData, rank: int) -> Geometry:
    axes = tuple(
        Axis(text(a.name), text(a.unit), a.spacing, a.offset, tuple(a.direction))
        for a in c.axes[0:rank]
    )
    return Geometry(axes, _SPACES[c.space], tuple(c.origin))


def _c_geometry(geometry: Geometry, rank: int) -> CData:
    if not isinstance(geometry, Geometry):
        raise ArgumentError(f"a geometry is an ashlar.Geometry, not a {type(geometry).__name__}")
    if len(geometry.axes) != rank:
        raise ArgumentError(f"a geometry of {len(geometry.axes)} axes does not suit {rank}")
    try:
        axes = [
            (a.name.encode() + b"\0", a.unit.encode() + b"\0", a.spacing, a.offset, a.direction)
            for a in geometry.axes
        ]
        return ffi.new("ashlar_geometry *", (axes, _SPACES.index(geometry.space), geometry.origin))
    except (IndexError, TypeError, ValueError) as error:
        raise ArgumentError(f"{geometry} is not valid: {error}") from None


def _c_path(path: Path) -> CData:
    if not isinstance(path, str | bytes | os.PathLike):
        raise ArgumentError(f"the first argument is a file's path, not a {type(path).__name__}")
    return chars(os.fsdecode(path))


_log = ffi.callback(
    "void(void *, const char *)", lambda user, message: ffi.from_handle(user).append(text(message))
)


class _Params:
    """An `ashlar_dataset_params` in `c`, and the warnings that its dataset has given."""

    def __init__(
        self, dtype: DTypeLike | None, shape: Shape | None, geometry: Geometry | None = None
    ) -> None:
        self._messages: list[str] = []
        self._kept = [ffi.new_handle(self._messages)]
        self.c = new("ashlar_dataset_params", log=_log, user=self._kept[0])
        if dtype is not None:
            self.c.type = _dtypes.type_of(_dtypes.native(dtype))
        if shape is not None:
            self.c.shape = c_shape(shape)[0]
        if geometry is not None:
            self._kept.append(_c_geometry(geometry, self.c.shape.rank))
            self.c.geometry = self._kept[-1]

    def warn(self) -> None:
        while self._messages:
            warnings.warn(self._messages.pop(0), stacklevel=3)

    def dataset(self, function: Any, path: Path) -> Owner:
        slot = _native.create("ashlar_dataset", function, _c_path(path), self.c)
        return Owner(slot, lib.ashlar_dataset_release, self)


def _info(dataset: Owner) -> CData:
    return _native.describe("ashlar_dataset_info", lib.ashlar_dataset_describe, dataset._handle)


def _input(path: Path, dtype: DTypeLike | None, shape: Shape | None, offset: int = 0) -> Owner:
    params = _Params(dtype, shape)
    params.c.offset_bytes = byte_count(offset)
    dataset = params.dataset(lib.ashlar_dataset_open, path)
    params.warn()
    return dataset


def describe(path: Path) -> FileInfo:
    """What a file holds, from its header alone and with no device."""
    dataset = _input(path, None, None)
    info = _info(dataset)
    rank = info.shape.rank
    geometry = _geometry_of(info.geometry, rank) if info.geometry else None
    shape = tuple(info.shape.extent[0:rank])
    return FileInfo(text(info.format), shape, _dtypes.dtype_of(info.type), geometry)


def load(
    path: Path,
    dtype: DTypeLike | None = None,
    *,
    shape: Shape | None = None,
    offset: int = 0,
    **placement: Unpack[Placement],
) -> Array:
    """Copies a file into a new array.

    `dtype` and `shape` must be its own. A raw file needs both, and may start at a byte `offset`.
    """
    dataset = _input(path, dtype, shape, offset)
    params = ArrayParams(placement)
    context, loaded = params.context, []

    def read() -> None:
        arguments = (dataset._handle, context._handle, params.c)
        slot = _native.create("ashlar_array", lib.ashlar_dataset_load, *arguments)
        loaded.append(Array._adopt(slot, context, None))

    LongCall(context, False).run(read)
    return loaded.pop()


def open(
    path: Path,
    dtype: DTypeLike | None = None,
    *,
    shape: Shape | None = None,
    offset: int = 0,
    context: Context | None = None,
) -> Array:
    """As `load`, but read-only: the cells stay in the file, which may be larger than memory."""
    dataset = _input(path, dtype, shape, offset)
    return on_store(_info(dataset).store, context, dataset, True)


@contextlib.contextmanager
def create(
    path: Path,
    shape: Shape,
    dtype: DTypeLike = np.float32,
    *,
    geometry: Geometry | None = None,
    context: Context | None = None,
) -> Iterator[Array]:
    """An array of zeros in a draft of the file, which appears if the `with` block succeeds."""
    params = _Params(dtype, shape, geometry)
    dataset = params.dataset(lib.ashlar_dataset_create, path)
    array = on_store(_info(dataset).store, context, dataset, False)
    try:
        yield array
        array.context.finish()
        check(lib.ashlar_dataset_commit([dataset._handle], 1))
    except BaseException:
        # The draft goes with its last array, which a traceback may hold until the exit.
        for owner in (*array._turns.views, array, dataset):
            owner._finalizer.atexit = True
        raise
    params.warn()


def save(path: Path, source: Any, *, geometry: Geometry | None = None) -> None:
    """Writes an array, or anything that `asarray` takes, whole or not at all."""
    name = _c_path(path)
    if isinstance(source, Array):
        array = source
    else:
        array = stream(source) if is_sliceable(source) else asarray(source, pool="host")
    params = _Params(array.dtype, array.shape, geometry)
    command(lambda: check(lib.ashlar_dataset_save(array._handle, name, params.c)), array)
    params.warn()
