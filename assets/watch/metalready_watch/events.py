"""Writes facts to events.jsonl as they come, so that a crash loses none.

probes/watch/events.go describes each event.
"""

from __future__ import annotations

import os
import sys

APPEND = os.O_WRONLY | os.O_APPEND | os.O_CREAT
# No program needs more, and one that loops over made-up places must not fill the disk.
MOST_EVENTS = 2000

FOLDER = ""

_said: set[str] = set()
_LIBRARIES = (os.path.dirname(os.__file__) + os.sep, "<frozen", "<string>", "<@")


def option(name: str) -> str:
    """Gives what the run was asked for, or "": such as device or on-cpu."""
    try:
        with open(os.path.join(FOLDER, "options", name), encoding="utf-8") as file:
            return file.read()
    except OSError:
        return ""


def emit(event: str, **facts: str | float | bool) -> None:
    """Notes a fact, once. Values that are empty are left out."""
    pairs = [("event", event), *((name, value) for name, value in facts.items() if value)]
    line = "{" + ",".join(f'"{name}":{as_json(value)}' for name, value in pairs) + "}\n"
    if line in _said or len(_said) >= MOST_EVENTS and event in ("fallback", "redirect"):
        return
    _said.add(line)
    try:
        file = os.open(os.path.join(FOLDER, "events.jsonl"), APPEND, 0o600)
        try:
            os.write(file, line.encode("utf-8", "replace"))
        finally:
            os.close(file)
    except OSError:
        pass  # a child has outlived the run, or the disk is full


def as_json(value: str | float | bool) -> str:
    if not isinstance(value, str):
        return str(value).lower()
    escaped = (f"\\u{ord(c):04x}" if c in '"\\' or c < " " else c for c in value[:500])
    return '"' + "".join(escaped) + '"'


def is_users(file: str) -> bool:
    """Tells the user's code from libraries, Python's own and this package."""
    return "-packages/" not in file and not file.startswith((*_LIBRARIES, FOLDER))


def place() -> dict[str, str | int]:
    """Gives the innermost line of the user's that is running, as an event's file and line."""
    frame = sys._getframe()
    while frame.f_back is not None:
        frame = frame.f_back
        if is_users(frame.f_code.co_filename):
            return {"file": frame.f_code.co_filename, "line": frame.f_lineno}
    return {}


class shielded:
    """A fault of the watch must never stop the user's program. It is reported instead."""

    def __init__(self, framework: str) -> None:
        self.framework = framework

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> bool:
        if not isinstance(error, Exception):
            return False
        self.report(error)
        return True

    def report(self, error: Exception) -> None:
        emit("blind", framework=self.framework, reason=f"{type(error).__name__}: {error}")
