"""What a check of one call can come to, besides agreeing."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any, NamedTuple


class Wrong(NamedTuple):
    # One of result, nan, gradient, mask-gradient, surroundings, unchanged, repeats, odds, copy.
    how: str
    # The largest difference, as a share of the largest right value. It is 0 where that says nothing.
    error: float
    # The arguments, for their shapes and types.
    call: dict[str, Any]
    # Those of them that the program gave on the CPU.
    stays: Collection[str] = ()
    # What to call it, if not by its operator.
    name: str = ""


class Unverifiable(Exception):
    """Its text is the reason: no-cpu, size, random, ambiguous or nan."""
