"""One row of the capability matrix, as it is or with one of its workarounds.

framework.toml has the rows, and the lines that each workaround here stands for.
"""

from __future__ import annotations

import contextlib
import re
from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow as tf

import reference
from backend import Placement, kind
from harness import Job

layers = tf.keras.layers
RELEASE = tuple(int(part) for part in tf.__version__.split(".")[:2])
# The GPU holds float64 variables even where it cannot compute with them.
ADAM_ARITHMETIC = re.compile("ApplyAdam|Sqrt")


def optimizer(job: Job, name: str) -> Any:
    if job.workaround == "legacy":
        return getattr(tf.keras.optimizers.legacy, name)()
    return getattr(tf.keras.optimizers, name)()


def fit(job: Job, x: Any, hidden: list[Any], optimizer_name: str = "Adam") -> None:
    """Learn one batch for a few steps; the loss must fall."""
    model = tf.keras.Sequential(
        [tf.keras.Input(x.shape[1:]), *hidden, layers.Dense(4, "softmax", dtype="float32")]
    )
    options = {"jit_compile": False} if job.workaround == "jit-off" else {}
    model.compile(optimizer(job, optimizer_name), "sparse_categorical_crossentropy", **options)
    labels = np.arange(len(x)) % 4
    x = (x * (1 + labels).reshape(-1, *[1] * (x.ndim - 1))).astype(np.float32)
    placement = Placement()
    alive = tf.keras.callbacks.LambdaCallback(on_epoch_end=lambda *_: job.doing("training"))
    history = model.fit(x, labels, batch_size=len(x), epochs=20, verbose=0, callbacks=[alive])
    losses = history.history["loss"]
    placement.report(job, model.trainable_weights[0])
    if not (np.isfinite(losses).all() and min(losses[-5:]) < losses[0]):
        raise ArithmeticError(f"the loss went from {losses[0]:.3f} to {losses[-1]:.3f}")


def dense(job: Job, optimizer_name: str = "Adam") -> None:
    fit(job, reference.normal(64, 128), [layers.Dense(256, "relu")], optimizer_name)


def bilstm(job: Job) -> None:
    x = reference.normal(32, 20, 16) + 1
    x[::2, 12:] = 0
    recurrent = [
        layers.Bidirectional(layers.LSTM(32, dropout=0.2, return_sequences=more))
        for more in (True, True, False)
    ]
    fit(job, x, [layers.Masking(), *recurrent])


def xla(job: Job) -> None:
    x = reference.normal(256, 256)
    option = "experimental_compile" if RELEASE < (2, 5) else "jit_compile"
    function = tf.function(lambda a: tf.matmul(a, a) + 1, **{option: job.workaround != "jit-off"})
    output = function(tf.constant(x, tf.float32))
    job.ran_on(kind(output.device))
    reference.Case("xla", [], x @ x + 1).check_output(job, "graph", output)


def float64(job: Job) -> None:
    dtype = "float32" if job.workaround == "float32" else "float64"
    tf.keras.backend.set_floatx(dtype)
    case = reference.adam()
    weights = tf.Variable(tf.zeros(case.output.shape, dtype))
    adam = tf.keras.optimizers.get("adam")  # as compile("adam") picks it, which depends on the Mac
    adam.learning_rate = reference.LEARNING_RATE

    def step(gradient: Any) -> None:
        adam.apply_gradients([(gradient, weights)])

    traced, placement = tf.function(step), Placement(ADAM_ARITHMETIC)
    for gradient in case.inputs:
        traced(tf.constant(gradient, dtype))
    placement.report(job, weights)
    case.check_output(job, "graph", weights.numpy())


def random_crop(job: Job) -> None:
    preprocessing = layers.experimental.preprocessing if RELEASE < (2, 6) else layers
    hidden = [
        preprocessing.RandomCrop(24, 24),
        layers.Conv2D(8, 3),
        layers.GlobalAveragePooling2D(),
    ]
    fit(job, reference.normal(32, 32, 32, 3) + 1, hidden)


def mixed_precision(job: Job) -> None:
    policy = "float32" if job.workaround == "float32" else "mixed_float16"
    tf.keras.mixed_precision.set_global_policy(policy)
    dense(job)


ROWS: dict[str, Callable[[Job], None]] = {
    "adam": dense,
    "rmsprop": lambda job: dense(job, "RMSprop"),
    "bilstm": bilstm,
    "xla": xla,
    "float64": float64,
    "random-crop": random_crop,
    "mixed-precision": mixed_precision,
}


def run(job: Job) -> None:
    job.doing(f"running {job.row}")
    with tf.device("/CPU:0") if job.workaround == "cpu" else contextlib.nullcontext():
        ROWS[job.row](job)
