"""Times what PyTorch's DataLoaders hold a program up by: their batches, and starting workers."""

from __future__ import annotations

import contextlib
import functools
import os
import sys
import weakref
from time import perf_counter, time

from . import events
from .torch_growth import tensors_in
from .torch_steps import SHIELD, hide_own_frame

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

# A wait that is shorter than this would not repay workers.
LONG_WAIT = 0.005
# The GPU's backlog is measured at the first fetches, and then at about this share of the time.
FIRST_DRAINS, DRAIN_SHARE, DRAINS_KEPT = 8, 0.005, 4
MOST_SOURCES = 100


class Source:
    """The loading of one data set."""

    def __init__(self, dataset: Any) -> None:
        self.kind, self.place = type(dataset), events.place()
        self.follow(dataset)
        self.workers = self.starts = 0
        self.persistent = False
        self.obstacle: str | None = None  # to workers; known from the first batch
        self.waited = self.restarting = 0.0

    def follow(self, dataset: Any) -> None:
        """Does not keep it alive. A list takes no weak reference, and goes by its id alone."""
        self.id = id(dataset)
        self.reference = weakref.ref(dataset) if type(dataset).__weakrefoffset__ else None

    def is_gone(self) -> bool:
        return self.reference is not None and self.reference() is None

    def holds(self, dataset: Any) -> bool:
        return id(dataset) == self.id and not self.is_gone()


