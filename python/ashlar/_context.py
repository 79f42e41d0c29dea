"""Devices, contexts and pools, with their budgets and statistics."""

from __future__ import annotations

import contextlib
import sys
import threading
import weakref
from collections.abc import Sequence
from dataclasses import dataclass, fields
from numbers import Real
from typing import Any, TypeVar

from ._errors import ArgumentError, check
from ._ffi import ffi, lib
from ._native import CData, Owner, address_of, chars, create, describe, new, take_text, text

_Record = TypeVar("_Record", "Device", "DeviceStats", "PoolStats")


@dataclass(frozen=True)
class Device:
    """A device and its limits. Its `kind` is "cpu", "gpu" or "other"."""

    name: str
    platform: str
    driver: str
    version: str
    kind: str
    compute_units: int
    memory_bytes: int
    max_alloc_bytes: int
    local_bytes: int
    max_group_items: int
    unified: bool
    has_f64: bool


@dataclass(frozen=True)
class DeviceStats:
    """What a context has done on one device."""

    budget_bytes: int
    reserved_bytes: int
    peak_bytes: int
    uploaded_bytes: int
    downloaded_bytes: int
    programs_built: int
    programs_loaded: int
    tiles: int


@dataclass(frozen=True)
class PoolStats:
    """A pool's counters, over all devices."""

    budget_bytes: int
    live_blocks: int
    live_bytes: int
    pending_bytes: int
    reserved_bytes: int
    peak_bytes: int
    largest_free_bytes: int
    uploaded_bytes: int
    downloaded_bytes: int
    compacted_bytes: int


def _record(record: type[_Record], info: CData, **given: Any) -> _Record:
    values = {field.name: getattr(info, field.name) for field in fields(record)} | given
    values |= {name: text(value) for name, value in values.items() if isinstance(value, ffi.CData)}
    return record(**values)


def _devices(context: CData) -> tuple[Device, ...]:
    count = ffi.new("int *")
    check(lib.ashlar_device_count(context, count))
    infos = [
        describe("ashlar_device_info", lib.ashlar_device_describe, context, device)
        for device in range(count[0])
    ]
    return tuple(_record(Device, info, kind=("other", "cpu", "gpu")[info.kind]) for info in infos)


def devices() -> tuple[Device, ...]:
    """The machine's devices."""
    return _devices(ffi.NULL)


def byte_count(count: int | None) -> int:
    """A size as C takes it, where None is 0."""
    if count is not None and not (isinstance(count, Real) and 0 <= count < 2**64):
        raise ArgumentError(f"{count!r} is no number of bytes")
    return int(count or 0)


