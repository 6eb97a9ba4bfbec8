"""Tells the app what has been verified, what could not be, and what was wrong."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Hashable
from typing import Any

from .. import events
from . import script
from .operators import Operator
from .outcome import Wrong
from .places import Place
from .schedule import Schedule

# One faulty kernel may be called from every layer.
MOST_PLACES = 3


class Ledger:
    def __init__(self) -> None:
        self.calls: set[int] = set()
        self.names: set[str] = set()
        self.told: set[Hashable] = set()
        self.places: Counter[str] = Counter()
        self.is_compiled = False

    def verified(self, name: str, call: Hashable) -> None:
        self.calls.add(hash((name, call)))
        if name not in self.names:
            self.names.add(name)
            events.emit("verified", name=name)

    def not_verified(self, name: str, reason: str) -> None:
        events.emit("unverified", name=name, reason=reason)

    def note_compiled(self) -> None:
        if not self.is_compiled:
            self.is_compiled = True
            self.not_verified("torch.compile", "compiled")

    def wrong(self, operator: Operator, wrong: Wrong, place: Place, device: Any) -> None:
        name = wrong.name or operator.name
        key = name, place.file, place.line
        if key in self.told or self.places[name] >= MOST_PLACES:
            return
        self.told.add(key)
        self.places[name] += 1
        events.emit("wrong", name=name, reason=wrong.how, error=wrong.error, **place._asdict())
        if self.places[name] == 1:
            script.write(name, operator, wrong, device)

    def sum_up(self, schedule: Schedule) -> None:
        events.emit(
            "tally",
            process=os.getpid(),
            count=len(self.calls),
            seconds=round(schedule.spent, 2),
            reason="time" if schedule.missed_kinds else "",
        )
