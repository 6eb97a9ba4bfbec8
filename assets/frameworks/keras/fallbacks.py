"""Hears of the operations that PyTorch hands to the CPU, which the Keras stack lets it do.

Their results come back to the GPU, so a tensor's device does not show them.
"""

from __future__ import annotations

import contextlib
import re
import warnings
from collections.abc import Iterator
from typing import Any

WARNING = r"The operator '(?:aten::)?([^'.]+)[^']*' is not currently supported on the MPS backend"

heard: set[str] = set()


@contextlib.contextmanager
def excused() -> Iterator[None]:
    """A model's first weights are made once, so it does not matter where."""
    before = set(heard)
    yield
    heard.intersection_update(before)


def listen() -> None:
    show = warnings.showwarning

    def note(message: Any, *where: Any, **options: Any) -> None:
        fallback = re.match(WARNING, str(message))
        if fallback:
            heard.add(fallback[1])
        else:
            show(message, *where, **options)

    warnings.showwarning = note
    warnings.filterwarnings("always", WARNING)
