"""Keeps the watch out of tracebacks and warnings: its files are gone when those are read."""

from __future__ import annotations

import os
import sys
import threading
import warnings
from types import TracebackType
from typing import Any

HERE = os.path.dirname(__file__) + os.sep


def without_ours(trace: TracebackType | None) -> TracebackType | None:
    theirs = []
    while trace is not None:
        if not trace.tb_frame.f_code.co_filename.startswith(HERE):
            theirs.append(trace)
        trace = trace.tb_next
    for outer in reversed(theirs):
        outer.tb_next, trace = trace, outer
    return trace


def tidy(error: BaseException | None) -> None:
    waiting, met = [error], set()
    while waiting:
        error = waiting.pop()
        if error is not None and id(error) not in met:
            met.add(id(error))
            error.__traceback__ = without_ours(error.__traceback__)
            waiting += [error.__cause__, error.__context__]


def hide_in_tracebacks() -> None:
    show = sys.excepthook

    def show_theirs(kind: Any, error: BaseException, trace: Any) -> None:
        tidy(error)
        show(kind, error, without_ours(trace))

    sys.excepthook = show_theirs
    show_thread = getattr(threading, "excepthook", None)  # from Python 3.8

    def show_their_thread(failure: Any) -> None:
        tidy(failure.exc_value)
        show_thread(failure)  # type: ignore[misc]

    if show_thread:
        threading.excepthook = show_their_thread


def hide_in_warnings() -> None:
    module: Any = warnings
    show = module._showwarnmsg

    def show_at_caller(warning: Any) -> None:
        if warning.filename.startswith(HERE):
            frame = sys._getframe(1)
            while frame.f_back and frame.f_code.co_filename != warning.filename:
                frame = frame.f_back
            while frame.f_back and frame.f_code.co_filename.startswith(HERE):
                frame = frame.f_back
            warning.filename, warning.lineno = frame.f_code.co_filename, frame.f_lineno
        show(warning)

    module._showwarnmsg = show_at_caller


def hide() -> None:
    hide_in_tracebacks()
    hide_in_warnings()
