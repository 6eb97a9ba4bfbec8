"""Gives DataParallel and its parts one card."""

from __future__ import annotations

import sys
from typing import Any

import torch
from torch.nn.parallel import _functions
from torch.nn.parallel.scatter_gather import scatter_kwargs

from .cuda_redirect import note, offer, target


def begin(
    self: Any, module: Any, device_ids: Any = None, output_device: Any = None, dim: int = 0
) -> None:
    """However many cards are named, the first does all the work."""
    note("DataParallel")
    torch.nn.Module.__init__(self)
    self.module, self.dim = module.to(target()), dim
    self.device_ids, self.output_device = [0], 0
    self.src_device_obj = torch.empty(0, device=target()).device


def scatter(cards: Any, sizes: Any, dim: int, tensor: Any) -> tuple[Any, ...]:
    tensor = tensor.to(target())
    if len(cards) == 1:
        return (tensor,)
    return tuple(tensor.split(list(sizes), dim) if sizes else tensor.chunk(len(cards), dim))


def gather(card: Any, dim: int, *parts: Any) -> Any:
    whole = torch.cat([part if part.dim() else part[None] for part in parts], dim)
    return whole.to("cpu" if card in ("cpu", -1) else target())


def replicate(network: Any, devices: Any, detach: bool = False) -> list[Any]:
    return [network] * len(devices)


def apply_in_turn(
    modules: Any, inputs: Any, kwargs_tup: Any = None, devices: Any = None
) -> list[Any]:
    results = []
    for module, given, options in zip(modules, inputs, kwargs_tup or [{}] * len(modules)):
        results.append(module(*(given if isinstance(given, (list, tuple)) else [given]), **options))
    return results


def run_on_card(module: Any, inputs: tuple[Any, ...], options: dict[str, Any]) -> Any:
    moved, moved_options = scatter_kwargs(inputs, options, [0])
    return module(*moved[0], **moved_options[0]) if moved else module()


def run_in_one_piece(
    module: Any,
    inputs: Any,
    device_ids: Any = None,
    output_device: Any = None,
    dim: int = 0,
    module_kwargs: Any = None,
) -> Any:
    note("DataParallel")
    if not isinstance(inputs, tuple):
        inputs = () if inputs is None else (inputs,)
    return run_on_card(module, inputs, module_kwargs or {})


def install() -> None:
    torch.nn.DataParallel.__init__ = begin
    _functions.Scatter.apply, _functions.Gather.apply = staticmethod(scatter), staticmethod(gather)
    for name, stand_in in (
        ("data_parallel", run_in_one_piece),
        ("replicate", replicate),
        ("parallel_apply", apply_in_turn),
    ):
        offer(torch.nn.parallel, name, stand_in)
        offer(sys.modules[f"torch.nn.parallel.{name}"], name, stand_in)
