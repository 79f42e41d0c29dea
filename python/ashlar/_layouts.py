"""Layouts: where each cell lies in storage. Nothing here needs a device."""

from __future__ import annotations

import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike

from . import _dtypes, _indexing
from ._errors import IndexingError, check
from ._ffi import ffi, lib
from ._native import CData, c_shape, chars, create, new


def picture(draw: Callable[..., int], *arguments: Any) -> str:
    """The SVG that one of the functions of `pictures.h` draws."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "picture.svg")
        check(draw(*arguments, bytes(path)))
        return path.read_text(encoding="utf-8")


class Layout(str):
    """A spec such as "brick:8", which also knows a shape. In a notebook it draws itself."""

    shape: tuple[int, ...]
    dtype: _dtypes.DType

    def __new__(cls, spec: str, shape: Sequence[int], dtype: DTypeLike = np.float32) -> Self:
        layout = super().__new__(cls, spec)
        layout.shape, layout.dtype = tuple(shape), _dtypes.native(dtype)
        return layout

    def __reduce__(self) -> tuple[Any, ...]:
        return Layout, (str(self), self.shape, self.dtype)

    def _planned(self) -> CData:
        spec = chars(self)
        element = _dtypes.type_of(self.dtype)
        params = new("ashlar_layout_params", spec=spec, type=element, shape=c_shape(self.shape)[0])
        slot = create("ashlar_layout", lib.ashlar_layout_create, params)
        return ffi.gc(slot[0], lib.ashlar_layout_release)

    @property
    def cells(self) -> int:
        """The elements of storage, padding included."""
        planned = self._planned()
        return int(lib.ashlar_layout_get_plan(planned).cells)

    def place(self, *cell: int) -> int:
        """The storage index of a cell."""
        origin, _, _, axes = _indexing.view_of(cell, self.shape)
        if axes:
            raise IndexingError(f"a cell has {len(self.shape)} coordinates")
        return int(lib.ashlar_layout_index(self._planned(), origin))

    def _repr_svg_(self) -> str | None:
        if 0 in self.shape:
            return None
        return picture(lib.picture_of_layout, self._planned(), chars(self))
