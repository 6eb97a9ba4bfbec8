"""Training as it is written for torchrun, which must match the same training done plainly."""

from __future__ import annotations

import copy
import os

import torch
import torch.distributed as dist
from torch import nn
from torch.utils.data import DataLoader, DistributedSampler, TensorDataset

rank = int(os.environ["LOCAL_RANK"])
torch.cuda.set_device(rank)
dist.init_process_group("nccl", device_id=torch.device("cuda", rank))
dist.barrier(device_ids=[rank])

plain = nn.Sequential(nn.Linear(8, 16), nn.BatchNorm1d(16), nn.Linear(16, 1)).cuda(rank)
shared = nn.SyncBatchNorm.convert_sync_batchnorm(copy.deepcopy(plain))
shared = nn.parallel.DistributedDataParallel(shared, [rank], rank, find_unused_parameters=True)
data = TensorDataset(torch.randn(64, 8))
for model in (plain, shared):
    optimizer = torch.optim.SGD(model.parameters(), 0.05)
    for (x,) in DataLoader(data, 16, sampler=DistributedSampler(data)):
        optimizer.zero_grad()
        loss = model(x if model is shared else x.cuda()).square().mean()
        loss.backward()
        optimizer.step()
with shared.no_sync():
    shared(x).sum().backward()
for trained in (shared, copy.deepcopy(shared)):
    assert all(map(torch.equal, plain.parameters(), trained.module.parameters()))

value = torch.tensor([1.0, 2.0], device=rank)
dist.all_reduce(value, dist.ReduceOp.AVG, dist.new_group([0], backend="nccl"), async_op=True).wait()
dist.broadcast(value, 0)
dist.reduce(value, 0)
got = [torch.zeros_like(value) for _ in range(6)]
dist.all_gather([got[0]], value)
dist.all_gather_into_tensor(got[1], value)
dist.reduce_scatter_tensor(got[2], value)
dist.gather(value, [got[3]])
dist.scatter(got[4], [value])
dist.all_to_all_single(got[5], value)
assert all(tensor.tolist() == [1, 2] for tensor in (value, *got)), got
objects = [None]
dist.all_gather_object(objects, {"loss": 0.5})
dist.broadcast_object_list(objects)
assert objects == [{"loss": 0.5}]
dist.destroy_process_group()
print("one process trained alike")
