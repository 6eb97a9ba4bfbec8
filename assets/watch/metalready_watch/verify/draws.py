"""Checks what draws random numbers. The CPU draws others, so only their nature can be compared."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from math import sqrt
from typing import Any

import torch

from . import gradients
from .compare import Reference, first_difference
from .operators import Operator
from .outcome import Unverifiable, Wrong
from .parts import Part
from .tensors import autocast_type, has_nan, on_cpu, same_numbers, tensors_in
from .values import Finish, read_by, with_own_outputs, wrong_by

# Sound draws differ from each other in this many places, or else a repeat proves nothing.
FEWEST_DIFFERENCES = 40
# A sound generator strays by this many standard deviations once in a billion tries.
DEVIATIONS = 6.5
MOST_SAMPLES = 20_000


@contextlib.contextmanager
def stream_kept(device: Any, generator: Any = None) -> Iterator[None]:
    """Takes back whatever is drawn inside. What the GPU has no kernel for is drawn by the CPU."""
    if device.type == "cuda":  # setting its state would reseed cuDNN's dropout
        generator = generator or torch.cuda.default_generators[device.index]
        state, restore = generator.get_offset(), generator.set_offset
    else:
        generator = generator or torch._C._mps_get_default_generator()
        state, restore = generator.get_state(), generator.set_state
    of_cpu = torch.get_rng_state()
    try:
        yield
    finally:
        restore(state)
        if not torch.equal(of_cpu, torch.get_rng_state()):
            torch.set_rng_state(of_cpu)


def begin_draw(operator: Operator, part: Part, device: Any) -> Finish:
    """For operators that take a generator."""
    given = on_cpu(part.call)
    if has_nan(read_by(operator, given)):
        raise Unverifiable("nan")

    def draw(call: dict[str, Any]) -> Any:
        return on_cpu(tensors_in(operator.run(**with_own_outputs(operator, call)))[0])

    def finish(result: Any) -> Wrong | None:
        of_cpu = {**given, "generator": torch.Generator().manual_seed(0)}
        try:
            sound, other = draw(of_cpu), draw(of_cpu)
        except Exception:
            raise Unverifiable("no-cpu") from None
        with stream_kept(device, part.call.get("generator")):
            got = on_cpu(tensors_in(part.pick(result))[0]) if part.pick else draw(part.call)
            again = draw(part.call)
        # Four numbers of 32 bits tell as much as forty coins.
        worth = 10 if sound.dtype == torch.float32 and not sound.eq(sound.round()).any() else 1
        if worth * int((sound != other).sum()) >= FEWEST_DIFFERENCES and is_same(got, again):
            is_unchanged = "self" in operator.written and is_same(got, given["self"])
            return Wrong("unchanged" if is_unchanged else "repeats", 0.0, given)
        distance = distance_of_odds(got, sound)
        if operator.name == "multinomial" and drew_the_impossible(given["self"], got):
            distance = 1.0
        return Wrong("odds", distance, given) if distance else None

    return finish


def is_same(first: Any, second: Any) -> bool:
    return bool(same_numbers(first, second).all())


def distance_of_odds(got: Any, sound: Any) -> float:
    """Gives Kolmogorov and Smirnov's distance if it is beyond chance, or else 0."""
    count = min(got.numel(), MOST_SAMPLES)
    if count == 0 or got.is_complex():
        return 0.0
    spread = torch.linspace(0, got.numel() - 1, count, dtype=torch.float64, device="cpu").long()
    ours, theirs = (t.flatten()[spread].to(torch.float64).sort().values for t in (got, sound))
    both = torch.cat([ours, theirs])
    below = [torch.searchsorted(sample, both, right=True) for sample in (ours, theirs)]
    distance = float((below[0] - below[1]).abs().max()) / count
    rounding = 0.02  # in 16 bits, each device rounds its draws in its own way
    return distance if distance > DEVIATIONS / 2 * sqrt(2 / count) + rounding else 0.0


def drew_the_impossible(odds: Any, drawn: Any) -> bool:
    if bool(((drawn < 0) | (drawn >= odds.shape[-1])).any()):
        return True
    has_enough = (odds > 0).sum(-1, keepdim=True) >= drawn.shape[-1]
    return bool(((odds.gather(-1, drawn) == 0) & has_enough).any())


