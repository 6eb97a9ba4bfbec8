"""Decides whether the GPU's numbers are the CPU's, as nearly as a sound GPU's would be.

Most results are close at the first look. One that is not may still be sound: a sum that cancels
is all rounding error. So it is then held against float64, with room for how far the CPU's own
result strays, and for how far the result moves when each input is moved by a rounding error.
"""

from __future__ import annotations

from collections.abc import Callable
from math import inf
from typing import Any

import torch

from .operators import EXACT, PRODUCTS, ROUND_ONE, UPDATES, Operator
from .outcome import Unverifiable
from .tensors import HALVES, changed, is_inexact, same_numbers, tensors_in

# By the coarsest type in play: the share of the largest value by which a result may be off, and
# the rounding error of an input. A sound GPU stays five times within the first.
LIMITS = {
    "float32": (1e-3, 1e-6),
    "tf32": (4e-3, 5e-4),
    "float16": (1e-2, 5e-4),
    "bfloat16": (5e-2, 4e-3),
}
WIDER = {
    torch.float32: {torch.float16: torch.float32, torch.bfloat16: torch.float32},
    torch.float64: {
        **dict.fromkeys((*HALVES, torch.float32), torch.float64),
        torch.complex64: torch.complex128,
    },
}
# From here on, the products inside an operator may pass float16's largest number.
NEAR_OVERFLOW = 200.0


class Reference:
    """The CPU's results for one call, in any precision."""

    def __init__(
        self,
        operator: Operator,
        call: dict[str, Any],
        evaluate: Callable[[dict[str, Any]], list[Any]],
        mixed: Any,
    ) -> None:
        self.operator, self.call, self.evaluate = operator, call, evaluate
        self.mixed = mixed  # autocast's type, if it was on
        self.inputs = [
            tensor
            for name, value in call.items()
            for tensor in tensors_in(value)
            if name not in operator.unread and is_inexact(tensor) and tensor.numel()
        ]
        try:
            self.first = self.results(torch.float32)
        except Exception:
            raise Unverifiable("no-cpu") from None

    def results(self, least: Any, disturb: Callable[[Any], Any] | None = None) -> list[Any]:
        """Computes with no type narrower than `least`, or with None in the call's own types."""
        wider = WIDER.get(least, {})

        def widen(tensor: Any) -> Any:
            if disturb and tensor.is_floating_point():
                return disturb(tensor).to(wider.get(tensor.dtype, tensor.dtype))
            return tensor.to(wider.get(tensor.dtype, tensor.dtype), copy=bool(self.operator.written))

        call = changed(self.call, widen)
        for name, value in call.items():
            if isinstance(value, torch.dtype):
                call[name] = wider.get(value, value)
            elif isinstance(value, torch.device):
                call[name] = torch.device("cpu")
        if wider and "half_to_float" in call:
            call["half_to_float"] = False
        with torch._C._DisableAutocast():
            return self.evaluate(call)

    def further(self, least: Any, disturb: Callable[[Any], Any] | None = None) -> list[Any]:
        """A second opinion, or the first again where the CPU has no kernel for it."""
        try:
            results = self.results(least, disturb)
        except Exception:
            return self.first
        fits = [a.shape for a in results] == [b.shape for b in self.first]
        return results if fits else self.first


def first_difference(got: list[Any], reference: Reference) -> tuple[int, float] | None:
    """Gives the position of the first wrong result and its error, which is inf for a stray NaN."""
    shapes = [tensor.shape for tensor in got]
    if shapes != [tensor.shape for tensor in reference.first]:
        return 0, 0.0
    judge = Judge(got, reference)
    for at, result in enumerate(got):
        if result.numel() and judge.misses(at, reference.first[at], 0.0).any():
            error = judge.closer_look(at)
            if error is not None:
                return at, error
    return None


