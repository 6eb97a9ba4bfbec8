"""Train ResNet50 with the parameters of Apple's sample. MLX ships no models."""

from __future__ import annotations

from typing import Any

import mlx.core as mx
from mlx import nn, optimizers
from mlx.utils import tree_flatten

import training
from backend import get, kind
from harness import Job


def normalised(inputs: int, outputs: int, size: int, stride: int = 1) -> Any:
    convolution = nn.Conv2d(inputs, outputs, size, stride, padding=size // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm(outputs))


class Bottleneck(nn.Module):  # type: ignore[misc]
    def __init__(self, inputs: int, width: int, stride: int) -> None:
        super().__init__()
        narrow = [normalised(inputs, width, 1, stride), nn.ReLU(), normalised(width, width, 3)]
        self.body = nn.Sequential(*narrow, nn.ReLU(), normalised(width, 4 * width, 1))
        same_shape = inputs == 4 * width
        self.shortcut = nn.Identity() if same_shape else normalised(inputs, 4 * width, 1, stride)

    def __call__(self, x: Any) -> Any:
        return nn.relu(self.body(x) + self.shortcut(x))


class Trainer:
    def __init__(self, model: Any) -> None:
        self.model, self.device = model, kind()
        self.optimizer = optimizers.Adam(1e-3, bias_correction=True)

    def loss(self, x: Any, labels: Any) -> Any:
        return nn.losses.cross_entropy(self.model(x), labels, reduction="mean")

    def step(self, images: Any, labels: Any) -> float:
        """Train on one batch, and wait for the update as well as the loss."""
        loss, gradients = nn.value_and_grad(self.model, self.loss)(
            mx.array(images), mx.array(labels)
        )
        self.optimizer.update(self.model, gradients)
        mx.eval(loss, self.model.state, self.optimizer.state)
        return float(loss.item())

    def outer_weights(self) -> list[Any]:
        weights = tree_flatten(self.model.trainable_parameters())
        return [get(weights[0][1]), get(weights[-2][1])]


def resnet50(job: Job) -> Trainer:
    layers, inputs = [normalised(3, 64, 7, 2), nn.ReLU(), nn.MaxPool2d(3, 2, 1)], 64
    for width, blocks in ((64, 3), (128, 4), (256, 6), (512, 3)):
        for block in range(blocks):
            layers.append(Bottleneck(inputs, width, 2 if block == 0 and width > 64 else 1))
            inputs = 4 * width
    head = [lambda x: x.mean((1, 2)), nn.Linear(inputs, training.CLASSES)]
    return Trainer(nn.Sequential(*layers, *head))


def run(job: Job) -> None:
    training.train(job, resnet50)
