"""What the workloads need of PyTorch, beneath Keras."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Sequence
from typing import Any

import keras
import torch


def prepare_cpu() -> None:
    """Keras's device scope is enough."""


def on_gpu() -> Any:
    """Gives a scope that overrides the CPU default of a stack, where there is a GPU after all."""
    torch.set_warn_always(True)  # or it tells of its first fall-back only
    if os.environ.get("KERAS_TORCH_DEVICE") == "cpu" and torch.backends.mps.is_available():
        return keras.device("mps")
    return contextlib.nullcontext()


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
