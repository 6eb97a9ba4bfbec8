"""Runs code for TensorFlow 1 on compat.v1.

Only the user's own files get compat.v1 for `tensorflow`. Keras, and TensorFlow itself, need the
real one.
"""

from __future__ import annotations

import builtins
import sys

from . import events, hooks

V1 = "tensorflow.compat.v1"
# These are the same in both, or are no part of either's public names.
UNCHANGED = ("compat", "python", "core", "tools", "compiler")
NO_CONTRIB = "tf.contrib was removed from TensorFlow 2, and compat.v1 does not have it"

_import = builtins.__import__


def start() -> None:
    builtins.__import__ = import_v1  # type: ignore[assignment]
    hooks.after_import("tensorflow", behave_as_v1)


def behave_as_v1(tf: hooks.Module) -> None:
    tf.compat.v1.disable_v2_behavior()
    session = sys.modules["tensorflow.python.client.session"].BaseSession
    context = sys.modules["tensorflow.python.eager.context"].context
    begin = session.__init__

    def begin_placed(
        self: object, target: str = "", graph: object = None, config: hooks.Module = None
    ) -> None:
        """A config of the program's own would drop --device cpu."""
        merged = tf.compat.v1.ConfigProto()
        merged.CopyFrom(context().config if config is None else config)
        merged.allow_soft_placement = True  # a Mac's GPU has no kernels for the old variables
        if events.option("device") == "cpu":
            merged.device_count["GPU"] = 0
        begin(self, target, graph, merged)

    session.__init__ = begin_placed


class TensorFlow1(type(sys)):  # type: ignore[misc]
    """What the user's code takes for the module tensorflow."""

    def __getattr__(self, name: str) -> object:
        real = sys.modules["tensorflow"]
        if name == "contrib":
            raise AttributeError(NO_CONTRIB)
        if name == "__all__":
            return [public for public in dir(real.compat.v1) if not public.startswith("_")]
        if name in UNCHANGED and f"tensorflow.{name}" in sys.modules:
            return getattr(real, name, sys.modules[f"tensorflow.{name}"])
        if not hasattr(real.compat.v1, name):
            return getattr(real, name)
        return getattr(real.compat.v1, name)

    def __dir__(self) -> list[str]:
        return dir(sys.modules["tensorflow"].compat.v1)


_tensorflow = TensorFlow1("tensorflow")


def import_v1(
    name: str,
    globals: dict[str, object] | None = None,
    locals: object = None,
    fromlist: hooks.Module = (),
    level: int = 0,
) -> object:
    top, _, rest = name.partition(".")
    if top != "tensorflow" or level or not is_users(globals):
        return _import(name, globals, locals, fromlist, level)  # type: ignore[arg-type]
    part = rest.partition(".")[0]
    if part == "contrib" or not rest and "contrib" in (fromlist or ()):
        raise ModuleNotFoundError(NO_CONTRIB, name="tensorflow.contrib")
    _import(top)
    if not rest:
        return _tensorflow
    module = submodule(rest, fromlist) if part not in UNCHANGED else _import(name, {}, {}, fromlist)
    return module if fromlist else _tensorflow


def is_users(importer: dict[str, object] | None) -> bool:
    """A notebook's cells have no file."""
    if not importer:
        return False
    file = importer.get("__file__")
    return events.is_users(str(file)) if file else importer.get("__name__") == "__main__"


def submodule(rest: str, fromlist: hooks.Module) -> object:
    try:
        return _import(f"{V1}.{rest}", {}, {}, fromlist)
    except ModuleNotFoundError as error:
        if not (error.name or "").startswith(V1):
            raise
    return _import(f"tensorflow.{rest}", {}, {}, fromlist)
