"""Follows memory from step to step, beside the number of different shapes that steps have had."""

from __future__ import annotations

from collections import UserDict
from time import perf_counter

from . import footprint

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MEASURE_EVERY = 0.05
# Shapes are read at each step for so many seconds in all, and then for this share of the time.
FIRST_SECONDS, LOOK_SHARE = 0.1, 0.005
MOST_NODES, MOST_ITEMS, MOST_SHAPES = 1000, 16, 100_000


class Growth:
    def __init__(self, torch: Any) -> None:
        self.torch = torch
        self.gpu = ""
        self.seen: set[int] = set()
        self.shapes, self.spent = 0, 0.0
        self.reads_graphs = False
        self.step_numbers = 0
        self.look_due = self.measure_due = 0.0
        # The least since the last note: a leak raises the floor, and a busy step only the peak.
        self.floors: dict[str, int] = {}

    def see_graph(self, loss: Any) -> None:
        began = perf_counter()
        if began >= self.look_due and hasattr(loss.grad_fn, "_input_metadata"):
            self.reads_graphs = True
            self.count(shapes_in_graph(loss.grad_fn), began)

    def see_batch(self, batch: Any) -> None:
        began = perf_counter()
        if began >= self.look_due and not self.reads_graphs:
            self.count([tensor.shape for tensor in tensors_in(self.torch, batch)], began)

    def count(self, shapes: list[Any], began: float) -> None:
        signature = hash(frozenset(shapes))
        if signature not in self.seen:
            self.shapes += 1
            if len(self.seen) < MOST_SHAPES:
                self.seen.add(signature)
        self.step_numbers = sum(map(numbers_in, shapes))
        took = perf_counter() - began
        self.spent += took
        if self.spent >= FIRST_SECONDS:
            self.look_due = began + took / LOOK_SHARE

    def measure_if_due(self) -> None:
        if perf_counter() >= self.measure_due:
            self.measure()

    def measure(self) -> None:
        self.measure_due = perf_counter() + MEASURE_EVERY
        ask = getattr(self.torch._C, "_mps_currentAllocatedMemory", None)  # from PyTorch 2
        tensors = int(ask()) if ask and self.gpu == "mps" else 0
        now = {"tensor_bytes": tensors, "other_bytes": max(1, footprint.own() - tensors)}
        self.floors = {name: min(now[name], self.floors.get(name, now[name])) for name in now}

    def facts(self) -> dict[str, str | int]:
        self.measure()
        floors, self.floors = self.floors, {}
        return {"gpu": self.gpu, "shapes": self.shapes, "numbers": self.step_numbers, **floors}


def tensors_in(torch: Any, batch: Any, depth: int = 3) -> list[Any]:
    """Finds a batch's first tensors, without running any code of the batch's own."""
    if type(batch) is torch.Tensor:
        return [] if getattr(batch, "is_nested", False) else [batch]
    if isinstance(batch, UserDict):  # as Transformers' are
        batch = batch.data
    items = list(dict.values(batch)) if isinstance(batch, dict) else batch
    if depth == 0 or type(items) not in (list, tuple):
        return []
    return [found for item in items[:MOST_ITEMS] for found in tensors_in(torch, item, depth - 1)]


def shapes_in_graph(last: Any) -> list[Any]:
    """Gives the shapes of what a step computed, which are those of its gradients."""
    shapes: list[Any] = []
    nodes, met = [last], {None, last}
    for node in nodes:
        for gradient in getattr(node, "_input_metadata", ()):
            if not getattr(gradient, "is_nested_tensor", False):
                shapes.append(tuple(gradient.shape))
        for earlier, _ in node.next_functions:
            if earlier not in met and len(nodes) < MOST_NODES:
                met.add(earlier)
                nodes.append(earlier)
    return shapes


def numbers_in(shape: Any) -> int:
    count = 1
    for length in shape:
        count *= length
    return count
