"""Checks a function forward and backward, where the backward pass is the device's own.

The function is computed again beside the real call, so that the program's graph is not touched.
"""

from __future__ import annotations

from typing import Any

import torch

from .compare import Reference, first_difference
from .operators import Operator
from .outcome import Unverifiable, Wrong
from .tensors import autocast_type, changed, has_nan, on_cpu, tensors_in
from .values import with_own_outputs, wrong_by


def check(operator: Operator, call: dict[str, Any], device: Any, trained: list[bool]) -> Wrong | None:
    given = on_cpu(call)
    if has_nan(given):
        raise Unverifiable("nan")
    results = 0

    def evaluate(arguments: dict[str, Any]) -> list[Any]:
        nonlocal results
        outputs, gradients = both_ways(operator, arguments, trained)
        outputs, gradients, results = on_cpu(outputs), on_cpu(gradients), len(outputs)
        if "max_pool" in operator.name:  # among equal inputs, any may get the gradient
            gradients = [(gradients[0] * tensors_in(given)[0]).sum((-1, -2))]
        return outputs + gradients

    reference = Reference(operator, given, evaluate, autocast_type(device))
    difference = first_difference(evaluate(with_own_outputs(operator, call)), reference)
    if difference is None:
        return None
    at, error = difference
    return wrong_by(error, "result" if at < results else "gradient", given)


def both_ways(
    operator: Operator, call: dict[str, Any], trained: list[bool]
) -> tuple[list[Any], list[Any]]:
    """Gives the outputs, and the gradients of their `weights`-weighted sum for what is trained."""
    marks = iter(trained)
    call = changed(call, lambda tensor: tensor.detach().requires_grad_(next(marks)))
    leaves = tuple(tensor for tensor in tensors_in(call) if tensor.requires_grad)
    # The program's own hooks, such as checkpointing's, count what is saved.
    own_hooks = torch.autograd.graph.saved_tensors_hooks(torch.detach, lambda saved: saved)
    with torch.enable_grad(), own_hooks:
        outputs = tuple(out for out in tensors_in(operator.run(**call)) if out.requires_grad)
    laid_out = tuple(torch.empty_like(out).copy_(weights(out)) for out in outputs)
    with torch._C._DisableAutocast():  # torch.autograd.grad would be taken for a training step
        found = torch.autograd.Variable._execution_engine.run_backward(
            outputs, laid_out, False, False, leaves, True, accumulate_grad=False
        )
    gradients = [torch.zeros_like(leaf) if g is None else g for leaf, g in zip(leaves, found)]
    return [out.detach() for out in outputs], gradients


def weights(output: Any, seed: int = 0) -> Any:
    """Makes the same numbers each time, which every floating type holds exactly."""
    generator = torch.Generator().manual_seed(seed)
    made = torch.empty(output.shape, dtype=torch.float32, device="cpu")
    return made.random_(-16, 17, generator=generator).div_(16)
