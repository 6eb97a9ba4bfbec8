"""Hooks the verifier into PyTorch."""

from __future__ import annotations

import atexit
import os
from collections.abc import Callable
from typing import Any

import torch

from .. import hooks, torch_steps, wrapping
from .verifier import Verifier

# One of these is the first to touch the GPU. Until then a program is spared the other taps.
FIRST = ("copy_", "fill_", "zero_", "normal_", "uniform_", "random_", "arange", "linspace")


def start() -> Verifier:
    verifier = Verifier()
    verifier.tap.attach(lambda name: name[len("aten::") :].partition(".")[0] in FIRST)
    verifier.tap.switch(True)
    torch_steps.before_backward(torch, verifier.before_backward)

    def on_mode(name: str, args: Any, options: Any) -> None:
        if not args[0].training:
            verifier.before_evaluation()

    wrapping.after("pytorch", torch.nn.Module, ["train"], on_mode)
    hooks.after_import("torch._dynamo", lambda dynamo: stay_out_of_compiled_code(verifier, dynamo))
    os.register_at_fork(after_in_child=verifier.leave)
    atexit.register(verifier.at_exit)
    return verifier


def stay_out_of_compiled_code(verifier: Verifier, dynamo: Any) -> None:
    """The compiler would take our key, coming and going, for a reason to compile again."""

    def enter() -> Callable[[], None]:
        verifier.ledger.note_compiled()
        verifier.transfers.clear()
        verifier.compiled_depth += 1
        verifier.tap.pause()
        return leave

    def leave() -> None:
        verifier.compiled_depth -= 1
        if not verifier.compiled_depth:
            verifier.tap.switch(verifier.tap.is_on)

    def add_hook(name: str, args: Any, options: Any) -> None:
        getattr(args[0], "enter_exit_hooks", []).append(enter)  # from PyTorch 2.3

    wrapping.after("pytorch", dynamo.eval_frame.OptimizeContext, ["__init__"], add_hook)
