"""DLPack's capsules for any device.

NumPy makes and reads them, and so owns their deleters, but only for the host. Here its arrays stand
for device memory and are never indexed, and the capsule's device is changed on the way.
"""

from __future__ import annotations

import ctypes
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

CPU, CUDA, CUDA_HOST, OPENCL = 1, 2, 3, 4
ON_HOST = (CPU, CUDA_HOST)
HOST = (CPU, 0)
_IS_COPIED = 2

DeviceId: TypeAlias = tuple[int, int]


class _Tensor(ctypes.Structure):
    _fields_ = [
        ("data", ctypes.c_void_p),
        ("device_type", ctypes.c_int32),
        ("device_id", ctypes.c_int32),
        ("ndim", ctypes.c_int32),
        ("dtype", ctypes.c_uint32),
        ("shape", ctypes.c_void_p),
        ("strides", ctypes.c_void_p),
        ("byte_offset", ctypes.c_uint64),
    ]


class _Versioned(ctypes.Structure):
    _fields_ = [
        ("version", ctypes.c_uint32 * 2),
        ("manager", ctypes.c_void_p),
        ("deleter", ctypes.c_void_p),
        ("flags", ctypes.c_uint64),
        ("tensor", _Tensor),
    ]


_name_of = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(
    ("PyCapsule_GetName", ctypes.pythonapi)
)
_pointer_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def _open(capsule: object) -> tuple[_Tensor, _Versioned | None]:
    if _name_of(capsule) == b"dltensor":
        return _Tensor.from_address(_pointer_of(capsule, b"dltensor")), None
    versioned = _Versioned.from_address(_pointer_of(capsule, b"dltensor_versioned"))
    if versioned.version[0] != 1:
        raise BufferError(f"DLPack {versioned.version[0]} is not supported")
    return versioned.tensor, versioned


def pack(memory: object, device: DeviceId, max_version: DeviceId | None, copied: bool) -> object:
    """A capsule of what NumPy takes `memory` to be, which lives until the consumer is done."""
    capsule = np.asarray(memory).__dlpack__(max_version=max_version)
    tensor, versioned = _open(capsule)
    tensor.device_type, tensor.device_id = device
    if versioned is not None and copied:
        versioned.flags |= _IS_COPIED
    return capsule


@dataclass
class _Producer:
    capsule: object

    def __dlpack__(self, **_: Any) -> Any:
        return self.capsule


@dataclass(repr=False)
class Buffer:
    """Cells in a `cl_mem`, which `owner` keeps."""

    address: int
    offset_bytes: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    dtype: np.dtype[Any]
    read_only: bool
    owner: object


def unpack(producer: Any) -> Buffer:
    """Consumes a producer's capsule of OpenCL memory."""
    try:
        capsule = producer.__dlpack__(max_version=(1, 0))
    except TypeError:
        capsule = producer.__dlpack__()
    tensor, versioned = _open(capsule)
    device_type, tensor.device_type = tensor.device_type, CPU
    try:
        cells = np.from_dlpack(_Producer(capsule))
    finally:
        tensor.device_type = device_type
    read_only = versioned is not None and not cells.flags.writeable
    address = tensor.data or 0
    return Buffer(
        address, tensor.byte_offset, cells.shape, cells.strides, cells.dtype, read_only, cells.base
    )
