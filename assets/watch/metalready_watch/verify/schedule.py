"""Says when to look at the program's operators, and which of them there is time to repeat."""

from __future__ import annotations

from collections.abc import Callable
from time import monotonic
from typing import Any

# Verifying may take this many seconds, and this share of the run's time.
GRANT, SHARE = 1.2, 0.01
# A new kind of call matters more than a new shape, and may borrow this much from later.
OVERDRAFT = 1.0
# A window lasts this many backward passes. It then waits for the weights to change, as gradients
# may be gathered over many.
PASSES, MOST_PASSES = 3, 70
# Without training it closes after this many calls in a row that showed nothing new.
MOST_IDLE_CALLS = 20_000
# The next one opens when the steps have grown by this factor, or time has paid for it.
GROWTH, LEAST_PAUSE = 1.25, 1.0


class Schedule:
    def __init__(self) -> None:
        self.began = monotonic()
        self.spent = 0.0
        self.steps = 0
        self.turn = -1  # counts the windows
        self.is_open = False
        self.kinds: set[Any] = set()
        self.shapes: set[Any] = set()
        self.missed_kinds = self.missed_shapes = False
        self.due_step, self.due_time = 0, 0.0
        self.passes = self.idle_calls = 0
        self.saw_update = False
        self.spent_before = 0.0

    @property
    def is_begun(self) -> bool:
        return self.turn >= 0

    def allowance(self) -> float:
        return GRANT + SHARE * (monotonic() - self.began)

    def is_overdrawn(self) -> bool:
        return self.spent > self.allowance() + OVERDRAFT

    def has_time_to_spare(self) -> bool:
        """Half of it is kept for faults that start late."""
        return self.spent < self.allowance() / 2

    def is_due(self) -> bool:
        is_time = self.steps >= self.due_step or monotonic() > self.due_time
        return is_time and self.spent < self.allowance()

    def begin_turn(self) -> None:
        """Everything counts as new again, unless the last window ran out of time."""
        if not self.is_begun:
            self.began = monotonic()
        self.turn += 1
        if not self.missed_kinds:
            self.kinds.clear()
        if not self.missed_shapes or len(self.shapes) > 50_000:
            self.shapes.clear()
        self.missed_kinds = self.missed_shapes = False
        self.open()

    def open(self) -> None:
        self.is_open, self.saw_update = True, False
        self.passes = self.idle_calls = 0
        self.spent_before = self.spent

    def close(self) -> None:
        self.is_open = False
        self.due_step = int(self.steps * GROWTH) + 1
        self.due_time = monotonic() + max(LEAST_PAUSE, (self.spent - self.spent_before) / SHARE)

    def has_seen_enough(self) -> bool:
        if self.is_overdrawn():
            self.missed_kinds = self.missed_shapes = True
            return True
        if self.passes >= (PASSES if self.saw_update else MOST_PASSES):
            return True
        return self.idle_calls > MOST_IDLE_CALLS

    def count_pass(self) -> None:
        self.steps += 1
        self.passes += 1

    def count_call(self, seconds: float) -> None:
        self.spent += seconds
        self.idle_calls += 1

    def takes(self, kind: Any, shape: Any) -> bool:
        """Says whether to check a call, and if so counts it as checked."""
        if kind in self.kinds:
            if shape in self.shapes:
                return False
            has_time = self.has_time_to_spare() if self.turn else self.spent < self.allowance()
            if not has_time:
                self.missed_shapes = True
                return False
        self.kinds.add(kind)
        self.shapes.add(shape)
        self.idle_calls = 0
        return True

    def forget(self, is_meant: Callable[[Any], bool]) -> None:
        """Has some operators checked again. A signature begins with its operator."""
        self.kinds = {kind for kind in self.kinds if not is_meant(kind[0])}
        self.shapes = {shape for shape in self.shapes if not is_meant(shape[0])}
