"""CUDA code that needs a device other than the CPU to go wrong. Each part checks its numbers."""

from __future__ import annotations

import copy
import io
import pickle
import struct
import traceback
import zipfile
from collections.abc import Callable
from typing import Any

import numpy
import torch
from torch import nn
from torch.overrides import TorchFunctionMode
from torch.utils.checkpoint import checkpoint
from torch.utils.data import DataLoader


def counting(dtype: torch.dtype = torch.float32) -> torch.Tensor:
    return torch.arange(1, 5).to(dtype).cuda()


def is_refused(attempt: Callable[[], Any]) -> bool:
    try:
        attempt()
    except RuntimeError as error:
        return "--cuda-as-mps cannot run it" in str(error)
    return False


def passing_doubles_leave_no_doubt() -> None:
    """This comes first, while no float64 has been kept on the GPU."""
    batch = torch.from_numpy(numpy.ones(2)).cuda().float()
    assert (batch * 2).view(torch.int32).tolist() == [0x40000000] * 2


def device_questions() -> None:
    x = counting()
    device, kind = x.device, x.device.type
    assert device.type == "cuda" and kind in ("cuda", "xpu") and (kind != "cuda") is False
    assert kind == "mps" and kind != "cpu" and f"{device} {kind}" == "mps:0 mps"
    assert x.device == torch.device("cuda:0") == x.device == (x + 1).device == device
    assert x.device != torch.device("cpu") and x.cpu().device.type != "cuda"
    assert "cuda" in str(x.device) and str(x.device).startswith("cuda")
    assert kind in {"cuda", "cpu"}
    assert {"mps": 1}[kind] == 1
    assert x.type() == "torch.cuda.FloatTensor" and x.cpu().type(x.type()).is_mps
    assert type(pickle.loads(pickle.dumps(kind))) is str
    assert (x if x.device != device else torch.ones(1, device=x.device)).is_mps


def default_type() -> None:
    torch.set_default_tensor_type(torch.cuda.FloatTensor)
    try:
        made = [torch.Tensor(2, 3), torch.Tensor([1.5]), torch.Tensor(numpy.ones(2))]
        made += [torch.tensor(numpy.ones(2)), torch.zeros(2, dtype=torch.float64)]
        made += [nn.Parameter(torch.Tensor(2)), torch.rand(1, generator=torch.Generator("cuda"))]
        assert all(tensor.is_mps for tensor in made)
        assert torch.FloatTensor(2).is_cpu and torch.from_numpy(numpy.ones(2)).is_cpu
        assert sorted(int(n) for n in DataLoader(range(5), shuffle=True)) == list(range(5))
    finally:
        torch.set_default_tensor_type(torch.FloatTensor)
    assert torch.Tensor(2).is_cpu and torch.ones(2).is_cpu


def length(x: torch.Tensor) -> torch.Tensor:
    return torch.sum(torch.norm(x))


def doubles_by_dtype() -> None:
    x = counting()
    assert x.sum(dtype=torch.double) == torch.sum(input=x, dtype=float) == 10
    assert x.mean(0, dtype=torch.double) == 2.5 and torch.prod(x, dtype=torch.double) == 24
    assert x.cumprod(0, dtype=torch.double).tolist() == [1, 2, 6, 24]
    assert torch.softmax(x, 0, torch.double).equal(x.softmax(0))
    assert x[2:].norm(2, dtype=torch.double) == torch.linalg.norm(x[2:], dtype=torch.double) == 5
    assert torch.jit.script(length)(x[2:]) == 5
    assert torch.tensor([[1, 2], [3, numpy.float64(4)]], device="cuda").sum() == 10
    assert x.cpu().sum(dtype=torch.double).dtype == x.to("cpu", float).dtype == torch.double


def conversions_copy() -> None:
    single, double = counting(), counting(torch.double)
    for made in (single.double(), single.to(float), torch.as_tensor(single, dtype=torch.double)):
        made.zero_()
    for made in (double.float(), double.type(torch.float32)):
        made.zero_()
    assert single.tolist() == double.tolist() == [1, 2, 3, 4]
    assert double.double() is double and single.float() is single


def bytes_of_doubles() -> None:
    double = counting(torch.double)
    assert double[1:].cpu().numpy().tobytes() == struct.pack("3d", 2, 3, 4)
    assert double.view(torch.double).tolist() == [1, 2, 3, 4]
    assert double.float().view(torch.int32)[0] == 0x3F800000
    assert (double * 2).view(-1).cpu().numpy().tolist() == [2, 4, 6, 8]
    bits = torch.tensor([1.5], dtype=torch.double).view(torch.int64).cuda()
    assert bits.view(torch.double) == 1.5
    assert is_refused(lambda: double.view(torch.int64))
    assert is_refused(lambda: double.cpu().view(torch.uint8))
    assert is_refused(lambda: (double * 2).view(torch.uint8))
    assert is_refused(lambda: (double * 2).cpu().numpy().tobytes())
    assert is_refused(lambda: bytes(double.untyped_storage()))
    assert is_refused(lambda: bits.view(torch.double).fill_(2))


