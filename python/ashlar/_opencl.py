"""PyOpenCL's queues and arrays, both ways."""

from __future__ import annotations

import importlib
import sys
from typing import Any

from . import _lend, _wrap
from ._array import Array
from ._capsules import Buffer
from ._context import Context, context_in
from ._errors import ArgumentError, UnsupportedError
from ._ffi import ffi, lib
from ._native import address_of, create

# What cl_khr_icd 2.0 puts first in the table that each of a driver's objects starts with.
_ICD2_TAG = 0x4F50454E434C3331


def _cl_queue(context: Context, device: int) -> int:
    get = lib.ashlar_queue_get_cl
    return address_of(create("struct _cl_command_queue", get, context._handle, ffi.NULL, device)[0])


def _their_queue(cl: Any, context: Context, device: int) -> Any:
    queue = _cl_queue(context, device)
    if context._precedes_pyopencl and ffi.cast("uint64_t **", queue)[0][0] == _ICD2_TAG:
        raise UnsupportedError(
            "with this driver, import pyopencl before making an array or context"
        )
    return cl.CommandQueue.from_int_ptr(queue)


def _context_on(queue: Any) -> Context:
    known = context_in(queue.context.int_ptr)
    if known is not None and _cl_queue(known, 0) == queue.int_ptr:
        return known
    return Context(_cl_queue=queue.int_ptr)


def is_pyopencl(source: object) -> bool:
    """Whether it is an array of PyOpenCL's, which is not imported to find out."""
    return isinstance(source, getattr(sys.modules.get("pyopencl.array"), "Array", ()))


def from_pyopencl(source: Any) -> Any:
    """The `Context` that works in a PyOpenCL queue, or the `Array` on a PyOpenCL array's buffer.

    It never copies. Commands on such an array first wait for its queue.
    """
    if isinstance(source, importlib.import_module("pyopencl").CommandQueue):
        return _context_on(source)
    if not is_pyopencl(source):
        raise ArgumentError(f"expected a queue or an array of PyOpenCL's, not {type(source)}")
    queue, data = source.queue, source.base_data
    if not hasattr(data, "int_ptr") or not source.dtype.isnative:
        raise UnsupportedError("the array has no OpenCL buffer, or has the other byte order")

    def wait() -> None:
        source.finish()
        if queue is not None:
            queue.finish()

    shape, strides = source.shape, source.strides
    cells = Buffer(data.int_ptr, source.offset, shape, strides, source.dtype, False, data)
    return _wrap.opencl_memory(cells, wait, 0 if queue is None else queue.int_ptr)


def to_pyopencl(source: Context | Array, queue: Any = None) -> Any:
    """PyOpenCL's queue for a context's first device, or its array on a whole `linear` array.

    It never copies. The array's queue is `queue`, by default the context's own, and commands on
    `source` first wait for it.
    """
    cl = importlib.import_module("pyopencl")
    if isinstance(source, Context):
        return _their_queue(cl, source, 0)
    if not isinstance(source, Array):
        raise ArgumentError(f"expected a Context or an Array, not {type(source)}")
    own = _their_queue(cl, source.context, (*source.devices, 0)[0])
    queue = own if queue is None else queue
    if queue.context != own.context:
        raise ArgumentError("the queue belongs to another OpenCL context than the array")
    try:
        borrower = _lend.opencl_view(source, queue.finish)
    except UnsupportedError as error:
        raise UnsupportedError(f"PyOpenCL cannot see {source!r}: {error}") from None
    shown = borrower.__array_interface__
    buffer = cl.Buffer.from_int_ptr(shown["data"][0])
    buffer.ashlar_borrower = borrower
    return importlib.import_module("pyopencl.array").Array(
        queue, shown["shape"], source.dtype.base, data=buffer, strides=shown["strides"]
    )
