"""Moves and converts tensors: .to(), .cuda(), .double() and their kin.

No copy is left to finish by itself. CUDA's are safe to use without waiting, and MPS's are not.
"""

from __future__ import annotations

import functools
from typing import Any

import torch

from .cuda_doubles import converted, is_wide, narrow_default_type, storable
from .cuda_redirect import (
    adapt,
    argument,
    exchange,
    is_gpu_target,
    kind_of,
    may_use_mps,
    note,
    set_argument,
    target,
)

CONVERSIONS = {
    "float": torch.float32,
    "double": torch.float64,
    "cfloat": torch.complex64,
    "cdouble": torch.complex128,
}

_to, _cpu = torch.Tensor.to, torch.Tensor.cpu


def move(tensor: Any, device: Any, dtype: Any, **options: Any) -> Any:
    """The device and the type may each be None, to keep the tensor's."""
    source, stored = tensor, dtype
    place = tensor.device if device is None else device
    if is_gpu_target(place):
        narrow_default_type()
        if is_wide(dtype or tensor.dtype):
            stored = storable(dtype or tensor.dtype)
    elif is_wide(dtype) and kind_of(place) == "cpu" and is_gpu_target(tensor.device):
        source = _cpu(tensor)  # MPS would try to convert it before it leaves
    if device is not None:
        options["device"] = device
    if stored not in (None, tensor.dtype):
        options["dtype"] = stored
    return converted(tensor, _to(source, **options), dtype)


@functools.wraps(_to)
def to(self: Any, *args: Any, **options: Any) -> Any:
    """It takes (device, dtype), (dtype) or (other tensor), and then non_blocking and copy."""
    first = args[0] if args else options.pop("tensor", None)
    if isinstance(first, torch.Tensor):
        args = (first.device, None if first.dtype == self.dtype else first.dtype, *args[1:])
    elif isinstance(first, (type, torch.dtype)):
        args = (None, *args)
    options.update(zip(("device", "dtype", "non_blocking", "copy"), args))
    options.pop("non_blocking", None)
    device = exchange(options.pop("device", None), '.to("cuda")')
    return move(self, device, options.pop("dtype", None), **options)


def cuda(self: Any, device: Any = None, non_blocking: bool = False, **options: Any) -> Any:
    note(".cuda()")
    return move(self, target(), None, **options)


def cpu(self: Any, **options: Any) -> Any:
    return converted(self, _cpu(self, **options), None)


def conversion(name: str) -> Any:
    original = getattr(torch.Tensor, name)

    @functools.wraps(original)
    def convert(self: Any, **options: Any) -> Any:
        if is_gpu_target(self.device):
            return move(self, None, CONVERSIONS[name], **options)
        return converted(self, original(self, **options), CONVERSIONS[name])

    return convert


def wait_for_copy(args: list[Any], options: dict[str, Any]) -> None:
    if argument(args, options, 2, "non_blocking"):
        set_argument(args, options, 2, "non_blocking", False)


def share_memory(self: Any, original: Any) -> Any:
    """CUDA's memory counts as shared already."""
    return self if is_gpu_target(self.device) else original(self)


def install() -> None:
    torch.Tensor.to = to


def install_cuda_only() -> None:
    torch.Tensor.cuda = cuda
    if not may_use_mps():
        return
    torch.Tensor.cpu = functools.wraps(_cpu)(cpu)
    for name in CONVERSIONS:
        if hasattr(torch.Tensor, name):
            setattr(torch.Tensor, name, conversion(name))
    adapt(torch.Tensor, "copy_", wait_for_copy)
    torch.Tensor.share_memory_ = functools.partialmethod(share_memory, torch.Tensor.share_memory_)
