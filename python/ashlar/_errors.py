"""The library's statuses as exceptions."""

from ._ffi import ffi, lib


class Error(Exception):
    """Any failure of Ashlar's. Its text is the library's message."""


class ArgumentError(Error, ValueError, TypeError):
    """An argument is wrong or past a limit."""


class IndexingError(ArgumentError, IndexError):
    """An index is out of bounds, or of a kind that an array does not take."""


class StateError(Error):
    """The object is in the wrong state, such as mapped."""


class OutOfMemoryError(Error, MemoryError):
    """The host, a device or a budget has no room."""


class NoDeviceError(Error):
    """There is no driver, or no such device."""


class UnsupportedError(Error):
    """The device or layout cannot do this."""


class BuildError(Error):
    """A kernel does not compile; the text has the compiler's log."""


class FileError(Error, OSError):
    """A file is malformed, or cannot be read or written."""


class OpenCLError(Error):
    """The driver failed."""


class AccessError(Error):
    """A kernel touched a cell that it must not."""


class CancelledError(Error):
    """The command was dropped."""


_CLASSES: dict[int, type[Error]] = {
    lib.ASHLAR_ERROR_ARGUMENT: ArgumentError,
    lib.ASHLAR_ERROR_STATE: StateError,
    lib.ASHLAR_ERROR_MEMORY: OutOfMemoryError,
    lib.ASHLAR_ERROR_NO_DEVICE: NoDeviceError,
    lib.ASHLAR_ERROR_UNSUPPORTED: UnsupportedError,
    lib.ASHLAR_ERROR_BUILD: BuildError,
    lib.ASHLAR_ERROR_FILE: FileError,
    lib.ASHLAR_ERROR_OPENCL: OpenCLError,
    lib.ASHLAR_ERROR_ACCESS: AccessError,
    lib.ASHLAR_ERROR_CANCELLED: CancelledError,
}

# A traceback then gives the name by which a program catches it.
for _class in (Error, IndexingError, *_CLASSES.values()):
    _class.__module__ = __package__


def check(status: int) -> None:
    """Raises the failure of the call that this thread has just made, if it failed."""
    if status:
        message = ffi.string(lib.ashlar_error_message()).decode(errors="replace")
        raise _CLASSES.get(status, Error)(message)
