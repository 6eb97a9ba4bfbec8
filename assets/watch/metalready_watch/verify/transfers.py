"""Checks copies that do not block.

Waiting for one, or holding on to its source, would hide its fault. So it is compared later,
when the program goes on to use what has arrived.
"""

from __future__ import annotations

from typing import Any

from .compare import gap, largest
from .operators import Operator
from .outcome import Wrong
from .parts import corner, sliced
from .places import Place
from .tensors import on_cpu, same_numbers, wait_for

NAME = "non_blocking"
ENOUGH = 1 << 16


def is_one(operator: Operator, args: Any) -> bool:
    is_unblocked = operator.name == "copy_" and len(args) > 2 and args[2]
    return bool(is_unblocked) and args[0].is_cpu != args[1].is_cpu


class Transfer:
    def __init__(self, operator: Operator, args: Any, device: Any, place: Place) -> None:
        target, source = args[0].detach(), args[1].detach()
        slices = corner(target.shape, ENOUGH, 0)
        self.operator, self.device, self.place = operator, device, place
        self.arrived = sliced(target, slices)
        self.sent = sliced(source, slices).to(target.dtype, copy=True).expand(self.arrived.shape)

    def is_used_by(self, tensors: list[Any]) -> bool:
        memory = self.arrived.untyped_storage().data_ptr()
        return any(tensor.untyped_storage().data_ptr() == memory for tensor in tensors)

    def check(self) -> Wrong | None:
        if not self.arrived.is_cpu:  # what goes to the CPU is read as the program would read it
            wait_for(self.device)
        got = on_cpu(self.arrived)
        right = on_cpu(self.sent)
        if same_numbers(got, right).all():
            return None
        error = largest(gap(got, right)) / (largest(right) or 1.0)
        return Wrong("copy", error, {"src": right}, name=NAME)
