"""Trains a small network from a fixed seed, and writes its last loss to a file."""

import sys
from pathlib import Path

import torch
from torch import nn

device = "mps" if torch.backends.mps.is_available() else "cpu"
torch.manual_seed(0)
model = nn.Sequential(nn.Conv2d(3, 8, 3), nn.GELU(), nn.Flatten(), nn.Linear(8 * 14 * 14, 4))
model.to(device)
images, labels = torch.randn(64, 3, 16, 16).to(device), torch.randint(4, (64,)).to(device)
optimizer = torch.optim.Adam(model.parameters(), lr=3e-4)
losses = []
for _ in range(30):
    optimizer.zero_grad()
    loss = nn.functional.cross_entropy(model(images), labels)
    loss.backward()
    optimizer.step()
    losses.append(loss.item())
if not losses[-1] < 0.8 * losses[0]:
    sys.exit(f"The loss did not fall: {losses}")
Path(sys.argv[1]).write_text(f"{losses[-1]}\n")
