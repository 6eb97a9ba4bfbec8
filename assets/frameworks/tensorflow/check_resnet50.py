"""Train ResNet50 through model.fit, with the parameters of Apple's sample."""

from __future__ import annotations

from typing import Any

import tensorflow as tf

import training
from backend import Placement
from harness import Job


def build() -> Any:
    model = tf.keras.applications.ResNet50(
        include_top=True, weights=None, input_shape=training.SHAPE, classes=training.CLASSES
    )
    model.compile(optimizer="adam", loss="sparse_categorical_crossentropy", metrics=["accuracy"])
    return model


class Reporter(tf.keras.callbacks.Callback):  # type: ignore[misc]
    """Recovers each step's own loss from the epoch's running mean that Keras gives."""

    def __init__(self, job: Job, lesson: training.Lesson) -> None:
        super().__init__()
        self.job, self.images = job, len(lesson.labels)
        self.steps = training.Steps(job, lesson)
        self.placement = Placement()
        self.loss_so_far = 0.0

    def on_train_batch_begin(self, batch: int, logs: Any = None) -> None:
        self.steps.begin()

    def on_train_batch_end(self, batch: int, logs: Any = None) -> None:
        before = batch * training.BATCH
        seen = min(before + training.BATCH, self.images)
        total = float(logs["loss"]) * seen
        loss = (total - (self.loss_so_far if batch else 0)) / (seen - before)
        self.loss_so_far = total
        if self.steps.done == 0:
            self.placement.report(self.job, self.model.trainable_weights[0])
        self.steps.end(loss, seen - before)
        self.model.stop_training = self.steps.finished


def run(job: Job) -> None:
    lesson = training.lesson_for(job)
    job.doing("building ResNet50")
    model = build()
    first_and_last = [model.trainable_weights[0], model.trainable_weights[-2]]
    before = [weight.numpy() for weight in first_and_last]
    model.fit(
        lesson.images,
        lesson.labels,
        epochs=lesson.epochs,
        batch_size=training.BATCH,
        verbose=0,
        callbacks=[Reporter(job, lesson)],
    )
    training.report_weights(job, before, [weight.numpy() for weight in first_and_last])
