"""The functions that `script` copies into a fault's script. It defines the names below itself."""

from __future__ import annotations

import sys
import time
from typing import Any

import torch

DEVICE: Any = None
OPERATOR: Any = None
MIXED_PRECISION: Any = None
arguments: Any = None


def made_up(device: str, dtype: Any, shape: Any, strides: Any, low: int, high: int) -> Any:
    size = 1 + sum(max(0, n - 1) * stride for n, stride in zip(shape, strides))
    memory = torch.empty(size + 16).uniform_(low, high)
    memory = memory.floor() if dtype == torch.bool else memory
    return memory.to(dtype).to(device).as_strided(shape, strides)


def flat(value: Any) -> list[Any]:
    if isinstance(value, (list, tuple)):
        return [tensor for item in value for tensor in flat(item)]
    return [value] if torch.is_tensor(value) else []


def compute(device: str, given: dict[str, Any]) -> list[Any]:
    if MIXED_PRECISION is None:
        return flat(OPERATOR(**given)) or flat(given["self"])
    with torch.autocast(device, MIXED_PRECISION):
        return flat(OPERATOR(**given)) or flat(given["self"])


def differ(results: list[Any], right: list[Any]) -> bool:
    for got, wanted in zip(results, right):
        share = 1e-4 if got.element_size() > 2 and MIXED_PRECISION is None else 0.05
        got, wanted = got.detach().cpu().float(), wanted.detach().cpu().float()
        finite = wanted.nan_to_num(0, 0, 0)
        room = share * float(finite.abs().max()) if finite.numel() else 0
        if not torch.allclose(got, wanted, rtol=0, atol=room, equal_nan=True):
            print(f"off by {(got - wanted).abs().max():.3g}, in values up to {room / share:.3g}")
            return True
    return False


def result_differs() -> bool:
    got, right = compute(DEVICE, arguments(DEVICE)), compute("cpu", arguments("cpu"))
    if OPERATOR._schema.name.endswith(("addcdiv_", "addcmul_", "add_", "lerp_")):  # the change
        before = flat(arguments("cpu")["self"])
        got, right = ([t.cpu() - old for t, old in zip(side, before)] for side in (got, right))
    return differ(got, right)


def memory_differs() -> bool:
    written = [compute(device, arguments(device))[0] for device in (DEVICE, "cpu")]
    return differ([written[0]._base], [written[1]._base])


def gradient_differs() -> bool:
    found = []
    for device in (DEVICE, "cpu"):
        given = arguments(device)
        inputs = flat([value for name, value in given.items() if "running" not in name])
        inputs = [tensor.requires_grad_() for tensor in inputs if tensor.is_floating_point()]
        output = compute(device, given)[0]
        loss = (output * torch.randn(output.shape).to(device)).sum()
        found.append(flat(torch.autograd.grad(loss, inputs, allow_unused=True)))
    return differ(*found)


def gradient_misses_slope() -> bool:
    """Each call has the same seed, and so the same dropout mask."""

    def loss(step: float) -> tuple[Any, Any, Any]:
        given = arguments(DEVICE)
        name = next(iter(given))
        way = torch.randn(given[name].shape).to(DEVICE)
        given[name] = (given[name] + step * way).requires_grad_()
        output = compute(DEVICE, given)[0]
        return (output * torch.randn(output.shape).to(DEVICE)).sum(), given[name], way

    middle, moved, way = loss(0)
    terms = torch.autograd.grad(middle, moved)[0] * way
    slope = float(loss(1e-3)[0].detach() - loss(-1e-3)[0].detach()) / 2e-3
    print(f"the gradient gives a slope of {terms.sum():.4g}, and finite differences {slope:.4g}")
    return abs(slope - float(terms.sum())) > 0.05 * float(terms.norm())


def draw_repeats() -> bool:
    given = arguments(DEVICE)
    first = compute(DEVICE, given)[0].cpu()
    return bool(torch.equal(first, compute(DEVICE, given)[0].cpu()))


def odds_differ() -> bool:
    draws = [compute(device, arguments(device))[0].cpu().float() for device in (DEVICE, "cpu")]
    got, right = (draw.flatten().sort().values for draw in draws)
    print(f"means {got.mean():.4g} and {right.mean():.4g}; {got.std():.4g} and {right.std():.4g}")
    return bool((got - right).abs().mean() > (0.05 + 8 / len(got) ** 0.5) * right.std())


def copy_differs() -> bool:
    right = arguments("cpu")["src"]
    got = right.clone().to(DEVICE, non_blocking=True)
    others = [torch.full_like(right, 7) for _ in range(8)]  # these may take the freed memory
    return bool(others) and differ([got], [right])


def main(shows: Any) -> None:
    """Some faults show only once the device has been at work for a while."""
    deadline = time.monotonic() + 2
    for call in range(1, 1001):
        if shows():
            print(f"WRONG at call {call}, with PyTorch {torch.__version__}")
            sys.exit(1)
        if time.monotonic() > deadline:
            break
    print("The fault did not show in this process.")
