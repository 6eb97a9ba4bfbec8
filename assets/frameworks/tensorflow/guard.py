"""MetalReady's guard against wrong results on the GPU.

tensorflow-metal has two faults that give no error message:

- From 0.8.0, its graph pass fuses Dense + ReLU into a kernel that leaves the ReLU out.
- A random operation that has a seed starts afresh at each call, so dropout keeps one mask.

This module cures both whenever TensorFlow is imported. It is loaded as Python starts, so it
imports nothing that Python has not loaded already.

To turn it off, run `metalready guard off`, or set METALREADY_GUARD=0.
"""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from typing import Any

# The plug-in's pass is off. So are the two passes of TensorFlow's that the plug-in would have
# turned off itself, because they make operations for which it has no right kernel.
NARROW_CURE = {"use_plugin_optimizers": False, "remapping": False, "layout_optimizer": False}
# Every pass is off. A check moves to this if the narrow cure is not enough on its Mac.
FULL_CURE = {"disable_meta_optimizer": True}

# The plug-in's kernels that keep a generator's state. Each takes (shape, dtype, seed, seed2).
STATEFUL_DRAWS = {
    "random_uniform": "RandomUniform",
    "random_standard_normal": "RandomStandardNormal",
    "truncated_normal": "TruncatedNormal",
}


def asked() -> str:
    return os.environ.get("METALREADY_GUARD", "").lower()


def switched(name: str) -> bool:
    return os.path.exists(os.path.join(sys.prefix, ".metalready", name))


def wanted() -> bool:
    return asked() not in ("0", "off", "false", "no") and not switched("guard-off")


class Finder:
    """Finds TensorFlow as usual, and adds a last step to its import."""

    def find_spec(self, name: str, path: "Any" = None, target: "Any" = None) -> "ModuleSpec | None":
        if name != "tensorflow" or not wanted():
            return None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec is not None and spec.loader is not None:
                cure_after_import(spec.loader)
                return spec
        return None


def cure_after_import(loader: "Any") -> None:
    execute = loader.exec_module

    def execute_then_cure(module: "Any") -> None:
        execute(module)
        cure(sys.modules["tensorflow"])

    loader.exec_module = execute_then_cure


def cure(tf: "Any") -> None:
    full = asked() == "full" or switched("guard-full")
    tf.config.optimizer.set_experimental_options(FULL_CURE if full else NARROW_CURE)
    cure_sessions(tf)
    # Every tf.random function, and so every Keras 2 layer, ends in this module.
    generated = sys.modules.get("tensorflow.python.ops.gen_random_ops")
    for function, operation in STATEFUL_DRAWS.items():
        for owner, name in ((generated, function), (tf.raw_ops, operation)):
            if hasattr(owner, name):
                setattr(owner, name, on_cpu_if_seeded(tf, getattr(owner, name)))


def cure_sessions(tf: "Any") -> None:
    """A compat.v1 session that is given a config of its own would drop the cure."""
    session = sys.modules["tensorflow.python.client.session"].BaseSession
    context = sys.modules["tensorflow.python.eager.context"].context
    begin = session.__init__

    def begin_cured(
        self: "Any", target: str = "", graph: "Any" = None, config: "Any" = None
    ) -> None:
        if isinstance(config, tf.compat.v1.ConfigProto):
            own, config = config, tf.compat.v1.ConfigProto()
            config.CopyFrom(own)
            cured = context().config.graph_options.rewrite_options
            config.graph_options.rewrite_options.MergeFrom(cured)
        begin(self, target, graph, config)

    session.__init__ = begin_cured


def on_cpu_if_seeded(tf: "Any", draw: "Any") -> "Any":
    """The CPU's generator advances, and gives the same sequence for the same seed."""
    import functools

    @functools.wraps(draw)
    def placed(
        shape: "Any", dtype: "Any", seed: int = 0, seed2: int = 0, name: "Any" = None
    ) -> "Any":
        arguments = {"shape": shape, "dtype": dtype, "seed": seed, "seed2": seed2, "name": name}
        if not (seed or seed2):
            return draw(**arguments)
        with tf.device("/CPU:0"):
            return draw(**arguments)

    return placed


sys.meta_path.insert(0, Finder())
