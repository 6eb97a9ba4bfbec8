"""MetalReady's guard against wrong results on the GPU.

tensorflow-metal 1.0.1 to 1.2.0 is reported to miscompute Dense + ReLU in fit, predict and
tf.function. Turning off Grappler's meta-optimizer cures it, at about 10% of speed. This
module does that whenever TensorFlow is imported. It is loaded as Python starts, so it
imports nothing that Python has not loaded already.

To turn it off, run `metalready guard off`, or set METALREADY_GUARD=0.
"""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from typing import Any


def wanted() -> bool:
    if os.environ.get("METALREADY_GUARD", "").lower() in ("0", "off", "false", "no"):
        return False
    return not os.path.exists(os.path.join(sys.prefix, ".metalready", "guard-off"))


class Finder:
    """Finds TensorFlow as usual, and adds a last step to its import."""

    def find_spec(self, name: str, path: "Any" = None, target: "Any" = None) -> "ModuleSpec | None":
        if name != "tensorflow" or not wanted():
            return None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec is not None and spec.loader is not None:
                guard(spec.loader)
                return spec
        return None


def guard(loader: "Any") -> None:
    execute = loader.exec_module

    def execute_then_guard(module: "Any") -> None:
        execute(module)
        optimizer = sys.modules["tensorflow"].config.optimizer
        optimizer.set_experimental_options({"disable_meta_optimizer": True})

    loader.exec_module = execute_then_guard


sys.meta_path.insert(0, Finder())
