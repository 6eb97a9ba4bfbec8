"""Times the operators that MPS hands to the CPU, with their copies there and back."""

from __future__ import annotations

import re
from time import perf_counter

from . import torch_fallbacks, wrapping
from .torch_steps import hide_own_frame

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

OVERLOAD = re.compile(r"The operator 'aten::([\w.]+)' is not currently supported on the MPS")
# Every call passes this dispatch key last before the device's, and few operators use it.
KEY = "BackendSelect"


class FallbackTimer:
    def __init__(self, torch: Any) -> None:
        self.torch = torch
        self.heard: set[str] = set()
        self.new: list[str] = []
        self.seconds: dict[str, float] = {}
        self.library: Any = None

    def install(self) -> None:
        wrapping.after("pytorch", torch_fallbacks.Listener, ["hear"], self.hear)

    def hear(self, _: str, args: Any, __: Any) -> None:
        overload = OVERLOAD.match(args[1])
        if overload and overload[1] not in self.heard:
            self.heard.add(overload[1])
            self.new.append(overload[1])

    def facts(self) -> dict[str, str | int]:
        if not self.seconds:
            return {}
        seconds = dict(self.seconds)  # backward passes add to it from their own thread
        return {
            "fallback_micros": int(sum(seconds.values()) * 1e6),
            "name": max(seconds, key=seconds.__getitem__),
        }

    def time_new_ones(self) -> None:
        """Is called between operators, since a kernel cannot be added to one that is running."""
        while self.new:
            name, _, overload = self.new.pop().partition(".")
            operator = getattr(getattr(self.torch.ops.aten, name), overload or "default")
            if self.can_time(operator):
                self.library = self.library or self.torch.library.Library("aten", "IMPL")
                self.library.impl(operator, self.timed(name, operator), KEY, with_keyset=True)

    def can_time(self, operator: Any) -> bool:
        if not hasattr(operator, "redispatch"):  # from PyTorch 2.4
            return False
        # One of two operands may be a plain number, which Python would not hand on unchanged.
        inputs = [a for a in operator._schema.arguments if str(a.type) == "Tensor" and not a.is_out]
        if self.torch.Tag.pointwise in operator.tags and len(inputs) > 1:
            return False
        return not self.torch._C._dispatch_has_kernel_for_dispatch_key(operator.name(), KEY)

    def timed(self, name: str, operator: Any) -> Any:
        keys = self.torch._C.DispatchKey
        below = self.torch._C._dispatch_keyset_full_after(getattr(keys, KEY))

        def kernel(keyset: Any, *args: Any, **options: Any) -> Any:
            try:
                if not keyset.has(keys.MPS):
                    return operator.redispatch(keyset & below, *args, **options)
                # Falling back waits for the GPU's earlier work anyway, which is not its cost.
                self.torch.mps.synchronize()
                began = perf_counter()
                result = operator.redispatch(keyset & below, *args, **options)
            except BaseException as error:
                hide_own_frame(error)
                raise
            self.seconds[name] = self.seconds.get(name, 0.0) + perf_counter() - began
            return result

        return kernel
