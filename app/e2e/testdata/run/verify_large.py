"""Makes calls that are too large to be repeated whole, and fetches views of a result.

A comment "fault: NAME" marks the line at which that operation is to be found wrong.
"""

import torch
import torch.nn.functional as F


def compute(x):
    x = F.layer_norm(x, [1024])  # fault: layer_norm
    x = x.softmax(-1)  # fault: softmax
    size = x.square().mean()  # fault: mean
    table = x[:8, 0, :6].clone()
    columns = table.T[::2].cpu()  # fault: copy_ strided
    row = table[3].cpu()  # fault: copy_ offset
    return size.cpu(), columns, row


torch.manual_seed(0)
x = torch.randn(40, 32, 1024, requires_grad=True)
print("the same as on the CPU:", all(map(torch.equal, compute(x.to("mps")), compute(x))))
