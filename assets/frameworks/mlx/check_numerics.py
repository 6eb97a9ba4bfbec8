"""Compare MLX with the reference, as it is and through mx.compile, which fuses kernels."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import mlx.core as mx
from mlx import nn, optimizers

import reference
from backend import can_compile, get, kind
from harness import Job
from reference import Case


def modes() -> dict[str, Callable[[Any], Any]]:
    eager: dict[str, Callable[[Any], Any]] = {"eager": lambda function: function}
    return {**eager, "graph": mx.compile} if can_compile() else eager


def compare(job: Job, case: Case, call: Callable[..., Any]) -> None:
    inputs = [mx.array(value) for value in case.inputs]

    def loss(*arguments: Any) -> Any:
        return (call(*arguments) * mx.array(case.upstream)).sum()

    for mode, wrap in modes().items():
        job.doing(f"computing {case.name} in {mode} mode")
        case.check_output(job, mode, get(wrap(call)(*inputs)))
        if case.gradients:
            gradients = wrap(mx.grad(loss, list(range(len(case.gradients)))))(*inputs)
            listed = gradients if isinstance(gradients, (list, tuple)) else [gradients]
            case.check_gradients(job, mode, [get(gradient) for gradient in listed])
    job.ran_on(kind())


def through(layer: Any, x: Any, **weights: Any) -> Any:
    layer.update(weights)
    return layer(x)


# Made once, outside mx.compile: a new layer draws random weights, which tracing must not do.
LINEAR, LSTM = nn.Linear(1, 1), nn.LSTM(64, 128)


def dense_relu(x: Any, weights: Any, bias: Any) -> Any:
    return nn.relu(through(LINEAR, x, weight=weights.T, bias=bias))


def convolution(x: Any, kernel: Any) -> Any:
    return mx.conv2d(x, kernel.transpose(3, 0, 1, 2), padding=1)


def batch_norm(x: Any, scale: Any, shift: Any) -> Any:
    layer = nn.BatchNorm(len(scale), reference.EPSILON, track_running_stats=False)
    return through(layer, x, weight=scale, bias=shift)


def lstm(x: Any, kernel: Any, recurrent: Any, bias: Any) -> Any:
    return through(LSTM, x, Wx=kernel.T, Wh=recurrent.T, bias=bias)[0]


def adam(*gradients: Any) -> Any:
    weights = {"w": mx.zeros_like(gradients[0])}
    optimizer = optimizers.Adam(reference.LEARNING_RATE, bias_correction=True)
    for gradient in gradients:
        weights = optimizer.apply_gradients({"w": gradient}, weights)
    return weights["w"]


def softmax_loss(logits: Any, labels: Any) -> Any:
    return nn.losses.cross_entropy(logits, labels)


def draw() -> Any:
    return [get(one(shape=[1000])) for one in (mx.random.uniform, mx.random.normal)]


def run(job: Job) -> None:
    operations: dict[str, Callable[[], object]] = {
        "dense-relu": lambda: compare(job, reference.dense_relu(), dense_relu),
        "matmul": lambda: compare(job, reference.matmul(), lambda a, b: mx.matmul(a, b)),
        "convolution": lambda: compare(job, reference.convolution(), convolution),
        "batch-norm": lambda: compare(job, reference.batch_norm(), batch_norm),
        "softmax-loss": lambda: compare(job, reference.softmax_loss(), softmax_loss),
        "adam": lambda: compare(job, reference.adam(), adam),
        "lstm": lambda: compare(job, reference.lstm(), lstm),
        "sort": lambda: compare(job, reference.sort(), lambda x: mx.sort(x)),
        "random": lambda: reference.check_draws_differ(job, "eager", draw),
    }
    reference.measure_each(job, operations)
