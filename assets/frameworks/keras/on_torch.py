"""What the workloads need of PyTorch, beneath Keras."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import torch


def prepare_cpu() -> None:
    """Keras's device scope is enough."""


def kind(tensor: Any) -> str:
    return "CPU" if tensor.device.type == "cpu" else "GPU"


def modes() -> dict[str, Callable[[Any], Any]]:
    return {"eager": lambda function: function}


def gradients(loss: Callable[..., Any], count: int) -> Callable[..., Sequence[Any]]:
    """Differentiate a loss by its first arguments."""

    def differentiated(*inputs: Any) -> Any:
        watched = [tensor.detach().requires_grad_() for tensor in inputs[:count]]
        return torch.autograd.grad(loss(*watched, *inputs[count:]), watched)

    return differentiated
