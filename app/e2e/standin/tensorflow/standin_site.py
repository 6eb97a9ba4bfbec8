"""Loaded as Python starts, to bring a Linux TensorFlow closer to the one for Macs."""

import os
import platform
import sys
from typing import Callable

os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")  # the Mac builds have no oneDNN


def pose_as_apple_silicon() -> None:
    """Keras asks, to keep XLA off and to pick its optimizers. Nobody else is told so."""

    def for_keras(real: Callable[[], str], answer: str) -> Callable[[], str]:
        def ask() -> str:
            caller = sys._getframe(1).f_globals.get("__name__", "")
            return answer if caller.startswith(("keras.", "tf_keras.")) else real()

        return ask

    platform.system = for_keras(platform.system, "Darwin")
    platform.processor = for_keras(platform.processor, "arm")
