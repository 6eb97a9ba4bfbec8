"""Right answers, worked out in NumPy float64 and independent of every framework.

The sizes are those at which faults were reported: GPUs use other kernels for small inputs.
"""

from __future__ import annotations

import itertools
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from harness import Job, finite_or_none

# An error is the largest difference, as a share of the largest right value. float32 rounds
# at 6e-8, so n terms summed in any order are off by about sqrt(n) times that: 5e-6 for the
# longest sums here. Anything above this bound was computed at reduced precision.
FLOAT32 = 2e-4
# Reduced precision is no fault, and models train well with it. TF32, which keeps 10 bits of
# mantissa, costs these cases up to 3e-3. Every reported fault is off by 0.1 or more.
TOLERANCE = 1e-2
# bfloat16 rounds inputs and result at 4e-3. The reported fault is off by 1.1.
BFLOAT16 = 0.05
# Sorting only moves values, so they must come out exact.
EXACT = 0.0
# The share of places in which two draws agree. By chance it is about 1e-7; when the
# generator is stuck it is 1.
REPEATS = 0.01

EPSILON = 1e-3  # of batch normalisation
LEARNING_RATE = 0.1


@dataclass
class Case:
    """An operation's inputs, its right output, and the right gradients for an upstream one."""

    name: str
    inputs: list[Any]
    output: Any
    upstream: Any = None
    gradients: list[Any] = field(default_factory=list)  # of the inputs, in their order
    tolerance: float = TOLERANCE

    def __post_init__(self) -> None:
        self.inputs = [x.astype(np.float32) if x.dtype.kind == "f" else x for x in self.inputs]
        if self.upstream is not None:
            self.upstream = self.upstream.astype(np.float32)

    def check_output(self, job: Job, mode: str, output: Any) -> None:
        report(job, self.name, mode, "output", error(output, self.output), self.tolerance)

    def check_gradients(self, job: Job, mode: str, gradients: Sequence[Any]) -> None:
        errors = [error(gradients[i], right) for i, right in enumerate(self.gradients)]
        report(job, self.name, mode, "gradient", float(np.max(errors)), self.tolerance)


def error(actual: Any, right: Any) -> float:
    actual = np.asarray(actual, np.float64)
    if actual.shape != right.shape:
        return 1.0
    return float(np.abs(actual - right).max() / np.abs(right).max())


def report(job: Job, name: str, mode: str, quantity: str, value: float, tolerance: float) -> None:
    measured = {"error": finite_or_none(value), "tolerance": tolerance}
    if tolerance == TOLERANCE:  # the others are for sorting and for shorter types
        measured["float32"] = FLOAT32
    job.emit("measure", operation=name, mode=mode, quantity=quantity, **measured)


def check_draws_differ(job: Job, mode: str, draw: Callable[[], Any]) -> None:
    """Three draws, since some plug-ins advance their generator once and then stick."""
    job.doing(f"drawing random numbers in {mode} mode")
    draws = [np.array(draw()) for _ in range(3)]
    repeats = max(float(np.mean(a == b)) for a, b in itertools.combinations(draws, 2))
    measured = {"error": repeats if np.isfinite(draws).all() else None, "tolerance": REPEATS}
    job.emit("measure", operation="random", mode=mode, quantity="output", **measured)


def measure_each(job: Job, operations: dict[str, Callable[[], object]]) -> None:
    """An error belongs to the operation that raised it, and the others are still measured."""
    for name, measure in operations.items():
        try:
            measure()
        except Exception:
            traceback.print_exc()
            job.emit("raised", operation=name, text=traceback.format_exc())


_random = np.random.default_rng(0)


def normal(*shape: int, scale: float = 1.0) -> Any:
    """Random float64 values that float32 holds exactly."""
    return (_random.standard_normal(shape) * scale).astype(np.float32).astype(np.float64)


def dense_relu() -> Case:
    x, weights, bias = normal(64, 2048), normal(2048, 1024), normal(1024)
    before = x @ weights + bias
    # Where an error within tolerance could change the sign, either gradient would be right.
    upstream = normal(64, 1024) * (np.abs(before) > TOLERANCE * before.max())
    inner = upstream * (before > 0)
    gradients = [inner @ weights.T, x.T @ inner, inner.sum(0)]
    return Case("dense-relu", [x, weights, bias], np.maximum(before, 0), upstream, gradients)


def matmul() -> Case:
    a, b, upstream = normal(1024, 2048), normal(2048, 2048), normal(1024, 2048)
    return Case("matmul", [a, b], a @ b, upstream, [upstream @ b.T, a.T @ upstream])


def convolution() -> Case:
    """3x3 with same padding; channels last, and the kernel as height, width, in, out."""
    size, channels = 32, 64
    x, kernel = normal(8, size, size, channels), normal(3, 3, channels, channels)
    upstream = normal(*x.shape)
    padded = np.pad(x, ((0, 0), (1, 1), (1, 1), (0, 0)))
    output, d_padded, d_kernel = np.zeros_like(x), np.zeros_like(padded), np.zeros_like(kernel)
    for row, column in np.ndindex(3, 3):
        window = np.s_[:, row : row + size, column : column + size]
        output += padded[window] @ kernel[row, column]
        d_padded[window] += upstream @ kernel[row, column].T
        d_kernel[row, column] = np.tensordot(padded[window], upstream, ((0, 1, 2), (0, 1, 2)))
    return Case("convolution", [x, kernel], output, upstream, [d_padded[:, 1:-1, 1:-1], d_kernel])


