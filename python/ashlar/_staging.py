"""Other libraries' arrays as the arguments of one command, on their own memory where it can be."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _dtypes
from ._array import Array
from ._context import Context
from ._creation import asarray
from ._errors import ArgumentError
from ._opencl import from_pyopencl, is_pyopencl


class Argument(NamedTuple):
    """What was given for an array."""

    name: str
    given: Any
    written: bool


def context_of(values: Iterable[Any]) -> Context | None:
    """The context of the first that has one."""
    for value in values:
        array: object = from_pyopencl(value) if is_pyopencl(value) else value
        if isinstance(array, Array):
            return array.context
    return None


class Staging:
    """An `Array` for each argument. Those that are one object get one array."""

    def __init__(self, context: Context, arguments: Iterable[Argument]) -> None:
        self._context = context
        self._copies: list[tuple[NDArray[Any], NDArray[Any]]] = []
        distinct: dict[int, Argument] = {}
        for argument in arguments:
            if argument.written or id(argument.given) not in distinct:
                distinct[id(argument.given)] = argument
        _refuse_overlaps([one for one in distinct.values() if isinstance(one.given, np.ndarray)])
        self._arrays = {key: self._stage(*argument) for key, argument in distinct.items()}

    def __getitem__(self, given: Any) -> Array:
        return given if isinstance(given, Array) else self._arrays[id(given)]

    @property
    def arrays(self) -> list[Array]:
        """All that the command uses."""
        return list(self._arrays.values())

    def _stage(self, name: str, given: Any, written: bool) -> Array:
        if isinstance(given, Array):
            return given
        if given is None or np.isscalar(given):
            raise ArgumentError(f"'{name}' takes an array, not {given!r:.80}")
        if written and isinstance(given, np.ndarray) and not given.flags.writeable:
            raise ArgumentError(f"'{name}' is written, but its NumPy array is read-only")
        try:
            try:
                return asarray(given, copy=False, context=self._context)
            except ArgumentError:
                if written and not isinstance(given, np.ndarray):
                    raise
            return self._copy(given, written)
        except ArgumentError as error:
            raise ArgumentError(f"'{name}'{' is written' * written}: {error}") from None

    def _copy(self, given: Any, written: bool) -> Array:
        if not isinstance(given, np.ndarray):
            return asarray(given, context=self._context)
        cells = np.array(given, _dtypes.native(given.dtype), order="C")
        if written and cells.size:
            self._copies.append((given, cells))
        return asarray(cells, copy=False if cells.size else None, context=self._context)

    def write_back(self) -> None:
        """Brings what the command wrote to copies into the arguments."""
        for given, cells in self._copies:
            given[...] = cells


def _refuse_overlaps(arguments: list[Argument]) -> None:
    for position, one in enumerate(arguments):
        for other in arguments[:position]:
            if (one.written or other.written) and np.shares_memory(one.given, other.given):
                raise ArgumentError(
                    f"'{other.name}' and '{one.name}' share cells, and one is written"
                )
