"""Keeps float64 as float32 on MPS, which has none, and remembers where it did."""

from __future__ import annotations

import contextlib
import functools
import weakref
from typing import Any, Callable

import torch

from .cuda_redirect import is_gpu_target, may_use_mps, note, replace, target

NARROWER = {
    float: torch.float32,
    complex: torch.complex64,
    torch.float64: torch.float32,
    torch.complex128: torch.complex64,
}
WIDER = {torch.float32: torch.float64, torch.complex64: torch.complex128}
# The functions that compute in the type that dtype= names.
SUMS = "cumprod cumsum log_softmax mean nanmean nansum prod softmax sum"
COMPUTING = {
    torch: SUMS,
    torch._VF: "norm",  # torch.norm is written in Python, which TorchScript has to read
    torch.Tensor: f"{SUMS} cumprod_ cumsum_",
    torch.linalg: "matrix_norm norm vector_norm",
    torch.special: "log_softmax softmax",
}

# What the program takes a float32 tensor for. Results are not followed, so once there is a
# narrowed tensor, any other on the GPU may have been computed from it.
WIDE, NARROW, DOUBTFUL = "wide", "narrow", "doubtful"
_MARK, _PASSING = "_metalready_width", "_metalready_passing"
_kept_wide = 0


def is_wide(dtype: Any) -> bool:
    return isinstance(dtype, (type, torch.dtype)) and dtype in NARROWER


def storable(dtype: Any) -> Any:
    """Gives the type that the target keeps numbers of this type in."""
    if not is_wide(dtype) or target() == "cpu":
        return dtype
    note("float64 (as float32)")
    return NARROWER[dtype]


def narrow_default_type() -> None:
    """Whole numbers that are divided on the GPU would come out in it, for one."""
    if is_wide(torch.get_default_dtype()):
        torch.set_default_dtype(storable(torch.get_default_dtype()))


def storage_of(tensor: Any) -> Any:
    """Sparse and wrapped tensors have none, nor has any before PyTorch 2."""
    with contextlib.suppress(AttributeError, RuntimeError, TypeError):
        return super(torch.Tensor, tensor).untyped_storage()
    return None


def width_of(tensor: Any) -> str:
    if tensor.dtype not in WIDER:
        return NARROW
    unmarked = DOUBTFUL if _kept_wide > 0 and is_gpu_target(tensor.device) else NARROW
    return str(getattr(storage_of(tensor), _MARK, unmarked))


def marked(tensor: Any, width: str) -> Any:
    """The mark is on the storage, so that views and parameters have it too."""
    storage = storage_of(tensor) if tensor.dtype in WIDER else None
    if storage is not None:
        setattr(storage, _MARK, width)
    return tensor


def narrowed(tensor: Any) -> Any:
    """Notes that the program takes this tensor for one of 64 bits."""
    global _kept_wide
    if tensor.dtype in WIDER and width_of(tensor) != WIDE:
        _kept_wide += 1
    return marked(tensor, WIDE)


def pass_over(tensor: Any) -> None:
    """Most doubles come from NumPy, are converted at once and dropped. Those leave no doubt."""

    def forget() -> None:
        global _kept_wide
        _kept_wide -= 1

    storage = storage_of(tensor)
    if is_gpu_target(tensor.device) and not hasattr(storage, _PASSING):
        setattr(storage, _PASSING, weakref.finalize(storage, forget))


def converted(source: Any, result: Any, asked: Any) -> Any:
    """Finishes a move or a conversion, for which the program asked for that type, or for None.

    On CUDA a change between 32 and 64 bits makes a copy, which the program may then write to.
    """
    if not (_kept_wide or is_wide(asked) or is_wide(source.dtype)):
        return result
    before = WIDE if is_wide(source.dtype) else width_of(source)
    after = before if asked is None else WIDE if is_wide(asked) else NARROW
    if before == WIDE and after == NARROW:
        pass_over(source)
    if result.dtype not in WIDER:
        return result
    if result is source and before != after and WIDE in (before, after):
        result = result.clone()
    if after == WIDE and is_gpu_target(result.device):
        return narrowed(result)
    is_plain = after == NARROW and asked is None
    return result if is_plain else marked(result, after)


def computing_narrow(original: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(original)
    def compute(*args: Any, **options: Any) -> Any:
        by_name = is_wide(options.get("dtype"))
        if not by_name and not (len(args) > 2 and is_wide(args[-1])):
            return original(*args, **options)
        tensor = args[0] if args else options.get("input")
        if not isinstance(tensor, torch.Tensor) or not is_gpu_target(tensor.device):
            return original(*args, **options)
        if by_name:
            options["dtype"] = storable(options["dtype"])
        else:
            args = (*args[:-1], storable(args[-1]))
        return narrowed(original(*args, **options))

    return compute


def install() -> None:
    if not may_use_mps():
        return
    for owner, names in COMPUTING.items():
        for name in names.split():
            if hasattr(owner, name):
                replace(owner, name, computing_narrow(getattr(owner, name)))
