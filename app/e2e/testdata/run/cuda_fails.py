"""Warns and fails inside a call that the redirect wraps. Tests rely on the line numbers."""

import torch

torch.tensor(torch.ones(2), device="cuda")
torch.mps.set_per_process_memory_fraction(0.0001)
torch.zeros(8 << 20, device="cuda")
