"""Sees to code that works on the bytes of a float64 tensor, which on MPS has those of float32."""

from __future__ import annotations

import functools
import linecache
import re
import sys
from typing import Any

import torch

from . import events
from .cuda_doubles import NARROW, WIDE, WIDER, is_wide, narrowed, storable, width_of
from .cuda_redirect import is_gpu_target
from .cuda_refusals import refuse

READS_ARRAY = re.compile(r"numpy\([^()]*\)\.(?:tobytes|tofile|view)\(")
READS_STORAGE = re.compile(r"\b(?:bytes|bytearray|set_)\(.*untyped_storage|storage\(\)\.tolist")
WRITES_TO_VIEW = re.compile(r"\.view\([^()]*\)(?:\[.*\]\s*[-+*/]?=[^=]|.*\.\w+_\()")
ON_THE_CPU = "Keep that tensor on the CPU."


def users_line() -> str | None:
    """Gives the line that called our caller. A library goes by a tensor's dtype, which is true."""
    frame = sys._getframe(2)
    if not events.is_users(frame.f_code.co_filename):
        return None
    return linecache.getline(frame.f_code.co_filename, frame.f_lineno)


def require_own_bytes(tensor: Any) -> None:
    width = width_of(tensor)
    if width == WIDE:
        refuse("Reading the bytes of a float64 tensor", ON_THE_CPU)
    if width != NARROW:
        advice = "If it is float32, call .float() on it first. Otherwise keep it on the CPU."
        refuse("Reading the bytes of a tensor that may be float64", advice)


def install() -> None:
    view, numpy = torch.Tensor.view, torch.Tensor.numpy

    @functools.wraps(view)
    def view_narrow(self: Any, *shape: Any, **options: Any) -> Any:
        dtype = shape[0] if shape else options.get("dtype")
        if not isinstance(dtype, torch.dtype):
            return view(self, *shape, **options)
        line = users_line()
        if dtype is WIDER.get(self.dtype) and width_of(self) == WIDE:
            return view(self, self.dtype)
        if line is not None:
            require_own_bytes(self)
        if not is_wide(dtype) or not is_gpu_target(self.device):
            return view(self, dtype)
        # safetensors, for one, moves a file's bytes first, and only then says what type they are.
        if WRITES_TO_VIEW.search(line or ""):
            refuse("Writing float64 into another tensor's bytes", ON_THE_CPU)
        return narrowed(view(self.cpu(), dtype).to(storable(dtype)).to(self.device))

    @functools.wraps(numpy)
    def numpy_wide(self: Any, **options: Any) -> Any:
        array, line = numpy(self, **options), users_line()
        if line is not None and width_of(self) == WIDE:
            return array.astype("complex128" if self.is_complex() else "float64")
        if READS_ARRAY.search(line or ""):
            require_own_bytes(self)
        return array

    torch.Tensor.view, torch.Tensor.numpy = view_narrow, numpy_wide
    if hasattr(torch.Tensor, "untyped_storage"):
        guard_storages()


def guard_storages() -> None:
    untyped_storage = torch.Tensor.untyped_storage

    @functools.wraps(untyped_storage)
    def own_storage(self: Any) -> Any:
        if READS_STORAGE.search(users_line() or ""):
            require_own_bytes(self)
        return untyped_storage(self)

    torch.Tensor.untyped_storage = own_storage
