"""Trains a small model, with the flaw that the argument names."""

import sys
import time

import torch
from torch.utils.data import DataLoader, Dataset

flaw = sys.argv[1]


class Rows(Dataset):
    def __len__(self):
        return {"slow-data": 320, "respawned": 16, "shapes": 1200}.get(flaw, 640)

    def __getitem__(self, index):
        if flaw in ("slow-data", "overlapped"):
            time.sleep(0.01 if flaw == "slow-data" else 0.003)
        length = 8 + (index // 8 * 37) % 211 if flaw == "shapes" else 32
        return torch.full((length, 16), index / 1000)


class LateGPU:
    """Like a real GPU, it is still at work when the step's last line has run."""

    def __init__(self):
        self.done = 0.0
        torch.mps.synchronize = self.wait

    def wait(self):
        time.sleep(max(0, self.done - time.monotonic()))

    def give(self, seconds):
        self.wait()
        self.done = time.monotonic() + seconds


def main():
    torch.manual_seed(0)
    torch.set_num_threads(1)
    workers = {"num_workers": 1, "multiprocessing_context": "spawn"} if flaw == "respawned" else {}
    loader = DataLoader(Rows(), batch_size=8, **workers)
    layers = torch.nn.Linear(16, 32), torch.nn.Tanh(), torch.nn.Linear(32, 1)
    model = torch.nn.Sequential(*layers).to("mps")
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
    gpu = LateGPU() if flaw == "overlapped" else None
    kept = []
    for _ in range(3 if flaw == "respawned" else 1):
        for rows in loader:
            loss = model(rows.to("mps")).square().mean()
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            if flaw == "kept":
                kept.append(torch.ones(1 << 19, device="mps"))
            if gpu:
                gpu.give(0.06)
    print("loss", loss.item())


if __name__ == "__main__":
    main()
