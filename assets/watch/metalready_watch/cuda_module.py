"""Answers for torch.cuda: its questions, seeds, streams, events and memory."""

from __future__ import annotations

import collections
import contextlib
import functools
import os
import time
import types
from typing import Any, Callable

import torch

from . import hooks
from .cuda_redirect import may_use_mps, note, offer, replace, target

# Libraries keep their kernels for newer cards, and warn of older ones.
CAPABILITY = (7, 0)
NOTHING_TO_DO = """init ipc_collect set_device set_stream set_per_process_memory_fraction
    set_sync_debug_mode reset_accumulated_memory_stats _record_memory_history"""
RESETS = "reset_peak_memory_stats reset_max_memory_allocated reset_max_memory_cached"
ALLOCATED, RESERVED = "current_allocated_memory", "driver_allocated_memory"

_peaks: dict[str, int] = {}


def nothing(*args: Any, **options: Any) -> None:
    pass


def mps(function: str, otherwise: Any = None) -> Any:
    """Calls torch.mps's function, where work goes to MPS and this PyTorch has it."""
    call = getattr(getattr(torch, "mps", None), function, None)
    return call() if call and target() == "mps" else otherwise


def memory(counter: str) -> int:
    held = int(mps(counter, 0))
    _peaks[counter] = max(held, _peaks.get(counter, 0))
    return held


def peak(counter: str) -> int:
    """MPS keeps no peak, so this is the most that was seen when asked."""
    memory(counter)
    return _peaks[counter]


def total_memory() -> int:
    installed = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return int(mps("recommended_max_memory", installed))


def memory_stats() -> dict[str, int]:
    stats: dict[str, int] = collections.defaultdict(int)
    for name, counter in (("allocated", ALLOCATED), ("active", ALLOCATED), ("reserved", RESERVED)):
        stats[f"{name}_bytes.all.current"] = memory(counter)
        stats[f"{name}_bytes.all.peak"] = peak(counter)
    return stats


def properties() -> Any:
    return types.SimpleNamespace(
        name=target().upper(),
        major=CAPABILITY[0],
        minor=CAPABILITY[1],
        total_memory=total_memory(),
        multi_processor_count=1,
    )


@functools.lru_cache(maxsize=None)
def generator() -> Any:
    """On the CPU, CUDA's seed must not restart the CPU's own numbers, so it is kept aside."""
    return mps("_get_default_mps_generator") or torch.Generator()


def set_rng_state(new_state: Any, device: Any = None) -> None:
    if new_state.numel() == generator().get_state().numel():  # a real card's is of no use here
        generator().set_state(new_state.cpu())


def set_rng_state_all(new_states: Any) -> None:
    for state in list(new_states)[:1]:
        set_rng_state(state)


def manual_seed(seed: int) -> None:
    generator().manual_seed(int(seed))


def has_bfloat16() -> bool:
    try:
        torch.empty(1, dtype=torch.bfloat16, device=target())
    except (TypeError, RuntimeError):
        return False
    return True


class Generators:
    def __len__(self) -> int:
        return 1

    def __getitem__(self, index: int) -> Any:
        return [generator()][index]


class Context(contextlib.ContextDecorator):
    def __init__(self, *args: Any, **options: Any) -> None:
        pass

    def __enter__(self) -> Any:
        return self

    def __exit__(self, *error: object) -> None:
        pass


class Event:
    """Work runs in one queue, so it is in order already, and only timing has to wait for it."""

    def __init__(self, enable_timing: bool = False, *args: Any, **options: Any) -> None:
        note("torch.cuda.Event()", by_user=True)
        self.is_timed, self.time = enable_timing, 0.0

    def record(self, stream: Any = None) -> None:
        if self.is_timed:
            mps("synchronize")
            self.time = time.perf_counter()

    def elapsed_time(self, end_event: Event) -> float:
        return (end_event.time - self.time) * 1000

    def synchronize(self) -> None:
        mps("synchronize")

    def query(self) -> bool:
        self.synchronize()
        return True

    wait = nothing


class Stream(Context):
    cuda_stream = priority = 0
    device = torch.device("cuda", 0)

    def __init__(self, *args: Any, **options: Any) -> None:
        note("torch.cuda.Stream()", by_user=True)

    def record_event(self, event: Event | None = None) -> Event:
        event = event or Event()
        event.record()
        return event

    wait_event = wait_stream = nothing
    synchronize, query = Event.synchronize, Event.query


