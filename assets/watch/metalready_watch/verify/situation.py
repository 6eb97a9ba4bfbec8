"""Tells when operators of ours may be run among the program's, and keeps them unnoticed."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch


def is_recording(device: Any) -> bool:
    """Under a tracer, vmap or a CUDA graph, they would become part of the program."""
    native = torch._C
    if native._get_tracing_state() or native._len_torch_dispatch_stack():
        return True
    if native._are_functorch_transforms_active():
        return True
    return device is not None and device.type == "cuda" and torch.cuda.is_current_stream_capturing()


def is_in_backward() -> bool:
    """That includes a forward pass which checkpointing computes again."""
    return bool(torch._C._current_graph_task_id() != -1)


def quietly(work: Callable[[], Any]) -> Any:
    """Keeps PyTorch's warnings about our own calls from the program.

    They are held until the innermost of its functions returns, which would be the program's. Here
    that is apply_, so they count as this module's, which `torch_fallbacks` has a filter for.
    """
    results = []

    def run(number: float) -> float:
        results.append(work())
        return number

    torch.zeros(1, device="cpu").apply_(run)
    return results[0]
