"""Is shown the program's calls while a window is open, and has each new one checked."""

from __future__ import annotations

import threading
from collections.abc import Callable, Hashable
from time import monotonic, perf_counter
from typing import Any

import torch

from .. import events
from . import choice, places, transfers
from .ledger import Ledger
from .not_a_number import Hunt, without_nan
from .operators import Operator
from .outcome import Unverifiable
from .parts import MOST, Part, part_of
from .schedule import OVERDRAFT, Schedule
from .signatures import signature
from .situation import is_in_backward, is_recording, quietly
from .tap import VERIFYING, Tap
from .tensors import changed, gpu_of, is_plain, numbers_in, tensors_in, wait_for

SHIELD = events.shielded("pytorch")
LIBRARIES = ("aten::", "torchvision::", "torchaudio::")
# The way into Python and back, which no clock of ours sees.
SECONDS_PER_CALL = 4e-6
MOST_TRANSFERS = 16

# What is left to do once the real call has given its result.
Step = Callable[[Any], None]


class Verifier:
    def __init__(self) -> None:
        self.tap = Tap(VERIFYING, self.handle)
        self.schedule = Schedule()
        self.ledger = Ledger()
        self.hunt = Hunt(from_the_start=bool(events.option("trace-nan")))
        self.lock = threading.Lock()  # one thread is verified at a time
        self.compiled_depth = 0
        self.has_left = False
        self.phase: Hashable = None
        self.transfers: list[transfers.Transfer] = []

    def glance(self) -> None:
        """Is called now and then, outside any operator, while the program uses the GPU."""
        if self.compiled_depth or self.has_left or self.lock.locked():
            return
        if not self.schedule.is_open and self.schedule.is_due():
            self.begin_turn()
        self.tap.switch(self.schedule.is_open)

    def begin_turn(self) -> None:
        began = perf_counter()
        self.schedule.begin_turn()
        self.tap.attach(lambda name: name.startswith(LIBRARIES))
        places.layer_names.clear()
        self.schedule.spent += perf_counter() - began

    def close_if_done(self) -> None:
        if self.schedule.is_open and not self.hunt.is_on and self.schedule.has_seen_enough():
            self.schedule.close()
            self.tap.switch(False)
            self.transfers.clear()
            self.ledger.sum_up(self.schedule)

    def before_backward(self, outputs: Any) -> None:
        if is_in_backward():
            return
        if not self.schedule.is_open and monotonic() < self.hunt.read_due:
            self.schedule.steps += 1
            return
        losses = tensors_in(outputs)
        device = gpu_of(losses)
        is_of_interest = device or (losses and self.schedule.is_begun)  # a loss may be on the CPU
        if not is_of_interest or self.compiled_depth or self.has_left:
            return
        if is_recording(device) or not is_plain(losses[0]):
            return
        self.schedule.count_pass()
        self.tap.pause()
        with SHIELD, self.lock, torch.no_grad(), torch._C.DisableTorchFunction():
            if self.hunt.finds_lost(losses[0], self.schedule.steps):
                self.schedule.missed_kinds = False
                self.begin_turn()
            elif self.schedule.is_open and self.schedule.passes == 1:
                self.hunt.remember_route(losses[0])
            self.close_if_done()
        self.glance()

    def before_phase(self, phase: Hashable) -> None:
        """Evaluation or a new model has calls of its own, and may end before the next window."""
        schedule = self.schedule
        is_new = self.phase != (phase, schedule.turn)
        if is_new and schedule.is_begun and schedule.spent < schedule.allowance() + OVERDRAFT / 2:
            self.phase = phase, schedule.turn
            schedule.open()
            self.glance()

    def leave(self) -> None:
        self.has_left = True
        self.tap.switch(False)

    def at_exit(self) -> None:
        if self.schedule.is_begun and not self.has_left:
            self.ledger.sum_up(self.schedule)
        self.leave()

    def handle(self, operator: Operator, args: Any, options: Any) -> Any:
        if not self.tap.is_on or not self.lock.acquire(blocking=False):
            return operator.run(*args, **options)
        try:
            steps: list[Step] = []
            began = perf_counter()
            with SHIELD:
                self.prepare(operator, args, options, steps)
            paused = perf_counter()
            result = operator.run(*args, **options)
            resumed = perf_counter()
            with SHIELD:
                for step in steps:
                    step(result)
                if self.schedule.is_open:
                    own_time = paused - began + perf_counter() - resumed
                    self.schedule.count_call(own_time + SECONDS_PER_CALL)
                    self.close_if_done()
            return result
        finally:
            self.lock.release()

    def prepare(self, operator: Operator, args: Any, options: Any, steps: list[Step]) -> None:
        tensors = tensors_in([args, options])
        device = gpu_of(tensors)
        if device is None and not self.transfers or is_recording(device):
            return
        if not all(map(is_plain, tensors)):
            if device:
                self.ledger.not_verified(operator.name, "tensor")
            return
        if not self.schedule.is_begun:
            self.begin_turn()
        if self.transfers:
            self.check_transfers(tensors)
        if device is None or not tensors[0].numel():
            return

        is_trained = torch.is_grad_enabled() and any(t.requires_grad for t in tensors)
        if is_trained:
            earlier = [tensor.grad_fn for tensor in tensors]
            steps.append(lambda result: places.mark(result, earlier, operator.name))
        elif operator.written and tensors[0].requires_grad:
            self.schedule.saw_update = True
        is_transfer = transfers.is_one(operator, args)
        # A gradient's NaN leaves no trace of its origin, so it is looked for beforehand.
        # In float16 they are meant to overflow now and then, which the gradient scaler sees to.
        is_suspect = is_in_backward() and tensors[0].dtype != torch.float16
        is_hunted = self.hunt.is_on or (is_suspect and self.schedule.has_time_to_spare())
        if is_hunted and not is_transfer:
            steps.extend(self.hunt.look_at(operator, operator.bind(args, options)))
        # A window that opens at a backward pass has not seen that pass's lines.
        if self.schedule.passes == 0 and is_in_backward():
            return
        kind, shape = signature(operator, args, options)
        if not self.schedule.takes(kind, shape):
            return
        if not is_transfer:
            call = operator.bind(args, options)
            steps.extend(self.begin_check(operator, call, device, shape, is_trained))
        elif len(self.transfers) < MOST_TRANSFERS:
            self.transfers.append(transfers.Transfer(operator, args, device, places.here()))

    def check_transfers(self, used: list[Any]) -> None:
        for transfer in [t for t in self.transfers if t.is_used_by(used)]:
            self.transfers.remove(transfer)
            self.ledger.verified(transfers.NAME, transfer.arrived.shape)
            wrong = transfer.check()
            if wrong:
                self.ledger.wrong(transfer.operator, wrong, transfer.place, transfer.device)

    def begin_check(
        self, operator: Operator, call: dict[str, Any], device: Any, key: Hashable, is_trained: bool
    ) -> list[Step]:
        may_train = is_trained and not is_in_backward()
        trained = [may_train and tensor.requires_grad for tensor in tensors_in(call)]

        def begin() -> Any:
            if operator.reads_private_notes:
                raise Unverifiable("no-cpu")
            part = part_of(operator, changed(call, torch.detach), self.schedule.turn)
            if self.hunt.step:  # NaN is everywhere by now, so try the kernels on numbers instead
                part = Part(changed(part.call, without_nan), None)
            return choice.begin_check(operator, part, device, trained)

        def finish(result: Any) -> None:
            wrong = check(result)
            self.ledger.verified(operator.name, key)
            if wrong:
                if wrong.how == "result" and numbers_in(wrong.call) < numbers_in(call) <= MOST:
                    wrong = wrong._replace(call=call)  # its script may need the real sizes
                stays = {name for name, value in call.items() if not gpu_of(tensors_in(value))}
                self.ledger.wrong(operator, wrong._replace(stays=stays), places.here(), device)
            self.ledger.note_settings(operator, call)

        check = self.attempt(operator, device, begin)
        return (
            [lambda result: self.attempt(operator, device, lambda: finish(result))] if check else []
        )

    def attempt(self, operator: Operator, device: Any, work: Callable[[], Any]) -> Any:
        began = perf_counter()
        wait_for(device)
        self.schedule.spent -= perf_counter() - began  # the GPU's backlog is the program's time
        try:
            with torch.no_grad():
                return quietly(work)
        except Unverifiable as why:
            forward = places.here().of if str(why) in ("no-cpu", "refused") else ""
            if not forward:
                self.ledger.not_verified(operator.name, str(why))
            elif not choice.has_own_backward(forward):
                choice.found_own_backward.add(forward)
                self.schedule.forget(lambda other: other.name == forward)
        except Exception:  # such as memory running out, or a part that the GPU refuses
            self.ledger.not_verified(operator.name, "error")
        return None
