"""What the workloads train with. JAX ships no layers and no optimizer."""

from __future__ import annotations

from typing import Any

import jax
import jax.numpy as jnp
from jax import lax
from jax.tree_util import tree_map

from reference import EPSILON

MEAN_DECAY, SQUARE_DECAY = 0.9, 0.999


def convolution(x: Any, kernel: Any, stride: int = 1) -> Any:
    layout = ("NHWC", "HWIO", "NHWC")
    return lax.conv_general_dilated(x, kernel, (stride, stride), "SAME", dimension_numbers=layout)


def batch_norm(x: Any, scale: Any, shift: Any) -> Any:
    axes = (0, 1, 2)
    return (x - x.mean(axes)) * lax.rsqrt(x.var(axes) + EPSILON) * scale + shift


def softmax_loss(logits: Any, labels: Any) -> Any:
    return -jnp.take_along_axis(jax.nn.log_softmax(logits), labels[:, None], 1)[:, 0]


def adam_step(weights: Any, moments: Any, gradients: Any, step: Any, rate: float) -> Any:
    """Gives the new weights and moments. Each is an array or a tree of them; steps count from 1."""
    means = tree_map(lambda m, g: MEAN_DECAY * m + (1 - MEAN_DECAY) * g, moments[0], gradients)
    squares = tree_map(
        lambda s, g: SQUARE_DECAY * s + (1 - SQUARE_DECAY) * g * g, moments[1], gradients
    )
    mean_bias, square_bias = 1 - MEAN_DECAY**step, 1 - SQUARE_DECAY**step

    def moved(weight: Any, mean: Any, square: Any) -> Any:
        return weight - rate * (mean / mean_bias) / (jnp.sqrt(square / square_bias) + 1e-7)

    return tree_map(moved, weights, means, squares), (means, squares)
