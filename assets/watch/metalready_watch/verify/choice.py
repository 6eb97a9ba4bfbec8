"""Picks the check that suits a call."""

from __future__ import annotations

from typing import Any

from . import draws, gradients, values
from .operators import OWN_BACKWARD, Operator
from .outcome import Unverifiable, Wrong
from .parts import Part
from .situation import is_in_backward

# Functions whose backward operator turned out to be the device's own, besides the known ones.
found_own_backward: set[str] = set()


def has_own_backward(name: str) -> bool:
    return name in found_own_backward or bool(OWN_BACKWARD.search(name))


def begin_check(operator: Operator, part: Part, device: Any, trained: list[bool]) -> values.Finish:
    """`trained` says for each of the call's tensors whether its gradient will be wanted."""
    call = part.call
    is_training = operator.setting(call, "train", "training") is not False
    if operator.family in ("dropout", "native_dropout"):
        if is_training and 0 < call["p"] < 1:
            return draws.begin_dropout(operator, part, device, trained[0])
    elif "generator" in operator.defaults:
        return draws.begin_draw(operator, part, device)
    elif "dropout" in operator.defaults or "dropout_p" in operator.defaults:
        if is_training and operator.setting(call, "dropout", "dropout_p"):
            if not OWN_BACKWARD.search(operator.name) or is_in_backward():
                raise Unverifiable("no-cpu" if "backward" in operator.name else "random")
            return lambda _: draws.check_inner_dropout(operator, call, device, trained)
    elif operator.is_seeded:
        raise Unverifiable("random")

    forward = values.begin(operator, part, device)
    # cuDNN has no backward pass for a recurrent layer that is being evaluated.
    has_backward = any(trained) and operator.setting(call, "train") is not False
    if not has_backward or not has_own_backward(operator.name) or "self" in operator.written:
        return forward

    def both_ways(result: Any) -> Wrong | None:
        return forward(result) or gradients.check(operator, call, device, trained)

    return both_ways
