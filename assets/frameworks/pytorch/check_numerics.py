"""Compare PyTorch with the reference. Eager mode is how its users run it on a Mac."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F

import reference
from backend import BEFORE_2, device_of, get, kind, put
from harness import Job
from reference import Case

CHANNELS_FIRST = (0, 3, 1, 2)


def compare(job: Job, case: Case, call: Callable[..., Any]) -> None:
    job.doing(f"computing {case.name}")
    inputs = [put(job, value) for value in case.inputs]
    watched = [tensor.requires_grad_() for tensor in inputs[: len(case.gradients)]]
    output = call(*inputs)
    job.ran_on(kind(output))
    case.check_output(job, "eager", get(output))
    if watched:
        output.backward(put(job, case.upstream))
        case.check_gradients(job, "eager", [get(tensor.grad) for tensor in watched])


def laid_out(case: Case, output: tuple[int, ...], *inputs: tuple[int, ...]) -> Case:
    """Put the axes of a case's output and first inputs in PyTorch's order."""
    case.output, case.upstream = case.output.transpose(output), case.upstream.transpose(output)
    for i, axes in enumerate(inputs):
        case.inputs[i] = case.inputs[i].transpose(axes)
        case.gradients[i] = case.gradients[i].transpose(axes)
    return case


def dense_relu(job: Job) -> None:
    case = laid_out(reference.dense_relu(), (0, 1), (0, 1), (1, 0))
    compare(job, case, lambda x, weight, bias: F.relu(F.linear(x, weight, bias)))


def convolution(job: Job) -> None:
    case = laid_out(reference.convolution(), CHANNELS_FIRST, CHANNELS_FIRST, (3, 2, 0, 1))
    compare(job, case, lambda x, weight: F.conv2d(x, weight, padding=1))


def batch_norm(job: Job) -> None:
    def call(x: Any, scale: Any, shift: Any) -> Any:
        return F.batch_norm(x, None, None, scale, shift, True, eps=reference.EPSILON)

    compare(job, laid_out(reference.batch_norm(), CHANNELS_FIRST, CHANNELS_FIRST), call)


def softmax_loss(job: Job) -> None:
    case, reduction = reference.softmax_loss(), "none"
    if BEFORE_2:  # MPS then ignores what multiplies the loss, which plain training never meets
        gradient = case.gradients[0] / case.upstream[:, None] / len(case.upstream)
        mean, one = np.array(case.output.mean()), np.array(1.0)
        case, reduction = Case(case.name, case.inputs, mean, one, [gradient]), "mean"
    compare(job, case, lambda logits, labels: F.cross_entropy(logits, labels, reduction=reduction))


def lstm(job: Job, case: Case) -> None:
    job.doing("computing lstm")
    if BEFORE_2:  # with the batch first, MPS then aborts Python and all the other results
        case = laid_out(case, (1, 0, 2), (1, 0, 2))
    x, kernel, recurrent, bias = case.inputs
    layer = torch.nn.LSTM(len(kernel), len(recurrent), batch_first=not BEFORE_2)
    for weight, value in zip(layer.parameters(), (kernel.T, recurrent.T, bias, 0 * bias)):
        weight.data.copy_(torch.tensor(value))
    data = put(job, x).requires_grad_()
    output, _ = layer.to(device_of(job))(data)
    case.check_output(job, "eager", get(output))
    output.backward(put(job, case.upstream))
    gradients = [get(weight.grad).T for weight in layer.parameters()]
    case.check_gradients(job, "eager", [get(data.grad), *gradients])


def adam(*gradients: Any) -> Any:
    weights = torch.zeros_like(gradients[0], requires_grad=True)
    optimizer = torch.optim.Adam([weights], reference.LEARNING_RATE)
    for gradient in gradients:
        weights.grad = gradient
        optimizer.step()
    return weights


def run(job: Job) -> None:
    def draw() -> Any:
        return [get(one(1000, device=device_of(job))) for one in (torch.rand, torch.randn)]

    operations: dict[str, Callable[[], object]] = {
        "dense-relu": lambda: dense_relu(job),
        "matmul": lambda: compare(job, reference.matmul(), torch.matmul),
        "convolution": lambda: convolution(job),
        "batch-norm": lambda: batch_norm(job),
        "softmax-loss": lambda: softmax_loss(job),
        "adam": lambda: compare(job, reference.adam(), adam),
        "lstm": lambda: lstm(job, reference.lstm()),
        "sort": lambda: compare(job, reference.sort(), lambda x: torch.sort(x).values),
        "random": lambda: reference.check_draws_differ(job, "eager", draw),
    }
    reference.measure_each(job, operations)
