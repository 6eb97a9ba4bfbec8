"""Start Keras on the back end that the environment sets, and say where its work runs."""

from __future__ import annotations

import contextlib
import importlib
from typing import Any

import keras

import fallbacks
from harness import Job

_scopes = contextlib.ExitStack()  # open until Python ends
# What Keras has no call for, in every release that a stack holds.
native = importlib.import_module(f"on_{keras.backend.backend()}")


def start(job: Job) -> None:
    """Keras picks the GPU by itself, as it does for the user's code."""
    print("Keras", keras.__version__, "on", keras.backend.backend())
    if job.device == "CPU" or job.workaround == "cpu":
        _scopes.enter_context(keras.device("cpu"))
        native.prepare_cpu()
    elif keras.backend.backend() == "torch":
        _scopes.enter_context(native.on_gpu())
        fallbacks.listen()
    # ~/.keras/keras.json may say otherwise.
    keras.config.set_floatx("float32")
    keras.config.set_image_data_format("channels_last")
    keras.utils.set_random_seed(1)


def get(tensor: Any) -> Any:
    """Copy a tensor back, which waits for the device."""
    return keras.ops.convert_to_numpy(tensor)


def report_device(job: Job, device: str, evidence: str = "") -> None:
    """Work counts as the GPU's only if no part of it fell back."""
    if fallbacks.heard:
        names = ", ".join(sorted(fallbacks.heard))
        job.ran_on("CPU", f"PyTorch has no MPS kernel for {names}, and ran that on the CPU")
    else:
        job.ran_on(device, evidence)


class Loss:
    """Sparse categorical cross-entropy that notes where the model's output was computed."""

    def __init__(self) -> None:
        self.device = ""

    def __call__(self, labels: Any, chances: Any) -> Any:
        self.device = native.kind(chances)
        return keras.losses.sparse_categorical_crossentropy(labels, chances)

    def report(self, job: Job) -> None:
        report_device(job, self.device, "Keras computed the model's output there")
