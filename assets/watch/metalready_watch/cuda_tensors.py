"""Sends tensors that are made on CUDA, moved to it or loaded from it to the device there is."""

from __future__ import annotations

import functools
import linecache
import sys
from typing import Any

import torch

from . import events
from .cuda_redirect import (
    REDIRECTED,
    adapt,
    argument,
    class_like,
    exchange,
    exchanging,
    kind_of,
    note,
    offer,
    replace,
    set_argument,
    target,
)
from .torch_work import SHIELD

# The functions that take device=.
FACTORIES = {
    "torch": """arange as_tensor asarray bartlett_window blackman_window empty empty_like
        empty_permuted empty_strided eye full full_like hamming_window hann_window kaiser_window
        linspace logspace normal ones ones_like rand rand_like randint randint_like randn randn_like
        randperm range scalar_tensor sparse_bsc_tensor sparse_bsr_tensor sparse_compressed_tensor
        sparse_coo_tensor sparse_csc_tensor sparse_csr_tensor tensor tril_indices triu_indices
        zeros zeros_like""",
    "torch.fft": "fftfreq rfftfreq",
    "torch.nested": "nested_tensor",
}
TENSOR_FACTORIES = "new_empty new_empty_strided new_full new_ones new_tensor new_zeros"
# MPS has no 64-bit floats.
NARROWER = {float: torch.float32, torch.float64: torch.float32, torch.complex128: torch.complex64}
NUMPY_TYPES = {"float64": torch.float64, "complex128": torch.complex128}

_to = torch.Tensor.to


def install() -> None:
    if hasattr(torch, "set_default_device"):
        from torch.utils import _device

        _device._device_constructors()  # it remembers them, and must know the real ones
        adapt(_device.DeviceContext, "__init__", exchanging(1, "device", 'default device "cuda"'))
    for module, names in FACTORIES.items():
        for name in names.split():
            adapt_factory(sys.modules.get(module), name)
    for name in TENSOR_FACTORIES.split():
        adapt_factory(torch.Tensor, name)
    adapt(torch.Tensor, "to", change_move)
    adapt(torch.nn.Module, "to", exchanging(1, "device", '.to("cuda")'))
    adapt(torch.serialization, "default_restore_location", change_location)
    adapt(torch.jit, "load", exchanging(1, "map_location", "torch.jit.load() to CUDA"))
    offer_device_class("Generator", make_generator)
    if "cuda" in REDIRECTED:
        install_cuda_only()


def install_cuda_only() -> None:
    offer_device_class("device", make_device)
    torch.Tensor.cuda = tensor_cuda
    torch.Tensor.pin_memory = pin_memory
    torch.Tensor.record_stream = lambda self, stream: None
    torch.Tensor.is_cuda = property(is_cuda)
    torch.Tensor.double = functools.partialmethod(double, torch.Tensor.double)
    adapt(torch.nn.Module, "cuda", lambda args, options: note(".cuda()"))
    storage = getattr(torch, "UntypedStorage", None) or torch._UntypedStorage
    storage.cuda = lambda self, *args, **options: torch.serialization.default_restore_location(
        self, "cuda"
    )


def storable(dtype: Any) -> Any:
    """Gives the type that the target keeps numbers of this type in."""
    if dtype not in NARROWER:
        return dtype
    if target() == "cpu":
        note("float64")
        return dtype
    note("float64 (as float32)")
    return NARROWER[dtype]


def is_gpu_target(device: Any) -> bool:
    kind = kind_of(device)
    return kind not in ("", "cpu") and kind == target()


def adapt_factory(owner: Any, name: str) -> None:
    original = getattr(owner, name, None)
    if original is None:
        return
    from_data = name in ("tensor", "as_tensor", "asarray")

    @functools.wraps(original)
    def make(*args: Any, **options: Any) -> Any:
        if options:
            asked = options.get("dtype")
            with SHIELD:
                change_making(args[0] if args else None, options, from_data)
            if name == "asarray" and options.get("dtype") != asked and is_bytes(args):
                args = (original(args[0], dtype=asked, device="cpu"),)
        return original(*args, **options)

    replace(owner, name, make)


