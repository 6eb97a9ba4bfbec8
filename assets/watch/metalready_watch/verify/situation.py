"""Tells when operators of ours must not be run among the program's."""

from __future__ import annotations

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
