"""Train ResNet50 with the parameters of Apple's sample. Many environments lack torchvision."""

from __future__ import annotations

import importlib
import importlib.util
from typing import Any

import torch
from torch import nn

import training
from backend import device_of, get, kind, put
from harness import Job


def normalised(inputs: int, outputs: int, size: int, stride: int = 1) -> Any:
    convolution = nn.Conv2d(inputs, outputs, size, stride, padding=size // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs))


class Bottleneck(nn.Module):  # type: ignore[misc]
    def __init__(self, inputs: int, width: int, stride: int) -> None:
        super().__init__()
        narrow = [normalised(inputs, width, 1), nn.ReLU(True), normalised(width, width, 3, stride)]
        self.body = nn.Sequential(*narrow, nn.ReLU(True), normalised(width, 4 * width, 1))
        same_shape = inputs == 4 * width
        self.shortcut = nn.Identity() if same_shape else normalised(inputs, 4 * width, 1, stride)

    def forward(self, x: Any) -> Any:
        return self.body(x).add_(self.shortcut(x)).relu_()


class Trainer:
    def __init__(self, job: Job, model: Any) -> None:
        self.job, self.model = job, model.to(device_of(job)).train()
        self.optimizer = torch.optim.Adam(self.model.parameters())
        self.device = ""

    def step(self, images: Any, labels: Any) -> float:
        """Train on one batch. The loss is read last, so the device has finished."""
        x = put(self.job, images.transpose(0, 3, 1, 2))
        loss = nn.functional.cross_entropy(self.model(x), put(self.job, labels))
        self.optimizer.zero_grad()
        loss.backward()
        self.optimizer.step()
        self.device = kind(loss)
        # Before 2.0 there is no torch.mps. Reading the loss then waits for the one queue.
        if self.device == "GPU" and hasattr(torch, "mps"):
            torch.mps.synchronize()
        return float(loss.detach())

    def outer_weights(self) -> list[Any]:
        weights = list(self.model.parameters())
        return [get(weights[0]), get(weights[-2])]


def resnet50(job: Job) -> Trainer:
    """The network of torchvision, with its first weights."""
    layers, inputs = [normalised(3, 64, 7, 2), nn.ReLU(True), nn.MaxPool2d(3, 2, 1)], 64
    for width, blocks in ((64, 3), (128, 4), (256, 6), (512, 3)):
        for block in range(blocks):
            layers.append(Bottleneck(inputs, width, 2 if block == 0 and width > 64 else 1))
            inputs = 4 * width
    head = [nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(inputs, training.CLASSES)]
    model = nn.Sequential(*layers, *head)
    for layer in model.modules():
        if isinstance(layer, nn.Conv2d):
            nn.init.kaiming_normal_(layer.weight, mode="fan_out", nonlinearity="relu")
    return Trainer(job, model)


def run(job: Job) -> None:
    if importlib.util.find_spec("torchvision"):
        job.doing("importing torchvision")  # which fails if it was built for another PyTorch
        importlib.import_module("torchvision")
    training.train(job, resnet50)
