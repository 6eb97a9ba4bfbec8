"""Walks over a call's tensors, and copies them without changing how they lie in memory."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch

GPUS = ("mps", "cuda")
HALVES = (torch.float16, torch.bfloat16)
# How many numbers on each side of a view are taken as its surroundings.
MARGIN = 64


def tensors_in(value: Any) -> list[Any]:
    if isinstance(value, torch.Tensor):
        return [value]
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, (list, tuple)):
        return [tensor for item in value for tensor in tensors_in(item)]
    return []


def changed(value: Any, change: Callable[[Any], Any]) -> Any:
    """Gives the same arguments or results, with each tensor changed."""
    if isinstance(value, torch.Tensor):
        return change(value)
    if isinstance(value, dict):
        return {name: changed(item, change) for name, item in value.items()}
    if isinstance(value, (list, tuple)):
        items = [changed(item, change) for item in value]
        return items if isinstance(value, list) else tuple(items)
    return value


def gpu_of(tensors: list[Any]) -> Any:
    for tensor in tensors:
        if not tensor.is_cpu and tensor.device.type in GPUS:
            return tensor.device
    return None


def numbers_in(value: Any) -> int:
    return sum(tensor.numel() for tensor in tensors_in(value))


def is_inexact(tensor: Any) -> bool:
    return bool(tensor.is_floating_point() or tensor.is_complex())


def is_plain(tensor: Any) -> bool:
    """Fake, batched, sparse, nested and quantized tensors have no numbers that we could copy."""
    has_own_dispatch = type(tensor).__torch_dispatch__ is not torch.Tensor.__torch_dispatch__
    is_special = tensor.is_nested or tensor.is_quantized or tensor.layout != torch.strided
    return not (has_own_dispatch or is_special or tensor._is_zerotensor())


def span(tensor: Any) -> int:
    return 1 + sum((size - 1) * stride for size, stride in zip(tensor.shape, tensor.stride()))


def copy_to(tensor: Any, device: Any) -> Any:
    """Copies the memory under a tensor as one piece, so as to trust no kernel with its strides."""
    plain = tensor.detach()
    if plain.is_contiguous() or span(plain) > 8 * plain.numel() + 4096:
        copy = plain.to(device, copy=True)
    else:
        memory = plain.as_strided((span(plain),), (1,)).to(device, copy=True)
        copy = memory.as_strided(plain.shape, plain.stride())
    return copy


def on_cpu(value: Any) -> Any:
    return changed(value, lambda tensor: copy_to(tensor, "cpu"))


def surroundings(tensor: Any) -> tuple[Any, int]:
    """Gives a flat view of the memory under and around a tensor, and the tensor's offset in it."""
    held = tensor.untyped_storage().nbytes() // tensor.element_size()
    start = max(0, tensor.storage_offset() - MARGIN)
    end = min(held, tensor.storage_offset() + span(tensor) + MARGIN)
    return tensor.detach().as_strided((end - start,), (1,), start), tensor.storage_offset() - start


def same_numbers(first: Any, second: Any) -> Any:
    return (first == second) | ((first != first) & (second != second))


def has_nan(value: Any) -> bool:
    return any(is_inexact(tensor) and bool(tensor.isnan().any()) for tensor in tensors_in(value))


def is_finite(value: Any) -> bool:
    inexact = filter(is_inexact, tensors_in(value))
    return all(bool(tensor.isfinite().all()) for tensor in inexact)


def autocast_type(device: Any) -> Any:
    """Gives the type that mixed precision computes in on that device, or None if it is off."""
    try:
        is_on = torch.is_autocast_enabled(device.type)
    except (TypeError, RuntimeError):  # before PyTorch 2.5, MPS has none
        return None
    return torch.get_autocast_dtype(device.type) if is_on else None


def wait_for(device: Any) -> None:
    if device.type == "mps":
        torch.mps.synchronize()
    else:
        torch.cuda.synchronize(device)
