"""Taking turns on a storage with a guest: NumPy, OpenCL, CUDA or a sliced object.

The library refuses commands while a storage is mapped or handed over. So it rests with its guest,
and `using` takes it back for the length of each command.
"""

from __future__ import annotations

import contextlib
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any

from ._errors import UnsupportedError, check
from ._ffi import ffi, lib
from ._native import CData

if TYPE_CHECKING:
    from ._array import Array


class Borrower:
    """Another library's hold on an array, which keeps it alive. `wait` ends that side's work."""

    __array_interface__: dict[str, Any]

    def __init__(self, array: Array | None, wait: Callable[[], object]) -> None:
        self.wait = wait
        weakref.finalize(self, lambda _array: wait(), array).atexit = False


class Guest:
    """A library that uses the storage itself, for as long as it has a borrower."""

    def __init__(self, name: str, access: int = lib.ASHLAR_UPDATE) -> None:
        self.name = name
        self.access = access
        self.borrowers: weakref.WeakSet[Borrower] = weakref.WeakSet()

    def stays(self) -> bool:
        return bool(self.borrowers)

    def receive(self, handle: CData) -> None:
        """Begins its turn, once every command on the storage is done."""
        begin = lib.ashlar_map if self.name == "NumPy" else lib.ashlar_hand_over
        check(begin(handle, self.access, ffi.NULL))

    def give_back(self, handle: CData) -> None:
        """Ends its turn."""
        for borrower in list(self.borrowers):
            borrower.wait()
        end = lib.ashlar_unmap if self.name == "NumPy" else lib.ashlar_take_back
        check(end(handle, ffi.NULL))


class Turns:
    """Whose turn it is on the storage of an array and its views."""

    def __init__(self, slot: CData) -> None:
        self.slot = slot
        self.views: weakref.WeakSet[Array] = weakref.WeakSet()
        self.read_only = False
        self.guest: Guest | None = None
        self.owner: Borrower | None = None  # where the memory is the guest's own
        self._holder: Guest | None = None
        self._commands = 0
        self._changed = threading.Condition()

    def _reclaim(self) -> None:
        if self._holder is not None:
            self._holder.give_back(self.slot[0])
            self._holder = None

    def _offer(self) -> None:
        if self.guest is not None and not self.guest.stays():
            self.guest = None
        if self.guest is not None and self._holder is None:
            self.guest.receive(self.slot[0])
            self._holder = self.guest

    @contextlib.contextmanager
    def lending(self, name: str, borrower: Borrower) -> Iterator[None]:
        """Gives the storage to the library `name`. No command starts within the block."""
        with self._changed:
            self._changed.wait_for(lambda: not self._commands)
            if self.guest is None or self.guest.name != name:
                if self.guest is not None and self.guest.stays():
                    raise UnsupportedError(f"the array is still shared with {self.guest.name}")
                self._reclaim()
                self.guest = Guest(name, lib.ASHLAR_READ if self.read_only else lib.ASHLAR_UPDATE)
            borrowers = self.guest.borrowers
            borrowers.add(borrower)
            try:
                self._offer()
                yield
            except BaseException:
                borrowers.discard(borrower)
                raise

    @contextlib.contextmanager
    def command(self) -> Iterator[None]:
        """Ashlar's turn, which the commands of several threads share."""
        with self._changed:
            self._reclaim()
            self._commands += 1
        try:
            yield
        finally:
            with self._changed:
                self._commands -= 1
                if not self._commands:
                    self._changed.notify_all()
                    self._offer()


@contextlib.contextmanager
def _all_turns(shared: Iterable[Turns]) -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        for turns in shared:
            stack.enter_context(turns.command())
        yield


_UNSHARED = contextlib.nullcontext()


def using(*arrays: Array) -> contextlib.AbstractContextManager[None]:
    """Surrounds every command. Leaving it waits for the commands on shared arrays."""
    shared = [array._turns for array in arrays if array._turns.guest is not None]
    return _all_turns(shared) if shared else _UNSHARED
