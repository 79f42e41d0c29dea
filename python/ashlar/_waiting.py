"""Long calls, which show their progress and stop on Ctrl-C.

Python handles a signal only on the main thread, and only outside C. So such a call runs on a
thread of its own, while the main one waits and can interrupt the context.
"""

from __future__ import annotations

import sys
import threading
import time
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from ._errors import ArgumentError
from ._ffi import ffi, lib
from ._native import CData
from ._turns import using

if TYPE_CHECKING:
    from ._array import Array
    from ._context import Context

QUIET_S = 1.0  # before any progress is shown
REDRAW_S = 0.1
LONG_BYTES = 64 << 20  # less than this moves too quickly to be worth a thread


def _is_watched() -> bool:
    """Whether standard error is a terminal or a notebook."""
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


class LongCall:
    """One call. `progress` is the user's function, or whether to draw; None draws if watched."""

    def __init__(self, context: Context, progress: Callable[..., object] | bool | None) -> None:
        if not (progress is None or isinstance(progress, bool) or callable(progress)):
            raise ArgumentError(f"progress is a function or a bool, not {progress!r:.80}")
        self._context = context
        self._listener = progress if callable(progress) else None
        self._draws = _is_watched() if progress is None else progress is True
        self._line = ""
        self._drawn = 0
        self._lock = threading.Lock()
        self._ended = threading.Event()
        self._running = False
        self._stopped = False
        self._failure: BaseException | None = None

    def reporter(self, signature: str, read: Callable[..., Any], line: Callable[..., str]) -> CData:
        """A `progress` for C, to keep until the call ends.

        `read` gives the listener's arguments from C's, and `line` words them.
        """

        def report(_user: CData, *news: Any) -> None:
            try:
                values = read(*news)
                self._line = line(*values)
                if self._listener and not self._stopped:
                    self._listener(*values)
            except BaseException as failure:  # noqa: BLE001 - run() raises it
                self._failure = self._failure or failure
                self._stop()

        return ffi.callback(signature, report) if self._listener or self._draws else ffi.NULL

    def meter(self, title: str) -> CData:
        """The `reporter` of a launch or a query."""
        return self.reporter(
            "void(void *, uint64_t, uint64_t)",
            lambda done, total: (done, total),
            lambda done, total: f"{title}: {100 * done // max(total, 1)}%",
        )

    def _stop(self) -> bool:
        """Gives whether the call is still running."""
        with self._lock:
            self._stopped = True
            if self._running:
                lib.ashlar_context_interrupt(self._context._handle, True)
            return self._running

    def _work(self, call: Callable[[], object], _needs: object) -> None:
        try:
            with self._lock:
                self._running = not self._stopped
            if self._running:
                call()
        except BaseException as failure:  # noqa: BLE001 - run() raises it
            self._failure = self._failure or failure
        with self._lock:
            if self._stopped and self._running:
                lib.ashlar_context_interrupt(self._context._handle, False)
            self._running = False
        self._ended.set()

    def _draw(self, line: str) -> None:
        if self._draws and (line or self._drawn):
            end = "" if line else "\r"
            print("\r" + line.ljust(self._drawn), end=end, file=sys.stderr, flush=True)
            self._drawn = len(line)

    def _watch(self, worker: threading.Thread) -> None:
        shown_s = time.monotonic() + QUIET_S
        try:
            worker.start()
            while not self._ended.wait(REDRAW_S):
                if time.monotonic() > shown_s:
                    self._draw(self._line)
            worker.join()
        except BaseException:
            if self._stop():
                self._ended.wait()
            raise
        finally:
            self._draw("")

    def run(self, call: Callable[[], object], needs: object = None) -> None:
        """Raises what `call` does. A second Ctrl-C leaves it running, with what it `needs`."""
        try:
            # Once the interpreter is exiting, the main thread counts as ended and no other starts.
            main = threading.main_thread()
            if threading.current_thread() is main and main.is_alive():
                self._watch(threading.Thread(target=self._work, args=(call, needs), daemon=True))
            else:
                self._work(call, needs)
            if self._failure:
                raise self._failure
        finally:
            # Its traceback would tie the caller's arrays into a cycle.
            self._failure = None


def is_long(arrays: Iterable[Array]) -> bool:
    """Whether a command on these arrays is worth a `LongCall`."""
    return any(array.nbytes >= LONG_BYTES for array in arrays)


def command(call: Callable[[], object], *arrays: Array) -> None:
    """Makes a call that uses `arrays`: a long one if they are large."""
    with using(*arrays):
        if is_long(arrays):
            LongCall(arrays[0].context, False).run(call, arrays)
        else:
            call()
