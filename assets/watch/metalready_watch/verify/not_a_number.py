"""Finds where a loss that is no longer a number began.

The loss is read before its backward pass, while the graph still holds the forward one's tensors.
Those are searched first. Then every call of the next steps is watched.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from math import isfinite
from time import monotonic
from typing import Any

import torch

from .. import events
from . import places
from .operators import Operator
from .places import Place
from .tensors import (
    HALVES,
    autocast_type,
    changed,
    gpu_of,
    has_nan,
    is_finite,
    numbers_in,
    on_cpu,
    tensors_in,
)
from .values import outputs, read_by

# Reading a loss empties the GPU's queue, and the GPU then idles until it is filled again. That is
# taken to cost as long as the wait, up to the most. The least is for getting as far as the read.
LEAST_READ_COST, MOST_READ_COST = 25e-6, 0.002
# Reading may cost this many seconds, and this share of the run's time. Steps beyond go unread.
READ_GRANT, READ_SHARE = 0.25, 0.003
HUNTED_PASSES = 2
MOST_NUMBERS = 1 << 24


class Hunt:
    def __init__(self, from_the_start: bool) -> None:
        self.from_the_start = from_the_start
        self.step = 0  # at which the loss was found lost
        self.last_sound_step = 0
        self.passes_left = 0
        self.read_due = monotonic() - READ_GRANT / READ_SHARE
        self.is_found = False
        self.route: list[tuple[str, Place | None]] = []
        self.suspect: dict[str, Any] = {}

    @property
    def is_on(self) -> bool:
        return not self.is_found and (self.passes_left > 0 or self.from_the_start)

    def remember_route(self, loss: Any) -> None:
        """Only a graph that was made in a window has marks. Later ones like it borrow them."""
        nodes = places.nodes_from([loss.grad_fn], [])
        if nodes and places.mark_of(nodes[0]):
            self.route = [(node.name(), places.mark_of(node)) for node in nodes]

    def finds_lost(self, loss: Any, step: int) -> bool:
        """Is true once, for the first loss that is not a finite number."""
        self.passes_left -= 1
        began = monotonic()
        is_due = self.from_the_start or began >= self.read_due
        if self.step or loss.numel() != 1 or not is_due:
            return False
        value = loss.item()
        cost = min(LEAST_READ_COST + monotonic() - began, MOST_READ_COST)
        self.read_due += cost / READ_SHARE
        if isfinite(abs(value)):
            # The forward pass is cleared. A NaN in the last gradients would have shown by now too.
            self.suspect, self.last_sound_step = {}, step
            return False
        self.step, self.passes_left = step, HUNTED_PASSES
        self.tell(self.suspect or self.search_graph(loss))
        return True

    def tell(self, origin: dict[str, Any]) -> None:
        self.is_found = origin["reason"] in ("cpu-too", "gpu-only", "data")
        events.emit("nan", step=self.step, unread=self.step - self.last_sound_step - 1, **origin)

    def look_at(self, operator: Operator, call: dict[str, Any]) -> list[Callable[[Any], None]]:
        """Gives what to do with the result, if this call could be the first to lose a number."""
        read = changed(read_by(operator, call), torch.detach)
        asks_for_it = any(isinstance(value, float) and not isfinite(value) for value in read)
        if self.suspect or asks_for_it or has_nan(read):
            return []
        is_sound = is_finite if is_finite(read) else is_free_of_nan
        before = on_cpu(call) if operator.written and numbers_in(call) < MOST_NUMBERS else call

        def finish(result: Any) -> None:
            if not is_sound(changed(outputs(operator, call, result), torch.detach)):
                reason = ask_cpu(operator, before, is_sound)
                self.suspect = {"name": operator.name, "reason": reason, **places.here()._asdict()}
                if self.step:
                    self.tell(self.suspect)

        return [finish]

    def search_graph(self, loss: Any) -> dict[str, Any]:
        nodes = places.nodes_from([loss.grad_fn], [])
        is_known = [node.name() for node in nodes] == [name for name, _ in self.route]
        marks = {
            node: places.mark_of(node) or (self.route[at][1] if is_known else None)
            for at, node in enumerate(nodes)
        }

        def origin(node: Any, reason: str) -> dict[str, Any]:
            place = marks.get(node) or places.here()
            return {
                "name": place.of or name_of(node),
                "reason": reason,
                **place._replace(of="")._asdict(),
            }

        if any(hasattr(node, "variable") and not is_finite(node.variable) for node in nodes):
            return {"reason": "weights", **places.here()._asdict()}
        # An infinity may be a mask's, so it counts only where there is no NaN.
        is_sound = is_free_of_nan if has_nan(loss) else is_finite
        for node in sorted(nodes, key=lambda node: node._sequence_nr()):
            saved = saved_by(node)
            for name, value in saved.items():
                for tensor in tensors_in(value):
                    if not is_sound(tensor):
                        if name.startswith("result"):
                            return origin(node, "first-seen")
                        if tensor.grad_fn is None:
                            return origin(node, "data")
                        return origin(tensor.grad_fn, "first-seen")
            operator, call = call_of(node, saved)
            if operator and not is_sound(operator.run(**call)):
                return origin(node, ask_cpu(operator, call, is_sound))
        return {"reason": "first-seen", **places.here()._asdict()}


def ask_cpu(operator: Operator, call: dict[str, Any], is_sound: Any) -> str:
    if numbers_in(call) >= MOST_NUMBERS or operator.is_seeded or operator.reads_private_notes:
        return "first-seen"
    # A CPU takes very long over a product in 16 bits, so it is asked in 32.
    types = {tensor.dtype for tensor in tensors_in(call)} | {
        autocast_type(gpu_of(tensors_in(call)))
    }
    copy = changed(
        on_cpu(call), lambda tensor: tensor.float() if tensor.dtype in HALVES else tensor
    )
    try:
        results = outputs(operator, copy, operator.run(**copy))
    except Exception:
        return "first-seen"
    if not is_sound(results):
        return "cpu-too"
    # float16 may have overflowed, on the way or in the result, as it would on any device.
    return "first-seen" if torch.float16 in types else "gpu-only"


def is_free_of_nan(value: Any) -> bool:
    return not has_nan(value)


def without_nan(tensor: Any) -> Any:
    return tensor.nan_to_num(0.5).clamp_(-100, 100) if tensor.is_floating_point() else tensor


def name_of(node: Any) -> str:
    """Gives mse_loss for MseLossBackward0."""
    words = re.sub(r"Backward\d*$", "", node.name())
    return re.sub(r"(?<!^)([A-Z])", r"_\1", words).lower()


def saved_by(node: Any) -> dict[str, Any]:
    """Leaves out what checkpointing would have to compute again."""
    saved = {}
    for attribute in dir(node):
        if attribute.startswith("_saved_"):
            raw = getattr(node, "_raw" + attribute, None)
            if getattr(raw, "unpack_hook", None) is None:
                saved[attribute[len("_saved_") :]] = getattr(node, attribute)
    return saved


def call_of(node: Any, saved: dict[str, Any]) -> tuple[Operator | None, dict[str, Any]]:
    """Puts a node's forward call together again, if it saved every argument."""
    for schema in torch._C._jit_get_schemas_for_operator("aten::" + name_of(node)):
        wanted = [argument.name for argument in schema.arguments]
        if not wanted or not all(saved.get(name) is not None for name in wanted):
            continue
        is_tensor = [str(argument.type) == "Tensor" for argument in schema.arguments]
        if is_tensor[0] and is_tensor == [torch.is_tensor(saved[name]) for name in wanted]:
            operator = Operator(f"{schema.name}.{schema.overload_name}")
            if not operator.written and not operator.is_seeded:
                return operator, {name: signed(saved[name]) for name in wanted}
    return None, {}


def signed(value: Any) -> Any:
    """A node gives a negative dimension as an unsigned number."""
    return value - (1 << 64) if type(value) is int and value >= 1 << 63 else value
