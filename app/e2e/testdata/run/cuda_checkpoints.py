"""Loads what a CUDA machine saved, in each way that there is, and compares the numbers."""

from __future__ import annotations

import contextlib
import importlib.util
import io
import itertools
import pickle
import struct
import tempfile
import traceback
from collections.abc import Iterator
from typing import Any
from unittest import mock

import torch

TYPES = (torch.float64, torch.complex128, torch.float32, torch.float16, torch.int64, torch.bool)
PLACES = (None, "cuda", "cuda:1", torch.device(0), {"cuda:0": "cuda:1"}, lambda s, _: s.cuda(0))
FORMATS = ({"_use_new_zipfile_serialization": False}, {})
GPU = torch.ones(1).cuda().device.type


def numbers(dtype: torch.dtype = torch.float64) -> torch.Tensor:
    return (torch.arange(12) * 1.5 - 3).to(dtype)


def on_cuda() -> Any:
    """A file from a CUDA machine differs only in the name of the device."""
    return mock.patch("torch.serialization.location_tag", lambda _: "cuda:0")


@contextlib.contextmanager
def saved(value: Any, **options: Any) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder:
        with on_cuda():
            torch.save(value, folder + "/saved.pt", **options)
        yield folder + "/saved.pt"


def reloaded(value: Any, **options: Any) -> Iterator[Any]:
    for file_format in FORMATS:
        with saved(value, **file_format) as path:
            yield torch.load(path, **options)
            with open(path, "rb") as file:
                yield torch.load(io.BytesIO(file.read()), **options)


def same(got: torch.Tensor, wanted: torch.Tensor, device: str = GPU) -> None:
    assert got.device.type == device, got.device
    assert got.tolist() == wanted.tolist(), got


def types_and_places() -> None:
    for dtype, place, weights_only in itertools.product(TYPES, PLACES, (True, False)):
        for loaded in reloaded(numbers(dtype), map_location=place, weights_only=weights_only):
            same(loaded, numbers(dtype))


def the_cpu_keeps_every_digit() -> None:
    third = torch.ones(2, dtype=torch.float64) / 3
    for place in ("cpu", {"cuda:0": "cpu"}, lambda storage, _: storage):
        for loaded in reloaded(third, map_location=place, weights_only=True):
            same(loaded, third, "cpu")


def views() -> None:
    whole = numbers()
    parts = [whole, whole[3:9:2], whole.view(3, 4).t(), whole[5], whole[:0], whole.expand(2, 12)]
    for loaded in reloaded(parts, weights_only=True):
        loaded[0].add_(1)
        for got, wanted in zip(loaded, parts):
            same(got, wanted + 1)


def odd_tensors() -> None:
    for odd in (torch.empty(0, dtype=torch.float64), (numbers() * 1j).conj()):
        for loaded in reloaded([odd, odd[:]], weights_only=False):
            same(loaded[1].resolve_conj(), odd.resolve_conj())


def whole_models() -> None:
    model = torch.nn.Sequential(torch.nn.Linear(12, 1), torch.nn.Linear(12, 1)).double()
    model[0].weight.data = numbers()[None]
    model[1].weight = model[0].weight
    for loaded in reloaded(model, weights_only=False):
        loaded[0](numbers().cuda()).backward()
        same(loaded[1].weight, numbers()[None])
        same(loaded[1].weight.grad, numbers()[None])


def storages() -> None:
    for storage in (*reloaded(numbers().storage(), weights_only=False), numbers().storage().cuda()):
        assert storage.tolist() == numbers().tolist(), storage.tolist()
        same(torch.empty(0, dtype=torch.float64, device="cuda").set_(storage), numbers())


def pickles() -> None:
    with on_cuda():
        pickled = pickle.dumps(numbers()[2:])
    same(pickle.loads(pickled), numbers()[2:])


def mapped_files() -> None:
    with saved([numbers(torch.float32), numbers()]) as path:
        for loaded in torch.load(path, mmap=True, weights_only=True):
            same(loaded, numbers())


def raw_bytes() -> None:
    raw = bytearray(struct.pack("12d", *numbers().tolist()))
    same(torch.asarray(raw, dtype=torch.float64, device="cuda"), numbers())
    same(torch.frombuffer(raw, dtype=torch.float64).cuda(), numbers())
    same(torch.frombuffer(raw, dtype=torch.uint8).cuda().view(torch.float64), numbers())


def torchscript() -> None:
    file = io.BytesIO()
    model = torch.nn.Linear(12, 1)
    torch.jit.save(torch.jit.script(model), file)
    same(torch.jit.load(io.BytesIO(file.getvalue()), map_location="cuda").weight, model.weight)


def safetensors_files() -> None:
    from safetensors import safe_open
    from safetensors.torch import load_file, save_file

    with tempfile.NamedTemporaryFile() as file:
        save_file({"wide": numbers(), "narrow": numbers(torch.float32)}, file.name)
        for place in ("cuda", "cuda:0", 0):
            for loaded in load_file(file.name, device=place).values():
                same(loaded, numbers())
            with safe_open(file.name, framework="pt", device=place) as opened:
                same(opened.get_tensor("wide"), numbers())
                same(opened.get_slice("wide")[2:5], numbers()[2:5])


if __name__ == "__main__":
    ways = [types_and_places, the_cpu_keeps_every_digit, views, odd_tensors, whole_models]
    ways += [storages, pickles, mapped_files, raw_bytes, torchscript]
    if importlib.util.find_spec("safetensors"):
        ways.append(safetensors_files)
    failed = []
    for way in ways:
        try:
            way()
        except Exception:
            failed.append(way.__name__)
            traceback.print_exc()
    print(f"wrong: {failed}" if failed else f"all load rightly on {GPU}")
    raise SystemExit(bool(failed))