def is_bytes(args: tuple[Any, ...]) -> bool:
    """asarray does not convert a buffer, but reads its bytes as the type that it is given."""
    return bool(args) and not isinstance(args[0], (list, tuple)) and not hasattr(args[0], "dtype")


def change_making(first: Any, options: dict[str, Any], from_data: bool) -> None:
    if options.get("pin_memory"):
        note("pin_memory")
        options["pin_memory"] = False
    device, dtype = options.get("device"), options.get("dtype")
    if kind_of(device) in REDIRECTED:
        options["device"] = exchange(device, 'device="cuda"')
    elif not is_gpu_target(device or isinstance(first, torch.Tensor) and first.device):
        return
    if dtype is None and isinstance(first, torch.Tensor):
        dtype = first.dtype if first.dim() or from_data else None
    elif dtype is None and from_data:
        while isinstance(first, (list, tuple)) and first:
            first = first[0]
        dtype = NUMPY_TYPES.get(str(getattr(first, "dtype", "")))
    if dtype is None and torch.get_default_dtype() in NARROWER and target() != "cpu":
        torch.set_default_dtype(storable(torch.get_default_dtype()))
    if dtype in NARROWER:
        options["dtype"] = storable(dtype)


def change_move(args: list[Any], options: dict[str, Any]) -> None:
    """Tensor.to takes (device, dtype, non_blocking), (dtype, ...) or (other tensor, ...)."""
    tensor, first = args[0], argument(args, options, 1, "device")
    if isinstance(first, torch.Tensor):
        return
    if first is float or isinstance(first, torch.dtype):
        if first in NARROWER and is_gpu_target(tensor.device):
            args[1] = storable(first)
        return
    if kind_of(first) in REDIRECTED:
        set_argument(args, options, 1, "device", exchange(first, '.to("cuda")'))
        # CUDA has taken its copy of unpinned memory when this returns. MPS may not have.
        set_argument(args, options, 3, "non_blocking", False)
    elif not is_gpu_target(first or tensor.device):
        return
    dtype = argument(args, options, 2, "dtype") or tensor.dtype
    if dtype in NARROWER:
        set_argument(args, options, 2, "dtype", storable(dtype))


def tensor_cuda(self: Any, device: Any = None, non_blocking: bool = False, **options: Any) -> Any:
    note(".cuda()")
    return _to(self, target(), storable(self.dtype), **options)


def double(self: Any, original: Any, **options: Any) -> Any:
    if is_gpu_target(self.device):
        return _to(self, storable(torch.float64), **options)
    return original(self, **options)


def pin_memory(self: Any, device: Any = None) -> Any:
    note("pin_memory")
    return self


def is_cuda(self: Any) -> bool:
    """The user's code asks this to keep tensors together. A library asks it to pick a kernel."""
    if not events.is_users(sys._getframe(1).f_code.co_filename):
        return False
    note(".is_cuda")
    return bool(self.device.type == target())


def change_location(args: list[Any], options: dict[str, Any]) -> None:
    args[1] = exchange(args[1], "torch.load() to CUDA")


def make_generator(real: Any, device: Any = "cpu") -> Any:
    device = exchange(device, 'torch.Generator("cuda")')
    # Before PyTorch 2, MPS draws from the CPU's generators.
    return real(device if hasattr(torch, "mps") or kind_of(device) != "mps" else "cpu")


def make_device(real: Any, *args: Any, **options: Any) -> Any:
    if len(args) == 1 and type(args[0]) is int:
        args = ("cuda", max(args[0], 0))  # a tensor on the CPU gives its number as -1
    device = real(*args, **options)
    if device.type == "cuda":
        note('torch.device("cuda")', by_user=True)
    return device


def offer_device_class(name: str, make: Any) -> None:
    """Only lines that call or import the class get the stand-in: annotations need the real one."""
    real = getattr(torch, name)

    def is_called(frame: Any) -> bool:
        line = linecache.getline(frame.f_code.co_filename, frame.f_lineno or 0)
        return not line or f"{name}(" in line or "import " in line

    stand_in = class_like(name, functools.partial(make, real), lambda it: isinstance(it, real))
    offer(torch, name, stand_in, when=is_called)
