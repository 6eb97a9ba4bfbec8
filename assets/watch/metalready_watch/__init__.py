"""Watches the user's program for `metalready run`. Python notes facts, and Go judges them.

It imports next to nothing itself, because a file of the user's may have a standard module's name.
"""

from __future__ import annotations

import os

from . import ending, events, hooks

# The modules that watch each framework. Their `attach` is called once that has been imported.
WATCHERS = {
    "tensorflow": ["on_tensorflow"],
    "torch": ["on_torch", "torch_pace"],
    "mlx.core": ["on_mlx"],
    "jax": ["on_jax"],
}

_crash_file = None


def start(folder: str) -> None:
    events.FOLDER = folder
    events.emit("start")
    hide_from_program(folder)
    note_failures(folder)
    ending.watch()
    if events.option("guard"):
        put_guard_on()
    if events.option("tf1"):
        __import__(f"{__name__}.tensorflow_1", fromlist=["start"]).start()
    for module, watchers in WATCHERS.items():
        for watcher in watchers:
            hooks.after_import(module, attacher(module, watcher))


def attacher(module: str, watcher: str) -> hooks.Callback:
    def attach(imported: object) -> None:
        with events.shielded(module):
            __import__(f"{__name__}.{watcher}", fromlist=["attach"]).attach(imported)

    return attach


def put_guard_on() -> None:
    """The app writes the guard beside this package, for an environment that has none."""
    guard = __import__("metalready_run_guard")
    if guard.wanted():
        hooks.after_import("tensorflow", lambda _: events.emit("guard"))


def hide_from_program(folder: str) -> None:
    """The program sees the PYTHONPATH that it was given. Its children still get the watch."""

    def with_watch(path: str | None) -> str:
        return os.pathsep.join([folder, path] if path else [folder])

    shims = os.path.join(folder, "bin")
    if "PATH" in os.environ:  # a shell script's way to the watch, which a Python has no need of
        places = os.environ["PATH"].split(os.pathsep)
        os.environ["PATH"] = os.pathsep.join(place for place in places if place != shims)
    entries = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    own = os.pathsep.join(entry for entry in entries if entry != folder)
    if own:
        os.environ["PYTHONPATH"] = own
    else:
        os.environ.pop("PYTHONPATH", None)
    os.putenv("PYTHONPATH", with_watch(own))

    def pass_on(subprocess: hooks.Module) -> None:
        begin = subprocess.Popen.__init__

        def begin_watched(self: object, *args: object, **options: hooks.Module) -> None:
            env = options.get("env")
            if env is not None and b"PYTHONPATH" not in dict(env):
                path = with_watch(env.get("PYTHONPATH"))
                options["env"] = {**env, "PYTHONPATH": path, ending.UNDER_PYTHON: "1"}
            begin(self, *args, **options)

        begin_watched.__wrapped__ = begin  # type: ignore[attr-defined]
        subprocess.Popen.__init__ = begin_watched

    hooks.after_import("subprocess", pass_on)


def note_failures(folder: str) -> None:
    """A native crash prints no traceback, so one is written aside."""
    global _crash_file
    import faulthandler

    if not faulthandler.is_enabled():
        _crash_file = os.open(os.path.join(folder, "crash.txt"), events.APPEND, 0o600)
        faulthandler.enable(_crash_file, all_threads=False)
