"""Faults that tests put into a real environment, as its sitecustomize module."""

import ctypes
import importlib
import os
import sys
import time


def install(*faults):
    """Apply the faults just before a workload's own module is imported."""
    real_import = importlib.import_module

    def import_module(name, package=None):
        if name.startswith("check_") and package is None:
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


def replace_relu(relu):
    tf = tensorflow()
    real = tf.nn.relu
    tf.nn.relu = lambda x, *args, **kwargs: relu(tf, real, x)


def relu_skipped_in_graphs():
    """As reported of the Metal plug-in, on a Mac where only the guard's full cure helps."""

    def relu(tf, real, x):
        cured = tf.config.optimizer.get_experimental_options().get("disable_meta_optimizer")
        return real(x) if tf.executing_eagerly() or cured else x

    replace_relu(relu)


def relu_always_skipped():
    replace_relu(lambda tf, real, x: x)


def wrong_matmul_gradient():
    tf = tensorflow()
    real = tf.matmul

    def matmul(a, b, *args, **kwargs):
        product = real(a, b, *args, **kwargs)
        if a.shape != (1024, 2048):
            return product
        return product * 1.1 - tf.stop_gradient(product * 0.1)

    tf.matmul = matmul


def nan_in_sort():
    tf = tensorflow()
    tf.sort = lambda values: values * float("nan")


def repeating_random_numbers():
    tf = tensorflow()
    real = tf.random.uniform
    tf.random.uniform = lambda shape, *args, **kwargs: (
        tf.random.stateless_uniform(shape, [1, 2])
        if shape == [1000]
        else real(shape, *args, **kwargs)
    )


def rows_crash_hang_and_meet_a_limit():
    tf = tensorflow()
    tf.keras.optimizers.RMSprop = segfault
    if "cpu" not in sys.argv:
        tf.keras.layers.RandomCrop = hang
    real = tf.function

    def unsupported(*args, **kwargs):
        raise tf.errors.NotFoundError(None, None, "could not find registered platform with id: 0x1")

    # It fails when called: Keras defines compiled functions that it never uses.
    def function(func=None, *, jit_compile=None, **kwargs):
        if func is None:
            return lambda func: function(func, jit_compile=jit_compile, **kwargs)
        return unsupported if jit_compile else real(func, jit_compile=jit_compile, **kwargs)

    tf.function = function


def one_step():
    """Cuts the training short, where only the numbers are the point."""
    importlib.import_module("training").QUICK_STEPS = 1


def matmul_is_off(module):
    real = module.matmul
    module.matmul = lambda a, b: real(a, b) * 1.1


def torch_matmul_is_off():
    matmul_is_off(sys.modules["torch"])


def mlx_matmul_is_off():
    matmul_is_off(sys.modules["mlx.core"])


def lstm_raises():
    def refuse(*args, **kwargs):
        raise NotImplementedError("no kernel for this LSTM")

    tensorflow().keras.layers.LSTM.call = refuse


def mlx_uses_tf32():
    """Cut the inputs of every product to 10 bits of mantissa, as M5 does by default."""
    mx = sys.modules["mlx.core"]

    def cut(x):
        if x.dtype != mx.float32:
            return x
        short = (mx.stop_gradient(x).view(mx.uint32) & 0xFFFFE000).view(mx.float32)
        return x + mx.stop_gradient(short - x)

    matmul, addmm, conv2d = mx.matmul, mx.addmm, mx.conv2d
    mx.matmul = mx.array.__matmul__ = lambda a, b: matmul(cut(a), cut(b))
    mx.addmm = lambda c, a, b: addmm(c, cut(a), cut(b))
    mx.conv2d = lambda x, w, *args, **kwargs: conv2d(cut(x), cut(w), *args, **kwargs)


def mlx_small_model():
    nn = importlib.import_module("mlx.nn")
    workload = __import__("check_resnet50")
    layers = [lambda x: (x / 128 - 1).flatten(1), nn.Linear(3072, 100)]
    workload.resnet50 = lambda job: workload.Trainer(nn.Sequential(*layers))


def torch_small_model():
    nn = sys.modules["torch"].nn
    workload = __import__("check_resnet50")
    workload.resnet50 = lambda job: workload.Trainer(
        job, nn.Sequential(nn.BatchNorm2d(3), nn.Flatten(), nn.Linear(3072, 100))
    )


def torch_operations_are_listed():
    """No fault: it appends the name of each ATen operation that runs to ~/operations.txt."""
    from torch.utils._python_dispatch import TorchDispatchMode

    seen = set()

    class Listing(TorchDispatchMode):
        def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
            if operation not in seen:
                seen.add(operation)
                with open(os.path.expanduser("~/operations.txt"), "a") as file:
                    file.write(f"{operation}\n")
            return operation(*args, **(kwargs or {}))

    Listing().__enter__()
