"""Users' kernels, their launches, and chains of those."""

from __future__ import annotations

import atexit
import os
import re
import time
import weakref
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Never, cast

from ._binding import Binding, Use, template
from ._context import Context, context_or_default
from ._errors import ArgumentError, check
from ._ffi import ffi, lib
from ._frame import Frame, Keywords, NeedsStaging
from ._native import Owner, chars, create, describe, new, text
from ._staging import Argument, Staging, context_of
from ._turns import using
from ._waiting import LongCall

# A launch that has taken less than this next runs on the caller's thread, with no progress.
QUICK_S = 0.05

_NO_WAIT = new("ashlar_async")
_unfinished: weakref.WeakSet[Context] = weakref.WeakSet()


@atexit.register
def _finish_launches() -> None:
    """A driver may crash if the process ends while it compiles or runs a kernel."""
    for context in list(_unfinished):
        context.finish()


@dataclass(frozen=True)
class Parameter:
    """A kernel's parameter, whose `kind` is "array", "value", "local" or "buffer".

    An array has the `access` that the kernel's text shows, and the others have a `type_name`.
    """

    kind: str
    type_name: str
    access: str


class Kernel(Owner):
    """A kernel in OpenCL C: `source` is its text, or a .cl file. It compiles when first run.

    `name` picks one of several, and `options` go to the compiler. The values that `compiled` names
    are compiled in, so that loops over them unroll. Further keywords say once how an array is
    used: `Kernel(source, src=bind(boundary="wrap"))`.

    It runs in the context of its arrays, and if none of them has one, in `context`.
    """

    def __init__(
        self,
        source: str | os.PathLike[str],
        /,
        name: str | None = None,
        *,
        options: str | None = None,
        compiled: Collection[str] = (),
        context: Context | None = None,
        **stated: Binding,
    ) -> None:
        self.context = context_or_default(context)
        is_path = isinstance(source, os.PathLike) or re.fullmatch(r"[^\n{]*\.cl", str(source))
        given = {"path": os.fspath(source)} if is_path else {"source": cast(str, source)}
        strings = {key: chars(s) for key, s in {**given, "name": name, "options": options}.items()}
        params = new("ashlar_kernel_params", **strings)
        slot = create("ashlar_kernel", lib.ashlar_kernel_create, self.context._handle, params)
        super().__init__(slot, lib.ashlar_kernel_release, self.context)
        info = describe("ashlar_kernel_info", lib.ashlar_kernel_describe, self._handle)
        self.name = text(info.name)
        self._driving_array = text(info.driving_array) or None
        self.parameters = dict(map(self._parameter, range(info.parameter_count)))
        self._compiled = frozenset([compiled] if isinstance(compiled, str) else compiled)
        self._stated: dict[str, Use] = {}
        for key in self._compiled:
            self._expect(key, "value")
        for key, binding in stated.items():
            self._expect(key, "array")
            if not isinstance(binding, Binding) or binding._array is not None:
                raise ArgumentError(f"a kernel takes '{key}' as bind(...) with no array")
            template(binding._use, True)
            self._stated[key] = binding._use
        self._frames: dict[tuple[str, ...], Frame] = {}
        self._again: Callable[[Context], Kernel] = lambda other: Kernel(
            source, name, options=options, compiled=compiled, context=other, **stated
        )
        self._twin: Kernel | None = None

    def _beside(self, arguments: Iterable[Argument]) -> Kernel:
        """The same kernel in the context of some arrays. The latest such twin is kept."""
        context = context_of(one.given for one in arguments) or self.context
        if context is self.context:
            return self
        twin = self._twin
        if twin is None or twin.context is not context:
            twin = self._twin = self._again(context)
        return twin

    def _parameter(self, position: int) -> tuple[str, Parameter]:
        function = lib.ashlar_kernel_describe_parameter
        info = describe("ashlar_parameter_info", function, self._handle, position)
        kind = ("array", "value", "local", "buffer")[info.kind]
        access = ("update", "read", "write")[info.access] if kind == "array" else ""
        return text(info.name), Parameter(kind, text(info.type_name), access)

    def _expect(self, name: str, kind: str) -> None:
        if name not in self.parameters or self.parameters[name].kind != kind:
            raise ArgumentError(f"kernel '{self.name}' has no {kind} '{name}'")

    def __repr__(self) -> str:
        listed = (f"{p.type_name or p.access} {name}" for name, p in self.parameters.items())
        return f"<ashlar.Kernel {self.name}({', '.join(listed)})>"

    def __call__(self, /, *unnamed: Never, **keywords: Any) -> None:
        """Runs the kernel, with each argument by its name.

        An array is an `Array`, what `asarray` takes, or `bind` of either. A number or a sequence
        takes its parameter's type, and a `local` pointer takes its bytes. These keywords are
        options, unless the kernel has a parameter of that name:

        steps, swap, counter, depth: repeats the launch. `swap=("src", "dst")` exchanges two
            arrays after each step, `counter` names an integer that goes up by one, and `depth` is
            the steps in one pass over the data.
        box: the cells to visit, as slices: `np.s_[1:-1, :]`.
        checked: checks every access.
        tuned, group, cells: takes the traversal that tuning found, or this one.
        global_size, local_size, global_offset, shard: for a kernel with no `_FOREACH`.
        progress: a function of (done, total), or whether to draw it.
        wait: False returns at once, and leaves any failure to a later command or `Context.finish`.
            A launch on another library's memory always waits.
        """
        if unnamed:
            raise ArgumentError(f"{self!r} takes its arguments by name")
        key = tuple(keywords)
        # While it is in use, another thread finds none and makes its own.
        frame = self._frames.pop(key, None) or Frame(self, keywords)
        try:
            cells = frame.fill(keywords)
        except NeedsStaging:
            cells = None
        if cells is None:
            self._run_staged(frame, keywords)
        elif frame.is_plain and cells <= frame.quick_cells:
            start_s = time.monotonic()
            if status := lib.ashlar_launch(self._slot[0], frame.params, ffi.NULL):
                check(status)
            if time.monotonic() - start_s > QUICK_S:
                frame.quick_cells = cells - 1
        elif (wait := frame.option(keywords, "wait")) is None or wait:
            self._run(frame, cells, keywords)
        else:
            _unfinished.add(self.context)
            check(lib.ashlar_launch(self._slot[0], frame.params, _NO_WAIT))
        self._frames[key] = frame

    def _run_staged(self, frame: Frame, keywords: Keywords) -> None:
        arguments = list(frame.arrays(keywords))
        if (twin := self._beside(arguments)) is not self:
            twin(**keywords)
            return
        staging = Staging(self.context, arguments)
        cells = frame.fill(keywords, staging)
        with using(*staging.arrays):
            self._run(frame, cells, keywords, staging)
        staging.write_back()

    def _run(self, frame: Frame, cells: int, keywords: Keywords, needs: object = None) -> None:
        start_s = time.perf_counter()
        progress = frame.option(keywords, "progress")
        if cells <= frame.quick_cells and not progress:
            check(lib.ashlar_launch(self._handle, frame.params, ffi.NULL))
        else:
            call = LongCall(self.context, progress)
            frame.params.progress = reporter = call.meter(self.name)
            call.run(
                lambda: check(lib.ashlar_launch(self._handle, frame.params, ffi.NULL)),
                (keywords, needs, reporter),
            )
            frame.params.progress = ffi.NULL
        if time.perf_counter() - start_s > QUICK_S:
            frame.quick_cells = min(frame.quick_cells, cells - 1)
        elif cells > frame.quick_cells:
            frame.quick_cells = cells

    def prepare(self, /, **keywords: Any) -> Launch:
        """The launch with these arguments, to call, `chain` or `tune` later."""
        return Launch(self, keywords)


