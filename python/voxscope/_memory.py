"""Where an array's values lie, whichever library holds it. None of them is imported for that."""

import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

from . import _native
from ._values import values_of

LEGACY_STREAM = 1
DLPACK_HOST_DEVICES = (1, 3)  # Ordinary and pinned memory.
DLPACK_CUDA_DEVICES = (2, 13)  # Device and managed memory.
SIZES = {"b": (1,), "i": (1, 2, 4, 8), "u": (1, 2, 4, 8), "f": (2, 4, 8, 16), "c": (4, 8, 16, 32)}


class Memory(NamedTuple):
    owner: object  # It keeps the values alive.
    address: int
    kind: str  # NumPy's letter, or B for bfloat16.
    size: int
    shape: Sequence[int]
    strides: Sequence[int]  # In bytes. Empty if there are no gaps, and the last axis is fastest.
    is_big_endian: bool = False
    stream: int | None = None  # None for the host's memory.
    must_wait: bool = False  # For the copy, since the owner's next work may be on another stream.


def memory_of(array: Any) -> Memory:
    memory = _find_memory(array)
    if memory.kind != "B" and memory.size not in SIZES.get(memory.kind, ()):
        raise _unknown_type(array)
    return memory


def _find_memory(array: Any) -> Memory:
    if _is_instance(array, "numpy", "ndarray"):
        if hasattr(array, "__cuda_ndarray__"):  # Numba's managed or mapped memory.
            stream = getattr(array, "stream", None) or sys.modules["numba.cuda"].default_stream()
            stream.synchronize()
        return _from_numpy(array)
    if _is_instance(array, "torch", "Tensor"):
        return _from_torch(array)
    if _is_instance(array, "jax", "Array") and len(array.sharding.device_set) > 1:
        if not array.is_fully_addressable:
            raise TypeError("the array is sharded over several processes. Gather it in one first")
        return _from_numpy(array)
    # JAX has the array interface too, but not for all types, and without a stream.
    if not _is_instance(array, "jax", "Array") and hasattr(array, "__cuda_array_interface__"):
        return _from_cuda_interface(array)
    if hasattr(array, "__dlpack__"):
        return _from_dlpack(array)
    if hasattr(array, "__array_interface__"):
        interface = array.__array_interface__
        if isinstance(interface.get("data"), tuple):
            return _from_interface(array, interface)
    if isinstance(array, list | tuple | memoryview) or any(
        hasattr(array, name) for name in ("__array__", "__array_interface__")
    ):
        return _from_numpy(array)
    raise TypeError(f"voxscope shows arrays and paths, and this is a {type(array).__name__}")


def _is_instance(array: object, module: str, name: str) -> bool:
    return isinstance(array, getattr(sys.modules.get(module), name, ()))


def _unknown_type(array: Any) -> TypeError:
    return TypeError(
        "voxscope shows arrays of bool, integers, floats of 16 bits or more and complex numbers, "
        f"and this one holds {getattr(array, 'dtype', 'something else')}"
    )


def _from_interface(array: object, interface: dict[str, Any]) -> Memory:
    if interface.get("mask") is not None:
        raise TypeError("the array has a mask. Fill the masked values first, for instance with NaN")
    order, kind, size = interface["typestr"][0], interface["typestr"][1], interface["typestr"][2:]
    if str(getattr(array, "dtype", "")) == "bfloat16":
        kind = "B"
    elif kind not in SIZES:
        raise _unknown_type(array)
    address, shape, strides = interface["data"][0], interface["shape"], interface.get("strides")
    return Memory(array, address, kind, int(size), shape, strides or (), order == ">")


def _from_numpy(array: Any) -> Memory:
    values = values_of(array)
    return _from_interface(values, values.__array_interface__)


def _from_torch(tensor: Any) -> Memory:
    torch = sys.modules["torch"]
    if tensor.device.type not in ("cpu", "cuda"):
        raise TypeError(f"the tensor is on {tensor.device}, and must be on the CPU or a CUDA GPU")
    if tensor.layout != torch.strided or tensor.is_quantized or tensor.is_nested:
        raise TypeError("the tensor is sparse, quantized or nested. Make a plain one of it first")
    tensor = tensor.detach().resolve_conj().resolve_neg()
    capsule = torch.utils.dlpack.to_dlpack(tensor)
    memory = Memory(capsule, *_native.read_capsule(capsule))
    if not tensor.is_cuda:
        return memory
    return memory._replace(stream=torch.cuda.current_stream(tensor.device).cuda_stream)


def _from_cuda_interface(array: Any) -> Memory:
    interface = array.__cuda_array_interface__
    stream = interface.get("stream")
    is_numbas = hasattr(array, "__cuda_ndarray__")  # Which leaves out only its default stream.
    return _from_interface(array, interface)._replace(
        stream=stream or LEGACY_STREAM, must_wait=not stream and not is_numbas
    )


def _from_dlpack(array: Any) -> Memory:
    device = array.__dlpack_device__()[0]
    is_on_gpu = device in DLPACK_CUDA_DEVICES
    if not is_on_gpu and device not in DLPACK_HOST_DEVICES:
        raise TypeError("the array must be in the host's memory or on a CUDA GPU")
    capsule = array.__dlpack__(stream=LEGACY_STREAM) if is_on_gpu else array.__dlpack__()
    memory = Memory(capsule, *_native.read_capsule(capsule))
    return memory._replace(stream=LEGACY_STREAM, must_wait=True) if is_on_gpu else memory
