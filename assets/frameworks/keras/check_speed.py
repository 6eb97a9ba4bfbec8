"""Time a training step of ResNet50 and of a small model, on the job's device."""

from __future__ import annotations

import keras
from keras import layers

import training
from check_resnet50 import Trainer, resnet50
from harness import Job


def run(job: Job) -> None:
    hidden = [keras.Input(training.SHAPE), layers.Flatten(), layers.Dense(32, "relu")]
    small = Trainer(keras.Sequential([*hidden, layers.Dense(training.CLASSES, "softmax")]))
    training.time_models(job, small, resnet50(job))
