"""Finding, by measuring, the layouts and traversals in which launches run fastest."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ._array import Array, ArrayParams, Shape
from ._binding import Binding
from ._errors import ArgumentError, check
from ._ffi import ffi, lib
from ._kernel import Kernel, Launch, marshal
from ._layouts import picture
from ._native import CData, Owner, chars, describe, new, take_text, text
from ._turns import using
from ._waiting import LongCall


@dataclass(frozen=True)
class Candidate:
    """A layout for each array, and for each launch the keywords of its best traversal.

    One that was `skipped` has the reason there, and no figures.
    """

    layouts: dict[str, str]
    traversals: tuple[dict[str, tuple[int, ...]], ...]
    round_s: float
    spread_s: float
    storage_bytes: int
    convert_s: float
    payback_rounds: float
    skipped: str | None

    def __str__(self) -> str:
        layouts = " ".join(f"{name}={spec}" for name, spec in self.layouts.items())
        if self.skipped:
            return f"{'skipped':>12}  {layouts}: {self.skipped.splitlines()[0]}"
        return f"{1e3 * self.round_s:9.3f} ms  {layouts}"


def _rank(launch: Launch) -> int:
    driver: Any = launch.keywords.get(launch.kernel._driving_array or "")
    return np.ndim(driver._array if isinstance(driver, Binding) else driver)


class Tuning(Owner):
    """What a search found: its `candidates`, fastest first, among them the `pick` and `baseline`.

    The `verdict` is "baseline", "noise" or "other", and `complete` is false if the time ran out.
    In a notebook it draws itself.
    """

    def __init__(
        self, slot: CData, kernel: Kernel, launches: Sequence[Launch], fixed_count: int
    ) -> None:
        super().__init__(slot, lib.ashlar_tuning_release)
        info = describe("ashlar_tuning_info", lib.ashlar_tuning_describe, self._handle)
        self._names = [text(info.names[i]) for i in range(info.array_count)]
        self._ranks = [_rank(launch) for launch in launches]
        self._kernel = kernel
        self._fixed_count = fixed_count
        self.candidates = tuple(map(self._candidate, range(info.candidate_count)))
        self.pick: Candidate = self.candidates[info.pick]
        self.baseline: Candidate = self.candidates[info.baseline]
        self.verdict: str = ("baseline", "noise", "other")[info.verdict]
        self.complete: bool = info.complete

    def _candidate(self, position: int) -> Candidate:
        function = lib.ashlar_tuning_describe_candidate
        info = describe("ashlar_candidate_info", function, self._handle, position)
        traversals = tuple(
            {key: tuple(getattr(info.traversals[i], key)[0:rank]) for key in ("group", "cells")}
            for i, rank in enumerate(() if info.skipped else self._ranks)
        )
        return Candidate(
            {name: text(info.layouts[i]) for i, name in enumerate(self._names)},
            traversals,
            info.round_s,
            info.spread_s,
            info.storage_bytes,
            info.convert_s,
            info.payback_rounds,
            text(info.skipped) or None,
        )

    def __repr__(self) -> str:
        return "\n".join(f"{'*' if c is self.pick else ' '}{c}" for c in self.candidates)

    def _repr_svg_(self) -> str:
        kernel = self._kernel
        return picture(
            lib.picture_of_tuning,
            self._handle,
            kernel.context._handle,
            chars(kernel.name),
            self._fixed_count,
        )


def tune(
    *launches: Launch,
    weights: Sequence[float] | None = None,
    layouts: Sequence[str] = (),
    fixed: Sequence[Any] = (),
    time_limit: float | None = None,
    max_storage_ratio: float | None = None,
    tolerance: float = 0,
    exhaustive: bool = False,
    cache: bool = True,
    progress: Callable[[str], object] | bool | None = None,
) -> Tuning:
    """Searches on copies of the launches' arrays, and caches the pick for `tuned_layout`.

    The launches run in order, and count by their `weights`. `layouts` are the specs to try besides
    "linear", and the `fixed` arrays keep theirs. The limits are by default 15 seconds, and 1.5
    times the storage of "linear". `tolerance` lets floats differ from the baseline's.
    """
    kernels, frames, staging = marshal(launches)
    weights = [1] * len(launches) if weights is None else weights
    if len(weights) != len(launches):
        raise ArgumentError(f"{len(weights)} weights do not suit {len(launches)} launches")
    given = [one.given for f, n in zip(frames, launches) for one in f.arrays(n.keywords)]
    if isinstance(fixed, Array) or not all(any(one is g for g in given) for one in fixed):
        raise ArgumentError("fixed is a list of arrays that the launches bind")
    members = [
        new("ashlar_tune_launch", kernel=kernel._handle, params=frame.params, weight=weight)
        for kernel, frame, weight in zip(kernels, frames, weights)
    ]
    specs = [chars(spec) for spec in ([layouts] if isinstance(layouts, str) else layouts)]
    lists = {
        "launches": ffi.new("ashlar_tune_launch[]", [member[0] for member in members]),
        "fixed": ffi.new("ashlar_array *[]", [staging[array]._handle for array in fixed]),
        "layouts": ffi.new("const char *[]", specs),
    }
    call = LongCall(kernels[0].context, progress)
    reporter = call.reporter("void(void *, const char *)", lambda s: [text(s)], "trying {}".format)
    params = new(
        "ashlar_tune_params",
        **lists,
        launch_count=len(launches),
        fixed_count=len(fixed),
        layout_count=len(specs),
        time_limit_s=time_limit or 0,
        max_storage_ratio=max_storage_ratio or 0,
        tolerance=tolerance,
        exhaustive=exhaustive,
        no_cache=not cache,
        progress=reporter,
    )
    slot = ffi.new("ashlar_tuning **")
    needs = (kernels, launches, frames, staging, specs, lists, reporter)
    with using(*staging.arrays):
        call.run(lambda: check(lib.ashlar_tune(params, slot)), needs)
    return Tuning(slot, kernels[0], launches, len(fixed))


def tuned_layout(kernel: Kernel, name: str, shape: Shape, dtype: DTypeLike = np.float32) -> str:
    """The layout that `tune` picked for such an array of a kernel, or else "linear"."""
    params = ArrayParams({"context": kernel.context}).holding(shape, dtype)
    return take_text(lib.ashlar_tuned_layout, kernel._handle, chars(name), params.c)
