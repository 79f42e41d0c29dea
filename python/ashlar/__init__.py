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
from .creation import asarray, empty, empty_like, from_dlpack, full, zeros, zeros_like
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
from .files import Axis, FileInfo, Geometry, create, describe, load, open, save
from .opencl import from_pyopencl, to_pyopencl
from .streams import stream

__version__ = _text(_lib.ashlar_version())

__all__ = [
    "AccessError",
    "ArgumentError",
    "Array",
    "Axis",
    "BuildError",
    "CancelledError",
    "Context",
    "Device",
    "DeviceStats",
    "Error",
    "FileError",
    "FileInfo",
    "Geometry",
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
    "create",
    "default_context",
    "describe",
    "devices",
    "empty",
    "empty_like",
    "from_dlpack",
    "from_pyopencl",
    "full",
    "load",
    "open",
    "save",
    "set_default_context",
    "stream",
    "struct",
    "to_pyopencl",
    "zeros",
    "zeros_like",
]
