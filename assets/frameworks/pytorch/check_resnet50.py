"""Train torchvision's ResNet50 with the parameters of Apple's sample."""

from __future__ import annotations

from typing import Any

import torch
import torchvision

import training
from backend import device_of, get, kind, put
from harness import Job


class Trainer:
    def __init__(self, job: Job, model: Any) -> None:
        self.job, self.model = job, model.to(device_of(job)).train()
        self.optimizer = torch.optim.Adam(self.model.parameters())
        self.device = ""

    def step(self, images: Any, labels: Any) -> float:
        """Train on one batch. The loss is read last, so the device has finished."""
        x = put(self.job, images).permute(0, 3, 1, 2).contiguous()
        loss = torch.nn.functional.cross_entropy(self.model(x), put(self.job, labels))
        self.optimizer.zero_grad()
        loss.backward()
        self.optimizer.step()
        self.device = kind(loss)
        if self.device == "GPU":
            torch.mps.synchronize()
        return float(loss.detach())

    def outer_weights(self) -> list[Any]:
        weights = list(self.model.parameters())
        return [get(weights[0]), get(weights[-2])]


def resnet50(job: Job) -> Trainer:
    return Trainer(job, torchvision.models.resnet50(weights=None, num_classes=training.CLASSES))


def run(job: Job) -> None:
    training.train(job, resnet50)
