"""Walks over a call's tensors, and copies them without changing how they lie in memory."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import torch

GPUS = ("mps", "cuda")
HALVES = (torch.float16, torch.bfloat16)
# How many numbers on each side of a view are taken as its surroundings.
MARGIN = 64
# A view that begins within this many numbers of its storage is copied from the storage's start.
NEAR_START = 1 << 16
# A view's gaps are copied along with it, if they are few for its size or fewer than this.
MOST_GAPS = 1 << 20
# A search for NaN makes several tensors of the size that it searches.
MOST_SEARCHED = 1 << 22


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
    """Copies the memory under a tensor as one piece, so as to trust no kernel with its layout."""
    plain = tensor.detach()
    offset = plain.storage_offset()
    lead = offset if offset <= NEAR_START else 0
    is_simple = not plain.numel() or (plain.is_contiguous() and not lead)
    if is_simple or span(plain) > 8 * plain.numel() + MOST_GAPS:
        return plain.to(device, copy=True)
    memory = plain.as_strided((lead + span(plain),), (1,), offset - lead).to(device, copy=True)
    return memory.as_strided(plain.shape, plain.stride(), lead)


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


def pieces_of(value: Any) -> Iterator[Any]:
    """Gives the tensors that could hold NaN, the large ones as several views."""
    for tensor in filter(is_inexact, tensors_in(value)):
        if tensor.numel() <= MOST_SEARCHED:
            yield tensor
        else:
            outermost = next(at for at, size in enumerate(tensor.shape) if size > 1)
            yield from pieces_of(tensor.chunk(2, outermost))


def has_nan(value: Any) -> bool:
    return any(bool(piece.isnan().any()) for piece in pieces_of(value))


def is_finite(value: Any) -> bool:
    return all(bool(piece.isfinite().all()) for piece in pieces_of(value))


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
