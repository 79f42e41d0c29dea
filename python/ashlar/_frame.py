"""A launch's keywords as C structs, which are kept for the next launch with those keywords."""

from __future__ import annotations

import operator
import sys
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from . import _dtypes, _indexing
from ._array import Array
from ._binding import Binding, Use, overridden, template
from ._errors import ArgumentError
from ._ffi import ffi, lib
from ._native import CData, chars, new
from ._staging import Argument, Staging

if TYPE_CHECKING:
    from ._kernel import Kernel

Keywords: TypeAlias = Mapping[str, Any]

_REALS = (float, np.float32)
_INTEGERS = (int, np.signedinteger)
_F64 = lib.ashlar_type_named(b"f64")
_I64 = lib.ashlar_type_named(b"i64")


class NeedsStaging(Exception):
    """An array argument is not an `Array` of the kernel's context, or is shared with a guest."""


class _Slot:
    """One argument, which `set` writes to its place among the frame's."""

    def __init__(self, kernel: Kernel, name: str, arg: CData) -> None:
        self.name = name
        self.arg = arg
        self.c_name = chars(name)
        self.kept: object = None
        arg[0] = new("ashlar_arg", name=self.c_name)[0]

    def set(self, value: Any, staging: Staging | None) -> int:
        """Gives the argument's cells, if it is an array."""
        raise NotImplementedError


class _ArraySlot(_Slot):
    def __init__(self, kernel: Kernel, name: str, arg: CData) -> None:
        super().__init__(kernel, name, arg)
        self.stated: Use = kernel._stated.get(name, {})
        self.context = kernel.context
        self.driven = kernel._driving_array is not None
        self.use: Use | None = None
        self.constant: tuple[Any, Any, CData] = None, None, ffi.NULL
        self.shown = kernel.parameters[name].access

    def split(self, value: Any) -> tuple[Any, Use]:
        if type(value) is not Binding:
            return value, self.stated
        return value._array, overridden(self.stated, value._use) if self.stated else value._use

    def set(self, value: Any, staging: Staging | None) -> int:
        array, use = self.split(value) if type(value) is Binding else (value, self.stated)
        if staging:
            array = staging[array]
        elif type(array) is not Array or array.context is not self.context or array._turns.guest:
            raise NeedsStaging
        if use is not self.use:
            self._set_use(use)
        if "constant" in use:
            self._set_constant(use["constant"], array.dtype)
        self.arg.array = array._slot[0]
        return array.size

    def _set_use(self, use: Use) -> None:
        form = template(use, self.driven)
        if form is not self.kept:
            self.arg[0] = form[0]
            self.arg.name = self.c_name
            self.kept = form
        self.arg.value = ffi.NULL
        self.use = use

    def _set_constant(self, value: Any, dtype: _dtypes.DType) -> None:
        last_value, last_dtype, _ = self.constant
        if value is not last_value or dtype != last_dtype or type(value) not in (int, float):
            cell = _dtypes.element(value, dtype)
            self.constant = value, dtype, ffi.from_buffer(cell.tobytes())
        self.arg.value = self.constant[2]


class _ValueSlot(_Slot):
    def __init__(self, kernel: Kernel, name: str, arg: CData) -> None:
        super().__init__(kernel, name, arg)
        self.real = ffi.new("double *")
        self.integer = ffi.new("int64_t *")
        arg.infer = True
        arg.compiled = name in kernel._compiled

    def set(self, value: Any, staging: Staging | None) -> int:
        if isinstance(value, _REALS):
            cell, element = self.real, _F64
        elif isinstance(value, _INTEGERS) and -(2**63) <= value < 2**63:
            cell, element = self.integer, _I64
        elif isinstance(value, int) and 2**64 <= abs(value) <= sys.float_info.max:
            return self.set(float(value), staging)
        else:
            self.kept = set_value(self.arg, self.name, value)
            return 0
        cell[0] = value
        if cell is not self.kept:
            self.arg.type, self.arg.value, self.kept = element, cell, cell
        return 0


def set_value(arg: CData, name: str, value: Any) -> object:
    """Sets a number, vector or struct, of NumPy's type for it. Gives what `arg` then points to."""
    if isinstance(value, Array | Binding):
        raise ArgumentError(f"'{name}' takes a value, not an array")
    try:
        given = _dtypes.as_numpy(value)
        dtype = _dtypes.native((given.dtype, given.shape) if given.ndim else given.dtype)
        arg.type = _dtypes.type_of(dtype)
    except ArgumentError:
        raise ArgumentError(
            f"'{name}' takes a number of up to 64 bits, a vector or a struct, not {value!r:.80}"
        ) from None
    cell = _dtypes.packed(given, (), dtype)
    arg.value = _dtypes.address(cell)
    return cell


class _LocalSlot(_Slot):
    def set(self, value: Any, staging: Staging | None) -> int:
        if not isinstance(value, int | np.integer) or not 0 < value < 2**32:
            raise ArgumentError(f"'{self.name}' takes its bytes of local memory, not {value!r:.80}")
        self.arg.local_bytes = value
        return 0


class _BufferSlot(_Slot):
    def set(self, value: Any, staging: Staging | None) -> int:
        if not hasattr(value, "int_ptr") or not hasattr(value, "get_host_array"):
            raise ArgumentError(
                f"'{self.name}' takes a PyOpenCL buffer; declare an array as {self.name}_PARAM"
            )
        self.arg.cl_buffer = ffi.cast("struct _cl_mem *", value.int_ptr)
        return 0