_stream = Stream.__new__(Stream)

# These answers do not depend on the arguments, which at most say which card is meant.
ANSWERS: dict[str, Callable[[], Any]] = {
    "is_available": lambda: True,
    "is_initialized": lambda: True,
    "is_bf16_supported": has_bfloat16,
    "is_tf32_supported": lambda: False,
    "is_current_stream_capturing": lambda: False,
    "device_count": lambda: 1,
    "current_device": lambda: 0,
    "get_device_name": lambda: target().upper(),
    "get_device_capability": lambda: CAPABILITY,
    "get_device_properties": properties,
    "utilization": lambda: 0,
    "synchronize": lambda: mps("synchronize"),
    "current_stream": lambda: _stream,
    "default_stream": lambda: _stream,
    "stream": Context,
    "empty_cache": lambda: mps("empty_cache"),
    "memory_allocated": lambda: memory(ALLOCATED),
    "memory_reserved": lambda: memory(RESERVED),
    "memory_cached": lambda: memory(RESERVED),
    "max_memory_allocated": lambda: peak(ALLOCATED),
    "max_memory_reserved": lambda: peak(RESERVED),
    "max_memory_cached": lambda: peak(RESERVED),
    "mem_get_info": lambda: (max(total_memory() - memory(RESERVED), 0), total_memory()),
    "memory_stats": memory_stats,
    "memory_summary": lambda: f"{target().upper()}: {memory(ALLOCATED)} bytes allocated",
    "seed": lambda: generator().seed(),
    "seed_all": lambda: generator().seed(),
    "initial_seed": lambda: generator().initial_seed(),
    "get_rng_state": lambda: generator().get_state(),
    "get_rng_state_all": lambda: [generator().get_state()],
    **dict.fromkeys(NOTHING_TO_DO.split(), nothing),
    **dict.fromkeys(RESETS.split(), _peaks.clear),
}
SETTERS: dict[str, Callable[..., None]] = {
    "manual_seed": manual_seed,
    "manual_seed_all": manual_seed,
    "set_rng_state": set_rng_state,
    "set_rng_state_all": set_rng_state_all,
}
CLASSES = {"Event": Event, "Stream": Stream, "device": Context, "device_of": Context}


def noted(name: str, answer: Callable[..., Any]) -> Callable[..., Any]:
    written, takes_arguments = f"torch.cuda.{name}()", name in SETTERS

    def call(*args: Any, **options: Any) -> Any:
        note(written, by_user=True)
        return answer(*args, **options) if takes_arguments else answer()

    call.__name__ = name
    return call


def keep_draws() -> None:
    """Has fork_rng and checkpointing restore the GPU's random numbers, as they do CUDA's.

    Otherwise a checkpointed dropout draws a new mask for the backward pass.
    """
    fork = torch.random.fork_rng

    @functools.wraps(fork)
    @contextlib.contextmanager
    def fork_here(devices: Any = None, enabled: bool = True, *args: Any, **options: Any) -> Any:
        state = generator().get_state()
        try:
            with fork([], enabled, *args, **options):
                yield
        finally:
            if enabled:
                generator().set_state(state)

    replace(torch.random, "fork_rng", fork_here)
    if may_use_mps() and hasattr(torch, "mps"):
        torch.mps._initialized = True  # checkpointing asks this before it saves anything
        hooks.after_import("torch.utils.checkpoint", save_draws_for_checkpoints)


def save_draws_for_checkpoints(checkpoint: Any) -> None:
    checkpoint.get_device_states = lambda *inputs: ([0], [generator().get_state()])
    checkpoint.set_device_states = lambda devices, states, **options: set_rng_state_all(states)


def install() -> None:
    cuda = torch.cuda
    keep_draws()
    functions = {name: noted(name, answer) for name, answer in {**ANSWERS, **SETTERS}.items()}
    for module in (cuda, cuda.random, cuda.memory, cuda.streams):
        for name, stand_in in {**functions, **CLASSES}.items():
            offer(module, name, stand_in)
    for name in ("range_push", "range_pop", "range_start", "range_end", "mark", "start", "stop"):
        offer(cuda.nvtx, name, nothing)
        offer(cuda.profiler, name, nothing)
    offer(cuda, "default_generators", Generators())
    offer(cuda.nvtx, "range", Context)
    offer(cuda.profiler, "profile", Context)
    offer(torch.autograd.profiler, "emit_nvtx", Context)
