"""Asks for NCCL between two processes, which nothing can stand in for."""

import torch.distributed

torch.distributed.init_process_group(
    "nccl", store=torch.distributed.HashStore(), rank=0, world_size=2
)
