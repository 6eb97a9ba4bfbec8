"""Watches TensorFlow, and Keras on it.

TensorFlow moves work to the CPU without a word, so this asks where each operation really ran:
tensorflow_functions for a tf.function, and tensorflow_eager for the rest.
"""

from __future__ import annotations

from typing import Any

from tensorflow.python.eager import context

from . import events, tensorflow_eager, tensorflow_functions, tensorflow_origin, tensorflow_sessions
from .tensorflow_notes import note_framework, shield


def attach(tf: Any) -> None:
    note_framework()
    if events.option("device") == "cpu":
        hide_gpus()
    for part in (tensorflow_origin, tensorflow_functions, tensorflow_eager, tensorflow_sessions):
        with shield:
            part.attach()


def hide_gpus() -> None:
    """They stay hidden from a program that picks one for itself."""
    show = context.Context.set_visible_devices

    def show_all_but_gpus(self: Any, devices: Any, device_type: str | None = None) -> None:
        listed = devices if isinstance(devices, list) else [devices]
        show(self, [d for d in listed if getattr(d, "device_type", "") != "GPU"], device_type)

    context.context().set_visible_devices([], "GPU")
    context.Context.set_visible_devices = show_all_but_gpus
