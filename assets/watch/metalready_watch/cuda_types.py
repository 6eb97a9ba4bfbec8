"""Stands in for torch.cuda.FloatTensor and its kin, which name a device and a type at once."""

from __future__ import annotations

import functools
import importlib
import sys
from typing import Any

import torch

from . import events
from .cuda_doubles import storable
from .cuda_names import Name
from .cuda_redirect import class_like, note, offer, replace, target
from .cuda_refusals import refuse

KINDS = ("BFloat16", "Bool", "Byte", "Char", "Double", "Float", "Half", "Int", "Long", "Short")

# From each way to write such a type, to its name and the CPU's type of the same numbers.
_types: dict[Any, tuple[str, Any]] = {}


def add(name: str) -> None:
    written, on_cpu = f"torch.cuda.{name}", getattr(torch, name)

    def make(*args: Any, device: Any = None, **options: Any) -> Any:
        note(written)
        if len(args) == 1 and isinstance(args[0], torch.Tensor):
            return args[0].to(target(), on_cpu.dtype)
        return on_cpu(*args, **options).to(target())

    def is_one(value: Any) -> bool:
        is_tensor = isinstance(value, torch.Tensor)
        return is_tensor and value.device.type == target() and value.dtype == on_cpu.dtype

    stand_in = class_like(name, make, is_one)
    stand_in.dtype, stand_in.is_cuda = on_cpu.dtype, True
    for spelling in (stand_in, getattr(torch.cuda, name), written, f"torch.mps.{name}"):
        _types[spelling] = (written, on_cpu)
    offer(torch.cuda, name, stand_in)


def install() -> None:
    for kind in KINDS:
        add(f"{kind}Tensor")
    convert, set_default = torch.Tensor.type, torch.set_default_tensor_type

    @functools.wraps(convert)
    def convert_here(self: Any, dtype: Any = None, *args: Any, **options: Any) -> Any:
        if dtype in _types:
            written, on_cpu = _types[dtype]
            note(written)
            return self.to(target(), on_cpu.dtype)
        if isinstance(dtype, torch.dtype):
            return self.to(dtype)
        if dtype in (torch.DoubleTensor, "torch.DoubleTensor"):
            return self.to("cpu", torch.float64)
        converted = convert(self, dtype)
        is_asked = dtype is None and events.is_users(sys._getframe(1).f_code.co_filename)
        return Name(converted) if is_asked and "mps" in converted else converted

    moved_default = False

    def construct(kind: type, *args: Any, **options: Any) -> Any:
        """torch.Tensor(...) follows the default type, but not the default device."""
        tensor = super(torch.Tensor, kind).__new__(kind, *args, **options)
        follows = moved_default and kind is torch.Tensor and "device" not in options
        return tensor.to(target()) if follows else tensor

    @functools.wraps(set_default)
    def set_default_here(kind: Any) -> None:
        nonlocal moved_default
        if kind not in _types:
            set_default(kind)
            if moved_default:
                torch.set_default_device(None)
            moved_default = False
            return
        note("torch.set_default_tensor_type()")
        torch.set_default_dtype(storable(_types[kind][1].dtype))
        if target() != "cpu":
            if not hasattr(torch, "set_default_device"):
                refuse("A default tensor type on the GPU", "Upgrade to PyTorch 2 or later.")
            importlib.import_module("torch._dynamo")  # it would refuse any but the real __new__
            torch.set_default_device(target())
            torch.Tensor.__new__ = staticmethod(construct)
            moved_default = True

    replace(torch.Tensor, "type", convert_here)
    replace(torch, "set_default_tensor_type", set_default_here)
