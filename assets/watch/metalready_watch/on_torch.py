"""Watches PyTorch, and Keras on it."""

from __future__ import annotations

import atexit
import os
import sys

from . import events, hooks, torch_fallbacks, torch_work

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def attach(torch: Any) -> None:
    def announce(gpu: str) -> None:
        events.emit("framework", framework="pytorch", version=str(torch.__version__), gpu=gpu)

    gpu = likely_gpu(torch)
    announce(gpu)
    cpu_only, cuda_as_mps = events.option("device") == "cpu", bool(events.option("cuda-as-mps"))
    if cpu_only or cuda_as_mps:
        with torch_work.SHIELD:
            from . import cuda_start

            cuda_start.redirect(cpu_only=cpu_only, cuda_as_mps=cuda_as_mps, has_mps=has_mps(torch))
    torch_work.watch(torch)
    hooks.after_import("torch._dynamo", hide_from_compiler)
    if has_mps(torch) or os.environ.get("PYTORCH_ENABLE_MPS_FALLBACK"):
        torch_fallbacks.watch(torch)

    def ask_at_last() -> None:
        with torch_work.SHIELD:
            if torch.backends.mps.is_available():
                announce("mps")

    if has_mps(torch) and not gpu:  # an Intel Mac, where only some GPUs will do
        atexit.register(ask_at_last)


def hide_from_compiler(dynamo: Any) -> None:
    """torch.compile would compile the watch along with the user's code."""
    with torch_work.SHIELD:
        (getattr(dynamo, "skipfiles", None) or dynamo.trace_rules).add(__package__)


def has_mps(torch: Any) -> bool:
    return hasattr(torch.backends, "mps") and bool(torch.backends.mps.is_built())


def likely_gpu(torch: Any) -> str:
    """Asking PyTorch would start the driver, after which a forked child cannot use it."""
    if has_mps(torch) and sys.platform == "darwin" and os.uname().machine == "arm64":
        return "mps"
    hidden = os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1")
    return "cuda" if torch.version.cuda and os.path.exists("/dev/nvidiactl") and not hidden else ""
