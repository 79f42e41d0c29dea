"""Ashlar: OpenCL arrays whose layout, pool and split are chosen at run time."""

from ._ffi import lib as _lib
from ._native import text as _text
from .array import Array, Placement, Split
from .context import (
    Context,
    Device,
    DeviceStats,
    Pool,
    PoolStats,
    default_context,
    devices,
    set_default_context,
)
from .creation import asarray, empty, empty_like, full, zeros, zeros_like
from .dtypes import struct
from .errors import (
    AccessError,
    ArgumentError,
    BuildError,
    CancelledError,
    Error,
    FileError,
    IndexingError,
    NoDeviceError,
    OpenCLError,
    OutOfMemoryError,
    StateError,
    TimedOutError,
    UnsupportedError,
)

__version__ = _text(_lib.ashlar_version())

__all__ = [
    "AccessError",
    "ArgumentError",
    "Array",
    "BuildError",
    "CancelledError",
    "Context",
    "Device",
    "DeviceStats",
    "Error",
    "FileError",
    "IndexingError",
    "NoDeviceError",
    "OpenCLError",
    "OutOfMemoryError",
    "Placement",
    "Pool",
    "PoolStats",
    "Split",
    "StateError",
    "TimedOutError",
    "UnsupportedError",
    "asarray",
    "default_context",
    "devices",
    "empty",
    "empty_like",
    "full",
    "set_default_context",
    "struct",
    "zeros",
    "zeros_like",
]
