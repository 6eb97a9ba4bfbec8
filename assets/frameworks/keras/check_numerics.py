"""Compare Keras's layers, operations and optimizer with the reference."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import keras
import numpy as np
from keras import layers, ops

import fallbacks
import reference
from backend import get, native, report_device
from harness import Job
from reference import Case


def compare(job: Job, case: Case, call: Callable[..., Any]) -> None:
    inputs = [ops.convert_to_tensor(value) for value in case.inputs]

    def loss(*arguments: Any) -> Any:
        return ops.sum(call(*arguments) * ops.convert_to_tensor(case.upstream))

    for mode, wrap in native.modes().items():
        job.doing(f"computing {case.name} in {mode} mode")
        output = wrap(lambda *arguments: call(*arguments))(*inputs)
        report_device(job, native.kind(output))
        case.check_output(job, mode, get(output))
        if case.gradients:
            gradients = wrap(native.gradients(loss, len(case.gradients)))(*inputs)
            case.check_gradients(job, mode, [get(gradient) for gradient in gradients])


def compare_layer(job: Job, case: Case, layer: Any, **options: object) -> None:
    """The case's first input is the data, and the others are the layer's weights."""
    job.doing(f"building {case.name}")
    with fallbacks.excused():
        layer.build(case.inputs[0].shape)
    state = [variable.value for variable in layer.non_trainable_variables]

    def call(x: Any, *weights: Any) -> Any:
        return layer.stateless_call(list(weights), state, x, **options)[0]

    compare(job, case, call)


def dense_relu(job: Job) -> None:
    case = reference.dense_relu()
    x, weights, bias = case.inputs
    layer = layers.Dense(len(bias), "relu")
    compare_layer(job, case, layer)

    job.doing("computing dense-relu through predict and fit")
    layer.set_weights([weights, bias])
    model = keras.Sequential([keras.Input(x.shape[1:]), layer])
    # With this loss and a rate of 1, a step of SGD subtracts exactly the gradient.
    model.compile(keras.optimizers.SGD(1.0), lambda upstream, y: ops.sum(upstream * y))
    case.check_output(job, "predict", model.predict(x, batch_size=len(x), verbose=0))
    model.fit(x, case.upstream, batch_size=len(x), shuffle=False, verbose=0)
    error = reference.error(weights - layer.get_weights()[0], case.gradients[1])
    reference.report(job, case.name, "fit", "gradient", error, case.tolerance)


def adam(job: Job) -> None:
    job.doing("computing adam")
    case = reference.adam()
    weights = keras.Variable(np.zeros_like(case.inputs[0]))
    optimizer = keras.optimizers.Adam(reference.LEARNING_RATE)
    for gradient in case.inputs:
        optimizer.apply([ops.convert_to_tensor(gradient)], [weights])
    case.check_output(job, "eager", get(weights))


def softmax_loss(logits: Any, labels: Any) -> Any:
    return keras.losses.sparse_categorical_crossentropy(labels, logits, from_logits=True)


def draw() -> Any:
    return [get(one((1000,))) for one in (keras.random.uniform, keras.random.normal)]


def run(job: Job) -> None:
    convolution = layers.Conv2D(64, 3, padding="same", use_bias=False)
    batch_norm = layers.BatchNormalization(epsilon=reference.EPSILON)
    lstm = layers.LSTM(128, return_sequences=True)
    operations: dict[str, Callable[[], object]] = {
        "dense-relu": lambda: dense_relu(job),
        "matmul": lambda: compare(job, reference.matmul(), ops.matmul),
        "convolution": lambda: compare_layer(job, reference.convolution(), convolution),
        "batch-norm": lambda: compare_layer(job, reference.batch_norm(), batch_norm, training=True),
        "softmax-loss": lambda: compare(job, reference.softmax_loss(), softmax_loss),
        "adam": lambda: adam(job),
        "lstm": lambda: compare_layer(job, reference.lstm(), lstm),
        "sort": lambda: compare(job, reference.sort(), ops.sort),
        "random": lambda: reference.check_draws_differ(job, "eager", draw),
    }
    reference.measure_each(job, operations)
