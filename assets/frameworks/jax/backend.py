"""Start JAX on the job's device, and say where an array was computed."""

from __future__ import annotations

from typing import Any

import jax
import numpy as np

from harness import Job


def start(job: Job) -> None:
    job.emit("imported")  # a plug-in that cannot load is no failed import: the CPU may still work
    if job.device == "CPU":
        jax.config.update("jax_platforms", "cpu")
    on_gpu = job.device == "GPU" and job.workaround != "cpu"
    device = best_device() if on_gpu else jax.devices("cpu")[0]
    print("JAX", jax.__version__, "on", device)
    jax.config.update("jax_default_device", device)


def best_device() -> Any:
    """Other plug-ins make their device the default, but metaljax has to be asked for its own."""
    default = jax.devices()[0]  # only the first call raises the error of a plug-in that cannot load
    try:
        return jax.devices("metal")[0]
    except RuntimeError:
        return default


def kind(array: Any) -> str:
    return "CPU" if all(device.platform == "cpu" for device in array.devices()) else "GPU"


def get(array: Any) -> Any:
    """Copy an array back, which waits for the device."""
    return np.array(array)
