"""Loses its loss in the way and at the step that it is told: verify_nan.py WAY STEP [STEPS].

"nan: WAY" marks the line.
"""

import sys

import torch
from torch import nn

way = sys.argv[1]
torch.manual_seed(0)
model = nn.Sequential(nn.Linear(8, 16), nn.ReLU(), nn.Linear(16, 1)).to("mps")
optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
for step in range(1, int(sys.argv[3]) + 1 if len(sys.argv) > 3 else 121):
    is_due = step == int(sys.argv[2])
    x = torch.randn(32, 8)
    if is_due and way == "data":
        x[3, 2] = float("nan")
    out = model(x.to("mps"))  # nan: data
    floor = -1.0 if is_due and way == "log" else 1.0
    logs = torch.log(out.sigmoid() + floor)  # nan: log
    lift = 0.0 if is_due and way == "gradient" else 1.0
    roots = torch.sqrt(out * 0 + lift)  # nan: gradient
    loss = logs.mean() + roots.mean()
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
