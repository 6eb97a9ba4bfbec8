"""Narrows the 64-bit numbers of storages that are loaded onto MPS.

A storage is only bytes, and a float32 tensor laid over those of float64 reads garbage. So it is
converted whole and once, which also keeps the tensors that share it as views of each other.
"""

from __future__ import annotations

import contextvars
import functools
from typing import Any

import torch

from .cuda_doubles import NARROWER, narrowed, storable
from .cuda_redirect import is_gpu_target

# The old format has its numbers after its tensors. While one is read, this holds the storages
# that are still to be filled, each with the narrow numbers that its tensors were given.
_unfilled: contextvars.ContextVar[dict[Any, Any] | None] = contextvars.ContextVar(
    "unfilled", default=None
)


def install() -> None:
    if hasattr(torch.Tensor, "untyped_storage"):  # before PyTorch 2, MPS itself refuses them
        narrow_new_storages()
        wait_for_old_format()


def narrow_numbers(storage: Any) -> Any:
    wide = torch.empty(0, dtype=storage.dtype, device="cpu").set_(storage._untyped_storage.cpu())
    return wide.to(storable(storage.dtype))


def adopt(storage: Any, numbers: Any) -> None:
    storage._untyped_storage, storage.dtype = numbers.untyped_storage(), numbers.dtype


def narrow_new_storages() -> None:
    begin = torch.storage.TypedStorage.__init__

    @functools.wraps(begin)
    def begin_narrow(self: Any, *args: Any, **options: Any) -> None:
        begin(self, *args, **options)
        device = self._untyped_storage.device
        if self.dtype not in NARROWER or not is_gpu_target(device):
            return
        numbers, unfilled = narrowed(narrow_numbers(self).to(device)), _unfilled.get()
        if unfilled is None:
            adopt(self, numbers)
        else:
            unfilled[self] = numbers

    torch.storage.TypedStorage.__init__ = begin_narrow


def wait_for_old_format() -> None:
    load, rebuild = torch.serialization._legacy_load, torch._utils._rebuild_tensor

    @functools.wraps(rebuild)
    def rebuild_narrow(storage: Any, *layout: Any) -> Any:
        numbers = (_unfilled.get() or {}).get(storage)
        return rebuild(storage if numbers is None else numbers._typed_storage(), *layout)

    @functools.wraps(load)
    def load_then_fill(*args: Any, **options: Any) -> Any:
        unfilled: dict[Any, Any] = {}
        outer = _unfilled.set(unfilled)
        try:
            loaded = load(*args, **options)
        finally:
            _unfilled.reset(outer)
        for storage, numbers in unfilled.items():
            adopt(storage, numbers.copy_(narrow_numbers(storage)))
        return loaded

    torch._utils._rebuild_tensor = rebuild_narrow
    torch.serialization._legacy_load = load_then_fill
