"""Sees which device PyTorch computes on, and how much of the GPU's memory it holds.

Calls are seen as they are looked up, and are not wrapped. So tracebacks, the lines that warnings
name, and the identity of PyTorch's functions stay as they were.
"""

from __future__ import annotations

import atexit
import os
import sys
from time import monotonic

from . import events, torch_steps

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

SHIELD = events.shielded("pytorch")

PRODUCTS = ("__matmul__", "matmul", "mm", "bmm")
ARITHMETIC = ("__add__", "__sub__", "__mul__", "__truediv__", "sum", "mean")
# Each kind of call is looked at this many times, and from then on once in so many seconds.
FIRST_LOOKS, LOOK_EVERY = 100, 0.02
WALK_EVERY, MEASURE_EVERY = 1.0, 0.25
MOST_NODES = 2000
# Arithmetic on fewer numbers than this is bookkeeping.
FEWEST_NUMBERS = 1024
# Metal holds some memory before there is any tensor.
IDLE_BYTES = 1 << 20


class Glance:
    """Stands where a method did, and now and then looks at the object that it is called on."""

    __slots__ = ("bind", "due", "first", "look", "name", "own", "owner")

    def __init__(self, owner: type, name: str, look: Callable[[Any], None]) -> None:
        self.bind = getattr(owner, name).__get__
        self.look, self.due, self.first = look, 0.0, FIRST_LOOKS
        self.owner, self.name, self.own = owner, name, vars(owner).get(name)
        setattr(owner, name, self)

    def leave(self) -> None:
        if vars(self.owner).get(self.name) is not self:
            return
        if self.own is None:
            delattr(self.owner, self.name)
        else:
            setattr(self.owner, self.name, self.own)

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        if monotonic() > self.due and instance is not None:
            self.first -= 1
            self.due = monotonic() + LOOK_EVERY if self.first < 0 else 0.0
            with SHIELD:
                self.look(instance)
        return self.bind(instance, owner)


