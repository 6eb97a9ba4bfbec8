"""Hears of the operations that MPS hands to the CPU, from PyTorch's warnings."""

from __future__ import annotations

import re
import warnings

from . import events
from .torch_work import SHIELD

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

NO_KERNEL = re.compile(
    r"The operator '(?:aten::)?([^'.]+)[^']*' is not currently supported on the MPS backend"
)
# Kernels that give up on some inputs, or on an older macOS, word it in their own ways.
GAVE_UP = re.compile(r"[Ff]alling back (?:on|to) (?:the )?CPU")
# The operation is the word before "op" or "mode", or else the first.
OPERATION = (
    re.compile(r"([\w.]+)'? ops? (?:is|are)\b"),
    re.compile(r"' mode (\w+)"),
    re.compile(r"^(?:MPS: )?'?([\w.]+)"),
)
NEEDED_MACOS = re.compile(r"(?:from|on) macOS (\d+(?:\.\d+)?)", re.IGNORECASE)
NATIVE_SOURCE = re.compile(r"\(Triggered internally at\s+(\S+)\)")


def fallback_in(text: str) -> dict[str, str]:
    """Gives the facts of the fall-back that a warning tells of, or none."""
    missing = NO_KERNEL.match(text)
    if missing:
        return {"name": missing[1], "reason": "no-kernel"}
    if "mps" not in text.lower() or not GAVE_UP.search(text):
        return {}
    named = (pattern.search(text) for pattern in OPERATION)
    name = next((found[1] for found in named if found), "An operation")
    macos = NEEDED_MACOS.search(text)
    if macos:
        case = f"macOS before {macos[1]}"
    else:
        case = "that size" if "too large" in text else "that form"
    return {"name": name, "reason": "type", "type": case}


class Listener:
    """Takes the place of the pattern in a warning filter, so it is shown each warning's text.

    PyTorch warns of a process's first fallback only. After that one it is told to warn always,
    and this filter hides the repeats, which the user would not have seen.
    """

    pattern = "(?!)"  # for libraries that copy the filters: it matches nothing

    def __init__(self, torch: Any) -> None:
        self.torch = torch
        self.hides_repeats = False
        self.sources: set[str] = set()
        self.names: set[str] = set()

    def __reduce__(self) -> Any:
        return re.compile, (self.pattern,)

    def match(self, text: str) -> bool:
        with SHIELD:
            return self.hear(text)
        return False

    def hear(self, text: str) -> bool:
        source = NATIVE_SOURCE.search(text)
        fallback = fallback_in(text)
        key = source[1] if source else "fallback" if fallback else ""
        hide = self.hides_repeats and key in self.sources
        if key:
            self.sources.add(key)
        if fallback and fallback["name"] not in self.names:
            self.names.add(fallback["name"])
            events.emit("fallback", framework="pytorch", **fallback, **events.place())
            if not self.torch.is_warn_always_enabled():
                self.hides_repeats = True
                self.torch.set_warn_always(True)
        return hide


def watch(torch: Any) -> None:
    module: Any = warnings
    ours = [
        ("ignore", None, Warning, re.compile(__package__ + r"\.verify\."), 0),
        ("ignore", Listener(torch), UserWarning, None, 0),
    ]
    # Every change of the filters ends with this call, whose name changed in Python 3.14.
    name = next(n for n in ("_filters_mutated_lock_held", "_filters_mutated") if hasattr(module, n))
    mutated = getattr(module, name)

    def stay_first() -> None:
        with SHIELD:
            filters = module._get_filters() if hasattr(module, "_get_filters") else module.filters
            filters[:] = [*ours, *(other for other in filters if other not in ours)]
        mutated()

    setattr(module, name, stay_first)
    warnings.filterwarnings("ignore", Listener.pattern, append=True)  # a first change, of no effect