_SLOTS = {"array": _ArraySlot, "value": _ValueSlot, "local": _LocalSlot, "buffer": _BufferSlot}


def _sizes(sizes: Any) -> list[int]:
    return [operator.index(size) for size in np.atleast_1d(sizes)]


def _is_fixed(value: Any) -> bool:
    return all(map(_is_fixed, value)) if type(value) is tuple else type(value) in (bool, int, str)


def _swaps(swap: Any) -> str:
    """Such as "src:dst", from that or from pairs of names."""
    if isinstance(swap, str):
        return swap
    pairs = [swap] if swap and isinstance(swap[0], str) else swap
    return ",".join(f"{first}:{second}" for first, second in pairs)


# For each option that is one member of ashlar_launch_params or its traversal: its name and value.
_MEMBERS: dict[str, tuple[str, Callable[[Any], Any]]] = {
    "cells": ("cells", _sizes),
    "checked": ("checked", bool),
    "counter": ("counter", chars),
    "depth": ("depth", operator.index),
    "global_offset": ("offset", _sizes),
    "global_size": ("global", _sizes),
    "group": ("group", _sizes),
    "local_size": ("local", _sizes),
    "shard": ("shard", lambda shard: ffi.new("int *", shard)),
    "steps": ("steps", operator.index),
    "swap": ("swap", lambda swap: chars(_swaps(swap))),
    "tuned": ("tuned", bool),
}


_OPTIONS = {*_MEMBERS, "box", "progress", "wait"}


class Frame:
    """The `params` of launches with the same keywords. It keeps no array alive."""

    def __init__(self, kernel: Kernel, keywords: Keywords) -> None:
        known = kernel.parameters
        self._driver = kernel._driving_array
        self._option_names = [name for name in keywords if name not in known and name in _OPTIONS]
        self._member_names = [n for n in self._option_names if n not in ("progress", "wait")]
        names = [name for name in keywords if name not in self._option_names]
        self._args = ffi.new("ashlar_arg[]", len(names))
        # The library has the last word on a name that the text does not show.
        self._slots = [
            _SLOTS[known[name].kind if name in known else "value"](kernel, name, self._args + i)
            for i, name in enumerate(names)
        ]
        for name in set(names) - known.keys():
            if type(keywords[name]) is Binding or getattr(keywords[name], "ndim", 0) > 0:
                raise ArgumentError(f"{kernel!r} has no parameter '{name}'")
        self.params = new("ashlar_launch_params", args=self._args, arg_count=len(names))
        self.is_plain = len(self._member_names) == len(self._option_names)
        self._options: dict[str, Any] = {}
        self._steps = 1
        self.quick_cells = -1

    def option(self, keywords: Keywords, name: str) -> Any:
        """What was given for an option, or None."""
        return keywords[name] if name in self._option_names else None

    def arrays(self, keywords: Keywords) -> Iterator[Argument]:
        """The array arguments."""
        swap = self._member("swap", self.option(keywords, "swap") or "")
        swapped = ffi.string(swap).decode().replace(",", ":").replace(" ", "").split(":")
        for slot in self._slots:
            if isinstance(slot, _ArraySlot):
                array, use = slot.split(keywords[slot.name])
                access = use.get("access", "update" if "combine" in use else slot.shown)
                yield Argument(slot.name, array, access != "read" or slot.name in swapped)

    def fill(self, keywords: Keywords, staging: Staging | None = None) -> int:
        """Sets `params`, and gives a measure of the work: cells times steps."""
        cells = 1
        for slot in self._slots:
            cells += slot.set(keywords[slot.name], staging)
        for name in self._member_names:
            if keywords[name] is not self._options.get(name):
                self._set_options(keywords, staging)
                break
        return cells * self._steps

    @staticmethod
    def _member(name: str, value: Any) -> Any:
        try:
            return _MEMBERS[name][1](value)
        except (TypeError, ValueError, OverflowError) as error:
            raise ArgumentError(f"{name} cannot be {value!r:.80}: {error}") from None

    def _set_options(self, keywords: Keywords, staging: Staging | None) -> None:
        options = {k: keywords[k] for k in self._member_names if keywords[k] is not None}
        members = {_MEMBERS[k][0]: self._member(k, v) for k, v in options.items() if k in _MEMBERS}
        if members.get("steps", 1) < 1:
            raise ArgumentError(f"steps must be at least 1, not {members['steps']}")
        if "global" in members:
            members["dimensions"] = len(members["global"])
        if "group" in options or "cells" in options:
            members["traversal"] = [members.pop("group", ()), members.pop("cells", ())]
        if "box" in options:
            members["box"] = self._box(options["box"], keywords, staging)
        self._members = members
        self._steps = members.get("steps", 1)
        # Only an object that cannot change means the same the next time.
        self._options = {k: v if _is_fixed(v) and k != "box" else [] for k, v in options.items()}
        self.params = new(
            "ashlar_launch_params", args=self._args, arg_count=len(self._slots), **members
        )

    def _box(self, key: Any, keywords: Keywords, staging: Staging | None) -> CData:
        given = keywords.get(self._driver or "")
        if given is None:
            raise ArgumentError("a box needs the array of a _FOREACH")
        array = given._array if isinstance(given, Binding) else given
        origin, extent, steps, _ = _indexing.view_of(
            key, (staging[array] if staging else array).shape
        )
        if any(step != 1 for step in steps):
            raise ArgumentError("a box has no steps")
        return ffi.new("ashlar_box *", (origin, extent))
