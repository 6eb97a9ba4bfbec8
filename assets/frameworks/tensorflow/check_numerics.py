"""Compare TensorFlow with the reference, through the calls that users make.

Those calls decide which fused kernel runs, and graph mode fuses what eager mode does not.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import tensorflow as tf

import reference
from backend import kind
from harness import Job
from reference import Case

MODES: dict[str, Callable[[Any], Any]] = {"eager": lambda function: function, "graph": tf.function}
layers = tf.keras.layers


def compare(job: Job, case: Case, call: Any, inputs: int, weights: Sequence[Any] = ()) -> Any:
    """Run call on the case's first inputs. Its other inputs are already in weights."""
    tensors = [tf.constant(value) for value in case.inputs[:inputs]]

    def gradients(*arguments: Any) -> Any:
        watched = [argument for argument in arguments if argument.dtype.is_floating]
        with tf.GradientTape() as tape:
            tape.watch(watched)
            loss = tf.reduce_sum(call(*arguments) * case.upstream)
        return tape.gradient(loss, [*watched, *weights])

    for mode, wrap in MODES.items():
        job.doing(f"computing {case.name} in {mode} mode")
        # On its own, since a graph that also needs the gradient is fused differently.
        output = wrap(lambda *arguments: call(*arguments))(*tensors)
        case.check_output(job, mode, output)
        if case.gradients:
            case.check_gradients(job, mode, wrap(gradients)(*tensors))
    return output


def compare_layer(job: Job, case: Case, layer: Any) -> Any:
    layer(case.inputs[0])
    for weight, value in zip(layer.trainable_weights, case.inputs[1:]):
        weight.assign(value)
    return compare(job, case, lambda x: layer(x, training=True), 1, layer.trainable_weights)


def dense_relu(job: Job) -> None:
    case = reference.dense_relu()
    x, weights, bias = case.inputs
    layer = layers.Dense(len(bias), activation="relu")
    job.ran_on(kind(compare_layer(job, case, layer).device))

    job.doing("computing dense-relu through tf.nn, predict and fit")
    by_hand = tf.function(lambda x, w, b: tf.nn.relu(tf.nn.bias_add(tf.matmul(x, w), b)))
    case.check_output(job, "tf.nn graph", by_hand(*map(tf.constant, case.inputs)))
    model = tf.keras.Sequential([tf.keras.Input(x.shape[1:]), layer])
    case.check_output(job, "predict", model.predict(x, batch_size=len(x), verbose=0))
    # With this loss and a rate of 1, a step of SGD subtracts exactly the gradient.
    model.compile(tf.keras.optimizers.SGD(1.0), lambda upstream, y: tf.reduce_sum(upstream * y))
    model.fit(x, case.upstream, batch_size=len(x), shuffle=False, verbose=0)
    error = reference.error(weights - layer.get_weights()[0], case.gradients[1])
    reference.report(job, case.name, "fit", "gradient", error, case.tolerance)


def adam(job: Job) -> None:
    for mode in MODES:
        adam_steps(job, reference.adam(), mode)


def adam_steps(job: Job, case: Case, mode: str) -> None:
    job.doing(f"computing adam in {mode} mode")
    weights = tf.Variable(np.zeros_like(case.inputs[0]))
    optimizer = tf.keras.optimizers.Adam(reference.LEARNING_RATE)

    def step(gradient: Any) -> None:
        optimizer.apply_gradients([(gradient, weights)])

    run_step = MODES[mode](step)
    for gradient in case.inputs:
        run_step(tf.constant(gradient))
    case.check_output(job, mode, weights.numpy())


def softmax_loss(logits: Any, labels: Any) -> Any:
    return tf.keras.losses.sparse_categorical_crossentropy(labels, logits, from_logits=True)


def draw(seed: int | None = None) -> Any:
    kinds = (tf.random.uniform, tf.random.normal, tf.random.truncated_normal)
    return tf.stack([one([1000], seed=seed) for one in kinds])


def random(job: Job) -> None:
    """A seed is set, as in most training scripts. Eager calls carry only one of their own."""
    for mode, wrap in MODES.items():
        reference.check_draws_differ(job, mode, wrap(draw))
    reference.check_draws_differ(job, "seeded eager", lambda: draw(seed=1))


def run(job: Job) -> None:
    convolution = layers.Conv2D(64, 3, padding="same", use_bias=False)
    batch_norm = layers.BatchNormalization(epsilon=reference.EPSILON)
    lstm = layers.LSTM(128, return_sequences=True)
    operations: dict[str, Callable[[], object]] = {
        "dense-relu": lambda: dense_relu(job),
        "matmul": lambda: compare(job, reference.matmul(), tf.matmul, 2),
        "convolution": lambda: compare_layer(job, reference.convolution(), convolution),
        "batch-norm": lambda: compare_layer(job, reference.batch_norm(), batch_norm),
        "softmax-loss": lambda: compare(job, reference.softmax_loss(), softmax_loss, 2),
        "adam": lambda: adam(job),
        "lstm": lambda: compare_layer(job, reference.lstm(), lstm),
        "sort": lambda: compare(job, reference.sort(), tf.sort, 1),
        "random": lambda: random(job),
    }
    reference.measure_each(job, operations)
