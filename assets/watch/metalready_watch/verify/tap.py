"""Shows us operators as the program calls them, before autocast and autograd do.

A TorchDispatchMode would be the usual way. But it sees attention and LSTM only as their pieces,
makes some gradients take other formulas, and stops torch.compile. So these are kernels under the
two dispatch keys that PyTorch leaves free, and a thread meets them only while its key is on.
"""

from __future__ import annotations

from collections.abc import Callable
from types import TracebackType
from typing import Any

import torch

from .. import events
from .operators import Operator

# The dispatcher comes to the first key first, so what has been moved to the CPU is verified too.
VERIFYING, MOVING = "TESTING_ONLY_GenericMode", "TESTING_ONLY_GenericWrapper"

_include = torch._C._dispatch_tls_set_dispatch_key_included
_no_overrides = torch._C.DisableTorchFunction


class Tap:
    def __init__(self, key: str, handle: Callable[[Operator, Any, Any], Any]) -> None:
        self.key_name, self.key = key, torch._C._dispatch_key_parse(key)
        self.handle = handle
        self.is_on = False
        self.met: set[str] = set()
        self.libraries: dict[str, Any] = {}
        self.passing = torch._C._dispatch_library("IMPL", "_", key)
        self.passing.fallback_fallthrough()

    def switch(self, on: bool) -> None:
        """Other threads keep their key until they next come here."""
        self.is_on = on
        _include(self.key, on)

    def pause(self) -> None:
        """Turns this thread's key off, until the next switch."""
        _include(self.key, False)

    def attach(self, wanted: Callable[[str], bool]) -> list[Operator]:
        """Takes in the operators of the wanted names. Later imports may bring more."""
        attached = []
        for full_name in torch._C._dispatch_get_all_op_names():
            if full_name in self.met or not wanted(full_name):
                continue
            self.met.add(full_name)
            operator = Operator(full_name)
            if operator.computes():
                space, _, name = full_name.partition("::")
                if space not in self.libraries:
                    self.libraries[space] = torch.library.Library(space, "IMPL")
                self.libraries[space].impl(name, self.kernel(operator), self.key_name)
                attached.append(operator)
        return attached

    def kernel(self, operator: Operator) -> Callable[..., Any]:
        def tapped(*args: Any, **options: Any) -> Any:
            _include(self.key, False)
            try:
                with _no_overrides():  # __torch_function__ has had its turn
                    return self.handle(operator, args, options)
            except BaseException as error:
                error.__traceback__ = without_ours(error.__traceback__)
                raise
            finally:
                _include(self.key, self.is_on)

        return tapped


def without_ours(trace: TracebackType | None) -> TracebackType | None:
    while trace is not None and trace.tb_frame.f_code.co_filename.startswith(events.FOLDER):
        trace = trace.tb_next
    return trace
