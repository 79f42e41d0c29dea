"""The exportable pool through DLPack: with CUDA's driver alone, then with PyTorch and CuPy."""

import ctypes
import gc

import numpy as np
import pytest

import ashlar

CELLS = np.arange(60, dtype=np.float32).reshape(3, 4, 5)


def exportable(cells, **placement):
    try:
        return ashlar.asarray(cells, pool="exportable", **placement)
    except ashlar.UnsupportedError as error:
        pytest.skip(str(error))


def tensor_in(capsule):
    """The words of a DLTensor: data, device, rank and dtype, shape, strides, offset."""
    get = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    address = get(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor")
    return (ctypes.c_uint64 * 6).from_address(address)


def driver_for(capsule):
    """CUDA's driver with the capsule's device current, and the capsule's pointer."""
    pointer, device = tensor_in(capsule)[:2]
    cuda, context = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p()
    assert device & 0xFFFFFFFF == 2
    assert cuda.cuDevicePrimaryCtxRetain(ctypes.byref(context), device >> 32) == 0
    assert cuda.cuCtxSetCurrent(context) == 0
    return cuda, ctypes.c_uint64(pointer)


def read(capsule, like):
    (cuda, pointer), host = driver_for(capsule), np.zeros_like(like)
    assert cuda.cuMemcpyDtoH_v2(host.ctypes, pointer, ctypes.c_size_t(host.nbytes)) == 0
    return host


def write(capsule, host):
    cuda, pointer = driver_for(capsule)
    assert cuda.cuMemcpyHtoD_v2(pointer, host.ctypes, ctypes.c_size_t(host.nbytes)) == 0


@pytest.mark.discrete
def test_cudas_driver_and_commands_see_each_others_writes():
    array = exportable(CELLS)
    assert array.__dlpack_device__()[0] == 2
    capsule = array[1:].__dlpack__(stream=1, copy=False)
    assert np.array_equal(read(capsule, CELLS[1:]), CELLS[1:])
    write(capsule, CELLS[1:] * 2)
    assert np.array_equal(array.get(), [CELLS[0], *CELLS[1:] * 2])
    array[...] = 3
    del array
    exportable(CELLS)
    assert (read(capsule, CELLS[1:]) == 3).all()


@pytest.mark.discrete
def test_what_cuda_cannot_address_is_copied_or_refused():
    for array, cells in [
        (exportable(CELLS, layout="brick:2"), CELLS),
        (exportable(CELLS)[::-1], CELLS[::-1]),
    ]:
        with pytest.raises(BufferError, match="without a copy"):
            array.__dlpack__(copy=False)
        assert np.array_equal(read(array.__dlpack__(), CELLS), cells)


@pytest.mark.cuda
def test_pytorch_and_cupy_share_one_array():
    array = exportable(CELLS)
    torch, cupy = pytest.importorskip("torch"), pytest.importorskip("cupy")
    tensor, theirs = torch.from_dlpack(array), cupy.from_dlpack(array)
    assert tensor.is_cuda and tensor.data_ptr() == theirs.data.ptr
    assert np.array_equal(tensor.cpu().numpy(), CELLS)
    tensor += 1
    theirs *= 2
    assert np.array_equal(array.get(), (CELLS + 1) * 2)
    array[...] = CELLS
    part = torch.from_dlpack(array[1:, ::2].T)
    del array
    gc.collect()
    exportable(-CELLS)
    assert np.array_equal(theirs.get(), CELLS)
    assert np.array_equal(part.cpu().numpy(), CELLS[1:, ::2].T)


@pytest.mark.cuda
def test_a_command_waits_for_a_stream_of_pytorchs():
    array = exportable(CELLS)
    torch = pytest.importorskip("torch")
    tensor = torch.from_dlpack(array)
    tensor.fill_(0)  # loading its kernel would wait for the device
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(200_000_000)
        tensor.fill_(5)
    assert (array.get() == 5).all()


@pytest.mark.cuda
def test_pytorchs_own_memory_is_shared_on_the_host_and_copied_from_cuda():
    exportable(CELLS)
    torch = pytest.importorskip("torch")
    tensor = torch.tensor(CELLS)
    with pytest.raises(ashlar.ArgumentError, match="let Ashlar allocate"):
        ashlar.from_dlpack(tensor.cuda(), copy=False)
    assert np.array_equal(ashlar.from_dlpack(tensor.cuda()).get(), CELLS)
    array = ashlar.from_dlpack(tensor, copy=False)
    array[...] = 2
    assert (tensor == 2).all() and torch.from_dlpack(array).data_ptr() == tensor.data_ptr()
