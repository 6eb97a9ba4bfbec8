"""The data and bookkeeping of the ResNet50 check, the same for every framework."""

from __future__ import annotations

import functools
import os
import pickle
import statistics
import tarfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from harness import Job, finite_or_none

# The parameters of Apple's sample.
SHAPE = (32, 32, 3)
CLASSES = 100
BATCH = 64
EPOCHS = 5

QUICK_STEPS = 10
QUICK_CLASSES = 4
# Once this many losses in a row are low, the other quick steps are run only if they are cheap.
LOW_IN_A_ROW = 3
CHEAP_SECONDS = 3.0

SMALL, LARGE = "A small model", "ResNet50"
TIMED_STEPS = {SMALL: 50, LARGE: 3}


@dataclass
class Lesson:
    """Images (unscaled pixels, channels last), their labels, and how often to see them."""

    images: Any
    labels: Any
    epochs: int

    @property
    def steps(self) -> int:
        return self.epochs * -(-len(self.labels) // BATCH)

    def batches(self) -> Iterator[tuple[Any, Any]]:
        random = np.random.default_rng(0)
        for _ in range(self.epochs):
            order = random.permutation(len(self.labels))
            for start in range(0, len(order), BATCH):
                picked = order[start : start + BATCH]
                yield self.images[picked].astype(np.float32), self.labels[picked]


def lesson_for(job: Job) -> Lesson:
    if job.data:
        job.doing("loading CIFAR-100")
        return load_cifar100(job.data)
    return one_easy_batch()


def one_easy_batch() -> Lesson:
    """One batch of a few classes, repeated: working training learns it in a few steps."""
    random = np.random.default_rng(0)
    labels = np.arange(BATCH) % QUICK_CLASSES
    patterns = random.uniform(0, 255, (QUICK_CLASSES, *SHAPE))
    images = 0.8 * patterns[labels] + 0.2 * random.uniform(0, 255, (BATCH, *SHAPE))
    return Lesson(images.astype(np.uint8), labels, QUICK_STEPS)


def load_cifar100(archive: str) -> Lesson:
    # Unpickling is safe: the app has checked the archive against its pinned SHA-256.
    with tarfile.open(archive) as tar:
        member = tar.extractfile("cifar-100-python/train")
        if member is None:
            raise ValueError("cifar-100-python/train is not a file")
        train = pickle.load(member, encoding="bytes")
    images = train[b"data"].reshape(-1, 3, 32, 32).transpose(0, 2, 3, 1)
    return Lesson(images, np.array(train[b"fine_labels"]), EPOCHS)


class Steps:
    """Reports each training step. Its loss must be a number, so the device has finished."""

    def __init__(self, job: Job, lesson: Lesson) -> None:
        self.job, self.total, self.done = job, lesson.steps, 0
        self.low = 0  # losses in a row
        self.began = time.perf_counter()

    @property
    def finished(self) -> bool:
        return self.done == self.total

    def begin(self) -> None:
        if self.done == 0:
            self.job.doing("preparing the first training step")
        else:
            self.wait_for_device()
            self.job.doing(f"training step {self.done + 1}")
        self.began = time.perf_counter()

    def wait_for_device(self) -> None:
        """Steps after the first give the speed, which other work would spoil."""
        while self.job.wait_for and not os.path.exists(self.job.wait_for):
            self.job.emit("waiting")
            time.sleep(0.1)

    def end(self, loss: float, images: int) -> None:
        self.done += 1
        seconds = time.perf_counter() - self.began
        self.low = self.low + 1 if loss < float(self.job.learned_below or "-inf") else 0
        if self.low >= LOW_IN_A_ROW and (self.total - self.done) * seconds > CHEAP_SECONDS:
            self.total = self.done
        self.job.emit(
            "step", steps=self.total, loss=finite_or_none(loss), images=images, seconds=seconds
        )


def report_weights(job: Job, before: Sequence[Any], after: Sequence[Any]) -> None:
    """Say whether training moved every one of these weights, to finite values."""
    moved = all(np.isfinite(b).all() and (a != b).any() for a, b in zip(before, after))
    job.emit("weights", changed=bool(moved))


def report_speed(job: Job, model: str, step: Callable[[], object]) -> None:
    """Time a step that waits for its result. The first two compile and fill caches."""
    job.doing(f"timing {model}")
    seconds = []
    for _ in range(2 + TIMED_STEPS[model]):
        began = time.perf_counter()
        step()
        seconds.append(time.perf_counter() - began)
    job.emit("timing", text=model, seconds=statistics.median(seconds[2:]))


class Trainer(Protocol):
    """A model and its optimizer, in a framework that leaves the loop to its user."""

    device: str  # where the last step ran

    def step(self, images: Any, labels: Any) -> float: ...

    def outer_weights(self) -> list[Any]: ...


def train(job: Job, build: Callable[[Job], Trainer]) -> None:
    lesson = lesson_for(job)
    job.doing("building ResNet50")
    trainer = build(job)
    before, steps = trainer.outer_weights(), Steps(job, lesson)
    for images, labels in lesson.batches():
        steps.begin()
        loss = trainer.step(images, labels)
        job.ran_on(trainer.device, "the loss was computed there")
        steps.end(loss, len(labels))
        if steps.finished:
            break
    report_weights(job, before, trainer.outer_weights())


def time_models(job: Job, small: Trainer, large: Trainer) -> None:
    batch = next(one_easy_batch().batches())
    for name, trainer in {SMALL: small, LARGE: large}.items():
        report_speed(job, name, functools.partial(trainer.step, *batch))
    job.ran_on(large.device)
