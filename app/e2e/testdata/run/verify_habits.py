"""What programs do besides plain training. All that it prints must be the same when verified."""

import hashlib
import io
import threading
import traceback
import warnings

import torch
import torch.nn.functional as F
from torch import nn
from torch.utils.checkpoint import checkpoint


def show(name, *tensors):
    bits = b"".join(t.detach().float().cpu().numpy().tobytes() for t in tensors)
    print(name, hashlib.sha256(bits).hexdigest()[:12])


def fresh():
    """A new optimizer has the verifier look again."""
    layer = nn.TransformerEncoderLayer(16, 2, 32, dropout=0.2, batch_first=True).to("mps")
    return layer, torch.optim.AdamW(layer.parameters()), torch.randn(4, 6, 16, device="mps")


def train(name, forward_of):
    layer, optimizer, x = fresh()
    forward = forward_of(layer)
    for _ in range(6):
        forward(x).square().mean().backward()
        optimizer.step()
        optimizer.zero_grad()
    show(name, *layer.parameters(), torch.rand(3, device="mps"), torch.rand(3))


def counting(graph, inputs):
    print("compiled a graph")
    return graph


def with_mixed_precision(layer):
    def forward(x):
        with torch.autocast("mps", torch.bfloat16):
            return layer(x).float()

    return forward


def with_penalty(layer):
    def forward(x):
        x = x.clone().requires_grad_()
        (slope,) = torch.autograd.grad(layer(x).cumprod(1).sum(), x, create_graph=True)
        return slope

    return forward


class Tagged(torch.Tensor):
    pass


torch.manual_seed(0)
train("plain", lambda layer: layer)
train("checkpoint", lambda layer: lambda x: checkpoint(layer, x, use_reentrant=False))
train("reentrant", lambda m: lambda x: checkpoint(m, x.requires_grad_(), use_reentrant=True))
train("compiled", lambda layer: torch.compile(layer.linear1, backend=counting, fullgraph=True))
train("ahead of time", lambda layer: torch.compile(layer.linear1, backend="aot_eager"))
train("scripted", torch.jit.script)
train("subclass", lambda layer: lambda x: layer(x.as_subclass(Tagged) * Tagged([2.0]).item()))
train("penalty", with_penalty)
train("vmap", lambda layer: torch.vmap(layer.linear1))
if torch.__version__ >= (2, 6):
    train("mixed", with_mixed_precision)
thread = threading.Thread(target=train, args=("thread", lambda layer: layer))
thread.start()
thread.join()

layer, _, x = fresh()
print([node.kind() for node in torch.jit.trace(layer.linear1, x).graph.nodes()])
print([str(node.target) for node in torch.export.export(layer.linear1, (x,)).graph.nodes])
with torch.inference_mode():
    show("inference", layer.eval()(x), torch.multinomial(x[0].softmax(-1), 2))
show("loaded", *torch.utils.data.DataLoader(torch.arange(8.0), 4, num_workers=1))
torch.save(layer, io.BytesIO())

try:
    F.linear(x, x[0].T)
except RuntimeError as error:
    print(error, [frame.name for frame in traceback.extract_tb(error.__traceback__)])
fresh()
with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    x[:1, :1, :1].std()
print([(w.filename == __file__, w.lineno) for w in caught])
