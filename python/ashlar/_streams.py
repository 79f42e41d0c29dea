"""Arrays whose cells stay in a Python object that can be sliced."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _dtypes
from ._array import Array, ArrayParams
from ._context import Context, byte_count
from ._errors import ArgumentError, check
from ._ffi import ffi, lib
from ._native import CData, Owner, c_shape, create, new
from ._turns import Guest


def is_sliceable(source: object) -> bool:
    """Whether it has a shape, a NumPy dtype and slicing, and is not in NumPy's own memory."""
    return (
        not isinstance(source, np.ndarray | np.generic | Array)
        and isinstance(getattr(source, "dtype", None), np.dtype)
        and bool(getattr(source, "shape", None))
        and hasattr(source, "__getitem__")
    )


class _Source(Guest):
    """The object behind a store. It has every written cell when a command returns."""

    def __init__(self, source: Any, dtype: _dtypes.DType, rank: int, casts: bool) -> None:
        super().__init__("a sliced object")
        self.source = source
        self.dtype = dtype
        self.rank = rank
        self.casts = casts
        self.store: CData = ffi.NULL
        self.failure: BaseException | None = None

    def stays(self) -> bool:
        return True

    def give_back(self, handle: CData) -> None:
        pass

    def receive(self, handle: CData) -> None:
        status = lib.ashlar_store_flush(self.store)
        failure, self.failure = self.failure, None
        if failure is not None:
            raise failure
        check(status)

    def _chunk(self, box: CData, cells: CData) -> tuple[tuple[slice, ...], NDArray[Any]]:
        origin, extent = box.origin[0 : self.rank], tuple(box.extent[0 : self.rank])
        stored = _dtypes.stored(self.dtype)
        memory = ffi.buffer(cells, int(np.prod(extent)) * stored.itemsize)
        chunk = np.ndarray(extent + stored.shape, stored.base, memory)
        key = tuple(slice(first, first + count) for first, count in zip(origin, extent))
        return key, _dtypes.trimmed(chunk, self.dtype)

    def _slice(self, key: tuple[slice, ...], shape: tuple[int, ...]) -> NDArray[Any]:
        given = np.asarray(self.source[key])
        kind = type(self.source).__name__
        if given.shape != shape:
            raise ArgumentError(
                f"as a NumPy array, a slice of the {kind} has the shape {given.shape}, not {shape}"
            )
        # nibabel's proxy has the dtype that is stored, and gives scaled values.
        if not self.casts and not np.can_cast(given.dtype, self.dtype):
            raise ArgumentError(
                f"the {kind} has the dtype {self.dtype}, but its slices have {given.dtype}; "
                "give a dtype to ashlar.asarray or ashlar.stream"
            )
        return given

    def move(self, box: CData, cells: CData, writes: bool) -> int:
        try:
            # The library reuses its memory, so neither the object nor a traceback may see it.
            key = self._chunk(box, cells)[0]
            if writes:
                self.source[key] = self._chunk(box, cells)[1].copy()
            else:
                given = self._slice(key, self._chunk(box, cells)[1].shape)
                self._chunk(box, cells)[1][...] = given
        except BaseException as failure:  # noqa: BLE001 (it is raised again outside C)
            self.failure = self.failure or failure
            return int(lib.ashlar_fail(lib.ASHLAR_ERROR_FILE, b"a streamed object has failed"))
        return 0


_MOVE = "ashlar_status(void *, const ashlar_box *, void *)"
_read = ffi.callback(_MOVE, lambda user, *chunk: ffi.from_handle(user).move(*chunk, False), 7)
_write = ffi.callback(_MOVE, lambda user, *chunk: ffi.from_handle(user).move(*chunk, True), 7)


def _own_chunks(source: object) -> Sequence[int]:
    """Zarr's shards, Dask's largest chunk, or the chunks of Zarr and h5py."""
    for name in ("shards", "chunksize", "chunks"):
        chunks = getattr(source, name, None)
        if isinstance(chunks, tuple) and all(isinstance(n, int | np.integer) for n in chunks):
            return chunks
    return ()


def on_store(store: CData, context: Context | None, needs: object, read_only: bool) -> Array:
    """The array whose cells are in an `ashlar_store`."""
    params = ArrayParams({"context": context})
    params.c.store, params.c.pool, params.c.read_only = store, ffi.NULL, read_only
    return params.create(needs)


def stream(
    source: Any,
    dtype: DTypeLike | None = None,
    *,
    chunks: Sequence[int] | None = None,
    cache: int | None = None,
    context: Context | None = None,
) -> Array:
    """An array that reads and writes `source` by slices, so that it may be larger than memory.

    `source` has `shape`, `dtype` and slicing, as the arrays of Zarr, h5py and Dask do. It is sliced
    in `chunks`, by default its own, from any thread but by one at a time. What it raises comes out
    of the command that used it. A command keeps up to `cache` bytes of chunks, by default 64 MiB.
    """
    if not all(hasattr(source, name) for name in ("shape", "dtype", "__getitem__")):
        raise ArgumentError(f"a {type(source).__name__} lacks a shape, a dtype or slicing")
    if isinstance(source, Array):
        raise ArgumentError("it is an ashlar.Array already; use it as it is")
    element = _dtypes.native(source.dtype if dtype is None else dtype)
    rank = len(source.shape) - element.ndim
    if rank < 1 or tuple(source.shape[rank:]) != element.shape:
        raise ArgumentError(f"the shape {source.shape} is no array of {element}")
    if chunks is not None and len(chunks) != rank:
        raise ArgumentError(f"the chunks {chunks} do not suit {rank} axes")
    guest = _Source(source, element, rank, casts=dtype is not None)
    user = ffi.new_handle(guest)
    writable = hasattr(source, "__setitem__")
    params = new(
        "ashlar_store_params",
        type=_dtypes.type_of(element),
        shape=c_shape(source.shape[:rank])[0],
        chunk=list(_own_chunks(source) if chunks is None else chunks)[:rank],
        read=_read,
        write=_write if writable else ffi.NULL,
        user=user,
        cache_bytes=byte_count(cache),
    )
    store = Owner(
        create("ashlar_store", lib.ashlar_store_create, params), lib.ashlar_store_release, user
    )
    guest.store = store._handle
    array = on_store(store._handle, context, store, not writable)
    array._turns.guest = guest
    return array
