"""Time a training step of ResNet50 and of a small model, on the job's device."""

from __future__ import annotations

import math
from typing import Any

import jax

import training
from check_resnet50 import Trainer, dense, dense_weights, resnet50
from harness import Job


def small_logits(weights: list[Any], x: Any) -> Any:
    hidden, head = weights
    return dense(head, jax.nn.relu(dense(hidden, x.reshape(len(x), -1))))


def run(job: Job) -> None:
    weights = [dense_weights(math.prod(training.SHAPE), 32), dense_weights(32, training.CLASSES)]
    training.time_models(job, Trainer(small_logits, weights), resnet50(job))
