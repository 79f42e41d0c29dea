"""Arrays and their views."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Never, TypeAlias, TypedDict, Unpack

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _dtypes, _indexing, _lend, _transfer
from ._context import Context, Pool, context_or_default
from ._errors import ArgumentError, check
from ._ffi import ffi, lib
from ._layouts import Layout
from ._native import CData, Owner, c_shape, chars, create, describe, new, text
from ._turns import Turns, using
from ._waiting import command

Shape: TypeAlias = int | Sequence[int]


@dataclass(frozen=True)
class Split:
    """How to spread an array: a device for each shard, by default each of the context's.

    `parts` are the pieces along each axis, and `weights` the devices' shares, which `measure`
    takes from their speed. `halo` leaves room for that many cells round each shard.
    """

    devices: Sequence[int] = ()
    parts: Sequence[int] = ()
    weights: Sequence[float] = ()
    measure: bool = False
    halo: int = 0


class Placement(TypedDict, total=False):
    """Where an array lies: the keywords of every function that makes one.

    `layout` is a spec such as "brick:8". `pool` is a `Pool`, or a kind that `Context.pool` lists.
    `devices` are numbers within the `context`: one, or several to split it over. Messages call it
    by its `name`. A `transient` array has no storage, and only a `chain` can use it.
    """

    layout: str | None
    pool: str | Pool | None
    devices: int | Sequence[int] | Literal["all"] | Split | None
    context: Context | None
    name: str | None
    transient: bool


class ArrayParams:
    """A placement as an `ashlar_array_params` in `c`. What it leaves out is as in `like`."""

    def __init__(self, placement: Placement, like: Array | None = None) -> None:
        if unknown := placement.keys() - Placement.__annotations__.keys():
            raise ArgumentError(f"unexpected keyword {min(unknown)!r}")
        pool = placement.get("pool")
        owner = pool if isinstance(pool, Pool) else like
        context = placement.get("context") or (None if owner is None else owner.context)
        self.context = context_or_default(context)
        self._model = like if like is not None and like.context is self.context else None
        if pool is None:
            pool = "device" if self._model is None else self._model.pool
        self.pool = pool if isinstance(pool, Pool) else self.context.pool(pool)
        spec = placement.get("layout")
        if like is not None and self._model is None and like.ndim == len(like.layout.shape):
            spec = spec or like.layout
        layout, name = chars(spec), chars(placement.get("name"))
        self._kept = [layout, name]
        self.c = new("ashlar_array_params", layout=layout, name=name, pool=self.pool._handle)
        if placement.get("transient"):
            self.c.transient = True
            self.c.pool = self.pool._handle if placement.get("pool") else ffi.NULL
        if (devices := placement.get("devices")) is not None:
            try:
                self._spread(devices)
            except ArgumentError:
                raise
            except (TypeError, OverflowError):
                raise ArgumentError(f"devices cannot be {devices!r}") from None

    def _spread(self, devices: Any) -> None:
        if isinstance(devices, int | np.integer):
            self.c.device = devices
            if devices == 0 and self._model is not None:
                self._spread([0])
        elif isinstance(devices, str) and devices != "all":
            raise ArgumentError(f"devices are numbers within the context, or 'all': {devices!r}")
        else:
            split = devices
            if not isinstance(split, Split):
                split = Split(() if isinstance(devices, str) else devices)
            count = len(split.devices) or len(self.context.devices)
            if len(split.weights) not in (0, count):
                raise ArgumentError(f"{len(split.weights)} weights do not suit {count} devices")
            self._split(
                devices=ffi.new("int[]", list(split.devices) or list(range(count))),
                device_count=count,
                parts=list(split.parts),
                weights=ffi.new("double[]", list(split.weights)) if split.weights else ffi.NULL,
                measure=split.measure,
                halo=split.halo,
            )

    def _split(self, **members: Any) -> None:
        self.c.split = split = new("ashlar_split", **members)
        self._kept += [members, split]

    def holding(self, shape: Shape, dtype: DTypeLike) -> ArrayParams:
        """Sets the shape and the element."""
        self.c.shape = c_shape(shape)[0]
        self.c.type = _dtypes.type_of(_dtypes.native(dtype))
        return self

    def create(self, needs: object = None) -> Array:
        """Makes the array, whose storage `needs` that object."""
        if self._model is None:
            slot = create("ashlar_array", lib.ashlar_array_create, self.context._handle, self.c)
        else:
            slot = create("ashlar_array", lib.ashlar_array_create_like, self._model._handle, self.c)
        return Array._adopt(slot, self.context, needs)


class Array(Owner):
    """Cells on one or more devices, in any layout. `asarray`, `empty` and `zeros` make one.

    Slices are views. One cell, or an array of integers for every axis, reads into NumPy.
    Assignment casts and broadcasts as NumPy's does; between arrays of one shape, dtype and context
    it stays on the devices. For arithmetic, see `query`.
    """

    context: Context
    pool: Pool
    shape: tuple[int, ...]
    dtype: _dtypes.DType
    size: int
    layout: Layout
    _turns: Turns

    def __init__(self, *_: Never, **__: Never) -> None:
        raise ArgumentError("an Array is made by ashlar.asarray, empty, zeros and the like")

    @staticmethod
    def _adopt(slot: CData, context: Context, needs: object, base: Array | None = None) -> Array:
        """Takes over an `ashlar_array **`, maybe a view of `base`. It keeps `needs` alive."""
        array = Array.__new__(Array)
        Owner.__init__(array, slot, lib.ashlar_array_release, (context, needs))
        info = array._describe()
        array.context = context
        array.pool = context._pool_at(info.pool)
        array.shape = tuple(info.shape.extent[0 : info.shape.rank])
        array.dtype = _dtypes.dtype_of(info.type)
        array.size = math.prod(array.shape)
        if base is None:
            array.layout = Layout(text(info.layout), array.shape, array.dtype)
            array._turns = Turns(slot)
        else:
            array.layout, array._turns = base.layout, base._turns
            base._turns.views.add(array)
        return array

    def _describe(self) -> CData:
        return describe("ashlar_array_info", lib.ashlar_array_describe, self._handle)

    @property
    def ndim(self) -> int:
        """The number of axes. A vector's components are not one."""
        return len(self.shape)

    @property
    def nbytes(self) -> int:
        """The bytes that its cells take in NumPy."""
        return self.size * self.dtype.itemsize

    @property
    def storage_bytes(self) -> int:
        """The size of its storage, with padding, halos and tables."""
        return int(self._describe().storage_bytes)

    @property
    def devices(self) -> tuple[int, ...]:
        """The device of each shard of its storage."""
        return tuple(
            describe("ashlar_shard_info", lib.ashlar_array_describe_shard, self._handle, i).device
            for i in range(self._describe().shard_count)
        )

    def __len__(self) -> int:
        return self.shape[0]

    def __bool__(self) -> bool:
        return bool(self._cell())

    def __float__(self) -> float:
        return float(self._cell())

    def __int__(self) -> int:
        return int(self._cell())

    def __eq__(self, other: object) -> Any:
        """Compares cell by cell, in NumPy."""
        return np.asarray(self) == other

    def __ne__(self, other: object) -> Any:
        return np.asarray(self) != other

    __hash__ = Owner.__hash__

    def __contains__(self, value: object) -> bool:
        return value in np.asarray(self)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.get()) if self.ndim == 1 else (self[i] for i in range(len(self)))

    def __repr__(self) -> str:
        dtype = self.dtype.name if self.dtype.kind != "V" else self.dtype
        return (
            f"ashlar.Array(shape={self.shape}, dtype={dtype}, layout={self.layout!r}, "
            f"pool={self.pool.kind!r}, devices={list(self.devices)})"
        )

    def _view(self, **members: Any) -> Array:
        params = new("ashlar_view_params", **members)
        slot = create("ashlar_array", lib.ashlar_array_view, self._handle, params)
        return Array._adopt(slot, self.context, self, base=self)

    def _sliced(self, key: Any) -> tuple[Array, bool]:
        """The view at a basic index, and whether that names one cell."""
        origin, extent, steps, axes = _indexing.view_of(key, self.shape)
        box = ffi.new("ashlar_box *", (origin, extent))
        return self._view(box=box, step=steps, rank=len(axes), axes=axes), not axes

    def __getitem__(self, key: Any) -> Any:
        points = _indexing.points_of(key, self.shape)
        if points is not None:
            with using(self):
                return _transfer.download_points(self, points)[()]
        view, is_cell = self._sliced(key)
        return view._cell() if is_cell else view

    def __setitem__(self, key: Any, value: Any) -> None:
        points = _indexing.points_of(key, self.shape)
        if points is not None:
            value = np.array(value) if isinstance(value, Array) else value
            with using(self):
                _transfer.upload_points(self, points, value)
        else:
            self._sliced(key)[0].set(value)

    def transpose(self, *axes: int | Sequence[int] | None) -> Array:
        """A view with its axes in that order, by default reversed."""
        order = [a for a in np.ravel(np.array(axes)).tolist() if a is not None]
        order = order or list(reversed(range(self.ndim)))
        if len(order) != self.ndim:
            raise ArgumentError(f"{len(order)} axes do not suit an array of {self.ndim}")
        return self._view(rank=self.ndim, axes=[a + self.ndim if a < 0 else a for a in order])

    @property
    def T(self) -> Array:
        """A view with its axes reversed."""
        return self.transpose()

    def _is_like(self, other: Array) -> bool:
        return self.shape == other.shape and _dtypes.type_of(self.dtype) == _dtypes.type_of(
            other.dtype
        )

    def set(self, value: Any) -> None:
        """Sets every cell, as `array[...] = value` does."""
        if isinstance(value, Array) and value.context is self.context and self._is_like(value):
            command(
                lambda: check(lib.ashlar_copy(self._handle, value._handle, ffi.NULL)), self, value
            )
            return
        if isinstance(value, Array) or _lend.aliases(self, value):
            value = np.array(value)
        command(lambda: _transfer.upload(self, value), self)

    def get(self, out: NDArray[Any] | None = None) -> NDArray[Any]:
        """Copies the cells into a new NumPy array, or into `out`."""
        host = np.zeros(self.shape, self.dtype) if out is None else out
        if not isinstance(host, np.ndarray):
            raise ArgumentError(f"out is a NumPy array, not a {type(host).__name__}")
        if _lend.aliases(self, out):
            host[...] = self.get()
            return host
        command(lambda: _transfer.download(self, host), self)
        return host

    def item(self) -> Any:
        """Its only cell, as a Python number; a vector is a list, and a struct a tuple."""
        return self._cell().tolist()

    def _cell(self) -> Any:
        if self.size != 1:
            raise ArgumentError(f"an array of {self.size} cells is not one value")
        return self.get()[(0,) * self.ndim]

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        """The same memory for a `linear` array in a "host" or "shared" pool, else a copy."""
        return _lend.to_numpy(self, dtype, copy)

    def __dlpack_device__(self) -> tuple[int, int]:
        """By its pool: the CPU for "host" and "shared", CUDA for "exportable", else OpenCL."""
        return _lend.dlpack_device(self)

    def __dlpack__(
        self,
        *,
        stream: object = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        """A DLPack capsule. The array's commands are done on return, so any `stream` will do."""
        return _lend.to_dlpack(self, max_version, dl_device, copy)

    def to(self, **placement: Unpack[Placement]) -> Array:
        """A copy, with another `layout`, `pool`, `devices` or `context` where they are given."""
        return self.astype(self.dtype, **placement)

    def astype(self, dtype: DTypeLike, **placement: Unpack[Placement]) -> Array:
        """A copy that NumPy casts, on the host. A query's `select` casts on the device."""
        element = _dtypes.native(dtype)
        if self.dtype.shape and not element.shape:
            element = np.dtype((element, self.dtype.shape))
        made = ArrayParams(placement, self).holding(self.shape, element).create()
        made.set(self)
        return made

    def copy(self) -> Array:
        """A copy in the same layout, pool and devices."""
        return self.to()

    __copy__ = copy

    def __deepcopy__(self, memo: object) -> Array:
        return self.to()
