"""What the workloads need of MLX, beneath Keras."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import mlx.core as mx


def prepare_cpu() -> None:
    """For the CPU, mx.compile needs a C++ compiler that suits it, and may start Xcode's stub."""
    mx.disable_compile()


def kind(array: Any) -> str:
    """An array has no device: its operations run on the one that is the default as it is made."""
    return "GPU" if mx.default_device() == mx.gpu else "CPU"


def modes() -> dict[str, Callable[[Any], Any]]:
    """Keras compiles its steps, which fuses kernels."""
    eager: dict[str, Callable[[Any], Any]] = {"eager": lambda function: function}
    return {**eager, "graph": mx.compile} if kind(None) == "GPU" else eager


def gradients(loss: Callable[..., Any], count: int) -> Callable[..., Sequence[Any]]:
    """Differentiate a loss by its first arguments."""

    def differentiated(*inputs: Any) -> Any:
        return mx.grad(lambda watched: loss(*watched, *inputs[count:]))(list(inputs[:count]))

    return differentiated
