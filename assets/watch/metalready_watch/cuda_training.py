"""Moves CUDA's aids to training: fused optimizers, pinned batches, compiling."""

from __future__ import annotations

import importlib
import os
from typing import Any

import torch

from . import hooks
from .cuda_redirect import adapt, argument, note, set_argument
from .torch_work import SHIELD


def change_optimizer(args: list[Any], options: dict[str, Any]) -> None:
    """Only some have a fused kernel on MPS, and a scaler would leave the unscaling to that."""
    for option in ("fused", "capturable"):
        if options.get(option):
            note(f"{option}=True", by_user=True)
            options[option] = False


def change_loader(args: list[Any], options: dict[str, Any]) -> None:
    if argument(args, options, 8, "pin_memory"):
        note("pin_memory", by_user=True)
        set_argument(args, options, 8, "pin_memory", False)
        options.pop("pin_memory_device", None)


def change_compile(args: list[Any], options: dict[str, Any]) -> None:
    """The compiler would take "cuda" at its word, so the code runs as it was written."""
    note("torch.compile() (not compiled)")
    importlib.import_module("torch._dynamo").config.disable = True
    options.clear()
    options["backend"] = "eager"


def ignore_tf32(training_args: Any) -> None:
    """It only permits a shortcut, but Hugging Face's Trainer stops where there is none."""

    def change(args: list[Any], options: dict[str, Any]) -> None:
        if args[0].tf32:
            note("tf32=True")
            args[0].tf32 = None

    with SHIELD:
        adapt(training_args.TrainingArguments, "__post_init__", change)


def install() -> None:
    for name, optimizer in vars(torch.optim).items():
        if isinstance(optimizer, type) and name != "Optimizer":
            adapt(optimizer, "__init__", change_optimizer)
    adapt(torch.utils.data.DataLoader, "__init__", change_loader)
    adapt(torch, "compile", change_compile)
    # Transformers would fetch CUDA kernels for a model that is loaded onto "cuda".
    os.environ.setdefault("USE_HUB_KERNELS", "0")
    hooks.after_import("transformers.training_args", ignore_tf32)
