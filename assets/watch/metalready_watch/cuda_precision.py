"""Moves CUDA's mixed precision: autocast and gradient scaling."""

from __future__ import annotations

import functools
import os
from typing import Any

import torch

from . import hooks
from .cuda_redirect import adapt, argument, kind_of, note, offer, replace, set_argument, target
from .torch_work import SHIELD

HALVES = (torch.float16, torch.bfloat16)
# What autocast lets a program call with inputs of several precisions.
MIXING = {
    torch.nn.functional: """conv1d conv2d conv3d conv_transpose1d conv_transpose2d
        conv_transpose3d linear prelu scaled_dot_product_attention""",
    torch: "addmm baddbmm batch_norm bmm group_norm layer_norm matmul mm mv",
    torch.Tensor: "__matmul__ addmm baddbmm bmm matmul mm mv",
}
FIRST_STATE = {
    "scale": 65536.0,
    "growth_factor": 2.0,
    "backoff_factor": 0.5,
    "growth_interval": 2000,
    "_growth_tracker": 0,
}


@functools.lru_cache(maxsize=None)
def can_mix_precision() -> bool:
    """Where it cannot, all stays in float32.

    A CPU is many times slower in half precision, and an older MPS cannot scale gradients.
    """
    if target() == "cpu":
        return False
    try:
        ask = torch._C._dispatch_has_kernel_for_dispatch_key
        return bool(ask("aten::_amp_foreach_non_finite_check_and_unscale_", "MPS"))
    except (AttributeError, RuntimeError):  # this PyTorch is older than the question
        return False


def autocast_device() -> str:
    """Gives the device whose autocast stands for CUDA's, or "". MPS has one from PyTorch 2.5."""
    ask = getattr(torch.amp, "is_autocast_available", None)
    if ask is None:
        return ""
    return target() if ask(target()) else "cpu"


def widening(original: Any) -> Any:
    def is_half(value: Any) -> bool:
        return isinstance(value, torch.Tensor) and value.dtype in HALVES

    def widen(value: Any) -> Any:
        return value.float() if is_half(value) else value

    @functools.wraps(original)
    def call(*args: Any, **options: Any) -> Any:
        tensors = [v for v in (*args, *options.values()) if isinstance(v, torch.Tensor)]
        if len({tensor.dtype for tensor in tensors if tensor.is_floating_point()}) < 2:
            return original(*args, **options)
        return original(*map(widen, args), **{name: widen(v) for name, v in options.items()})

    return call


@functools.lru_cache(maxsize=None)
def widen_mixed_inputs() -> None:
    """Does, from its first call on, what a program may rely on of an autocast that is not there."""
    for owner, names in MIXING.items():
        for name in names.split():
            if hasattr(owner, name):
                replace(owner, name, widening(getattr(owner, name)))


def move_autocast() -> None:
    begin = torch.autocast.__init__

    @functools.wraps(begin)
    def begin_here(
        self: Any,
        device_type: str,
        dtype: Any = None,
        enabled: bool = True,
        *args: Any,
        **rest: Any,
    ) -> None:
        here = autocast_device()
        if kind_of(device_type) in ("cuda", "mps"):  # the second is what a tensor's device says
            note("autocast" if can_mix_precision() else "autocast (as float32)")
            dtype = (dtype or torch.float16) if can_mix_precision() else torch.float32
            device_type = here
            if enabled and here != target():
                widen_mixed_inputs()
            if not here:
                device_type, dtype, enabled = "cpu", torch.bfloat16, False
        if dtype is torch.float32 and device_type == here:
            # Only CUDA's accepts float32. It must stay on, to widen inputs in half precision.
            begin(self, device_type, torch.float16, enabled, *args, **rest)
            self.fast_dtype = dtype
        else:
            begin(self, device_type, dtype, enabled, *args, **rest)

    torch.autocast.__init__ = begin_here


def change_scaler(args: list[Any], options: dict[str, Any]) -> None:
    if kind_of(argument(args, options, 1, "device") or "cuda") in ("cuda", "mps"):
        set_argument(args, options, 1, "device", target())
        change_old_scaler(args, options, enabled_at=6)


def change_old_scaler(args: list[Any], options: dict[str, Any], enabled_at: int = 5) -> None:
    note("GradScaler")
    if not can_mix_precision() and argument(args, options, enabled_at, "enabled") is not False:
        scale = argument(args, options, enabled_at - 4, "init_scale") or FIRST_STATE["scale"]
        args[0].idle_state = {**FIRST_STATE, "scale": float(scale)}
        set_argument(args, options, enabled_at, "enabled", False)


def keep_idle_state(scaler: Any) -> None:
    """A scaler that we turned off still has a state, so that its checkpoints resume anywhere."""
    save, load = scaler.state_dict, scaler.load_state_dict

    def state_dict(self: Any) -> Any:
        return dict(self.idle_state) if hasattr(self, "idle_state") else save(self)

    def load_state_dict(self: Any, state_dict: Any) -> None:
        if hasattr(self, "idle_state"):
            self.idle_state.update(state_dict)
        load(self, state_dict)

    scaler.state_dict, scaler.load_state_dict = state_dict, load_state_dict


def follow_autocast() -> None:
    """Code that asks about CUDA's autocast is told of the one that stands for it."""

    def ask(question: Any, device_type: str = "cuda") -> Any:
        return question(autocast_device() if device_type in ("cuda", "mps") else device_type)

    for name, question in (
        ("is_autocast_enabled", torch.is_autocast_enabled),
        ("get_autocast_dtype", torch.get_autocast_dtype),
        ("get_autocast_gpu_dtype", torch.get_autocast_dtype),
    ):
        offer(torch, name, functools.partial(ask, question))

    def change_custom(args: list[Any], options: dict[str, Any]) -> None:
        if options.get("device_type") == "cuda":
            note("autocast")
            options["device_type"] = autocast_device()

    adapt(torch.amp, "custom_fwd", change_custom)
    adapt(torch.amp, "custom_bwd", change_custom)


def keep_accelerate_in_float32(accelerate: Any) -> None:
    """It refuses mixed precision on an older MPS, and the Trainer with it."""

    def change(args: list[Any], options: dict[str, Any]) -> None:
        asked = argument(args, options, 1, "mixed_precision")
        asked = asked or os.environ.get("ACCELERATE_MIXED_PRECISION")
        if asked in ("fp16", "bf16") and target() == "mps" and not can_mix_precision():
            note(f"{asked} (as float32)")
            set_argument(args, options, 1, "mixed_precision", "no")

    with SHIELD:
        adapt(accelerate.AcceleratorState, "__init__", change)


def install() -> None:
    move_autocast()
    if hasattr(torch.amp, "GradScaler"):
        scaler, change = torch.amp.GradScaler, change_scaler
    else:
        scaler, change = torch.cuda.amp.GradScaler, change_old_scaler
    adapt(scaler, "__init__", change)
    keep_idle_state(scaler)
    if hasattr(torch, "get_autocast_dtype"):
        follow_autocast()
    hooks.after_import("accelerate.state", keep_accelerate_in_float32)
