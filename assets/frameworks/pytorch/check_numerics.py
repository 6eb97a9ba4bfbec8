"""Compare PyTorch with the reference. Eager mode is how its users run it on a Mac."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch
import torch.nn.functional as F

import reference
from backend import device_of, get, kind, put
from harness import Job
from reference import Case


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


def channels_first(x: Any) -> Any:
    return x.permute(0, 3, 1, 2).contiguous()


def convolution(x: Any, kernel: Any) -> Any:
    weight = kernel.permute(3, 2, 0, 1).contiguous()
    return F.conv2d(channels_first(x), weight, padding=1).permute(0, 2, 3, 1).contiguous()


def batch_norm(x: Any, scale: Any, shift: Any) -> Any:
    output = F.batch_norm(channels_first(x), None, None, scale, shift, True, eps=reference.EPSILON)
    return output.permute(0, 2, 3, 1).contiguous()


def lstm(job: Job, case: Case) -> None:
    job.doing("computing lstm")
    x, kernel, recurrent, bias = case.inputs
    layer = torch.nn.LSTM(len(kernel), len(recurrent), batch_first=True)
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


def dense_relu(x: Any, weights: Any, bias: Any) -> Any:
    return F.relu(F.linear(x, weights.T.contiguous(), bias))


def softmax_loss(logits: Any, labels: Any) -> Any:
    return F.cross_entropy(logits, labels, reduction="none")


def run(job: Job) -> None:
    def draw() -> Any:
        return [get(one(1000, device=device_of(job))) for one in (torch.rand, torch.randn)]

    operations: dict[str, Callable[[], object]] = {
        "dense-relu": lambda: compare(job, reference.dense_relu(), dense_relu),
        "matmul": lambda: compare(job, reference.matmul(), torch.matmul),
        "convolution": lambda: compare(job, reference.convolution(), convolution),
        "batch-norm": lambda: compare(job, reference.batch_norm(), batch_norm),
        "softmax-loss": lambda: compare(job, reference.softmax_loss(), softmax_loss),
        "adam": lambda: compare(job, reference.adam(), adam),
        "lstm": lambda: lstm(job, reference.lstm()),
        "sort": lambda: compare(job, reference.sort(), lambda x: torch.sort(x).values),
        "random": lambda: reference.check_draws_differ(job, "eager", draw),
    }
    reference.measure_each(job, operations)