def batch_norm() -> Case:
    """As in training, with channels last."""
    x, scale, shift = normal(32, 16, 16, 64, scale=2), normal(64), normal(64)
    upstream, axes = normal(*x.shape), (0, 1, 2)
    deviation = np.sqrt(x.var(axes) + EPSILON)
    unit = (x - x.mean(axes)) / deviation
    d_x = scale / deviation * (upstream - upstream.mean(axes) - unit * (upstream * unit).mean(axes))
    gradients = [d_x, (upstream * unit).sum(axes), upstream.sum(axes)]
    return Case("batch-norm", [x, scale, shift], unit * scale + shift, upstream, gradients)


def softmax(x: Any) -> Any:
    powers = np.exp(x - x.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


def softmax_loss() -> Case:
    logits, labels, upstream = normal(64, 100, scale=3), _random.integers(0, 100, 64), normal(64)
    chances = softmax(logits)
    loss = -np.log(chances[np.arange(64), labels])
    gradient = (chances - np.eye(100)[labels]) * upstream[:, None]
    return Case("softmax-loss", [logits, labels], loss, upstream, [gradient])


def adam() -> Case:
    """The inputs are two gradients; the output is weights that began at zero.

    Two steps, since the first alone shows only signs. The gradients stay away from zero,
    where the frameworks' different epsilons would matter.
    """
    gradients = [np.sign(g) + g for g in (normal(512, 256), normal(512, 256))]
    weights = mean = square = np.zeros((512, 256))
    for step, gradient in enumerate(gradients, 1):
        mean, square = 0.9 * mean + 0.1 * gradient, 0.999 * square + 0.001 * gradient**2
        update = mean / (1 - 0.9**step) / np.sqrt(square / (1 - 0.999**step))
        weights = weights - LEARNING_RATE * update
    return Case("adam", gradients, weights)


def lstm() -> Case:
    """The inputs are batch-first data, kernel, recurrent kernel and bias; gates i, f, g, o."""
    batch, steps, units = 32, 20, 128
    x, kernel = normal(batch, steps, 64), normal(64, 4 * units, scale=0.1)
    recurrent, bias = normal(units, 4 * units, scale=0.1), normal(4 * units, scale=0.1)
    hidden, cell, gates = [np.zeros((batch, units))], [np.zeros((batch, units))], []
    for t in range(steps):
        i, f, g, o = np.split(x[:, t] @ kernel + hidden[t] @ recurrent + bias, 4, 1)
        i, f, g, o = 1 / (1 + np.exp(-i)), 1 / (1 + np.exp(-f)), np.tanh(g), 1 / (1 + np.exp(-o))
        gates.append((i, f, g, o))
        cell.append(f * cell[t] + i * g)
        hidden.append(o * np.tanh(cell[-1]))

    upstream = normal(batch, steps, units)
    gradients = [np.zeros_like(value) for value in (x, kernel, recurrent, bias)]
    d_hidden = d_cell = np.zeros((batch, units))
    for t in reversed(range(steps)):
        (i, f, g, o), squashed = gates[t], np.tanh(cell[t + 1])
        d_hidden = d_hidden + upstream[:, t]
        d_cell = d_cell + d_hidden * o * (1 - squashed**2)
        d_i, d_f = d_cell * g * i * (1 - i), d_cell * cell[t] * f * (1 - f)
        d_gates = np.hstack([d_i, d_f, d_cell * i * (1 - g**2), d_hidden * squashed * o * (1 - o)])
        gradients[0][:, t] = d_gates @ kernel.T
        gradients[1] += x[:, t].T @ d_gates
        gradients[2] += hidden[t].T @ d_gates
        gradients[3] += d_gates.sum(0)
        d_hidden, d_cell = d_gates @ recurrent.T, d_cell * f
    return Case("lstm", [x, kernel, recurrent, bias], np.stack(hidden[1:], 1), upstream, gradients)


def sort() -> Case:
    values = normal(1000)
    return Case("sort", [values], np.sort(values), tolerance=EXACT)


def attention() -> Case:
    q, k, v = (normal(2, 8, 256, 64) for _ in range(3))
    upstream, weights = normal(*v.shape), softmax(q @ k.swapaxes(2, 3) / 8)
    d_weights = upstream @ v.swapaxes(2, 3)
    d_scores = weights * (d_weights - (d_weights * weights).sum(-1, keepdims=True)) / 8
    gradients = [d_scores @ k, d_scores.swapaxes(2, 3) @ q, weights.swapaxes(2, 3) @ upstream]
    return Case("attention", [q, k, v], weights @ v, upstream, gradients)


def plain_matmul() -> Case:
    a, b = normal(256, 256), normal(256, 256)
    return Case("matmul", [a, b], a @ b)


def bfloat16_matmul() -> Case:
    """At the size that was miscompiled, where smaller ones came out right."""
    a, b = normal(1024, 2048), normal(2048, 2048)
    return Case("matmul", [a, b], a @ b, tolerance=BFLOAT16)