class Loaders:
    def __init__(
        self, torch: Any, is_stepping: Callable[[], bool], on_batch: Callable[[Any], None]
    ) -> None:
        self.torch, self.is_stepping, self.on_batch = torch, is_stepping, on_batch
        self.gpu = ""
        self.sources: list[Source] = []
        self.slowest: Source | None = None
        self.inside = False  # a data set may have a loader of its own
        self.backlogs = [0.0]
        self.drains, self.drain_due, self.last_fetch = 0, 0.0, 0.0
        self.stopping = 0.0  # of the present fetch, which at an epoch's end stops the workers
        self.reset()

    def reset(self) -> None:
        self.batches = self.long_waits = self.restarts = 0
        self.waited = self.starting = self.restarting = 0.0
        for source in self.sources:
            source.waited = source.restarting = 0.0

    def facts(self) -> dict[str, str | int]:
        source = self.slowest
        if source is None:
            return {}
        return {
            "batches": self.batches,
            "long_waits": self.long_waits,
            "data_micros": int(self.waited * 1e6),
            "worker_micros": int(self.starting * 1e6),
            "restarts": self.restarts,
            "restart_micros": int(self.restarting * 1e6),
            "workers": source.workers,
            "persistent": source.persistent,
            "trainer": "transformers.trainer" in sys.modules,
            "obstacle": source.obstacle or "",
            **source.place,
        }

    def source_of(self, iterator: Any) -> Source:
        dataset = iterator._dataset
        for source in self.sources:
            if source.holds(dataset):
                return source
        source = Source(dataset)
        for earlier in self.sources:  # some programs make the data set anew for each epoch
            if earlier.is_gone() and (earlier.kind, earlier.place) == (source.kind, source.place):
                earlier.follow(dataset)
                return earlier
        self.sources = [source, *self.sources[: MOST_SOURCES - 1]]
        return source

    def charge(self, source: Source, waited: float, starting: float) -> None:
        self.waited += waited
        source.waited += waited
        self.starting += starting
        if source.starts > 1:
            self.restarting += starting
            source.restarting += starting
        other = self.slowest or source
        if source.waited + source.restarting >= other.waited + other.restarting:
            self.slowest = source

    def drain_if_due(self) -> None:
        """A GPU works on while the next batch is loaded, and that part of a fetch is no wait.

        To learn how long it is, the GPU is now and then waited for before the fetch. MPS's
        events would cost less, but are known to hang.
        """
        began = perf_counter()
        if not self.gpu or began < self.drain_due or self.last_fetch < LONG_WAIT / 5:
            return
        wait = getattr(getattr(self.torch, self.gpu, None), "synchronize", None)  # from PyTorch 2
        if wait is None:
            return
        wait()  # not shielded: an error here is of the program's own work, and is told only once
        backlog = perf_counter() - began
        self.backlogs = [backlog, *self.backlogs[: DRAINS_KEPT - 1]]
        self.drains += 1
        if self.drains >= FIRST_DRAINS:
            self.drain_due = began + backlog / DRAIN_SHARE

    def fetched(self, iterator: Any, seconds: float) -> None:
        source = self.source_of(iterator)
        source.workers = iterator._num_workers
        starting = self.stopping
        if iterator._num_yielded < source.workers:
            with contextlib.suppress(OSError):  # none is ready that we know of
                ready_since = time() - os.stat(ready_file(os.getpid())).st_mtime
                starting = max(starting, min(seconds, seconds - ready_since))
        self.last_fetch = seconds - starting
        waited = max(0.0, self.last_fetch - max(self.backlogs))
        self.batches += 1
        self.long_waits += waited >= LONG_WAIT
        self.charge(source, waited, starting)

    def took(self, iterator: Any, batch: Any) -> None:
        source = self.source_of(iterator)
        if source.obstacle is None:
            source.obstacle = obstacle_to_workers(self.torch, iterator._dataset, batch)
        self.on_batch(batch)

    def started(self, iterator: Any, seconds: float) -> None:
        source = self.source_of(iterator)
        source.starts += 1
        source.workers = iterator._num_workers
        source.persistent = bool(getattr(iterator, "_persistent_workers", False))
        self.restarts += source.starts > 1
        self.charge(source, 0.0, seconds)

    def stopped(self, iterator: Any, seconds: float) -> None:
        if self.inside:
            self.stopping += seconds
        elif hasattr(iterator, "_dataset"):  # or it failed as it was made
            self.charge(self.source_of(iterator), 0.0, seconds)

    def time_fetches(self, kind: Any) -> None:
        next_data = kind._next_data

        @functools.wraps(next_data)
        def timed(iterator: Any) -> Any:
            counts = not self.inside and self.is_stepping()
            began, got = 0.0, []
            try:
                if counts:
                    self.drain_if_due()
                    self.inside, self.stopping, began = True, 0.0, perf_counter()
                got.append(next_data(iterator))
                return got[0]
            except BaseException as error:
                hide_own_frame(error)
                raise
            finally:
                if began:
                    self.inside = False
                    with SHIELD:
                        self.fetched(iterator, perf_counter() - began)
                        if got:
                            self.took(iterator, got[0])

        kind._next_data = timed

    def time_calls(self, kind: Any, name: str, note: Callable[[Any, float], None]) -> None:
        method = getattr(kind, name)
        # An iterator may be dropped as Python ends, when this module's names have gone.
        clock, shield, hide = perf_counter, SHIELD, hide_own_frame

        @functools.wraps(method)
        def timed(iterator: Any, *args: Any, **options: Any) -> None:
            began = clock()
            try:
                method(iterator, *args, **options)
            except BaseException as error:
                hide(error)
                raise
            with shield:
                if self.is_stepping():
                    note(iterator, clock() - began)

        setattr(kind, name, timed)

    def install(self) -> None:
        module = self.torch.utils.data.dataloader
        with_workers = module._MultiProcessingDataLoaderIter
        self.time_fetches(module._SingleProcessDataLoaderIter)
        self.time_fetches(with_workers)
        self.time_calls(with_workers, "__init__", self.started)
        self.time_calls(with_workers, "_shutdown_workers", self.stopped)
        create_fetcher = module._DatasetKind.create_fetcher

        def tell_ready_then_create(*args: Any, **options: Any) -> Any:
            """A worker calls this once it has started, which sets that apart from its loading."""
            with SHIELD, contextlib.suppress(OSError):
                if self.torch.utils.data.get_worker_info() is not None:
                    import multiprocessing

                    parent = getattr(multiprocessing.current_process(), "_parent_pid", 0)
                    with open(ready_file(parent), "wb") as file:
                        file.write(b".")
            try:
                return create_fetcher(*args, **options)
            except BaseException as error:
                hide_own_frame(error)
                raise

        module._DatasetKind.create_fetcher = staticmethod(tell_ready_then_create)


def obstacle_to_workers(torch: Any, dataset: Any, batch: Any) -> str:
    """Tells why merely asking for workers would fail, or would change the data."""
    if type(dataset).__module__.startswith("keras."):
        return "keras"
    if any(tensor.device.type != "cpu" for tensor in tensors_in(torch, batch)):
        return "on-gpu"
    if isinstance(dataset, torch.utils.data.IterableDataset):
        return "iterable"
    if type(dataset).__module__ == "__main__" and not hasattr(sys.modules["__main__"], "__file__"):
        return "notebook"
    return ""


def ready_file(process: int) -> str:
    """Its time is when the latest of that process's workers was ready."""
    return os.path.join(events.FOLDER, f"worker-ready-{process}")
