"""Notes where the time of PyTorch's steps goes, and how memory fares from step to step.

A step is a backward pass, or in a program that has none, a batch. The count starts after the
first, which also loads and compiles. probes/watch/pace.go and growth.go judge the totals.
"""

from __future__ import annotations

import atexit
import os
from _thread import get_ident
from time import perf_counter

from . import events, torch_steps, wrapping
from .torch_fallback_time import FallbackTimer
from .torch_growth import Growth
from .torch_loaders import Loaders
from .torch_steps import SHIELD
from .torch_work import Work

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Totals are noted as they go, since a program may be killed: each time that the steps or the
# time have grown by this factor. So a week's run leaves a few hundred events.
NOTE_AT = 1.05
# A step that follows the last look within this many seconds is only counted.
LOOK_EVERY = 0.002


class Pace:
    def __init__(self, torch: Any) -> None:
        self.torch = torch
        self.process, self.thread = os.getpid(), get_ident()
        self.trains = False
        self.growth = Growth(torch)
        self.loaders = Loaders(torch, self.is_stepping, self.batch)
        self.fallbacks = FallbackTimer(torch)
        self.steps = -1
        self.totals: dict[str, str | int] = {}  # as of the latest step
        self.began = self.latest = 0.0
        self.due_steps = self.due_seconds = self.look_due = 0.0
        self.graph_task = getattr(torch._C, "_current_graph_task_id", lambda: -1)

    def is_stepping(self) -> bool:
        """Another thread or process that loads data holds no step up."""
        return get_ident() == self.thread and os.getpid() == self.process

    def note_device(self, device: str) -> None:
        if device in ("mps", "cuda"):
            self.loaders.gpu = self.growth.gpu = device

    def backward(self, outputs: Any) -> None:
        torch = self.torch
        if self.graph_task() != -1:  # checkpoints nest their passes
            return
        now = perf_counter()
        if now < self.look_due:
            self.steps, self.latest = self.steps + 1, now
            return
        if not outputs or not isinstance(outputs[0], torch.Tensor):
            return
        loss = outputs[0]
        # The compiler traces with tensors of other types.
        is_traced = type(loss).__module__.startswith("torch._subclasses")
        if is_traced or torch._C._get_tracing_state():
            return
        if not self.trains:
            self.trains, self.steps, self.process = True, -1, os.getpid()
        if os.getpid() == self.process:
            self.thread = get_ident()
            self.growth.see_graph(loss)
            self.step()
            self.look_due = self.latest + LOOK_EVERY

    def batch(self, batch: Any) -> None:
        self.growth.see_batch(batch)
        if not self.trains:
            self.step()

    def step(self) -> None:
        self.steps += 1
        self.latest = perf_counter()
        self.fallbacks.time_new_ones()
        if self.steps == 0:
            self.began, self.due_steps, self.due_seconds = self.latest, 0.0, 0.0
            self.loaders.reset()
            self.fallbacks.seconds.clear()
            return
        self.totals = {**self.loaders.facts(), **self.fallbacks.facts()}
        seconds = self.latest - self.began
        if self.steps >= self.due_steps or seconds >= self.due_seconds:
            self.due_steps, self.due_seconds = self.steps * NOTE_AT, seconds * NOTE_AT
            self.note()
        else:
            self.growth.measure_if_due()

    def note(self, last: bool = False) -> None:
        events.emit(
            "pace",
            process=self.process,
            trained=self.trains,
            steps=self.steps,
            micros=int((self.latest - self.began) * 1e6),
            **self.totals,
            **({} if last else self.growth.facts()),
        )

    def finish(self) -> None:
        with SHIELD:
            if self.steps > 0 and os.getpid() == self.process:
                self.note(last=True)


def attach(torch: Any) -> None:
    pace = Pace(torch)
    pace.loaders.install()
    pace.fallbacks.install()
    # Asking PyTorch whether the GPU is in use would start it, so this goes by the work seen.
    wrapping.after("pytorch", Work, ["note"], lambda _, args, __: pace.note_device(args[1]))
    torch_steps.before_backward(torch, pace.backward)
    atexit.register(pace.finish)
