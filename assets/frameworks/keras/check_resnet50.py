"""Train Keras's ResNet50 with the parameters of Apple's sample."""

from __future__ import annotations

from typing import Any

import keras

import fallbacks
import training
from backend import Loss, get, report_device
from harness import Job


class Trainer:
    """Takes the step that model.fit takes, one batch at a time."""

    def __init__(self, model: Any, optimizer: str = "adam", **options: object) -> None:
        self.model, self.loss, self.device = model, Loss(), ""
        model.compile(optimizer, self.loss, **options)

    def step(self, images: Any, labels: Any) -> float:
        self.model.reset_metrics()  # or the loss is the mean of all steps so far
        loss = float(self.model.train_on_batch(images, labels))
        get(self.model.trainable_weights[0])  # wait for the update too
        self.device = self.loss.device
        return loss

    def outer_weights(self) -> list[Any]:
        weights = self.model.trainable_weights
        return [get(weights[0]), get(weights[-2])]


def resnet50(job: Job) -> Trainer:
    options = {"input_shape": training.SHAPE, "classes": training.CLASSES}
    with fallbacks.excused():
        return Trainer(keras.applications.ResNet50(weights=None, **options))


def run(job: Job) -> None:
    training.train(job, resnet50)
    if fallbacks.heard:
        report_device(job, "CPU")
