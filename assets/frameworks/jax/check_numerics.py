"""Compare JAX with the reference, one operation at a time and through jax.jit."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp

import layers
import reference
from backend import get, kind
from harness import Job
from reference import Case

MODES: dict[str, Callable[[Any], Any]] = {"eager": lambda function: function, "graph": jax.jit}


def compare(job: Job, case: Case, call: Callable[..., Any]) -> None:
    inputs = [jnp.asarray(value) for value in case.inputs]

    def loss(upstream: Any, *arguments: Any) -> Any:
        return (call(*arguments) * upstream).sum()

    for mode, wrap in MODES.items():
        job.doing(f"computing {case.name} in {mode} mode")
        output = wrap(call)(*inputs)
        job.ran_on(kind(output))
        case.check_output(job, mode, get(output))
        if case.gradients:
            by_inputs = jax.grad(loss, tuple(range(1, len(case.gradients) + 1)))
            gradients = wrap(by_inputs)(jnp.asarray(case.upstream), *inputs)
            case.check_gradients(job, mode, [get(gradient) for gradient in gradients])


def dense_relu(x: Any, weights: Any, bias: Any) -> Any:
    return jax.nn.relu(x @ weights + bias)


def lstm(x: Any, kernel: Any, recurrent: Any, bias: Any) -> Any:
    def step(state: Any, data: Any) -> Any:
        hidden, cell = state
        i, f, g, o = jnp.split(data @ kernel + hidden @ recurrent + bias, 4, 1)
        cell = jax.nn.sigmoid(f) * cell + jax.nn.sigmoid(i) * jnp.tanh(g)
        hidden = jax.nn.sigmoid(o) * jnp.tanh(cell)
        return (hidden, cell), hidden

    zeros = jnp.zeros((len(x), len(recurrent)), x.dtype)
    _, outputs = jax.lax.scan(step, (zeros, zeros), x.swapaxes(0, 1))
    return outputs.swapaxes(0, 1)


def adam(*gradients: Any) -> Any:
    weights = jnp.zeros_like(gradients[0])
    moments = (weights, weights)
    rate = reference.LEARNING_RATE
    for step, gradient in enumerate(gradients, 1):
        weights, moments = layers.adam_step(weights, moments, gradient, step, rate)
    return weights


def check_draws(job: Job, mode: str, draw: Callable[[Any], Any]) -> None:
    """JAX has no hidden generator: a draw must follow from its key, and each key is new."""
    keys = (jax.random.fold_in(jax.random.PRNGKey(1), turn) for turn in itertools.count())

    def with_next_key() -> Any:
        drawn = draw(next(keys))
        job.ran_on(kind(drawn))
        return get(drawn)

    reference.check_draws_differ(job, mode, with_next_key)


def random(job: Job) -> None:
    def draw(key: Any) -> Any:
        first, second = jax.random.split(key)
        return jnp.stack([jax.random.uniform(first, (1000,)), jax.random.normal(second, (1000,))])

    for mode, wrap in MODES.items():
        check_draws(job, mode, wrap(draw))


def run(job: Job) -> None:
    operations: dict[str, Callable[[], object]] = {
        "dense-relu": lambda: compare(job, reference.dense_relu(), dense_relu),
        "matmul": lambda: compare(job, reference.matmul(), jnp.matmul),
        "convolution": lambda: compare(job, reference.convolution(), layers.convolution),
        "batch-norm": lambda: compare(job, reference.batch_norm(), layers.batch_norm),
        "softmax-loss": lambda: compare(job, reference.softmax_loss(), layers.softmax_loss),
        "adam": lambda: compare(job, reference.adam(), adam),
        "lstm": lambda: compare(job, reference.lstm(), lstm),
        "sort": lambda: compare(job, reference.sort(), jnp.sort),
        "random": lambda: random(job),
    }
    reference.measure_each(job, operations)
