"""One row of the capability matrix, as it is or with one of its workarounds."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import mlx.core as mx
import numpy as np
from mlx import nn

import reference
from backend import get, kind
from check_numerics import compare
from harness import Job
from reference import Case, normal


def non_contiguous(job: Job) -> None:
    a, b = normal(64, 96), normal(48, 64)
    right = a.T.copy()
    right[::2] += b

    def update(a: Any, b: Any) -> Any:
        transposed = a.T
        transposed[::2] += b
        return transposed

    compare(job, Case("sliced-update", [a, b], right), update)


def large_matmul(job: Job) -> None:
    a, b = normal(2048, 4096), normal(4096, 2048)
    compare(job, Case("large", [a, b], a @ b), lambda a, b: a @ b)


def sort(job: Job) -> None:
    # The reported fault needs 18 GB. These pass the same 65536 in each direction.
    for name, shape in {"rows": (65537, 64), "columns": (4, 65537)}.items():
        values = (np.abs(normal(*shape)) * 40).astype(np.uint8)
        case = Case(name, [values], np.sort(values).astype(float), tolerance=reference.EXACT)
        compare(job, case, lambda x: mx.sort(x))


def random(job: Job) -> None:
    job.ran_on(kind())
    reference.check_draws_differ(job, "normal", lambda: get(mx.random.normal([1000, 64])))
    ones, dropout = mx.ones([1000, 64]), nn.Dropout(0.5)
    reference.check_draws_differ(job, "dropout", lambda: get(dropout(ones)) @ np.sqrt(range(64)))


def attention(job: Job) -> None:
    def fused(q: Any, k: Any, v: Any) -> Any:
        return mx.fast.scaled_dot_product_attention(q, k, v, scale=q.shape[-1] ** -0.5)

    compare(job, reference.attention(), fused)


def typed_matmul(job: Job, dtype: Any, case: Case) -> None:
    dtype = mx.float32 if job.workaround == "float32" else dtype
    a, b = (mx.array(value).astype(dtype) for value in case.inputs)
    case.check_output(job, "eager", get(a @ b))
    job.ran_on(kind())


def cpu_fallback(job: Job) -> None:
    x = normal(64, 64)
    case = Case("eigenvalues", [x + x.T], np.linalg.eigvalsh(x + x.T))
    compare(job, case, lambda x: mx.linalg.eigvalsh(x))


ROWS: dict[str, Callable[[Job], None]] = {
    "non-contiguous": non_contiguous,
    "large-matmul": large_matmul,
    "sort": sort,
    "random": random,
    "attention": attention,
    "float64": lambda job: typed_matmul(job, mx.float64, reference.plain_matmul()),
    "bfloat16": lambda job: typed_matmul(job, mx.bfloat16, reference.bfloat16_matmul()),
    "cpu-fallback": cpu_fallback,
}


def run(job: Job) -> None:
    job.doing(f"running {job.row}")
    ROWS[job.row](job)
