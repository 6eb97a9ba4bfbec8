"""Runs distributed code in one process, where there is nobody to exchange anything with.

Gloo stands for NCCL, but only keeps the books: it cannot take tensors on MPS.
"""

from __future__ import annotations

import functools
import inspect
import os
import re
import sys
from typing import Any

import torch
import torch.distributed as dist

from . import hooks
from .cuda_parallel import run_on_card
from .cuda_redirect import adapt, argument, is_gpu_target, note, offer, replace, set_argument
from .cuda_refusals import always, guard, refuse
from .torch_work import SHIELD

SEVERAL = "Training in several processes", "Start one: --nproc_per_node=1, or a world size of 1."
SHARDING = "FullyShardedDataParallel", "Use the model as it is: one GPU has nothing to share out."
# A process group's methods, by what they come to for one process. Releases differ in the names.
KEEPING = "allreduce allreduce_coalesced barrier broadcast reduce"
COPYING = """_allgather_base _reduce_scatter_base all_gather_single all_gather_single_coalesced
    all_to_all_single allgather allgather_coalesced allgather_into_tensor_coalesced alltoall
    alltoall_base gather reduce_scatter reduce_scatter_single reduce_scatter_single_coalesced
    reduce_scatter_tensor_coalesced scatter"""


class Done:
    """The work that a collective gives back."""

    def __init__(self, tensors: list[Any]) -> None:
        self.tensors = tensors

    def wait(self, timeout: Any = None) -> bool:
        return True

    def result(self) -> list[Any]:
        return self.tensors

    def get_future(self) -> Any:
        future = torch.futures.Future()
        future.set_result(self.tensors)
        return future

    is_completed = is_success = wait


def tensors_in(value: Any) -> list[Any]:
    if isinstance(value, (list, tuple)):
        return [tensor for part in value for tensor in tensors_in(part)]
    return [value] if isinstance(value, torch.Tensor) else []


def alone(name: str) -> Any:
    original, copies = getattr(dist.ProcessGroup, name), name in COPYING.split()

    def collective(group: Any, *args: Any, **options: Any) -> Any:
        if group.size() > 1:
            if any(is_gpu_target(tensor.device) for tensor in tensors_in(args)):
                refuse(*SEVERAL)
            return original(group, *args, **options)
        outputs = tensors_in(args[:1])
        if copies:
            for output, given in zip(outputs, tensors_in(args[1])):
                output.detach().copy_(given.detach().reshape(output.shape))
        return Done(outputs)

    return collective


def names_nccl(backend: Any) -> bool:
    return "nccl" in str(backend).lower()


def processes(given: dict[str, Any]) -> int:
    """Gives the world size that init_process_group would find, or -1."""
    in_address = re.search(r"world_size=(\d+)", given.get("init_method") or "")
    if given.get("world_size", -1) > 0:
        return int(given["world_size"])
    return int(in_address[1] if in_address else os.environ.get("WORLD_SIZE", -1))


def start_alone() -> None:
    start = dist.init_process_group

    @functools.wraps(start)
    def start_here(*args: Any, **options: Any) -> Any:
        given = dict(inspect.signature(start).bind(*args, **options).arguments)
        backend, count = given.get("backend"), processes(given)
        if count > 1 and names_nccl(backend):
            refuse(*SEVERAL)
        if names_nccl(backend) or backend is None:
            note("NCCL (as one process)")
            given["backend"] = "gloo"
            given.pop("pg_options", None)
        given.pop("device_id", None)
        if count == 1:  # no port is opened to the network, and no cluster's address is looked up
            os.environ["GLOO_SOCKET_IFNAME"] = "lo0" if sys.platform == "darwin" else "lo"
            store = given.get("store") or dist.HashStore()
            given.update(init_method=None, store=store, rank=0, world_size=1)
        return start(**given)

    for module in (dist, dist.distributed_c10d):
        replace(module, "init_process_group", start_here)
        adapt(module, "new_group", change_group)


def change_group(args: list[Any], options: dict[str, Any]) -> None:
    if names_nccl(argument(args, options, 2, "backend")):
        set_argument(args, options, 2, "backend", "gloo")


def pass_through_ddp() -> None:
    """The wrapper is set up around a spare layer on the CPU, which the model then replaces."""
    wrapper = torch.nn.parallel.DistributedDataParallel
    begin, forward, restore = wrapper.__init__, wrapper.forward, wrapper.__setstate__

    def spare() -> Any:
        layer = torch.nn.Module()  # a real layer would draw random numbers
        layer.weight = torch.nn.Parameter(torch.zeros(1, device="cpu"))
        return layer

    @functools.wraps(begin)
    def begin_alone(self: Any, module: Any, *args: Any, **options: Any) -> None:
        given = dict(inspect.signature(begin).bind(self, module, *args, **options).arguments)
        cards = given.pop("device_ids", None)
        given.pop("output_device", None)
        if dist.get_world_size(given.get("process_group")) > 1:
            if any(is_gpu_target(weight.device) for weight in module.parameters()):
                refuse(*SEVERAL)
            begin(**given)
            return
        note("DistributedDataParallel")
        begin(**{**given, "module": spare()})
        self.module = module
        self.device = next(module.parameters(), self).device
        if cards:
            self.device_ids, self.output_device = [0], 0

    @functools.wraps(forward)
    def forward_alone(self: Any, *inputs: Any, **options: Any) -> Any:
        if self.process_group.size() > 1:
            return forward(self, *inputs, **options)
        if self.device_ids:
            return run_on_card(self.module, inputs, options)
        return self.module(*inputs, **options)

    def restore_alone(self: Any, state: dict[str, Any]) -> None:
        if dist.get_world_size() > 1:
            restore(self, state)
            return
        restore(self, {**state, "_modules": {"module": spare()}, "device_ids": None})
        self._modules, self.device_ids = state["_modules"], state["device_ids"]

    wrapper.__init__, wrapper.forward = begin_alone, forward_alone
    wrapper.__setstate__ = restore_alone


def normalize_alone() -> None:
    forward = torch.nn.SyncBatchNorm.forward

    def forward_alone(self: Any, input: Any) -> Any:
        if dist.is_initialized() and dist.get_world_size(self.process_group) > 1:
            return forward(self, input)
        return torch.nn.modules.batchnorm._BatchNorm.forward(self, input)

    torch.nn.SyncBatchNorm.forward = forward_alone


def count_one_card(torchrun: Any) -> None:
    def change(args: list[Any], options: dict[str, Any]) -> None:
        if argument(args, options, 0, "nproc_per_node") in ("gpu", "auto"):
            set_argument(args, options, 0, "nproc_per_node", "1")

    with SHIELD:
        adapt(torchrun, "determine_local_world_size", change)


def refuse_sharding(fsdp: Any) -> None:
    with SHIELD:
        guard(fsdp.FullyShardedDataParallel, "__init__", SHARDING, always)


def install() -> None:
    if not dist.is_available():
        return
    start_alone()
    for name in (*KEEPING.split(), *COPYING.split()):
        if hasattr(dist.ProcessGroup, name):
            setattr(dist.ProcessGroup, name, alone(name))
    offer(dist, "is_nccl_available", lambda: True)
    pass_through_ddp()
    normalize_alone()
    hooks.after_import("torch.distributed.run", count_one_card)
    hooks.after_import("torch.distributed.fsdp", refuse_sharding)
