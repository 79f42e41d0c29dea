"""NumPy's indexes as views and lists of points."""

import operator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import IndexingError


def _expanded(key: Any, rank: int) -> list[Any]:
    """An entry for each axis."""
    entries = list(key) if isinstance(key, tuple) else [key]
    if any(entry is None for entry in entries):
        raise IndexingError("a view cannot have new axes")
    dots = [i for i, entry in enumerate(entries) if entry is Ellipsis]
    given = len(entries) - len(dots)
    if len(dots) > 1:
        raise IndexingError("an index can have only one ellipsis")
    if given > rank:
        raise IndexingError(f"{given} indexes are too many for an array of {rank} axes")
    at = dots[0] if dots else given
    return entries[:at] + [slice(None)] * (rank - given) + entries[at + 1 :]


def _position(entry: Any, axis: int, extent: int) -> int:
    if isinstance(entry, bool) or not hasattr(entry, "__index__") or np.ndim(entry):
        raise IndexingError(
            "an index is integers, slices and an ellipsis, or an array of integers for every axis; "
            "for a mask or a field, index np.asarray(array)"
        )
    position = operator.index(entry)
    if not -extent <= position < extent:
        raise IndexingError(f"index {position} is out of bounds for axis {axis} of {extent} cells")
    return position % extent


def view_of(key: Any, shape: tuple[int, ...]) -> tuple[list[int], list[int], list[int], list[int]]:
    """A basic index as a view's origin, extent, steps and axes. One cell has no axes."""
    origin, extent, steps, axes = [], [], [], []
    for axis, entry in enumerate(_expanded(key, len(shape))):
        if isinstance(entry, slice):
            try:
                taken = range(shape[axis])[entry]
            except (TypeError, ValueError) as error:
                raise IndexingError(str(error)) from None
            axes.append(axis)
        else:
            first = _position(entry, axis, shape[axis])
            taken = range(first, first + 1)
        origin.append(min(taken[0], taken[-1]) if taken else 0)
        extent.append(abs(taken[-1] - taken[0]) + 1 if taken else 0)
        steps.append(taken.step if len(taken) > 1 else 1)
    return origin, extent, steps, axes


def points_of(key: Any, shape: tuple[int, ...]) -> NDArray[np.int64] | None:
    """The cells that an integer array for every axis names, with their coordinates last."""
    entries = key if isinstance(key, tuple) else (key,)
    if len(entries) != len(shape) or not any(isinstance(e, list | np.ndarray) for e in entries):
        return None
    try:
        columns = np.broadcast_arrays(*entries)
    except ValueError as error:
        raise IndexingError(str(error)) from None
    if any(column.dtype.kind not in "iu" and column.size for column in columns):
        return None
    for axis, column in enumerate(columns):
        for end in (column.min(), column.max()) if column.size else ():
            _position(end, axis, shape[axis])
    wrapped = [column.astype(np.int64) % extent for column, extent in zip(columns, shape)]
    return np.ascontiguousarray(np.stack(wrapped, axis=-1))
