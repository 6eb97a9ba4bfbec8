"""Train ResNet50 with the parameters of Apple's sample. JAX ships no models."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import jax
import numpy as np
from jax import lax
from jax.tree_util import tree_leaves, tree_map

import layers
import training
from backend import get, kind
from harness import Job

# The width and the stride of each bottleneck block.
BLOCKS = [
    (width, 2 if block == 0 and width > 64 else 1)
    for width, count in ((64, 3), (128, 4), (256, 6), (512, 3))
    for block in range(count)
]
LEARNING_RATE = 1e-3

_random = np.random.default_rng(1)


def first_weights(*shape: int) -> Any:
    """Drawn by NumPy, since JAX would compile a draw for each shape."""
    bound = 1 / math.sqrt(math.prod(shape[:-1]))
    return _random.uniform(-bound, bound, shape).astype(np.float32)


def dense_weights(inputs: int, outputs: int) -> list[Any]:
    return [first_weights(inputs, outputs), np.zeros(outputs, np.float32)]


def dense(weights: list[Any], x: Any) -> Any:
    kernel, bias = weights
    return x @ kernel + bias


def normalised_weights(inputs: int, outputs: int, size: int) -> list[Any]:
    kernel = first_weights(size, size, inputs, outputs)
    return [kernel, np.ones(outputs, np.float32), np.zeros(outputs, np.float32)]


def normalised(weights: list[Any], x: Any, stride: int = 1) -> Any:
    kernel, scale, shift = weights
    return layers.batch_norm(layers.convolution(x, kernel, stride), scale, shift)


def bottleneck_weights(inputs: int, width: int) -> dict[str, Any]:
    weights = {
        "narrow": normalised_weights(inputs, width, 1),
        "middle": normalised_weights(width, width, 3),
        "widen": normalised_weights(width, 4 * width, 1),
    }
    if inputs != 4 * width:
        weights["shortcut"] = normalised_weights(inputs, 4 * width, 1)
    return weights


def bottleneck(weights: dict[str, Any], x: Any, stride: int) -> Any:
    body = jax.nn.relu(normalised(weights["narrow"], x, stride))
    body = jax.nn.relu(normalised(weights["middle"], body))
    shortcut = normalised(weights["shortcut"], x, stride) if "shortcut" in weights else x
    return jax.nn.relu(normalised(weights["widen"], body) + shortcut)


def resnet50_logits(weights: list[Any], x: Any) -> Any:
    stem, *blocks, head = weights
    x = jax.nn.relu(normalised(stem, x, 2))
    x = lax.reduce_window(x, -np.inf, lax.max, (1, 3, 3, 1), (1, 2, 2, 1), "SAME")
    for block, (_, stride) in zip(blocks, BLOCKS):
        x = bottleneck(block, x, stride)
    return dense(head, x.mean((1, 2)))


class Trainer:
    """Compiles the whole step, as JAX's users do."""

    def __init__(self, logits: Callable[[Any, Any], Any], weights: list[Any]) -> None:
        def loss(weights: Any, images: Any, labels: Any) -> Any:
            return layers.softmax_loss(logits(weights, images), labels).mean()

        def update(weights: Any, moments: Any, step: Any, images: Any, labels: Any) -> Any:
            value, gradients = jax.value_and_grad(loss)(weights, images, labels)
            return value, layers.adam_step(weights, moments, gradients, step, LEARNING_RATE)

        zeros = tree_map(np.zeros_like, weights)
        self.weights, self.moments = jax.device_put((weights, (zeros, zeros)))
        self.update = jax.jit(update)
        self.steps = 0
        self.device = ""

    def step(self, images: Any, labels: Any) -> float:
        """Train on one batch, and wait for the update as well as the loss."""
        self.steps += 1
        loss, state = self.update(self.weights, self.moments, float(self.steps), images, labels)
        self.weights, self.moments = jax.block_until_ready(state)
        self.device = kind(loss)
        return float(loss)

    def outer_weights(self) -> list[Any]:
        weights = tree_leaves(self.weights)
        return [get(weights[0]), get(weights[-2])]


def resnet50(job: Job) -> Trainer:
    weights: list[Any] = [normalised_weights(3, 64, 7)]
    inputs = 64
    for width, _ in BLOCKS:
        weights.append(bottleneck_weights(inputs, width))
        inputs = 4 * width
    return Trainer(resnet50_logits, [*weights, dense_weights(inputs, training.CLASSES)])


def run(job: Job) -> None:
    training.train(job, resnet50)
