"""Writes a script that shows one fault alone. It takes the call's shapes, and none of its data."""

from __future__ import annotations

import inspect
import os
from math import isfinite
from typing import Any

import torch

from .. import events
from . import script_parts
from .operators import Operator
from .outcome import Wrong
from .tensors import autocast_type, is_inexact

TRIALS = {
    "result": script_parts.result_differs,
    "nan": script_parts.result_differs,
    "surroundings": script_parts.memory_differs,
    "gradient": script_parts.gradient_differs,
    "mask-gradient": script_parts.gradient_misses_slope,
    "unchanged": script_parts.draw_repeats,
    "repeats": script_parts.draw_repeats,
    "odds": script_parts.odds_differ,
    "copy": script_parts.copy_differs,
}
HEAD = '''"""{name} on the device "{device}" differs from the CPU, in PyTorch {version}.

All numbers here are made up. The exit status is 1 if the fault shows.
"""

from __future__ import annotations

import sys
import time
from typing import Any

import torch

DEVICE = "{device}"
OPERATOR = torch.ops.{operator}
MIXED_PRECISION = {mixed}


def arguments(device: str) -> dict[str, Any]:
    torch.manual_seed(0)
    return {{
{arguments}    }}
'''


def write(name: str, operator: Operator, wrong: Wrong, device: Any) -> None:
    arguments = "".join(
        f'        "{key}": {as_code(value, key in wrong.stays)},\n'
        for key, value in wrong.call.items()
        if key != "generator"
    )
    head = HEAD.format(
        name=name,
        device=device.type,
        version=torch.__version__,
        operator=f"{operator.space}.{operator.short_name}.{operator.overload or 'default'}",
        mixed=autocast_type(device),
        arguments=arguments,
    )
    trial = TRIALS[wrong.how]
    helpers = [script_parts.made_up, script_parts.flat, script_parts.compute, script_parts.differ]
    functions = [*helpers, trial, script_parts.main]
    text = "\n\n".join([head, *map(inspect.getsource, functions), f"main({trial.__name__})\n"])
    folder = os.path.join(events.FOLDER, "scripts")
    os.makedirs(folder, exist_ok=True)
    with open(os.path.join(folder, name.replace("::", ".") + ".py"), "w", encoding="utf-8") as file:
        file.write(text)


def as_code(value: Any, stays_on_cpu: bool) -> str:
    if isinstance(value, (list, tuple)):
        return "[" + ", ".join(as_code(item, stays_on_cpu) for item in value) + "]"
    if isinstance(value, torch.device):
        return "device"
    if isinstance(value, float) and not isfinite(value):
        return f'float("{value}")'
    if not isinstance(value, torch.Tensor):
        return repr(value)
    place = '"cpu"' if stays_on_cpu else "device"
    layout = f"{list(value.shape)}, {list(value.stride())}"
    return f"made_up({place}, {value.dtype}, {layout}, {rough_range(value)})"


def rough_range(tensor: Any) -> str:
    """Says only whether numbers may be negative, and for indices the power of two below them."""
    if tensor.numel() == 0 or tensor.is_complex():
        return "-1, 1"
    if is_inexact(tensor):
        return "-1, 1" if (tensor < 0).any() else "0, 1"
    return f"0, {1 << max(0, (int(tensor.max()) + 1).bit_length() - 1)}"
