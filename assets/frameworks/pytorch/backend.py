"""Start PyTorch, and move arrays to and from the job's device."""

from __future__ import annotations

from typing import Any

import torch

from harness import Job


def start(job: Job) -> None:
    torch.manual_seed(1)
    print("PyTorch", torch.__version__, "MPS available:", torch.backends.mps.is_available())


def device_of(job: Job) -> str:
    """Ask for MPS even if it is unavailable: PyTorch's own error then says why."""
    return "mps" if job.device == "GPU" and job.workaround != "cpu" else "cpu"


def kind(tensor: Any) -> str:
    return "CPU" if tensor.device.type == "cpu" else "GPU"


def put(job: Job, array: Any) -> Any:
    return torch.tensor(array).to(device_of(job))


def get(tensor: Any) -> Any:
    """Copy a tensor back, which waits for the device."""
    return tensor.detach().cpu().double().numpy()
