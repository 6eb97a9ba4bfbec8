"""Stops, with a plain message, at what only an NVIDIA card can do."""

from __future__ import annotations

import functools
import sys
from typing import Any, Callable, NoReturn

import torch

from . import events, hooks
from .cuda_redirect import offer, replace

KERNELS = "A custom CUDA kernel", "Use PyTorch's own operations in its place."
GRAPHS = "A CUDA graph", "Call the model directly, without capturing it."


def refuse(name: str, advice: str) -> NoReturn:
    events.emit("refused", framework="pytorch", name=name, **events.place())
    raise RuntimeError(f"{name} needs an NVIDIA GPU, so --cuda-as-mps cannot run it. {advice}")


def guard(owner: Any, name: str, what: tuple[str, str], needs_cuda: Callable[..., Any]) -> None:
    original = getattr(owner, name, None)
    if original is None:
        return

    @functools.wraps(original)
    def guarded(*args: Any, **options: Any) -> Any:
        if needs_cuda(*args, **options):
            refuse(*what)
        return original(*args, **options)

    replace(owner, name, guarded)


def always(*args: Any, **options: Any) -> bool:
    return True


def has_cuda_files(name: Any = None, sources: Any = (), *args: Any, **options: Any) -> bool:
    files = [sources] if isinstance(sources, str) else sources
    return bool(options.get("with_cuda")) or any(str(f).endswith((".cu", ".cuh")) for f in files)


def has_cuda_text(
    name: Any = None, cpp_sources: Any = None, cuda_sources: Any = None, *args: Any, **options: Any
) -> bool:
    return bool(cuda_sources or options.get("with_cuda"))


def guard_extensions(module: Any) -> None:
    with events.shielded("pytorch"):
        guard(module, "CUDAExtension", KERNELS, always)
        guard(module, "load", KERNELS, has_cuda_files)
        guard(module, "load_inline", KERNELS, has_cuda_text)


def install() -> None:
    def refusing(name: str, what: tuple[str, str]) -> type:
        return type(name, (), {"__init__": lambda *args, **options: refuse(*what)})

    for module in (torch.cuda, torch.cuda.graphs):
        for name in ("CUDAGraph", "graph", "graph_pool_handle", "make_graphed_callables"):
            offer(module, name, refusing(name, GRAPHS))
    guard(torch.cuda, "_compile_kernel", KERNELS, always)
    for name in ("_create_jit_fn", "_create_multi_output_jit_fn"):
        guard(sys.modules.get("torch.cuda.jiterator"), name, KERNELS, always)
    hooks.after_import("torch.utils.cpp_extension", guard_extensions)
