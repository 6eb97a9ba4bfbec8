"""Finds the user's line and layer for a call, in the backward pass too."""

from __future__ import annotations

import sys
from typing import Any, NamedTuple

import torch

from .. import events
from .tensors import tensors_in

MOST_NODES = 20_000
_MARK = "metalready"
# By the id of a module. It is emptied for each window, as ids are used again.
layer_names: dict[int, str] = {}


class Place(NamedTuple):
    file: str = ""
    line: int = 0
    layer: str = ""
    # In the backward pass, the operator whose gradient is being computed.
    of: str = ""


def here() -> Place:
    node = torch._C._current_autograd_node()
    if node is not None and not torch.is_grad_enabled() and mark_of(node):
        return mark_of(node) or Place()
    file, line, modules = "", 0, []
    frame: Any = sys._getframe()
    while frame is not None:
        code = frame.f_code
        if code.co_name == "_call_impl":
            modules.append(frame.f_locals.get("self"))
        elif not file and events.is_users(code.co_filename):
            file, line = code.co_filename, frame.f_lineno
        frame = frame.f_back
    return Place(file, line, layer_name(modules[0], modules[-1]) if modules else "")


def layer_name(inner: Any, outer: Any) -> str:
    if any(kind.__module__.startswith("keras.") for kind in type(inner).__mro__):
        return f"{inner.name} [{type(inner).__name__}]"
    if id(inner) not in layer_names:
        for path, module in outer.named_modules():
            kind = type(module).__name__
            layer_names[id(module)] = f"{path} [{kind}]" if path else kind
    return layer_names.setdefault(id(inner), type(inner).__name__)


def mark_of(node: Any) -> Place | None:
    return node.metadata.get(_MARK)  # type: ignore[no-any-return]


def mark(result: Any, earlier: list[Any], name: str) -> None:
    """Leaves the present place on the nodes that a call has added to the graph."""
    made = [tensor.grad_fn for tensor in tensors_in(result) if tensor.grad_fn is not None]
    if made:
        place = here()._replace(of=name)
        for node in nodes_from(made, earlier):
            node.metadata.setdefault(_MARK, place)


def nodes_from(ends: list[Any], bounds: list[Any]) -> list[Any]:
    """Lists a graph's nodes, always in the same order, without passing the bounds."""
    met = {None, *bounds}
    nodes = [node for node in dict.fromkeys(ends) if node not in met]
    met.update(nodes)
    for node in nodes:
        for earlier, _ in node.next_functions:
            if earlier not in met and len(nodes) < MOST_NODES:
                met.add(earlier)
                nodes.append(earlier)
    return nodes
