"""Tells which calls are alike, so that one of each is enough."""

from __future__ import annotations

from collections.abc import Hashable
from math import frexp
from typing import Any

import torch


def signature(operator: Hashable, args: Any, options: Any) -> tuple[Hashable, Hashable]:
    """Gives a call's kind (operator, types, layouts, switches), and that with its sizes."""
    kind: list[Any] = [operator, torch.is_grad_enabled()]
    sizes: list[Any] = []
    for value in (*args, *options.values()):
        describe(value, kind, sizes)
    return tuple(kind), (*kind, *sizes)


def describe(value: Any, kind: list[Any], sizes: list[Any]) -> None:
    if isinstance(value, torch.Tensor):
        kind.append((value.dtype, value.is_cpu, layout(value)))
        sizes.append(value.shape)
    elif isinstance(value, (list, tuple)):
        of_items: list[Any] = []
        for item in value:
            describe(item, of_items, sizes)
        kind.append(frozenset(of_items))
    elif isinstance(value, float):  # only its order of magnitude: a learning rate keeps changing
        kind.append(value == 0)
        sizes.append(frexp(value)[1] // 4)
    elif isinstance(value, (bool, str, torch.dtype)) or value is None:
        kind.append(value)
    elif isinstance(value, int):
        sizes.append(value)


def layout(tensor: Any) -> Hashable:
    """Gives the order of the dimensions in memory, and whether the tensor has gaps or repeats."""
    if tensor.is_contiguous():
        return tensor.dim(), tensor.storage_offset() > 0
    strides = tensor.stride()
    order = tuple(sorted(range(len(strides)), key=strides.__getitem__))
    is_dense = max(n * stride for n, stride in zip(tensor.shape, strides)) == tensor.numel()
    return order, 0 in strides, is_dense
