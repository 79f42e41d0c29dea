"""Handles, structs and text, between Python and C."""

import operator
import weakref
from collections.abc import Callable
from typing import Any, NoReturn, TypeAlias

from ._errors import ArgumentError, check
from ._ffi import ffi, lib

CData: TypeAlias = Any


def new(struct: str, **members: Any) -> CData:
    """A struct that begins with its size. The caller keeps alive what its members point to."""
    try:
        return ffi.new(struct + " *", {"struct_size": ffi.sizeof(struct), **members})
    except (OverflowError, TypeError, IndexError) as error:
        raise ArgumentError(f"a value does not fit {struct}: {error}") from None


def describe(struct: str, function: Callable[..., int], *arguments: Any) -> CData:
    """The struct that `function` fills in as its last argument."""
    info = new(struct)
    check(function(*arguments, info))
    return info


def create(kind: str, function: Callable[..., int], *arguments: Any) -> CData:
    """The `kind **` in which `function` has stored a handle, as its last argument."""
    slot = ffi.new(kind + " **")
    check(function(*arguments, slot))
    return slot


def chars(string: str | None) -> CData:
    """A C string, or NULL."""
    if string is None:
        return ffi.NULL
    if not isinstance(string, str):
        raise ArgumentError(f"expected text, not {string!r:.80}")
    if "\0" in string:
        raise ArgumentError(f"{string!r:.80} has a null character")
    return ffi.new("char[]", string.encode(errors="surrogateescape"))


def text(pointer: CData) -> str:
    """A C string's text; that of NULL is empty."""
    return str(ffi.string(pointer).decode(errors="replace")) if pointer else ""


def c_shape(shape: Any) -> CData:
    """An `ashlar_shape *`, from a number or a sequence of them."""
    try:
        extents = [operator.index(n) for n in (shape if hasattr(shape, "__len__") else [shape])]
        made = ffi.new("ashlar_shape *", (len(extents), extents))
    except (TypeError, OverflowError, IndexError):
        limit = lib.ASHLAR_MAX_RANK
        raise ArgumentError(f"a shape is up to {limit} 64-bit integers, not {shape}") from None
    if not extents:
        raise ArgumentError("an array has at least one axis; give one cell the shape (1,)")
    return made


def address_of(pointer: CData) -> int:
    """A pointer as a number."""
    return int(ffi.cast("uintptr_t", pointer))


def take_text(function: Callable[..., int], *arguments: Any) -> str:
    """The text that `function` allocates and stores in its last argument."""
    return text(ffi.gc(create("char", function, *arguments)[0], lib.free))


def _release(slot: CData, release: Callable[[CData], None], _needs: object) -> None:
    # A __del__ in the same cycle may still use the owner, and the library refuses NULL.
    handle, slot[0] = slot[0], ffi.NULL
    release(handle)


class Owner:
    """Holds a handle, and releases it before anything that it `needs`.

    The finalizer holds `needs` from outside any cycle, so the collector cannot change that order.
    By default nothing is released once the interpreter is exiting.
    """

    def __init__(self, slot: CData, release: Callable[[CData], None], needs: object = None) -> None:
        self._slot = slot
        self._finalizer = weakref.finalize(self, _release, slot, release, needs)
        self._finalizer.atexit = False

    @property
    def _handle(self) -> CData:
        """The C handle, which holds as long as this object does."""
        return self._slot[0]

    def __setattr__(self, name: str, value: object) -> None:
        # What is public mirrors the C object, which would not change with it.
        if not name.startswith("_") and hasattr(self, name):
            raise AttributeError(f"the {name} of an ashlar.{type(self).__name__} cannot be changed")
        super().__setattr__(name, value)

    def __reduce__(self) -> NoReturn:
        raise ArgumentError(f"an ashlar.{type(self).__name__} cannot be pickled")