class Context(Owner):
    """Devices, and all that is made on them. It lasts as long as any of that does.

    `devices` is "gpu", "cpu", an index or part of a name, several with commas between, or "all";
    by default `ASHLAR_DEVICE`, else the best. Several may also be a list. `budget` caps each
    device's memory and `max_alloc` one buffer, in bytes. `checked` checks every kernel's accesses.
    """

    def __init__(
        self,
        devices: str | int | Sequence[str | int] | None = None,
        *,
        budget: int | None = None,
        max_alloc: int | None = None,
        checked: bool = False,
        _cl_context: int = 0,
        _cl_queue: int = 0,
    ) -> None:
        listed = devices if isinstance(devices, list | tuple | range) else [devices]
        if any(isinstance(one, Device) for one in listed):
            raise ArgumentError("name a device by its position in ashlar.devices(), or by its name")
        selector = chars(None if devices is None else ",".join(map(str, listed)))
        params = new(
            "ashlar_context_params",
            devices=selector,
            budget_bytes=byte_count(budget),
            max_alloc_bytes=byte_count(max_alloc),
            checked=checked,
            cl_context=ffi.cast("struct _cl_context *", _cl_context),
            cl_queue=ffi.cast("struct _cl_command_queue *", _cl_queue),
        )
        # PyOpenCL's wheel has a loader of its own. A driver of ICD 2.0, such as PoCL 7, lets that
        # use only the objects that are made after it has started.
        self._precedes_pyopencl = "pyopencl" not in sys.modules
        if pyopencl := sys.modules.get("pyopencl"):
            with contextlib.suppress(pyopencl.Error):
                pyopencl.get_platforms()
        slot = create("ashlar_context", lib.ashlar_context_create, params)
        super().__init__(slot, lib.ashlar_context_release)
        self.devices = _devices(self._handle)
        self._pools: weakref.WeakValueDictionary[CData, Pool] = weakref.WeakValueDictionary()
        for device in range(len(self.devices)):
            info = describe("ashlar_device_info", lib.ashlar_device_describe, self._handle, device)
            _contexts[address_of(info.cl_context)] = self

    def __repr__(self) -> str:
        return f"<ashlar.Context on {', '.join(device.name for device in self.devices)}>"

    def pool(self, kind: str = "device") -> Pool:
        """The context's own pool: "device", "host", "shared", "subbuffer" or "exportable"."""
        slot = create("ashlar_pool", lib.ashlar_pool_named, self._handle, chars(kind))
        return self._pools.get(slot[0]) or Pool.__new__(Pool)._adopt(slot, self, kind)

    def _pool_at(self, handle: CData) -> Pool:
        """An array's pool. One that no Python object named is the library's choice."""
        known = self._pools.get(handle)
        return known or next(p for p in map(self.pool, ("device", "host")) if p._handle == handle)

    def stats(self, device: int = 0) -> DeviceStats:
        """A device's counters."""
        info = describe("ashlar_device_stats", lib.ashlar_device_get_stats, self._handle, device)
        return _record(DeviceStats, info)

    def set_budget(self, budget: int | None, device: int | None = None) -> None:
        """Caps the bytes that pools reserve on a device, or on each. None lifts the cap."""
        for index in range(len(self.devices)) if device is None else [device]:
            check(lib.ashlar_device_set_budget(self._handle, index, byte_count(budget)))

    def finish(self) -> None:
        """Waits for every command, and raises the first failure that is not yet reported."""
        check(lib.ashlar_finish(self._handle, ffi.NULL))


class Pool(Owner):
    """Memory for arrays, of a kind that `Context.pool` lists, with a `budget` of its own.

    A `pinned` "host" pool moves at the link's speed.
    """

    kind: str
    context: Context

    def __init__(
        self,
        kind: str = "device",
        *,
        budget: int | None = None,
        pinned: bool = False,
        context: Context | None = None,
    ) -> None:
        context = context_or_default(context)
        name = chars(kind)
        params = new(
            "ashlar_pool_params", kind=name, budget_bytes=byte_count(budget), pinned=pinned
        )
        slot = create("ashlar_pool", lib.ashlar_pool_create, context._handle, params)
        self._adopt(slot, context, kind)

    def _adopt(self, slot: CData, context: Context, kind: str) -> Pool:
        super().__init__(slot, lib.ashlar_pool_release, context)
        self.kind = kind
        self.context = context
        context._pools[self._handle] = self
        return self

    def __repr__(self) -> str:
        return f"<ashlar.Pool {self.kind!r}>"

    def stats(self) -> PoolStats:
        """Its counters."""
        info = describe("ashlar_pool_stats", lib.ashlar_pool_get_stats, self._handle)
        return _record(PoolStats, info)

    def set_budget(self, budget: int | None) -> None:
        """Caps the bytes that it reserves from now on. None lifts the cap."""
        check(lib.ashlar_pool_set_budget(self._handle, byte_count(budget)))

    def trim(self) -> None:
        """Gives unused memory back to the driver."""
        check(lib.ashlar_pool_trim(self._handle))

    def dump(self) -> str:
        """Its memory map, as lines of text."""
        return take_text(lib.ashlar_pool_dump, self._handle)


_contexts: weakref.WeakValueDictionary[int, Context] = weakref.WeakValueDictionary()


def context_in(cl_context: int) -> Context | None:
    """The latest context to be made in the `cl_context` at that address, if it is still there."""
    return _contexts.get(cl_context)


_default: Context | None = None
_default_lock = threading.Lock()


def default_context() -> Context:
    """The context of calls that name none. It is made when first needed."""
    global _default
    with _default_lock:
        _default = _default or Context()
        return _default


def context_or_default(context: object) -> Context:
    """What a `context` keyword means."""
    if context is not None and not isinstance(context, Context):
        raise ArgumentError(f"a context is an ashlar.Context, not {context!r:.80}")
    return context or default_context()


def set_default_context(context: Context | None) -> None:
    """Sets the context of later calls that name none, in every thread."""
    global _default
    _default = None if context is None else context_or_default(context)
