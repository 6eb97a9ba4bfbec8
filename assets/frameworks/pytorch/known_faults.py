"""A row for each of PyTorch's faults in silent-faults.toml. Keras on PyTorch runs them too."""

from __future__ import annotations

import copy
import math
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F

import reference

GPU = "mps"
_generator = torch.Generator().manual_seed(0)


def normal(*shape: int) -> Any:
    return torch.randn(shape, generator=_generator)


def error(actual: Any, right: Any) -> float:
    return reference.error(actual.detach().cpu().numpy(), right.detach().numpy())


def worst(errors: list[float]) -> float:
    """Python's own max would pass over a NaN."""
    return float(np.max(errors))


def against_cpu(call: Callable[..., Any], *inputs: Any) -> float:
    """The inputs are contiguous, and call makes its views of them, since a move may lay one out."""
    actual = call(*(tensor.to(GPU) for tensor in inputs))
    return error(actual, call(*(tensor.clone() for tensor in inputs)))


def freed_source() -> float:
    right = normal(8, 4096)
    copies, usurpers = [], []
    for row in right:
        copies.append(row.clone().to(GPU, non_blocking=True))
        usurpers.append(torch.full_like(row, 1000))  # likely to get the memory just freed
    return worst([error(copied, row) for copied, row in zip(copies, right)])


def long_product(*batch: int) -> float:
    """What lies behind each operand is large, since zeros there would hide the fault."""
    terms, side = 32771, 25
    size = math.prod(batch) * terms * side

    def multiply(a: Any, b: Any) -> Any:
        return a[:size].view(*batch, side, terms) @ b[:size].view(*batch, terms, side)

    a, b = (torch.cat([normal(size), torch.full((4096,), 1000.0)]) for _ in range(2))
    return against_cpu(multiply, a, b)


def strided_attention() -> float:
    def attend(*inputs: Any) -> Any:
        return F.scaled_dot_product_attention(*(tensor.transpose(1, 2) for tensor in inputs))

    return against_cpu(attend, *(normal(4, 5, 3, 64) for _ in range(3)))


def lstm_dropout_in_eval() -> float:
    on_cpu, x = torch.nn.LSTM(8, 16, num_layers=2, dropout=0.5), normal(5, 16, 8)
    for weight in on_cpu.parameters():
        weight.data.copy_(normal(*weight.shape) / 2)
    on_gpu = copy.deepcopy(on_cpu).to(GPU)
    on_gpu(x.to(GPU))  # as in any training, eval() follows a step that had dropout
    return error(on_gpu.eval()(x.to(GPU))[0], on_cpu.eval()(x)[0])


def lstm_dropout_gradient() -> float:
    """Each upper unit reads one lower unit, for one step, so the output's zeros show the mask."""
    units = 8
    lower, upper = torch.nn.LSTM(units, units), torch.nn.LSTM(units, units)
    for weight in [*lower.parameters(), *upper.parameters()]:
        weight.data.zero_()
    lower.weight_ih_l0.data.copy_(normal(4 * units, units) / 3)
    upper.weight_ih_l0.data.copy_(torch.eye(units).repeat(4, 1))
    stacked = torch.nn.LSTM(units, units, num_layers=2, dropout=0.5)
    for weight, value in zip(stacked.parameters(), [*lower.parameters(), *upper.parameters()]):
        weight.data.copy_(value.data)

    x, upstream = normal(1, 32, units), normal(1, 32, units)
    moved = x.to(GPU).requires_grad_()
    output = stacked.to(GPU)(moved)[0]
    output.backward(upstream.to(GPU))

    hidden = lower(x.requires_grad_())[0]
    kept = output.detach().cpu().abs() > upper(2 * hidden)[0].abs() / 2
    right = upper(2 * hidden * kept)[0]
    if not error(output, right) < reference.TOLERANCE:
        raise RuntimeError("the output does not show which units were dropped")
    right.backward(upstream)
    # A unit that is nearly zero shows nothing, and so neither does its sample.
    telling = (hidden.abs() > 1e-3).all(-1)
    return error(moved.grad.cpu()[telling], x.grad[telling])


def strided_addc() -> float:
    def update(weight: Any, a: Any, b: Any) -> Any:
        weight.T.addcmul_(a, b).addcdiv_(a, b)
        return weight

    return against_cpu(update, normal(64, 96), normal(96, 64), normal(96, 64).abs() + 1)


def strided_draws() -> float:
    """The share of elements that a draw has left as they were."""
    draws = {"normal_": (), "uniform_": (), "exponential_": (), "bernoulli_": (), "random_": (9,)}
    shares = []
    for name, arguments in draws.items():
        x = torch.full((64, 96), -100.0).to(GPU)
        getattr(x.T, name)(*arguments)
        shares.append(float((x.cpu() == -100).float().mean()))
    return worst(shares)


def strided_activations() -> float:
    def on_transposed(activation: Callable[[Any], Any]) -> float:
        return against_cpu(lambda x: activation(x.T).contiguous(), normal(64, 96))

    activations = [F.silu, F.elu, F.softplus, lambda x: x.clamp_(-0.5, 0.5)]
    return worst([on_transposed(activation) for activation in activations])


def spilling_assignment() -> float:
    def assign(x: Any) -> Any:
        x[1] = 1
        x[2] = 3
        return x

    return against_cpu(assign, torch.zeros(5))


def sliced_conv_weight() -> float:
    x, weight = normal(1, 128, 64, 256), normal(3, 128, 3, 3, 3)
    return against_cpu(lambda x, weight: F.conv2d(x, weight[:, :, 1]), x, weight)


def expanded_operand() -> float:
    def multiply(row: Any, other: Any) -> Any:
        return row.expand(64, -1) @ other

    return worst([against_cpu(multiply, normal(1, terms), normal(terms, 16)) for terms in (1, 32)])


def stale_clamp() -> float:
    def clamp_twice(x: Any) -> Any:
        x.clamp(min=0.0)
        return x.clamp(min=1e-7)

    return against_cpu(clamp_twice, -torch.ones(7, 13))


def channels_last_gradient() -> float:
    def gradients(x: Any, scale: Any, shift: Any, upstream: Any) -> Any:
        x = x.contiguous(memory_format=torch.channels_last)
        watched = [tensor.requires_grad_() for tensor in (x, scale, shift)]
        F.batch_norm(x, None, None, scale, shift, True).backward(upstream)
        each = [tensor.grad.cpu().flatten() for tensor in watched]
        return torch.cat([each[0], each[1] / 16, each[2] / 16])  # sums of 256, brought to one size

    return against_cpu(gradients, normal(4, 16, 8, 8), normal(16), normal(16), normal(4, 16, 8, 8))


ROWS: dict[str, Callable[[], float]] = {
    "freed-source": freed_source,
    "long-products": long_product,
    "long-batched-products": lambda: long_product(2),
    "strided-attention": strided_attention,
    "lstm-dropout-in-eval": lstm_dropout_in_eval,
    "lstm-dropout-gradient": lstm_dropout_gradient,
    "strided-addc": strided_addc,
    "strided-draws": strided_draws,
    "strided-activations": strided_activations,
    "spilling-assignment": spilling_assignment,
    "sliced-conv-weight": sliced_conv_weight,
    "expanded-operand": expanded_operand,
    "stale-clamp": stale_clamp,
    "channels-last-gradient": channels_last_gradient,
}
