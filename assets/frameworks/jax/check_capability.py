"""One row of the capability matrix, as it is or with one of its workarounds."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

import reference
from backend import get, kind
from check_numerics import check_draws, compare
from harness import Job
from reference import Case, normal

# Far below what float32 gives, to which a plug-in may quietly turn float64.
FLOAT64 = 1e-10


def scatter(job: Job) -> None:
    """Each row is picked many times, so that updates collide."""
    table, picks, upstream = normal(100, 64), np.arange(4096) * 7 % 100, normal(4096, 64)
    sums = np.zeros_like(table)
    np.add.at(sums, picks, upstream)
    embedding = Case("embedding", [table, picks], table[picks], upstream, [sums])
    compare(job, embedding, lambda table, picks: table[picks])
    update = Case("indexed-update", [table, picks, upstream], table + sums)
    compare(job, update, lambda table, picks, values: table.at[picks].add(values))


def control_flow(job: Job) -> None:
    x, turns = normal(64, 64), 9
    right = x
    for turn in range(turns):
        right = right.T / 2 if turn % 3 == 0 else right + turn

    def loop(x: Any, turns: Any) -> Any:
        def body(turn: Any, x: Any) -> Any:
            return lax.cond(turn % 3 == 0, lambda: x.T / 2, lambda: x + turn.astype(x.dtype))

        return lax.fori_loop(0, turns, body, x)

    compare(job, Case("loop", [x, np.array(turns)], right), loop)


def random(job: Job) -> None:
    check_draws(job, "normal", lambda key: jax.random.normal(key, (1000, 64)))
    marks = jnp.sqrt(jnp.arange(64))  # so that each mask has its own sum
    check_draws(job, "dropout", lambda key: jax.random.bernoulli(key, 0.5, (1000, 64)) @ marks)


def attend(job: Job, q: Any, k: Any, v: Any, mask: Any = None) -> Any:
    """The reference has heads before positions, and JAX has them after."""
    if not hasattr(jax.nn, "dot_product_attention"):  # before 0.4.31, users wrote it out
        scores = q @ k.swapaxes(2, 3) / q.shape[-1] ** 0.5
        return jax.nn.softmax(scores if mask is None else jnp.where(mask, scores, -1e9)) @ v
    swapped = [one.swapaxes(1, 2) for one in (q, k, v)]
    implementation = "xla" if job.workaround == "unfused" else None
    attended = jax.nn.dot_product_attention(*swapped, mask=mask, implementation=implementation)
    return attended.swapaxes(1, 2)


def attention(job: Job) -> None:
    compare(job, reference.attention(), lambda *inputs: attend(job, *inputs))


def masked_attention(job: Job) -> None:
    """With as many heads as positions, since jax-mps 0.11.1 then mixes them up without an error."""
    size = 16
    q, k, v = (normal(2, size, size, 64) for _ in range(3))
    mask = np.tril(np.ones((2, 1, size, size), bool))
    right = reference.softmax(np.where(mask, q @ k.swapaxes(2, 3) / 8, -np.inf)) @ v
    case = Case("masked-attention", [q, k, v, mask], right)
    compare(job, case, lambda *inputs: attend(job, *inputs))


def typed_matmul(job: Job, dtype: Any, case: Case) -> None:
    dtype = np.float32 if job.workaround == "float32" else dtype
    a, b = (jnp.asarray(value.astype(dtype)) for value in case.inputs)
    product = a @ b
    job.ran_on(kind(product))
    case.check_output(job, "eager", get(product))


def float64(job: Job) -> None:
    case = reference.plain_matmul()
    if job.workaround != "float32":
        jax.config.update("jax_enable_x64", True)
        case.tolerance = FLOAT64
    typed_matmul(job, np.float64, case)


def cpu_fallback(job: Job) -> None:
    x = normal(64, 64)
    compare(job, Case("eigenvalues", [x + x.T], np.linalg.eigvalsh(x + x.T)), jnp.linalg.eigvalsh)


ROWS: dict[str, Callable[[Job], None]] = {
    "scatter": scatter,
    "control-flow": control_flow,
    "random": random,
    "attention": attention,
    "masked-attention": masked_attention,
    "float64": float64,
    "bfloat16": lambda job: typed_matmul(job, jnp.bfloat16, reference.bfloat16_matmul()),
    "cpu-fallback": cpu_fallback,
}


def run(job: Job) -> None:
    job.doing(f"running {job.row}")
    ROWS[job.row](job)