@dataclass(frozen=True, eq=False)
class Launch:
    """A kernel with its arguments. Calling it runs it, with any further keywords in their place."""

    kernel: Kernel
    keywords: dict[str, Any]

    def __call__(self, /, **keywords: Any) -> None:
        self.kernel(**(self.keywords | keywords if keywords else self.keywords))


def marshal(launches: Sequence[Launch]) -> tuple[list[Kernel], list[Frame], Staging]:
    """The kernels and filled frames of launches that share their arrays."""
    if not launches or not all(isinstance(launch, Launch) for launch in launches):
        raise ArgumentError("expected one or more launches, as Kernel.prepare gives them")
    frames = [Frame(launch.kernel, launch.keywords) for launch in launches]
    pairs = list(zip(frames, (launch.keywords for launch in launches)))
    arguments = [one for frame, keywords in pairs for one in frame.arrays(keywords)]
    kernels = [launch.kernel._beside(arguments) for launch in launches]
    staging = Staging(kernels[0].context, arguments)
    for frame, keywords in pairs:
        frame.fill(keywords, staging)
    return kernels, frames, staging


def chain(*launches: Launch, progress: Callable[[int, int], object] | bool | None = None) -> None:
    """Does the work of launches in a row, in one pass over the data where it can.

    An array made with `transient=True` has no storage, and passes cells from one to the next.
    """
    kernels, frames, staging = marshal(launches)
    handles = ffi.new("ashlar_kernel *[]", [kernel._handle for kernel in kernels])
    params = ffi.new("ashlar_launch_params[]", [frame.params[0] for frame in frames])
    call = LongCall(kernels[0].context, progress)
    params[0].progress = reporter = call.meter("chain")
    with using(*staging.arrays):
        call.run(
            lambda: check(lib.ashlar_launch_chain(handles, params, len(params), ffi.NULL)),
            (kernels, launches, frames, staging, reporter),
        )
    staging.write_back()