def begin_dropout(operator: Operator, part: Part, device: Any, is_trained: bool) -> Finish:
    """Each number is dropped or scaled, as often as asked, anew each time, and so its gradient."""
    given = on_cpu(part.call)
    name = next(iter(given))
    source, share = given[name], given["p"]
    if has_nan(source):
        raise Unverifiable("nan")
    seen = source != 0
    count = int(seen.sum())
    is_trained = is_trained and not operator.written

    def error_of(got: Any, before: Any, kept: Any) -> float | None:
        def evaluate(call: dict[str, Any]) -> list[Any]:
            return [call[name].masked_fill(~kept, 0) / (1 - share)]

        difference = first_difference([got], Reference(operator, {name: before}, evaluate, None))
        return difference[1] if difference else None

    def finish(result: Any) -> Wrong | None:
        got = on_cpu(tensors_in(part.pick(result) if part.pick else result)[0])
        error = error_of(got, source, got != 0)
        if error is not None:
            return wrong_by(error, "result", given)
        dropped = int((seen & (got == 0)).sum())
        chance = DEVIATIONS * sqrt(count * share * (1 - share)) + 0.01 * count + 15
        if abs(dropped - count * share) > chance:
            return Wrong("odds", abs(dropped / count - share), given)
        call = {**part.call, name: source.to(device, copy=True)}
        with stream_kept(device):
            if is_trained:
                (again, *_), (gradient,) = on_cpu(gradients.both_ways(operator, call, [True]))
            else:
                again = on_cpu(tensors_in(operator.run(**call))[0])
        if count * min(share, 1 - share) >= FEWEST_DIFFERENCES and is_same(got, again):
            return Wrong("repeats", 0.0, given)
        if is_trained:
            error = error_of(gradient * seen, gradients.weights(again), again != 0)
        return None if error is None else wrong_by(error, "mask-gradient", given)

    return finish


def check_inner_dropout(operator: Operator, call: dict[str, Any], device: Any, trained: list[bool]) -> Wrong | None:
    """For attention and recurrent layers: without their dropout, and then with one mask held."""
    share = "dropout_p" if "dropout_p" in call else "dropout"
    without = {**call, share: 0.0}
    first = next(iter(call))
    wrong = gradients.check(operator, without, device, [True, *trained[1:]])
    is_float32 = call[first].dtype == torch.float32 and not autocast_type(device)
    # cuDNN keeps the stream of a recurrent layer's dropout where it cannot be taken back.
    if wrong or not is_float32 or (device.type == "cuda" and share == "dropout"):
        return wrong
    with stream_kept(device):
        one, other = (on_cpu(tensors_in(operator.run(**call))[0]) for _ in range(2))
    masked = one.numel() // (one.shape[-1] if share == "dropout_p" else 2)
    if masked * min(call[share], 1 - call[share]) >= FEWEST_DIFFERENCES and is_same(one, other):
        undropped = on_cpu(tensors_in(operator.run(**without))[0])
        if not is_same(one, undropped):  # or there was nothing to drop
            return Wrong("repeats", 0.0, on_cpu(call))
    error = slope_error(operator, call, device)
    if error > 0.05 and error > 10 * slope_error(operator, without, device):
        return Wrong("mask-gradient", error, on_cpu(call))
    return None


def slope_error(operator: Operator, call: dict[str, Any], device: Any) -> float:
    """Holds the first input's gradient against finite differences, in a few directions."""
    name = next(iter(call))
    trained = [at == 0 for at in range(len(tensors_in(call)))]
    with stream_kept(device):
        _, (gradient,) = on_cpu(gradients.both_ways(operator, call, trained))
    start = on_cpu(call[name])
    step = 0.02 * float(start.square().mean().sqrt())
    if not step or not gradient.any():
        return 0.0

    def height(moved: Any) -> float:
        with stream_kept(device):
            outputs = on_cpu(tensors_in(operator.run(**{**call, name: moved.to(device)})))
        return sum(float((o.to(torch.float64) * gradients.weights(o)).sum()) for o in outputs)

    misses = []
    for seed in (1, 2, 3):
        way = gradients.weights(start, seed)
        slope = (height(start + step * way) - height(start - step * way)) / (2 * step)
        misses.append((slope - float((gradient * way).sum())) / float((gradient * way).norm()))
    return sqrt(sum(miss**2 for miss in misses) / len(misses))
