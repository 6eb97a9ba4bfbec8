"""Trains a convolutional net in slow steps: torch_large.py STEPS [BYTES].

With BYTES, its last layers and their gradients take about that much memory.
"""

import sys

import torch
from torch import nn

device = "cuda" if torch.cuda.is_available() else "mps"
width = int((int(sys.argv[2]) / 8 / 8) ** 0.5) if len(sys.argv) > 2 else 512
torch.manual_seed(0)
with torch.device(device):
    layers = []
    for before, after in [(3, 32), (32, 64), (64, 128), (128, 128)]:
        layers += [nn.Conv2d(before, after, 3, padding=1), nn.BatchNorm2d(after), nn.ReLU()]
        layers.append(nn.MaxPool2d(2))
    layers += [nn.Flatten(), nn.Dropout(0.1), nn.Linear(128 * 16, width)]
    for _ in range(8):
        layers += [nn.GELU(), nn.Linear(width, width)]
    model = nn.Sequential(*layers)
optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
for _ in range(int(sys.argv[1])):
    images = torch.randn(64, 3, 64, 64, device=device)
    loss = nn.functional.cross_entropy(model(images), torch.randint(10, (64,), device=device))
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
print(f"loss {loss.item():.6f}")
