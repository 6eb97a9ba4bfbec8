"""Spends nearly all of its steps waiting for data."""

import time

import torch


class SlowSamples(torch.utils.data.Dataset):
    def __len__(self) -> int:
        return 160

    def __getitem__(self, index: int) -> torch.Tensor:
        time.sleep(0.025)
        return torch.randn(8)


device = "mps" if torch.backends.mps.is_available() else "cpu"
model = torch.nn.Linear(8, 1).to(device)
for batch in torch.utils.data.DataLoader(SlowSamples(), batch_size=4):
    model(batch.to(device)).square().mean().backward()
