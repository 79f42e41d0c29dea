"""Waiting for CUDA's work, through the driver that the exportable pool has loaded."""

import ctypes
import functools

from ._errors import OpenCLError


@functools.cache
def _driver() -> ctypes.CDLL:
    return ctypes.CDLL("libcuda.so.1")


def _call(name: str, *arguments: object) -> None:
    if code := getattr(_driver(), name)(*arguments):
        raise OpenCLError(f"CUDA's {name} failed with the code {code}")


@functools.cache
def _primary_context(number: int) -> ctypes.c_void_p:
    device, context = ctypes.c_int(), ctypes.c_void_p()
    _call("cuDeviceGet", ctypes.byref(device), number)
    _call("cuDevicePrimaryCtxRetain", ctypes.byref(context), device)
    return context


def synchronize(number: int) -> None:
    """Waits for every stream of a device's primary context, which PyTorch, CuPy and JAX use."""
    _call("cuCtxPushCurrent_v2", _primary_context(number))
    try:
        _call("cuCtxSynchronize")
    finally:
        _call("cuCtxPopCurrent_v2", ctypes.byref(ctypes.c_void_p()))
