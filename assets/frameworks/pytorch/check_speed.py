"""Time a training step of ResNet50 and of a small model, on the job's device."""

from __future__ import annotations

import math

from torch import nn

import training
from check_resnet50 import Trainer, resnet50
from harness import Job


def run(job: Job) -> None:
    hidden = [nn.Flatten(), nn.Linear(math.prod(training.SHAPE), 32), nn.ReLU()]
    small = Trainer(job, nn.Sequential(*hidden, nn.Linear(32, training.CLASSES)))
    training.time_models(job, small, resnet50(job))
