"""One row of the capability matrix, as it is or with one of its workarounds."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F

import reference
from backend import get, kind, put
from check_numerics import compare
from harness import Job
from reference import Case, normal


def view(job: Job, tensor: Any) -> Any:
    return tensor.contiguous() if job.workaround == "contiguous" else tensor


def non_contiguous(job: Job) -> None:
    a, b, c = normal(64, 96), normal(96, 64), np.abs(normal(96, 64)) + 1
    compare(
        job, Case("addcdiv", [a, b, c], a.T + b / c), lambda a, b, c: view(job, a.T).addcdiv_(b, c)
    )
    zeros = np.zeros((64, 96), np.float32)
    reference.check_draws_differ(
        job, "transposed", lambda: get(view(job, put(job, zeros).T).normal_())
    )
    x, weight = normal(2, 128, 64, 256), normal(3, 128, 3, 3, 3)
    right = F.conv2d(torch.tensor(x), torch.tensor(weight[:, :, 1])).numpy()
    compare(
        job,
        Case("sliced-conv", [x, weight], right),
        lambda x, w: F.conv2d(x, view(job, w[:, :, 1])),
    )


def large_matmul(job: Job) -> None:
    a, b = normal(2048, 4096), normal(4096, 2048)
    compare(job, Case("large", [a, b], a @ b), torch.matmul)
    value, row = normal(1, 1), normal(1, 16)
    case = Case("broadcast", [value, row], np.broadcast_to(value, (64, 1)) @ row)
    compare(job, case, lambda value, row: view(job, value.expand(64, 1)) @ row)


def sort(job: Job) -> None:
    integers, wide = (normal(512) * 1e6).astype(np.int64), normal(3, 4194305)
    case = Case("int64", [integers], np.sort(integers), tolerance=reference.EXACT)
    compare(job, case, lambda x: torch.sort(x).values)
    case = Case("argsort", [wide], np.sort(wide, 0), tolerance=reference.EXACT)
    compare(job, case, lambda x: x.cpu().gather(0, x.argsort(0).cpu()).to(x.device))


def random(job: Job) -> None:
    ones = put(job, np.ones((1000, 64), np.float32))
    job.ran_on(kind(ones))
    reference.check_draws_differ(job, "normal", lambda: get(torch.randn_like(ones)))
    reference.check_draws_differ(job, "dropout", lambda: get(F.dropout(ones)) @ np.sqrt(range(64)))


def attention(job: Job) -> None:
    def unfused(q: Any, k: Any, v: Any) -> Any:
        """As code for releases before 2.0 has it."""
        return torch.softmax(q @ k.transpose(2, 3) * q.shape[-1] ** -0.5, -1) @ v

    compare(job, reference.attention(), getattr(F, "scaled_dot_product_attention", unfused))


def typed_matmul(job: Job, dtype: Any, case: Case) -> None:
    dtype = torch.float32 if job.workaround == "float32" else dtype
    compare(job, case, lambda a, b: a.to(dtype) @ b.to(dtype))


def cpu_fallback(job: Job) -> None:
    x = normal(64, 64)
    case = Case("eigenvalues", [x], np.sort(np.abs(np.linalg.eigvals(x))))
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        compare(job, case, lambda x: torch.linalg.eigvals(x).abs().sort().values)
    if any("fall back to run on the CPU" in str(warning.message) for warning in caught):
        job.ran_on("CPU")


ROWS: dict[str, Callable[[Job], None]] = {
    "non-contiguous": non_contiguous,
    "large-matmul": large_matmul,
    "sort": sort,
    "random": random,
    "attention": attention,
    "float64": lambda job: typed_matmul(job, torch.float64, reference.plain_matmul()),
    "bfloat16": lambda job: typed_matmul(job, torch.bfloat16, reference.bfloat16_matmul()),
    "cpu-fallback": cpu_fallback,
}


def run(job: Job) -> None:
    job.doing(f"running {job.row}")
    ROWS[job.row](job)
