"""What the parts of --cuda-as-mps share: where CUDA's work goes, and the ways to send it there.

A device named "cuda" keeps its name, since libraries check it, and is exchanged where it is used.
PyTorch's own code is never told that there is CUDA, so it stays on paths that work without.
"""

from __future__ import annotations

import copyreg
import functools
import importlib
import sys
from typing import Any, Callable, Dict, List

import torch

from . import events
from .torch_work import SHIELD

Change = Callable[[List[Any], Dict[str, Any]], None]

DEVICE = torch.device
# The kinds of device whose work is sent elsewhere: cuda, and mps if the run is to stay on the CPU.
REDIRECTED: set[str] = set()

_noted: set[tuple[str, str, int]] = set()


@functools.lru_cache(maxsize=None)
def target() -> str:
    mps = getattr(torch.backends, "mps", None)
    return "mps" if mps and mps.is_available() else "cpu"


def may_use_mps() -> bool:
    """Asking for the target would start the driver, after which a forked child cannot use it."""
    mps = getattr(torch.backends, "mps", None)
    return bool(mps and mps.is_built()) and "mps" not in REDIRECTED


def kind_of(device: Any) -> str:
    """Gives "cuda", "mps" and so on, for any way of naming a device."""
    if isinstance(device, DEVICE):
        return str(device.type)
    if isinstance(device, str):
        return device.partition(":")[0]
    return "cuda" if type(device) is int else ""


def is_gpu_target(device: Any) -> bool:
    kind = kind_of(device)
    return kind not in ("", "cpu") and kind == target()


def exchange(device: Any, written: str) -> Any:
    """Gives the device to use in place of this one."""
    kind = kind_of(device)
    if kind not in REDIRECTED:
        return device
    if kind == "cuda":
        note(written)
    return target()


def note(written: str, by_user: bool = False) -> None:
    """Notes a redirect. With by_user, not a library's: they ask much that the user never did."""
    frame = sys._getframe(1)
    while frame.f_back is not None and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
    file = frame.f_code.co_filename
    site = (written, file, frame.f_lineno)
    if site in _noted or len(_noted) > events.MOST_EVENTS:
        return
    _noted.add(site)
    if "cuda" in REDIRECTED and (not by_user or events.is_users(file)):
        with SHIELD:
            place = events.place()
            events.emit("redirect", framework="pytorch", name=written, device=target(), **place)


def adapt(owner: Any, name: str, change: Change) -> None:
    """Lets `change` edit the arguments of each call, if this PyTorch has such a function."""
    original = getattr(owner, name, None)
    if original is None:
        return

    @functools.wraps(original)
    def adapted(*args: Any, **options: Any) -> Any:
        values = list(args)
        with SHIELD:
            change(values, options)
        return original(*values, **options)

    replace(owner, name, adapted)


def replace(owner: Any, name: str, function: Any) -> None:
    """Keeps the new function known to pickle, and to TorchScript if the old one was."""
    if not isinstance(owner, type):
        function.__module__, function.__qualname__ = owner.__name__, name
        builtin = torch.jit._builtins._find_builtin(getattr(owner, name))
        if builtin:
            torch.jit._builtins._register_builtin(function, builtin)
    setattr(owner, name, function)


def argument(args: list[Any], options: dict[str, Any], index: int, name: str) -> Any:
    return args[index] if len(args) > index else options.get(name)


def set_argument(
    args: list[Any], options: dict[str, Any], index: int, name: str, value: Any
) -> None:
    if len(args) > index:
        args[index] = value
    else:
        options[name] = value


def exchanging(index: int, name: str, written: str) -> Change:
    """Makes the change for a function that takes a device at this position, or by this name."""

    def change(args: list[Any], options: dict[str, Any]) -> None:
        device = argument(args, options, index, name)
        if kind_of(device) in REDIRECTED:
            set_argument(args, options, index, name, exchange(device, written))

    return change


def offer(module: Any, name: str, stand_in: Any, when: Callable[[Any], bool] | None = None) -> None:
    """Has code outside PyTorch find the stand-in under this name, unless it has put its own."""
    names = vars(module)
    if name not in names:
        return
    original = names[name]

    def get(_: Any) -> Any:
        frame = sys._getframe(1)
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        if names[name] is not original or package in ("torch", __package__):
            return names[name]
        return stand_in if when is None or when(frame) else original

    def put(_: Any, value: Any) -> None:
        names[name] = value

    if type(module).__module__ != __name__:
        module.__class__ = type("module", (type(module),), {"__module__": __name__})
        copyreg.pickle(type(module), lambda it: (importlib.import_module, (it.__name__,)))
    setattr(type(module), name, property(get, put, lambda _: put(_, original)))


def class_like(name: str, make: Callable[..., Any], is_one: Callable[[Any], bool]) -> Any:
    """Gives something that is called, and asked about by isinstance, as a class is."""
    methods = {
        "__call__": lambda _, *args, **options: make(*args, **options),
        "__instancecheck__": lambda _, value: is_one(value),
    }
    return type("type", (type,), methods)(name, (), {})
