"""Ashlar: OpenCL arrays whose layout, pool and split are chosen at run time."""

from ._array import Array, Placement, Split
from ._binding import Along, Binding, bind
from ._context import (
    Context,
    Device,
    DeviceStats,
    Pool,
    PoolStats,
    default_context,
    devices,
    set_default_context,
)
from ._creation import asarray, empty, empty_like, from_dlpack, full, sparse, zeros, zeros_like
from ._dtypes import struct
from ._errors import (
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
    UnsupportedError,
)
from ._ffi import lib as _lib
from ._files import Axis, FileInfo, Geometry, create, describe, load, open, save
from ._kernel import Kernel, Launch, Parameter, chain
from ._layouts import Layout
from ._native import text as _text
from ._opencl import from_pyopencl, to_pyopencl
from ._queries import Query, query
from ._streams import stream
from ._tuning import Candidate, Tuning, tune, tuned_layout

__version__ = _text(_lib.ashlar_version())

__all__ = [
    "AccessError",
    "Along",
    "ArgumentError",
    "Array",
    "Axis",
    "Binding",
    "BuildError",
    "CancelledError",
    "Candidate",
    "Context",
    "Device",
    "DeviceStats",
    "Error",
    "FileError",
    "FileInfo",
    "Geometry",
    "IndexingError",
    "Kernel",
    "Launch",
    "Layout",
    "NoDeviceError",
    "OpenCLError",
    "OutOfMemoryError",
    "Parameter",
    "Placement",
    "Pool",
    "PoolStats",
    "Query",
    "Split",
    "StateError",
    "Tuning",
    "UnsupportedError",
    "asarray",
    "bind",
    "chain",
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
    "query",
    "save",
    "set_default_context",
    "sparse",
    "stream",
    "struct",
    "to_pyopencl",
    "tune",
    "tuned_layout",
    "zeros",
    "zeros_like",
]
