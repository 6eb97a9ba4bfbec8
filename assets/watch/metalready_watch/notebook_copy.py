"""Keeps a notebook's copy up to date, with work that grows only as the notebook does."""

from __future__ import annotations

import contextlib
import json
import os
import threading
import time
from collections.abc import Callable
from typing import Any

# A save writes the whole file. One follows each cell until saves have written this much in all,
# and after that only while they have written less than a few times the file's size.
FREE_BYTES = 64 << 20
REWRITES = 3
# One that is put off is made during a later cell, so that a kill there loses nothing. It waits
# this long at least, and so long that it takes a small share of the time.
LEAST_WAIT_SECONDS = 2
WAITS_PER_SAVE = 50


class Copy:
    """Holds each cell as JSON, so that none is encoded twice."""

    def __init__(self, path: str, content: dict[str, Any]) -> None:
        self.path = path
        self.cells = [encode(cell) for cell in content["cells"]]
        self.size = sum(map(len, self.cells))
        self.written, self.seconds_per_save = 0, 0.0
        self.lock = threading.Lock()
        self.timer: threading.Timer | None = None
        self.set_rest(content)

    def set_rest(self, content: dict[str, Any]) -> None:
        """Takes all but the cells."""
        self.rest = encode({name: value for name, value in content.items() if name != "cells"})

    def set_cell(self, index: int, cell: dict[str, Any]) -> None:
        encoded = encode(cell)
        with self.lock:
            self.size += len(encoded) - len(self.cells[index])
            self.cells[index] = encoded

    def can_afford_save(self) -> bool:
        return self.written <= FREE_BYTES + REWRITES * (self.size + len(self.rest))

    def save_later(self) -> None:
        with self.lock:
            if self.timer is None:
                wait = max(LEAST_WAIT_SECONDS, WAITS_PER_SAVE * self.seconds_per_save)
                self.timer = threading.Timer(wait, quietly, [self.save])
                self.timer.daemon = True
                self.timer.start()

    def save(self) -> None:
        """A crash at any moment leaves a whole notebook. It holds output, so it is private."""
        partial = f"{self.path}.{os.getpid()}.partial"
        with self.lock:
            if self.timer is not None:
                self.timer.cancel()
                self.timer = None
            began = time.monotonic()
            try:
                private = os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
                with open(private, "wb") as file:
                    after_brace = self.rest[1:]
                    cells = b",\n".join(self.cells)
                    file.writelines([b'{\n "cells": [\n', cells, b"\n ],", after_brace, b"\n"])
                os.replace(partial, self.path)
            finally:
                self.written += self.size + len(self.rest)
                self.seconds_per_save = time.monotonic() - began
                with contextlib.suppress(OSError):
                    os.remove(partial)


def encode(value: dict[str, Any]) -> bytes:
    return json.dumps(value, indent=1, ensure_ascii=False).encode("utf-8", "replace")


def quietly(save: Callable[[], None]) -> None:
    """The last save reports what stands in the way."""
    with contextlib.suppress(OSError):
        save()
