"""Notes how a Python ends, since its output cannot tell a fatal error from one that was printed."""

from __future__ import annotations

import atexit
import faulthandler
import os
import sys

from . import events

# Set for the children of a Python. How those end is their parent's business.
UNDER_PYTHON = "METALREADY_UNDER_PYTHON"


def watch() -> None:
    is_child = os.environ.pop(UNDER_PYTHON, None)
    os.putenv(UNDER_PYTHON, "1")
    if not is_child:
        atexit.register(note_end, os.getpid())
        with events.shielded("Python"):
            note_place_at_signals()


def note_end(process: int) -> None:
    if os.getpid() != process:  # a forked worker
        return
    name = sys.argv[0] if sys.argv else ""
    # Python leaves here the exception that nothing caught, unless that is SystemExit.
    error = getattr(sys, "last_value", None)
    had_prompt = not name or sys.flags.inspect  # at which errors end nothing
    if error is None or had_prompt:
        events.emit("end", process=process, name=name)
        return
    place: dict[str, str | int] = {}
    trace = error.__traceback__
    while trace is not None:
        if events.is_users(trace.tb_frame.f_code.co_filename):
            place = {"file": trace.tb_frame.f_code.co_filename, "line": trace.tb_lineno}
        trace = trace.tb_next
    with events.shielded("Python"):
        kind = type(error).__name__
        events.emit("end", process=process, name=name, type=kind, reason=str(error), **place)


def note_place_at_signals() -> None:
    """These signals end Python without a traceback. They still do, once one is written aside."""
    signal = __import__("_signal")  # built in, so no file of the user's can stand in for it
    file = os.open(os.path.join(events.FOLDER, "stopped.txt"), events.APPEND, 0o600)
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_DFL:  # nohup's choice must reach its children
            faulthandler.register(number, file, all_threads=False, chain=True)
    opened = os.fstat(file)

    def silence() -> None:
        """A pool ends its forked workers with SIGTERM, and that is no stop of the run."""
        try:
            if os.path.samestat(os.fstat(file), opened):  # the program may have closed it
                nowhere = os.open(os.devnull, os.O_WRONLY)
                os.dup2(nowhere, file, inheritable=False)
                os.close(nowhere)
        except OSError:
            pass

    os.register_at_fork(after_in_child=silence)
