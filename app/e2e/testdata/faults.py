"""Faults that tests put into a real environment, as its sitecustomize module."""

import ctypes
import importlib
import sys
import time


def install(*faults):
    """Apply the faults just before a workload's own module is imported."""
    real_import = importlib.import_module

    def import_module(name, package=None):
        if name.startswith("check_"):
            for fault in faults:
                fault()
        return real_import(name, package)

    importlib.import_module = import_module


def tensorflow():
    return sys.modules["tensorflow"]


def segfault(*args, **kwargs):
    ctypes.string_at(0)


def hang(*args, **kwargs):
    time.sleep(3600)


def crash_while_building():
    tensorflow().keras.applications.ResNet50 = segfault


def hang_while_building():
    tensorflow().keras.applications.ResNet50 = hang


def small_model():
    """No fault: it only saves the minute that ResNet50 takes, where that is not the point."""
    keras = tensorflow().keras

    def build(input_shape, classes, **kwargs):
        return keras.Sequential(
            [
                keras.Input(input_shape),
                keras.layers.Rescaling(1 / 128, -1),
                keras.layers.Conv2D(16, 3),
                keras.layers.Flatten(),
                keras.layers.Dense(classes, activation="softmax"),
            ]
        )

    keras.applications.ResNet50 = build