class Judge:
    def __init__(self, got: list[Any], reference: Reference) -> None:
        self.got, self.reference = got, reference
        operator = reference.operator
        types = {reference.mixed, *(tensor.dtype for tensor in got + reference.inputs)}
        self.coarsest = next((half for half in HALVES[::-1] if half in types), torch.float32)
        is_tf32 = self.coarsest == torch.float32 and PRODUCTS.search(operator.name)
        self.share, self.rounding = LIMITS["tf32" if is_tf32 else str(self.coarsest)[6:]]
        self.is_exact = operator.family in EXACT
        # Metal takes numbers below the smallest normal one for zero.
        self.tiny = torch.finfo(torch.float16 if torch.float16 in types else torch.float32).tiny
        self.before: list[Any] = []
        if operator.family in UPDATES and "self" in operator.written:
            self.before = tensors_in([reference.call.get(name) for name in operator.written])
        self.opinions: list[list[Any]] = []

    def scale(self, at: int, right: Any) -> float:
        return largest(right - self.before[at] if self.before else right)

    def misses(self, at: int, right: Any, slack: Any) -> Any:
        got = self.got[at]
        # Where the CPU has no number, there is no right one.
        agrees = (got == right.to(got.dtype)) | (right != right)
        if agrees.all():
            return ~agrees
        if is_inexact(got):
            slack = slack + self.tiny + 4 * torch.finfo(got.dtype).eps * finite(right.abs())
            slack = slack + (0.0 if self.is_exact else self.share * self.scale(at, right))
        return ~agrees & ~(gap(got, right) <= slack)

    def closer_look(self, at: int) -> float | None:
        reference, got = self.reference, self.got[at]
        if not self.opinions:
            self.opinions = [reference.further(None, self.flush), reference.further(torch.float64)]
            self.opinions += [] if self.is_exact else self.disturbed()
        own_types, right, *disturbed = (opinion[at] for opinion in self.opinions)
        missed = self.misses(at, own_types, 0.0) & self.misses(at, reference.first[at], 0.0)
        if not self.is_exact:
            missed &= self.misses(at, right, self.room(at, right, own_types, disturbed))
            if self.coarsest == torch.float16 and self.may_overflow(right):
                missed &= got.isfinite()
        if not missed.any():
            return None
        worst = float(gap(got, right)[missed].max())
        return worst / (self.scale(at, right) or largest(got) or 1.0)

    def room(self, at: int, right: Any, own_types: Any, disturbed: list[Any]) -> Any:
        moved = gap(disturbed[0], right)
        for other in disturbed[1:]:
            moved = torch.maximum(moved, gap(other, right))
        if not is_inexact(right):
            return moved
        strayed = max(largest(gap(cpu, right)) for cpu in (own_types, self.reference.first[at]))
        typical = float(finite(moved).square().mean().sqrt())
        return 2 * moved + 6 * typical + 4 * strayed + self.floor()

    def floor(self) -> float:
        """A result far smaller than every input is no finer than they are."""
        if self.before:
            return 0.0
        size = min(filter(None, map(largest, self.reference.inputs)), default=0.0)
        name = self.reference.operator.name
        if ROUND_ONE.search(name) and "backward" not in name:
            size = max(size, 1.0)
        return 2 * self.rounding * size

    def may_overflow(self, right: Any) -> bool:
        return max(map(largest, [right, *self.reference.inputs])) > NEAR_OVERFLOW

    def flush(self, tensor: Any) -> Any:
        return tensor.masked_fill(tensor.abs() < torch.finfo(tensor.dtype).tiny, 0)

    def disturbed(self) -> list[list[Any]]:
        """Each pair moves the inputs one way and then the other, so one of it crosses any edge."""
        pairs = 4 if min(tensor.numel() for tensor in self.got) < 64 else 1
        return [
            self.reference.further(torch.float64, self.disturbance(seed, way))
            for seed in range(pairs)
            for way in (1, -1)
        ]

    def disturbance(self, seed: int, way: int) -> Callable[[Any], Any]:
        generator = torch.Generator().manual_seed(seed)

        def disturb(tensor: Any) -> Any:
            if self.reference.mixed:
                tensor = tensor.to(self.reference.mixed)
            wide = tensor.to(torch.float64)
            signs = torch.empty_like(wide).bernoulli_(0.5, generator=generator).mul_(2).sub_(1)
            return wide + way * signs * (self.rounding * finite(wide.abs()) + 1e-30)

        return disturb


def gap(first: Any, second: Any) -> Any:
    """Is 0 where the two are the same, and inf where just one is a finite number."""
    if not is_inexact(first) and not is_inexact(second):
        first, second = first.long(), second.long()
        return (first - second).abs().to(torch.float64)
    difference = (first - second).abs().nan_to_num(nan=inf, posinf=inf)
    return difference.masked_fill(same_numbers(first, second), 0)


def finite(tensor: Any) -> Any:
    return tensor.nan_to_num(nan=0.0, posinf=0.0, neginf=0.0)


def largest(tensor: Any) -> float:
    sizes = tensor.abs() if is_inexact(tensor) else tensor.to(torch.float64).abs()
    return float(finite(sizes).max()) if sizes.numel() else 0.0
