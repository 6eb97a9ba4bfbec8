"""Sends tensors that are made on CUDA, or loaded from it, to the device there is."""

from __future__ import annotations

import functools
import linecache
import sys
from typing import Any

import torch

from . import cuda_moves, events
from .cuda_doubles import is_wide, narrow_default_type, narrowed, storable
from .cuda_redirect import (
    REDIRECTED,
    adapt,
    class_like,
    exchange,
    exchanging,
    is_gpu_target,
    kind_of,
    note,
    offer,
    replace,
    target,
)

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
TENSOR_FACTORIES = "new new_empty new_empty_strided new_full new_ones new_tensor new_zeros"
FROM_DATA = ("tensor", "as_tensor", "asarray")


def install() -> None:
    if hasattr(torch, "set_default_device"):
        from torch.utils import _device

        _device._device_constructors()  # it remembers them, and must know the real ones
        adapt(_device.DeviceContext, "__init__", exchanging(1, "device", 'default device "cuda"'))
        follow_default_device(_device)
    for module, names in FACTORIES.items():
        for name in names.split():
            adapt_factory(sys.modules.get(module), name)
    for name in TENSOR_FACTORIES.split():
        adapt_factory(torch.Tensor, name)
    cuda_moves.install()
    adapt(torch.nn.Module, "to", exchanging(1, "device", '.to("cuda")'))
    adapt(torch.serialization, "default_restore_location", change_location)
    offer_device_class("Generator", make_generator)
    if "cuda" in REDIRECTED:
        install_cuda_only()


def install_cuda_only() -> None:
    offer_device_class("device", make_device)
    cuda_moves.install_cuda_only()
    torch.Tensor.pin_memory = pin_memory
    torch.Tensor.record_stream = lambda self, stream: None
    torch.Tensor.is_cuda = property(is_cuda)
    adapt(torch.nn.Module, "cuda", lambda args, options: note(".cuda()"))
    storage = getattr(torch, "UntypedStorage", None) or torch._UntypedStorage
    storage.cuda = lambda self, *args, **options: torch.serialization.default_restore_location(
        self, "cuda"
    )


def adapt_factory(owner: Any, name: str) -> None:
    original = getattr(owner, name, None)
    if original is None:
        return

    @functools.wraps(original)
    def make_here(*args: Any, **options: Any) -> Any:
        return make(original, args, options) if options else original(*args)

    replace(owner, name, make_here)


def follow_default_device(module: Any) -> None:
    """A default device is filled in only after our own factories have been passed."""
    fill_in = module.DeviceContext.__torch_function__

    def fill_in_here(self: Any, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        options = dict(kwargs or {})
        is_open = func in module._device_constructors() and options.get("device") is None
        if not is_open or not is_gpu_target(self.device):
            return fill_in(self, func, types, args, kwargs)
        generator = options.get("generator")
        if generator is not None and generator.device.type == "cpu":  # as a shuffling loader's is
            return func(*args, **options).to(self.device)
        return make(func, args, {**options, "device": self.device})

    module.DeviceContext.__torch_function__ = fill_in_here


def make(factory: Any, args: tuple[Any, ...], options: dict[str, Any]) -> Any:
    if options.get("pin_memory"):
        note("pin_memory")
        options["pin_memory"] = False
    first = args[0] if args else options.get("data", options.get("obj", options.get("input")))
    device = options.get("device")
    if kind_of(device) in REDIRECTED:
        device = options["device"] = exchange(device, 'device="cuda"')
    if device is None and isinstance(first, torch.Tensor):
        device = first.device
    if not is_gpu_target(device):
        return factory(*args, **options)
    name, asked = factory.__name__, options.get("dtype")
    narrow_default_type()
    dtype = asked or natural_dtype(first, from_data=name in FROM_DATA)
    if not is_wide(dtype):
        return factory(*args, **options)
    if name == "asarray" and asked and is_bytes(args):
        args = (factory(first, dtype=asked, device="cpu"),)
    made = factory(*args, **{**options, "dtype": storable(dtype)})
    return first.to(dtype) if made is first else narrowed(made)


def is_bytes(args: tuple[Any, ...]) -> bool:
    """asarray does not convert a buffer, but reads its bytes as the type that it is given."""
    return bool(args) and not isinstance(args[0], (list, tuple)) and not hasattr(args[0], "dtype")


def natural_dtype(first: Any, from_data: bool) -> Any:
    """Gives the type that a factory would take from its first argument, if that may be wide."""
    if isinstance(first, torch.Tensor):
        return first.dtype if first.dim() or from_data else None
    return wide_dtype_in(first) if from_data else None


def wide_dtype_in(data: Any) -> Any:
    """One number of NumPy's in a list, or one tensor, makes the whole of it float64."""
    if not isinstance(data, (list, tuple)):
        name = str(getattr(data, "dtype", "")).rpartition(".")[2]
        return {"float64": torch.float64, "complex128": torch.complex128}.get(name)
    if set(map(type, data)) <= {bool, int, float}:
        return None
    found = set(map(wide_dtype_in, data))
    return next((dtype for dtype in (torch.complex128, torch.float64) if dtype in found), None)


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
    if kind_of(device) != "mps" or not hasattr(torch, "mps"):
        return real("cpu" if kind_of(device) == "mps" else device)
    try:
        return real(device)
    except RuntimeError:  # some builds have the device's own generator, and cannot make another
        twin = torch.mps._get_default_mps_generator().clone_state()
        return twin.manual_seed(real().initial_seed())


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
