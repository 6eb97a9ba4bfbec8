"""One row of the capability matrix, as it is or with one of its workarounds."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import keras
import numpy as np
from keras import layers, ops

import fallbacks
import reference
from backend import Loss, get, native, report_device
from check_numerics import compare
from harness import Job
from reference import Case, normal


def fit(job: Job, x: Any, hidden: list[Any], optimizer: str = "adam") -> None:
    """Learn one batch for a few steps; the loss must fall."""
    output = layers.Dense(4, "softmax", dtype="float32")
    with fallbacks.excused():
        model = keras.Sequential([keras.Input(x.shape[1:]), *hidden, output])
    loss = Loss()
    model.compile(optimizer, loss, jit_compile=False if job.workaround == "jit-off" else "auto")
    labels = np.arange(len(x)) % 4
    x = (x * (1 + labels).reshape(-1, *[1] * (x.ndim - 1))).astype(np.float32)
    losses = model.fit(x, labels, batch_size=len(x), epochs=20, verbose=0).history["loss"]
    loss.report(job)
    if not (np.isfinite(losses).all() and min(losses[-5:]) < losses[0]):
        raise ArithmeticError(f"the loss went from {losses[0]:.3f} to {losses[-1]:.3f}")


def dense(job: Job, optimizer: str = "adam") -> None:
    fit(job, normal(64, 128), [layers.Dense(256, "relu")], optimizer)


def bilstm(job: Job) -> None:
    x = normal(32, 20, 16) + 1
    x[::2, 12:] = 0
    fit(job, x, [layers.Masking(), layers.Bidirectional(layers.LSTM(32, dropout=0.2))])


def attention(job: Job) -> None:
    def fused(*inputs: Any) -> Any:
        """Keras has positions before heads."""
        swapped = [ops.swapaxes(one, 1, 2) for one in inputs]
        return ops.swapaxes(ops.dot_product_attention(*swapped), 1, 2)

    compare(job, reference.attention(), fused)


def augmentation(job: Job) -> None:
    """Not RandomCrop, which keras-mlx 3.16.0 cannot run on any device."""
    random = [layers.RandomFlip(), layers.RandomRotation(0.1), layers.RandomZoom(0.1)]
    hidden = [*random, layers.Conv2D(8, 3), layers.GlobalAveragePooling2D()]
    fit(job, normal(32, 32, 32, 3) + 1, hidden)


def mixed_precision(job: Job) -> None:
    keras.config.set_dtype_policy("float32" if job.workaround == "float32" else "mixed_float16")
    dense(job)


def cpu_fallback(job: Job) -> None:
    weights = keras.initializers.Orthogonal()((128, 512))
    report_device(job, native.kind(weights))
    Case("orthogonal", [], np.eye(128)).check_output(job, "eager", get(weights) @ get(weights).T)


ROWS: dict[str, Callable[[Job], None]] = {
    "rmsprop": lambda job: dense(job, "rmsprop"),
    "bilstm": bilstm,
    "attention": attention,
    "augmentation": augmentation,
    "mixed-precision": mixed_precision,
    "cpu-fallback": cpu_fallback,
}


def run(job: Job) -> None:
    job.doing(f"running {job.row}")
    ROWS[job.row](job)
