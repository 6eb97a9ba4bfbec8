"""Checks a call that has one right result, by computing that on the CPU."""

from __future__ import annotations

from collections.abc import Callable
from math import inf
from typing import Any

from . import ties
from .compare import Reference, first_difference
from .operators import Operator
from .outcome import Unverifiable, Wrong
from .parts import MOST, Part
from .tensors import (
    autocast_type,
    changed,
    copy_to,
    has_nan,
    numbers_in,
    on_cpu,
    same_numbers,
    span,
    surroundings,
    tensors_in,
)

# A check is begun before the real call, and finished with its result.
Finish = Callable[[Any], "Wrong | None"]


def begin(operator: Operator, part: Part, device: Any) -> Finish:
    given = on_cpu(part.call)
    if has_nan(read_by(operator, given)):
        raise Unverifiable("nan")
    ties.require_one_answer(operator, given)
    again = None if part.pick else with_own_outputs(operator, part.call)
    spilled = watch_surroundings(operator, part.call) if part.pick else None

    def comparable(call: dict[str, Any], result: Any) -> list[Any]:
        return ties.comparable(operator, given, on_cpu(outputs(operator, call, result)))

    def evaluate(call: dict[str, Any]) -> list[Any]:
        return ties.comparable(operator, given, outputs(operator, call, operator.run(**call)))

    def finish(result: Any) -> Wrong | None:
        is_in_place = "self" in operator.written
        picked = part.pick(result) if part.pick and not is_in_place else result
        if not is_in_place and numbers_in(picked) > (MOST if part.pick else 16 * MOST):
            raise Unverifiable("size")
        # The CPU goes first: it refuses a part that makes no sense, where a GPU might crash.
        reference = Reference(operator, given, evaluate, autocast_type(device))
        if again is None:
            got = comparable(part.call, picked)
        else:
            got = comparable(again, operator.run(**again))
        difference = first_difference(got, reference)
        if difference is None:
            return Wrong("surroundings", 0.0, given) if spilled and spilled() else None
        if ties.adds_in_any_order(operator, given):
            raise Unverifiable("ambiguous")
        return wrong_by(difference[1], "result", given)

    return finish


def wrong_by(error: float, how: str, call: dict[str, Any]) -> Wrong:
    if error == inf:
        return Wrong("nan" if how == "result" else how, 0.0, call)
    return Wrong(how, error, call)


def read_by(operator: Operator, call: dict[str, Any]) -> list[Any]:
    return [value for name, value in call.items() if name not in operator.unread]


def outputs(operator: Operator, call: dict[str, Any], result: Any) -> list[Any]:
    """Lists what a call gave, and what it wrote into its arguments, each once."""
    if "self" in operator.written:
        return tensors_in([call.get(name) for name in operator.written])
    also = [call.get(name) for name in operator.written if name not in operator.unread]
    return tensors_in([result, also])


def with_own_outputs(operator: Operator, call: dict[str, Any]) -> dict[str, Any]:
    """Gives a call that can be made again without touching the program's tensors."""
    return {
        name: changed(value, lambda tensor: copy_to(tensor, tensor.device))
        if name in operator.written
        else value
        for name, value in call.items()
    }


def watch_surroundings(operator: Operator, call: dict[str, Any]) -> Callable[[], bool] | None:
    """For a write into a small view, gives a way to ask whether its neighbours have changed."""
    view = call.get("self")
    if "self" not in operator.written or isinstance(view, list) or not view._is_view():
        return None
    if not 0 < view.numel() <= span(view) <= 1 << 16:
        return None
    memory, offset = surroundings(view)
    before = on_cpu(memory)

    def spilled() -> bool:
        same = same_numbers(on_cpu(memory), before)
        same.as_strided(view.shape, view.stride(), offset).fill_(True)
        return not same.all()

    return spilled
