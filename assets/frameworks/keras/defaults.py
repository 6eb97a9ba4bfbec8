"""MetalReady's choice of Keras's back end for this environment. Your own variables win.

They are set only once a framework is imported. Otherwise a Jupyter server or an editor that
runs on this Python would hand them on to the kernels of other environments.
"""

from __future__ import annotations

import os
import sys

READERS = ("keras", "torch", "mlx")  # each reads its variables as it is imported


class Defaults:
    """An import finder that finds nothing, and only watches."""

    def __init__(self, variables: list[str]) -> None:
        self.variables = variables

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name in READERS:
            for variable in self.variables:
                key, _, value = variable.partition("=")
                if key != "KERAS_TORCH_DEVICE" or not is_gpu_asked_for():
                    os.environ[key] = os.environ.get(key) or value


def is_gpu_asked_for() -> bool:
    """Tells whether this is under `metalready run --device gpu`."""
    watch = sys.modules.get("metalready_watch.events")
    return watch is not None and watch.option("device") == "gpu"


def install(variables: list[str]) -> None:
    sys.meta_path.insert(0, Defaults(variables))
