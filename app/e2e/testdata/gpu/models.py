"""Trains one real model for a few steps on an NVIDIA GPU: models.py MODEL PRECISION [STEPS].

The verifier must raise no alarm, and the printed bits must be the same with and without it.
"""

import hashlib
import os
import sys
import time

os.environ["CUBLAS_WORKSPACE_CONFIG"] = ":4096:8"

import torch
import torch.nn.functional as F
from torch import nn

DEVICE = "cuda"


def classifier(model, size=224, batch=16, channels_last=False):
    layout = torch.channels_last if channels_last else torch.contiguous_format
    model = model.to(memory_format=layout)

    def loss():
        x = torch.randn(batch, 3, size, size).pin_memory().to(DEVICE, non_blocking=True)
        labels = torch.randint(10, (batch,), device=DEVICE)
        return F.cross_entropy(model(x.contiguous(memory_format=layout)), labels)

    return model, loss


def vision(name, **options):
    import torchvision

    return classifier(torchvision.models.get_model(name), **options)


def from_timm(name):
    import timm

    return classifier(timm.create_model(name, drop_path_rate=0.1))


def language(kind, head, **settings):
    import transformers

    config = transformers.AutoConfig.for_model(kind, **settings)
    model = getattr(transformers, head).from_config(config)

    def loss():
        words = torch.randint(5, 5000, (8, 96), device=DEVICE)
        lengths = torch.randint(40, 97, (8, 1), device=DEVICE)
        mask = torch.arange(96, device=DEVICE) < lengths
        labels = words.masked_fill(~mask, -100)
        return model(input_ids=words, attention_mask=mask.long(), labels=labels).loss

    return model, loss


def lora():
    import peft

    model, loss = MODELS["llama"]()
    model.gradient_checkpointing_enable({"use_reentrant": False})
    return peft.get_peft_model(model, peft.LoraConfig(lora_dropout=0.1)), loss


def recurrent(kind):
    core = kind(256, 256, num_layers=2, dropout=0.3, bidirectional=True)
    model = nn.ModuleList([nn.Embedding(9000, 256), core, nn.Linear(512, 30)])

    def loss():
        words = torch.randint(9000, (60, 20), device=DEVICE)
        odds = model[2](core(model[0](words))[0]).log_softmax(-1)
        return F.ctc_loss(odds, words[:10].T % 29 + 1, [60] * 20, [10] * 20)

    return model, loss


def detector():
    import torchvision

    model = torchvision.models.get_model(
        "maskrcnn_resnet50_fpn", weights_backbone=None, min_size=256
    )

    def loss():
        boxes = torch.tensor([[10.0, 20, 100, 120], [50, 60, 200, 220]], device=DEVICE)
        masks = (torch.rand(2, 256, 256, device=DEVICE) > 0.5).byte()
        target = {"boxes": boxes, "labels": torch.tensor([1, 2], device=DEVICE), "masks": masks}
        images = list(torch.rand(2, 3, 256, 256, device=DEVICE))
        found = model(images, [target] * 2)
        return sum(found.values()) if model.training else found[0]["scores"].sum()

    return model, loss


def graph():
    from torch_geometric.nn import GAT

    model = GAT(64, 128, 3, 7, dropout=0.2, heads=4)

    def loss():
        x, edges = torch.randn(2700, 64, device=DEVICE), torch.randint(2700, (2, 10000))
        return F.cross_entropy(model(x, edges.to(DEVICE)), x[:, :7].argmax(1))

    return model, loss


def autoencoder():
    down = nn.Sequential(nn.Conv2d(3, 64, 4, 2, 1), nn.GroupNorm(8, 64), nn.SiLU())
    up = nn.Sequential(nn.ConvTranspose2d(32, 16, 4, 2, 1), nn.InstanceNorm2d(16), nn.LeakyReLU())
    last = nn.utils.spectral_norm(nn.Conv2d(16, 3, 3, padding=1))

    def loss():
        x = torch.rand(32, 3, 64, 64, device=DEVICE)
        mean, spread = down(x).chunk(2, 1)
        code = torch.distributions.Normal(mean, F.softplus(spread) + 0.01)
        made = last(up(code.rsample()))
        return F.binary_cross_entropy_with_logits(made, x) - 0.01 * code.entropy().mean()

    return nn.ModuleList([down, up, last]), loss


LLAMA = dict(hidden_size=1024, intermediate_size=2816, num_hidden_layers=4, num_key_value_heads=8)
MODELS = {
    "resnet50": lambda: vision("resnet50", batch=64),
    "mobilenet": lambda: vision("mobilenet_v3_large", channels_last=True),
    "efficientnet": lambda: vision("efficientnet_b0"),
    "vit": lambda: vision("vit_b_32"),
    "swin": lambda: from_timm("swin_tiny_patch4_window7_224"),
    "convnext": lambda: from_timm("convnext_tiny"),
    "maskrcnn": detector,
    "bert": lambda: language("bert", "AutoModelForMaskedLM"),
    "gpt2": lambda: language("gpt2", "AutoModelForCausalLM"),
    "t5": lambda: language("t5", "AutoModelForSeq2SeqLM", decoder_start_token_id=0),
    "llama": lambda: language("llama", "AutoModelForCausalLM", **LLAMA),
    "lora": lora,
    "lstm": lambda: recurrent(nn.LSTM),
    "gru": lambda: recurrent(nn.GRU),
    "gat": graph,
    "vae": autoencoder,
}
HALVES = {"float16": torch.float16, "bfloat16": torch.bfloat16}


def train(name, precision, steps):
    torch.manual_seed(0)
    torch.use_deterministic_algorithms(name != "maskrcnn", warn_only=True)  # it would compile
    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = precision == "tf32"
    model, loss_of_batch = MODELS[name]()
    model.to(DEVICE).train()
    optimizer = torch.optim.AdamW(model.parameters(), lr=1e-4, fused=len(name) % 2 == 0)
    scaler = torch.amp.GradScaler(enabled=precision == "float16")
    mixed = torch.autocast(DEVICE, HALVES.get(precision, torch.float16), precision in HALVES)
    began = time.monotonic()
    for _ in range(steps):
        with mixed:
            loss = loss_of_batch()
        optimizer.zero_grad()
        scaler.scale(loss).backward()
        scaler.unscale_(optimizer)
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        scaler.step(optimizer)
        scaler.update()
    model.eval()
    with torch.inference_mode(), mixed:
        last = loss_of_batch().item()
    state = [*model.parameters(), torch.rand(4, device=DEVICE), torch.rand(4)]
    bits = hashlib.sha256(b"".join(t.detach().cpu().numpy().tobytes() for t in state)).hexdigest()
    print(
        f"{name} {precision}: loss {last:.4f} bits {bits[:12]} in {time.monotonic() - began:.1f} s"
    )


train(sys.argv[1], sys.argv[2], int(sys.argv[3]) if len(sys.argv) > 3 else 12)
