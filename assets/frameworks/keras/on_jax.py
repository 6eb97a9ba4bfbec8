"""What the workloads need of JAX, beneath Keras."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import jax


def prepare_cpu() -> None:
    """Keras's device scope is enough."""


def kind(array: Any) -> str:
    """Inside a compiled step an array has no device yet: the step runs on the default one."""
    device = jax.config.jax_default_device or jax.devices()[0]
    return "CPU" if device.platform == "cpu" else "GPU"


def modes() -> dict[str, Callable[[Any], Any]]:
    return {"eager": lambda function: function, "graph": jax.jit}


def gradients(loss: Callable[..., Any], count: int) -> Callable[..., Sequence[Any]]:
    """Differentiate a loss by its first arguments."""
    differentiated: Callable[..., Sequence[Any]] = jax.grad(loss, tuple(range(count)))
    return differentiated
