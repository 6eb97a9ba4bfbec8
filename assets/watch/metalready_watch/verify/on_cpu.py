"""The cure: has the CPU compute the operators that the user names, forward and backward."""

from __future__ import annotations

import threading
from typing import Any

import torch

from .. import events, hooks
from . import transfers
from .operators import Operator
from .tap import MOVING, Tap
from .tensors import (
    autocast_type,
    changed,
    copy_to,
    gpu_of,
    is_plain,
    span,
    surroundings,
    tensors_in,
)

_AUTOGRAD = torch._C._dispatch_key_parse("AutogradOther")
_generators: dict[int, Any] = {}


def start(names: list[str]) -> None:
    wanted = {name.rstrip("_") for name in names}
    tap = Tap(MOVING, lambda operator, args, options: handle(wanted, operator, args, options))

    def is_wanted(full_name: str) -> bool:
        name = full_name.partition(".")[0].replace("aten::", "").rstrip("_")
        return name in wanted or (name == "copy" and transfers.NAME in wanted)

    def attach(asked: list[str]) -> None:
        found = {operator.name.rstrip("_") for operator in tap.attach(is_wanted)}
        for name in asked:
            if name.rstrip("_") not in found and name != transfers.NAME:
                events.emit("no-operator", name=name)

    attach([name for name in names if "::" not in name])
    for library in {name.partition("::")[0] for name in names if "::" in name}:
        own = [name for name in names if name.startswith(library + "::")]
        hooks.after_import(library, lambda _, own=own: attach(own))  # type: ignore[misc]
    tap.switch(True)
    begin_thread = threading.Thread._bootstrap_inner  # type: ignore[attr-defined]

    def begin_thread_with_key(thread: threading.Thread) -> None:
        tap.switch(True)
        begin_thread(thread)

    threading.Thread._bootstrap_inner = begin_thread_with_key  # type: ignore[attr-defined]


def handle(wanted: set[str], operator: Operator, args: Any, options: Any) -> Any:
    tensors = tensors_in([args, options])
    device = gpu_of(tensors)
    if device is None or not all(map(is_plain, tensors)):
        return operator.run(*args, **options)
    call = operator.bind(args, options)
    if operator.name.rstrip("_") not in wanted:  # a copy, which now blocks
        return operator.run(**{**call, "non_blocking": False})

    moved = changed(call, fetch)
    if call.get("generator") is not None:
        moved["generator"] = generator_for(call["generator"])
    if call.get("device") is not None:
        moved["device"] = torch.device("cpu")
    mixed = autocast_type(device)
    with torch.autocast("cpu", mixed or torch.bfloat16, enabled=mixed is not None):
        result = operator.run(**moved)

    originals = {}
    for name in operator.written:
        for original, new in zip(tensors_in(call.get(name)), tensors_in(moved.get(name))):
            originals[id(new)] = original
            if original is not new:
                write_back(original, new)
    return changed(result, lambda t: originals[id(t)] if id(t) in originals else t.to(device))


def fetch(tensor: Any) -> Any:
    """Avoids the device's own copy of a view where it can, since that may be the fault."""
    is_below_autograd = torch._C._dispatch_tls_is_dispatch_key_excluded(_AUTOGRAD)
    is_differentiated = tensor.requires_grad and torch.is_grad_enabled() and not is_below_autograd
    return tensor.to("cpu") if tensor.is_cpu or is_differentiated else copy_to(tensor, "cpu")


def write_back(original: Any, new: Any) -> None:
    """Writes a view together with its surroundings, since a write into a view may be the fault."""
    if original.shape != new.shape:
        original.resize_(new.shape)
    is_differentiated = torch.is_grad_enabled() and (original.requires_grad or new.requires_grad)
    if (
        is_differentiated
        or not original.numel()
        or span(original) > 8 * original.numel() + (1 << 20)
    ):
        original.copy_(new)
        return
    memory, offset = surroundings(original)
    host = copy_to(memory, "cpu")
    host.as_strided(original.shape, original.stride(), host.storage_offset() + offset).copy_(new)
    memory.copy_(host)


def generator_for(of_gpu: Any) -> Any:
    """Gives a CPU generator that starts again whenever the GPU's is given another seed."""
    seed = of_gpu.initial_seed()
    if seed not in _generators:
        _generators[seed] = torch.Generator().manual_seed(seed)
    return _generators[seed]
