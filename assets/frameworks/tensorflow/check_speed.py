"""Time a training step of ResNet50 and of a small model, on the job's device."""

from __future__ import annotations

import functools

import numpy as np
import tensorflow as tf

import check_resnet50
import training
from backend import kind
from harness import Job


def run(job: Job) -> None:
    lesson, layers = training.one_easy_batch(), tf.keras.layers
    small = tf.keras.Sequential(
        [
            tf.keras.Input(training.SHAPE),
            layers.Flatten(),
            layers.Dense(32, "relu"),
            layers.Dense(100, "softmax"),
        ]
    )
    small.compile("adam", "sparse_categorical_crossentropy")
    images = lesson.images.astype(np.float32)
    for name, model in {training.SMALL: small, training.LARGE: check_resnet50.build()}.items():
        step = functools.partial(model.train_on_batch, images, lesson.labels)
        training.report_speed(job, name, step)
    job.ran_on(kind(tf.convert_to_tensor(small.trainable_weights[0]).device))