class Work:
    def __init__(self, torch: Any, on_gpu: Callable[[], None] | None) -> None:
        self.torch = torch
        self.on_gpu = on_gpu
        self.process = os.getpid()
        self.seen: set[tuple[str, bool]] = set()
        self.gpu = ""
        self.sums_on_cpu = False
        self.sums_left = FIRST_LOOKS * len(ARITHMETIC)
        self.walk_due: dict[Any, float] = {}
        self.measure_due = 0.0
        self.peak = 0
        self.glances: list[Glance] = []

    def note(self, device: str, trained: bool = False) -> None:
        if device not in ("cpu", "mps", "cuda"):
            return
        if (device, trained) not in self.seen and not self.is_loading_data():
            self.seen.add((device, trained))
            kind = "cpu" if device == "cpu" else "gpu"
            events.emit("work", framework="pytorch", device=kind, trained=trained)
        if device != "cpu":
            self.gpu = device
            if self.on_gpu and not trained:
                self.on_gpu()
        if self.gpu and monotonic() > self.measure_due:
            self.measure(growth=1.05)

    def is_loading_data(self) -> bool:
        """An input pipeline belongs on the CPU."""
        frame: Any = sys._getframe()
        while frame is not None:
            if frame.f_globals.get("__name__") == "torch.utils.data._utils.fetch":
                return True
            frame = frame.f_back
        return False

    def module(self, module: Any) -> None:
        weight = next(self.torch.nn.Module.parameters(module), None)
        if weight is not None:
            self.note(weight.device.type)

    def product(self, tensor: Any) -> None:
        if type(tensor) in (self.torch.Tensor, self.torch.nn.Parameter):
            self.note(tensor.device.type)

    def arithmetic(self, tensor: Any) -> None:
        """Programs that use the GPU prepare data on the CPU, so that counts only if it is all."""
        if self.torch._C._get_tracing_state():  # even asking the size would be recorded
            return
        if type(tensor) is self.torch.Tensor and tensor.numel() >= FEWEST_NUMBERS:
            if tensor.device.type == "cpu":
                self.sums_on_cpu = True
            else:
                self.note(tensor.device.type)
        self.sums_left -= 1
        if self.sums_left <= 0:  # these calls are too quick to bear even a glance for long
            self.stop_glancing(ARITHMETIC)

    def stop_glancing(self, names: tuple[str, ...]) -> None:
        for glance in self.glances:
            if glance.name in names:
                glance.leave()

    def gradients(self, outputs: Any) -> None:
        if not outputs or not isinstance(outputs[0], self.torch.Tensor):
            return
        loss, now = outputs[0], monotonic()
        if now > self.walk_due.get(loss.device, 0.0):
            self.walk_due[loss.device] = now + WALK_EVERY
            if loss.requires_grad and not self.torch._C._get_tracing_state():
                self.note(device_of_weights(loss), trained=True)
                # Training decides the report, so only more training can change it.
                self.stop_glancing((*PRODUCTS, *ARITHMETIC))
                if not self.on_gpu:
                    self.stop_glancing(("__call__",))
        elif self.gpu and now > self.measure_due:
            self.measure(growth=1.05)

    def held(self, gpu: str) -> int:
        if gpu == "cuda":
            return int(self.torch.cuda.max_memory_reserved())
        ask = getattr(self.torch._C, "_mps_driverAllocatedMemory", None)  # from PyTorch 2
        return int(ask()) if ask else 0

    def measure(self, growth: float) -> None:
        self.measure_due = monotonic() + MEASURE_EVERY
        held = self.held(self.gpu) if os.getpid() == self.process else 0
        if held > self.peak * growth:
            self.peak = held
            events.emit("memory", framework="pytorch", bytes=held)

    def finish(self) -> None:
        with SHIELD:
            is_worker = self.torch.multiprocessing.current_process().name != "MainProcess"
            if not self.seen and not is_worker and os.getpid() == self.process:
                self.note(self.device_by_traces())
            if self.gpu:
                self.measure(growth=1)

    def device_by_traces(self) -> str:
        """Plain functions such as torch.matmul go unseen, but leave memory or tensors behind."""
        torch = self.torch
        if torch.cuda.is_initialized() and self.held("cuda"):
            return "cuda"
        mps = getattr(torch.backends, "mps", None)
        if mps and mps.is_available() and self.held("mps") > IDLE_BYTES:
            return "mps"
        for value in list(vars(sys.modules["__main__"]).values()):
            if type(value) is torch.Tensor and value.numel() >= FEWEST_NUMBERS:
                return str(value.device.type)
        return "cpu" if self.sums_on_cpu else ""


def device_of_weights(loss: Any) -> str:
    """Finds where most of what is trained lies: the loss alone may have been moved."""
    sizes = {loss.device.type: 0}
    nodes, met = [loss.grad_fn], {None, loss.grad_fn}
    for node in nodes:
        if type(node).__name__ == "AccumulateGrad":
            device = node.variable.device.type
            sizes[device] = sizes.get(device, 0) + node.variable.numel()
        for earlier, _ in getattr(node, "next_functions", ()):
            if earlier not in met and len(nodes) < MOST_NODES:
                met.add(earlier)
                nodes.append(earlier)
    return str(max(sizes, key=sizes.__getitem__))


def watch(torch: Any, on_gpu: Callable[[], None] | None) -> None:
    """`on_gpu` is called now and then, when the program is about to compute there."""
    work = Work(torch, on_gpu)
    work.glances = [
        Glance(torch.nn.Module, "__call__", work.module),
        *(Glance(torch.Tensor, name, work.product) for name in PRODUCTS),
        *(
            Glance(torch.Tensor, name, work.arithmetic)
            for name in ARITHMETIC
            if name not in vars(torch.Tensor)
        ),
    ]

    due, first = 0.0, FIRST_LOOKS

    def look_now_and_then(outputs: Any) -> None:
        nonlocal due, first
        if monotonic() > due:
            first -= 1
            due = monotonic() + LOOK_EVERY if first < 0 else 0.0
            work.gradients(outputs)

    torch_steps.before_backward(torch, look_now_and_then)
    atexit.register(work.finish)
