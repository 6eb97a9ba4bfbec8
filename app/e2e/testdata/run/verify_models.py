"""Ordinary training, of the models named on the command line, on MPS if it is there.

A comment "fault: NAME" marks the line at which that fault of the stand-in is to be found.
"""

import hashlib
import sys

import torch
import torch.nn.functional as F
from torch import nn

device = "mps" if torch.backends.mps.is_available() else "cpu"


class Decoder(nn.Module):
    """Starts from the transpose of an encoder's weights."""

    def __init__(self):
        super().__init__()
        self.encoder = nn.Linear(12, 20)
        self.weight = nn.Parameter(self.encoder.weight.detach().T.clone())

    def forward(self, x):
        return F.linear(self.encoder(x).relu(), self.weight)


class Noisy(nn.Linear):
    def forward(self, x):
        noise = x.new_zeros(12, len(x)).T.normal_()  # fault: strided-draws
        return super().forward(x + noise)


class Dropping(nn.Linear):
    def forward(self, x):
        return super().forward(F.dropout(x, 0.3, self.training))  # fault: repeated-draws


class Wide(nn.Module):
    def __init__(self):
        super().__init__()
        self.wide = nn.Linear(12 * 2800, 16)

    def forward(self, x):
        return self.wide(x.repeat(1, 2800) / 100)  # fault: long-products


class Gram(nn.Linear):
    def forward(self, x):
        maps = super().forward(x).view(2, 16, 12).repeat(1, 1, 2800)
        gram = torch.bmm(maps, maps.mT)  # fault: long-batched-products
        return gram.view(32, 16) / 33600


class Attending(nn.Module):
    def __init__(self):
        super().__init__()
        self.project = nn.Linear(3, 3 * 2 * 64)

    def forward(self, x):
        q, k, v = self.project(x.view(-1, 4, 3)).view(-1, 4, 3, 2, 64).permute(2, 0, 3, 1, 4)
        return F.scaled_dot_product_attention(q, k, v)[:, 0, 0]  # fault: strided-attention


class Recurrent(nn.Module):
    def __init__(self):
        super().__init__()
        self.lstm = nn.LSTM(3, 16, num_layers=2, dropout=0.4, batch_first=True)

    def forward(self, x):
        states, _ = self.lstm(x.view(-1, 4, 3))  # fault: lstm-dropout-in-eval lstm-dropout-gradient
        return states[:, -1]


class Gated(nn.Linear):
    def forward(self, x):
        gate, value = super().forward(x).chunk(2, dim=1)
        return F.silu(gate) * value  # fault: strided-activations


class Masked(nn.Linear):
    def forward(self, x):
        keep = x.new_ones(12)
        keep[3] = 0.0  # fault: spilling-assignment
        return super().forward(x * keep)


class Sliced(nn.Module):
    def __init__(self):
        super().__init__()
        self.kernels = nn.Parameter(torch.randn(12, 1, 2, 3, 4) / 3)

    def forward(self, x):
        return F.conv2d(x.view(-1, 1, 3, 4), self.kernels[:, :, 1])  # fault: sliced-conv-weight


class Summed(nn.Linear):
    def forward(self, x):
        context = self.bias.expand(len(x), 12) @ self.weight  # fault: expanded-operand
        return super().forward(x) + context


class Logarithm(nn.Linear):
    def forward(self, x):
        positive = super().forward(x).clamp(min=0.0)
        return positive.clamp(min=1e-7).add(1e-8).log() / 10  # fault: stale-clamp


class Images(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv, self.norm = nn.Conv2d(3, 12, 1), nn.BatchNorm2d(12)

    def forward(self, x):
        x = self.conv(x.view(-1, 3, 2, 2)).contiguous(memory_format=torch.channels_last)
        x = self.norm(x)  # fault: channels-last-gradient
        return F.max_pool2d(x.relu(), 2)


class Plain(nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(12, 24), nn.GELU(), nn.Linear(24, 12), nn.Tanh())

    def forward(self, x):
        return self.layers(x)  # fault: gelu-gradient linear-gradient late-nan


MODELS = {
    "strided-addc": Decoder,
    "strided-draws": lambda: Noisy(12, 12),
    "repeated-draws": lambda: Dropping(12, 12),
    "long-products": Wide,
    "long-batched-products": lambda: Gram(12, 12),
    "strided-attention": Attending,
    "lstm-dropout-in-eval": Recurrent,
    "lstm-dropout-gradient": Recurrent,
    "strided-activations": lambda: Gated(12, 24),
    "spilling-assignment": lambda: Masked(12, 12),
    "sliced-conv-weight": Sliced,
    "expanded-operand": lambda: Summed(12, 12),
    "stale-clamp": lambda: Logarithm(12, 12),
    "channels-last-gradient": Images,
}
STEPS = {"late-softmax": 300, "late-nan": 60}


def train(name):
    torch.manual_seed(0)
    model = MODELS.get(name, Plain)().to(device)
    optimizer = torch.optim.Adam(model.parameters(), lr=3e-3)
    inputs = torch.randn(64, 12)
    labels = inputs.argmax(1).to(device)
    for step in range(STEPS.get(name, 8)):
        rows = slice(step % 2 * 32, step % 2 * 32 + 32)
        x = inputs[rows].clone().to(device, non_blocking=True)  # fault: freed-source
        loss = F.cross_entropy(model(x).flatten(1), labels[rows])  # fault: late-softmax
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()  # fault: strided-addc
    model.eval()
    with torch.no_grad():
        loss = F.cross_entropy(model(inputs[:32].to(device)).flatten(1), labels[:32])
    state = [*model.state_dict().values(), torch.rand(4, device=device), torch.rand(4)]
    bits = hashlib.sha256(b"".join(t.cpu().numpy().tobytes() for t in state)).hexdigest()
    print(f"{name}: loss {loss.item():.4f} bits {bits[:16]}")


for name in sys.argv[1:]:
    train(name)
