"""Multiplies matrices on the GPU for twelve seconds."""

import time

import torch

matrix = torch.randn(4096, 4096, device="mps")
end = time.monotonic() + 12
while time.monotonic() < end:
    product = matrix @ matrix
    torch.mps.synchronize()