class Copies(TorchFunctionMode):
    def __init__(self) -> None:
        self.waited: list[bool] = []

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        options = kwargs or {}
        if func.__name__ in ("to", "copy_", "type"):
            self.waited.append(not options.get("non_blocking") and all(a is not True for a in args))
        return func(*args, **options)


def copies_wait() -> None:
    x, host = counting(), torch.ones(4)
    with Copies() as copies:
        x.to("cpu", non_blocking=True)
        x.to(host, True)
        x.type(torch.FloatTensor, True)
        host.to(x.device, torch.half, True)
        host.cuda(non_blocking=True)
        host.copy_(x, non_blocking=True)
        x.copy_(host, True)
    assert copies.waited == [True] * 7, copies.waited


class Sum(nn.Linear):
    def forward(self, batch: dict[str, Any], extra: torch.Tensor) -> torch.Tensor:
        return super().forward(batch["parts"][0] + extra)


def data_parallel() -> None:
    model, x = Sum(4, 2), torch.rand(6, 4)
    wanted = model({"parts": [x]}, x).detach()
    wrapped = nn.DataParallel(model, device_ids=[0, 1])
    assert wrapped({"parts": [x]}, extra=x).cpu().allclose(wanted)
    parts = nn.parallel.scatter(({"parts": [x]}, x), [0, 1])
    outputs = nn.parallel.parallel_apply(nn.parallel.replicate(model, [0, 1]), parts)
    assert nn.parallel.gather(outputs, 0).cpu().allclose(wanted)
    assert list(copy.deepcopy(wrapped).state_dict()) == ["module.weight", "module.bias"]


def checkpointed_dropout() -> None:
    for reentrant in (True, False):
        x = torch.ones(200, device="cuda", requires_grad=True)
        kept = checkpoint(lambda x: nn.functional.dropout(x) * x, x, use_reentrant=reentrant)
        kept.sum().backward()
        assert x.grad.equal(2 * kept)


def forked_draws() -> None:
    for options in ({}, {"devices": [0]}, {"devices": [counting().device]}):
        with torch.random.fork_rng(**options):
            inside = torch.rand(4, device="cuda")
        assert inside.equal(torch.rand(4, device="cuda"))


def half_inputs_and_scalers() -> None:
    x = torch.ones(1, 1, 4, 4).cuda()
    with torch.autocast(x.device.type):
        assert nn.Conv2d(1, 1, 3).cuda()(x.half()).isfinite().all()
        assert (x.half() @ x).sum() == 64
    assert torch.jit.script(nn.LayerNorm(4).cuda())(x).sum() == 0
    scaler = torch.cuda.amp.GradScaler(init_scale=32)
    assert scaler.state_dict()["scale"] == 32
    scaler.load_state_dict({**scaler.state_dict(), "scale": 4.0})
    assert scaler.state_dict()["scale"] == 4
    assert torch.cuda.amp.GradScaler(enabled=False).state_dict() == {}


class Shifted(nn.Linear):
    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return super().forward(x) + torch.ones(2, device=x.device)


def as_if_from_cuda(traced: Any) -> io.BytesIO:
    file = io.BytesIO()
    saved = io.BytesIO(traced.save_to_buffer())
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(file, "w") as new:
        for name in old.namelist():
            content = old.read(name).replace(b"X\3\0\0\0cpu", b"X\6\0\0\0cuda:0")
            new.writestr(name, content.replace(b'device("cpu")', b'device("cuda:0")'))
    file.seek(0)
    return file


def torchscript() -> None:
    x = torch.rand(3, 2)
    model = Shifted(2, 2)
    for place in (None, "cuda", torch.device("cuda", 0)):
        loaded = torch.jit.load(as_if_from_cuda(torch.jit.trace(model, x)), place)
        assert loaded(x.cuda()).cpu().allclose(model(x))
    wide = nn.Linear(2, 2).double()
    loaded = torch.jit.load(as_if_from_cuda(torch.jit.script(wide)))
    assert loaded(x.double().cuda()).cpu().allclose(wide(x.double()).float(), atol=1e-6)


if __name__ == "__main__":
    idioms = [passing_doubles_leave_no_doubt, device_questions, default_type, doubles_by_dtype]
    idioms += [conversions_copy, bytes_of_doubles, copies_wait, data_parallel]
    idioms += [checkpointed_dropout, forked_draws, half_inputs_and_scalers, torchscript]
    failed = []
    for idiom in idioms:
        try:
            idiom()
        except Exception:
            failed.append(idiom.__name__)
            traceback.print_exc()
    print(f"wrong: {failed}" if failed else "all idioms hold")
    raise SystemExit(bool(failed))
