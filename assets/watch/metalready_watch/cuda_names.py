"""Has the user's code find that a tensor on MPS is on "cuda", where it asks.

The device is still printed and handed on as what it is, and libraries are told only that.
"""

from __future__ import annotations

import ast
import codecs
import ctypes
import functools
import gc
import linecache
import re
import sys
from typing import Any

import torch

from . import events
from .cuda_redirect import DEVICE, may_use_mps, note

CARD = DEVICE("cuda", 0)
LISTS_CUDA = re.compile(r"""\{[^}]*["']cuda["']""")


class Name(str):
    """Is a name with "mps" in it, and in the user's comparisons CUDA's name as well."""

    def answer(self, question: str, *args: Any) -> Any:
        truth = getattr(str, question)(self, *args)
        as_cuda = getattr(self.replace("mps", "cuda"), question)(*args)
        if truth is False and as_cuda and events.is_users(sys._getframe(2).f_code.co_filename):
            note('.device == "cuda"')
            return True
        return truth

    def __eq__(self, other: object) -> Any:
        return self.answer("__eq__", other)

    def __ne__(self, other: object) -> Any:
        is_equal = self.answer("__eq__", other)
        return is_equal if is_equal is NotImplemented else not is_equal

    def __contains__(self, part: object) -> Any:
        return self.answer("__contains__", part)

    def startswith(self, *args: Any) -> Any:
        return self.answer("startswith", *args)

    def __reduce__(self) -> Any:
        """Of the calls that a checkpoint may hold under weights_only, only this gives a str."""
        return codecs.encode, (codecs.encode(self, "rot13"), "rot13")

    def __hash__(self) -> int:
        """A set or a dictionary is asked by one hash, so it is that of the name on the line."""
        frame = sys._getframe(1)
        file = frame.f_code.co_filename
        line = linecache.getline(file, frame.f_lineno) if events.is_users(file) else ""
        return hash(self.replace("mps", "cuda") if LISTS_CUDA.search(line) else str(self))


class Compared:
    """Stands for a tensor's device on a line that does nothing with it but compare."""

    def __init__(self, device: Any) -> None:
        self.device = device

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Compared):
            return bool(self.device == other.device)
        if other == CARD:
            note('.device == "cuda"')
            return True
        return bool(self.device == other)

    def __hash__(self) -> int:
        return hash(self.device)

    def __str__(self) -> str:
        return Name(self.device)


def operands(node: ast.AST) -> list[ast.expr]:
    if isinstance(node, ast.Compare) and not isinstance(node.ops[0], (ast.Is, ast.IsNot)):
        return [node.left, *node.comparators]
    return [node.value] if isinstance(node, ast.Attribute) and node.attr == "startswith" else []


def without_str(node: ast.expr) -> ast.expr:
    if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "str" and node.args:
        return node.args[0]
    return node


@functools.lru_cache(maxsize=None)
def comparing_lines(file: str) -> frozenset[int]:
    """Gives the lines of a file of the user's on which each `.device` is only compared."""
    source = "".join(linecache.getlines(file)) if events.is_users(file) else ""
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError):  # a notebook's cell, or a file that has been edited since
        return frozenset()
    compared = {without_str(operand) for node in nodes for operand in operands(node)}
    called = {node.func for node in nodes if isinstance(node, ast.Call)}  # torch.device(...)
    comparing: set[int] = set()
    using: set[int] = set()
    for node in nodes:
        if isinstance(node, ast.Attribute) and node.attr == "device" and node not in called:
            lines = range(node.lineno, (getattr(node, "end_lineno", 0) or node.lineno) + 1)
            (comparing if node in compared else using).update(lines)
    return frozenset(comparing - using)


def install() -> None:
    if not may_use_mps():  # on the CPU all tensors are together, whichever way the code branches
        return
    kind_of_device, device_of_tensor = DEVICE.type.__get__, torch.Tensor.device.__get__

    def kind(device: Any) -> Any:
        name = kind_of_device(device)
        is_asked = name == "mps" and events.is_users(sys._getframe(1).f_code.co_filename)
        return Name(name) if is_asked else name

    def device(tensor: Any) -> Any:
        real, frame = device_of_tensor(tensor), sys._getframe(1)
        lines = comparing_lines(frame.f_code.co_filename)
        if lines and frame.f_lineno in lines and kind_of_device(real) == "mps":
            return Compared(real)
        return real

    torch.Tensor.device = property(device)
    # torch.device can be neither subclassed nor assigned to, so this goes to its dictionary.
    gc.get_referents(vars(DEVICE))[0]["type"] = property(kind)
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(DEVICE))
