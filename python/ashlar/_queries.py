"""Queries: expressions in OpenCL C over the elements of arrays, with no kernel to write."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple
from numpy.typing import DTypeLike, NDArray

from . import _dtypes
from ._array import Array
from ._context import default_context
from ._errors import ArgumentError
from ._ffi import ffi, lib
from ._frame import set_value
from ._native import CData, chars, create, new
from ._staging import Argument, Staging, context_of
from ._turns import using
from ._waiting import LongCall, is_long

Axis: TypeAlias = int | Sequence[int] | None


def query(source: Any, /, **arguments: Any) -> Query:
    """Starts a query, as in `query(a, least=3).where("it > least").select("it * it").mean()`.

    Expressions see the element `it`, the coordinates `c0`, `c1`..., the position `index`, and each
    of `arguments` by its name: an array of the same shape or of one cell, or a value. A Python
    float is a `float` if the source's elements are floats of up to 32 bits.
    """
    return Query(source, arguments, ())


def _is_array(value: Any) -> bool:
    return bool(getattr(value, "shape", ()))


@dataclass(frozen=True, eq=False, repr=False)
class Query:
    """Steps on a source. `select` and `where` give a longer query; the other methods run it.

    An aggregate gives NumPy's scalar. Along an `axis`, it gives an `Array` of the other axes.
    """

    _source: Any
    _arguments: dict[str, Any]
    _steps: tuple[dict[str, Any], ...]

    def __repr__(self) -> str:
        return f"<ashlar.Query of {len(self._steps)} steps; run() or an aggregate gives its result>"

    def _then(self, operation: int, expression: str | None = None, **members: Any) -> Query:
        step = {"operation": operation, "expression": chars(expression), **members}
        return replace(self, _steps=(*self._steps, step))

    def select(self, expression: str, dtype: DTypeLike | None = None) -> Query:
        """`it` becomes the expression, converted to `dtype` if that is given."""
        element = ffi.NULL if dtype is None else _dtypes.type_of(_dtypes.native(dtype))
        return self._then(lib.ASHLAR_SELECT, expression, type=element)

    def where(self, expression: str) -> Query:
        """Keeps the elements for which the expression is true."""
        return self._then(lib.ASHLAR_WHERE, expression)

    def run(self, out: Array | None = None) -> Array:
        """The elements, in a new array or in `out`. After a `where` they have one axis."""
        if out is not None and not isinstance(out, Array):
            raise ArgumentError(f"out is an ashlar.Array, not a {type(out).__name__}")
        context = context_of([self._source, out, *self._arguments.values()]) or default_context()
        arrays = {name: value for name, value in self._arguments.items() if _is_array(value)}
        inputs = [("source", self._source), *arrays.items()]
        uses = [Argument(name, value, False) for name, value in inputs]
        staging = Staging(context, uses if out is None else [*uses, Argument("out", out, True)])
        args, kept = self._marshal(staging)
        steps = ffi.new("ashlar_step[]", [new("ashlar_step", **step)[0] for step in self._steps])
        made = new("ashlar_query_params", steps=steps, step_count=len(steps))
        into = ffi.NULL if out is None else out._handle
        params = new("ashlar_query_run_params", args=args, arg_count=len(args), into=into)
        results: list[Array] = []

        def work(_needs: object = (self, args, kept, steps)) -> None:
            handle = create("ashlar_query", lib.ashlar_query_create, context._handle, made)[0]
            try:
                slot = create("ashlar_array", lib.ashlar_query_run, handle, params, ffi.NULL)
                results.append(Array._adopt(slot, context, out))
            finally:
                lib.ashlar_query_release(handle)

        with using(*staging.arrays):
            if is_long(staging.arrays):
                call = LongCall(context, None)
                params.progress = meter = call.meter("query")
                call.run(work, (staging, meter))
            else:
                work()
        result = results.pop()
        return result if out is None else out

    def _marshal(self, staging: Staging) -> tuple[CData, list[object]]:
        source = staging[self._source]
        name = "source"
        while name in self._arguments:
            name += "_"
        args = ffi.new("ashlar_arg[]", 1 + len(self._arguments))
        kept: list[object] = []
        for i, (key, value) in enumerate({name: source, **self._arguments}.items()):
            kept.append(chars(key))
            args[i] = new("ashlar_arg", name=kept[-1])[0]
            if _is_array(value):
                args[i].array, args[i].access = staging[value]._handle, lib.ASHLAR_READ
            else:
                args[i].infer = type(value) in (int, float)
                kept.append(set_value(args[i], key, value))
        return args, kept

    def _aggregate(self, operation: int, axis: Axis, expression: str | None = None) -> Any:
        if axis is None:
            return self._then(operation, expression).run()._cell()
        rank = np.ndim(self._source)
        try:
            axes = normalize_axis_tuple(axis, rank)
        except (ValueError, TypeError) as error:
            raise ArgumentError(str(error)) from None
        if not axes:
            raise ArgumentError("an aggregate runs along at least one axis")
        result = self._then(operation, expression, axes=sum(1 << a for a in axes)).run()
        return result._cell() if len(axes) == rank else result

    def count(self, axis: Axis = None) -> Any:
        """How many elements there are."""
        return self._aggregate(lib.ASHLAR_COUNT, axis)

    def sum(self, axis: Axis = None) -> Any:
        """Their sum, in 64 bits."""
        return self._aggregate(lib.ASHLAR_SUM, axis)

    def min(self, axis: Axis = None) -> Any:
        """The least, or NaN if there is one."""
        return self._aggregate(lib.ASHLAR_MIN, axis)

    def max(self, axis: Axis = None) -> Any:
        """The greatest, or NaN if there is one."""
        return self._aggregate(lib.ASHLAR_MAX, axis)

    def argmin(self, axis: Axis = None) -> Any:
        """The row-major position of the first least one."""
        return self._aggregate(lib.ASHLAR_ARGMIN, axis)

    def argmax(self, axis: Axis = None) -> Any:
        """The row-major position of the first greatest one."""
        return self._aggregate(lib.ASHLAR_ARGMAX, axis)

    def mean(self, axis: Axis = None) -> Any:
        """Their mean."""
        return self._aggregate(lib.ASHLAR_MEAN, axis)

    def var(self, axis: Axis = None) -> Any:
        """Their mean squared distance from the mean."""
        return self._aggregate(lib.ASHLAR_VAR, axis)

    def std(self, axis: Axis = None) -> Any:
        """The square root of `var`."""
        return self._aggregate(lib.ASHLAR_STD, axis)

    def dot(self, expression: str, axis: Axis = None) -> Any:
        """The sum of `it` times the expression."""
        return self._aggregate(lib.ASHLAR_DOT, axis, expression)

    def reduce(self, expression: str, axis: Axis = None) -> Any:
        """Joins them by an associative, commutative expression of `a` and `b`."""
        return self._aggregate(lib.ASHLAR_REDUCE, axis, expression)

    def histogram(self, bins: int, range: tuple[float, float]) -> NDArray[np.int64]:
        """The counts that `np.histogram` gives."""
        if not isinstance(bins, int | np.integer) or np.shape(range) != (2,):
            raise ArgumentError("a histogram takes a number of bins, and a range (low, high)")
        return self._then(lib.ASHLAR_HISTOGRAM, bins=bins, low=range[0], high=range[1]).run().get()
