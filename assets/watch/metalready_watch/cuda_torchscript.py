"""Loads TorchScript that was saved on CUDA. Native code reads it, and knows of no redirect."""

from __future__ import annotations

import contextlib
import functools
import re
import zipfile
from collections.abc import Iterator
from typing import Any

import torch

from .cuda_redirect import DEVICE, exchange, kind_of, replace, target

WRITTEN = "torch.jit.load() to CUDA"
# How pickle writes a device's name: its length in four bytes, and then the text.
SAVED_ON_CUDA = re.compile(rb"X[\4-\7]\0\0\0cuda")
CUDA = re.compile(r"cuda(:\d+)?")


@contextlib.contextmanager
def rewinding(file: Any) -> Iterator[None]:
    position = file.tell() if hasattr(file, "seek") else None
    try:
        yield
    finally:
        if position is not None:
            file.seek(position)


def was_on_cuda(file: Any) -> bool:
    try:
        with rewinding(file), zipfile.ZipFile(file) as archive:
            names = [n for n in archive.namelist() if n.endswith(("/data.pkl", "/constants.pkl"))]
            return any(SAVED_ON_CUDA.search(archive.read(name)) for name in names)
    except (OSError, zipfile.BadZipFile):  # PyTorch has its own words for that
        return False


def rename_devices(model: Any) -> None:
    """Tracing writes the device of each new tensor into the code."""
    for module in model.modules():
        for method in module._c._method_names():
            for node in module._c._get_method(method).graph.findAllNodes("prim::Constant"):
                is_text = node.hasAttribute("value") and node.kindOf("value") == "s"
                if is_text and CUDA.fullmatch(node.s("value")):
                    node.s_("value", target())


def install() -> None:
    load = torch.jit.load

    @functools.wraps(load)
    def load_here(f: Any, map_location: Any = None, *args: Any, **options: Any) -> Any:
        if map_location is None and was_on_cuda(f):
            map_location = DEVICE("cuda")
        place = exchange(map_location, WRITTEN)
        if kind_of(map_location) == "cpu":
            return load(f, place, *args, **options)
        try:
            with rewinding(f):
                model = load(f, place, *args, **options)
        except (TypeError, RuntimeError) as error:
            if "float64" not in str(error):
                raise
            model = load(f, "cpu", *args, **options).to(target())
        rename_devices(model)
        return model

    replace(torch.jit, "load", load_here)
