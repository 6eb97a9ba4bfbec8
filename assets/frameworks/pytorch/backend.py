"""Start PyTorch, and move arrays to and from the job's device."""

from __future__ import annotations

from typing import Any

import torch

from harness import Job

BEFORE_2 = torch.__version__.startswith("1.")


def start(job: Job) -> None:
    torch.manual_seed(1)
    has_mps = hasattr(torch.backends, "mps") and torch.backends.mps.is_available()
    print("PyTorch", torch.__version__, "MPS available:", has_mps)


def device_of(job: Job) -> str:
    """Ask for MPS even if it is unavailable: PyTorch's own error then says why."""
    return "mps" if job.device == "GPU" and job.workaround != "cpu" else "cpu"


def kind(tensor: Any) -> str:
    return "CPU" if tensor.device.type == "cpu" else "GPU"


def put(job: Job, array: Any) -> Any:
    """Lay an array out on the CPU. Many releases mishandle permuted tensors on MPS."""
    return torch.tensor(array).contiguous().to(device_of(job))


def get(tensor: Any) -> Any:
    """Copy a tensor back, which waits for the device."""
    return tensor.detach().cpu().double().numpy()
