"""Keeps 32 MiB more on the GPU at each step, 1.3 GB in all. Resident size would leave that out."""

import time

import torch

model = torch.nn.Linear(8, 1).to("mps")
kept = []
for _ in range(40):
    model(torch.randn(4, 8, device="mps")).square().mean().backward()
    kept.append(torch.rand(8 * 1024 * 1024, device="mps"))
    torch.mps.synchronize()
    time.sleep(0.1)
time.sleep(3)  # memory is sampled
