"""Loads the stand-in when torch is first imported, and supplies what only a Mac build has."""

import os
import sys
from typing import Any

FOLDER = os.path.join(os.path.dirname(__file__), "standin-mps")


def load() -> None:
    import ctypes
    import json

    with open(os.path.join(FOLDER, "settings.json")) as file:
        settings = json.load(file)
    faults = os.environ.get("STANDIN_MPS_FAULTS", " ".join(settings["faults"]))
    lists = " ".join(settings["missing"]), " ".join(settings["falls-back"]), faults
    library = ctypes.CDLL(os.path.join(FOLDER, "libstandin.so"))
    library.start_standin(*(text.encode() for text in lists), *settings["macos"])


def finish_native(native: Any) -> None:
    native._has_mps = True
    native._mps_get_name = lambda: "Stand-in"
    native._mps_get_core_count = lambda: 1


def finish_storage(storage: Any) -> None:
    def make(kind: type, *args: Any, **options: Any) -> Any:
        torch = sys.modules["torch"]
        if str(options.get("device")).startswith("mps"):
            return torch.empty(*args or [0], dtype=torch.uint8, device="mps").untyped_storage()
        return torch._C.StorageBase.__new__(kind, *args, **options)

    storage.UntypedStorage.__new__ = make


def finish_autograd(autograd: Any) -> None:
    """On a busy machine, the device's own thread can want the GIL as Python ends, and abort it."""
    autograd.set_multithreading_enabled(False)


PARTS = {
    "torch._C": finish_native,
    "torch.storage": finish_storage,
    "torch.autograd": finish_autograd,
}


class Finder:
    """Leaves `torch` itself alone, since others hook its import, and acts on its parts."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        finish = PARTS.get(name)
        if finish is None:
            return None
        from importlib.machinery import PathFinder

        if name == "torch._C":
            load()
        spec = PathFinder.find_spec(name, path)
        execute = spec.loader.exec_module
        spec.loader.exec_module = lambda module: (execute(module), finish(module))
        return spec


if os.environ.get("STANDIN_MPS") != "0":
    sys.meta_path.insert(0, Finder())
