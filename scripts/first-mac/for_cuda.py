"""Fits a line as code for an NVIDIA card would: with .cuda(), float64 and mixed precision."""

import sys

import torch

torch.manual_seed(0)
inputs = torch.randn(256, 4, dtype=torch.float64).pin_memory().cuda(non_blocking=True).float()
targets = inputs.sum(dim=1, keepdim=True)
model = torch.nn.Linear(4, 1).to("cuda:0")
optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
scaler = torch.cuda.amp.GradScaler()
for _ in range(60):
    optimizer.zero_grad()
    with torch.autocast("cuda"):
        loss = torch.nn.functional.mse_loss(model(inputs), targets)
    scaler.scale(loss).backward()
    scaler.step(optimizer)
    scaler.update()
torch.cuda.synchronize()
if not torch.allclose(model.weight.cpu(), torch.ones(1, 4), atol=0.02):
    sys.exit(f"The weights should all be 1: {model.weight}")
