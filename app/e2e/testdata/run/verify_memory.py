"""Trains one weight of so many bytes for a step, and prints what that added to the peak memory."""

import resource
import sys

import torch


def peak():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024  # Linux counts in kB


width = int((int(sys.argv[1]) / 4) ** 0.5)
before = peak()
layer = torch.nn.Linear(width, width, device="mps")
layer(torch.ones(2, width, device="mps")).sum().backward()
print("grew by", peak() - before)
