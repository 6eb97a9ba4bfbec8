"""Verifies PyTorch's own samples of every operator: operators.py DEVICE SHARE SHARES.

It prints each alarm, and each sample that the verifier changes. There should be none. It needs
the package expecttest, and metalready_watch on PYTHONPATH.
"""

import sys
import warnings

import torch
from metalready_watch import events
from metalready_watch.verify import attach, schedule, tensors
from torch.testing._internal.common_methods_invocations import op_db

device, share, shares = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
warnings.simplefilter("ignore")
schedule.GRANT = schedule.MOST_PASSES = schedule.PASSES = 1e9
verifier = attach.start()
verifier.hunt.finds_lost = lambda *_: False
said = []
events.emit = lambda event, **facts: said.append((event, facts))


def outcome(info, sample, is_verified):
    def fresh(tensor):
        return tensors.copy_to(tensor, tensor.device).requires_grad_(tensor.requires_grad)

    verifier.leave()
    first, args, options = tensors.changed((sample.input, sample.args, sample.kwargs), fresh)
    torch.manual_seed(0)
    if is_verified:
        verifier.has_left = False
        verifier.begin_turn()
        verifier.ledger.told.clear()
        verifier.ledger.places.clear()
        verifier.glance()
    try:
        results = tensors.tensors_in(info(first, *args, **options))
        trained = [result for result in results if result.requires_grad]
        leaves = [t for t in tensors.tensors_in([first, args]) if t.requires_grad]
        if trained:
            weights = [torch.randn_like(result) for result in trained]
            results += tensors.tensors_in(
                torch.autograd.grad(trained, leaves, weights, allow_unused=True)
            )
    except Exception as error:
        return f"{type(error).__name__}: {error}"[:150]
    finally:
        verifier.leave()
    return [result.detach().to_dense().cpu() for result in results] + [
        torch.rand(2, device=device).cpu()
    ]


def is_same(one, other):
    if isinstance(one, str) or isinstance(other, str):
        return str(one) == str(other)
    return all(a.shape == b.shape and tensors.same_numbers(a, b).all() for a, b in zip(one, other))


def ever_agree(info, sample):
    """Some kernels add in whatever order their threads finish."""
    plain, verified = ([outcome(info, sample, way) for _ in range(12)] for way in (False, True))
    is_steady = all(is_same(plain[0], other) for other in plain)
    return not is_steady or any(is_same(plain[0], other) for other in verified)


count = 0
for info in op_db[share::shares]:
    if "empty" in info.name or "jiterator" in info.name or info.name.startswith("sparse"):
        continue
    for dtype in (torch.float32, torch.float16, torch.bfloat16, torch.int64):
        if dtype not in info.supported_dtypes("cuda" if device == "cuda" else "cpu"):
            continue
        lines = {}
        try:
            is_trained = info.supports_autograd and dtype.is_floating_point
            for sample in list(info.sample_inputs(device, dtype, requires_grad=is_trained))[:25]:
                plain, verified = outcome(info, sample, False), outcome(info, sample, True)
                count += 1
                if not is_same(plain, verified) and not ever_agree(info, sample):
                    lines.setdefault("changed", verified if isinstance(verified, str) else "")
                for event, facts in said:
                    if event in ("wrong", "blind") or facts.get("reason") == "error":
                        key = f"{event} {facts.get('name')} {facts['reason']}"
                        lines.setdefault(
                            key, f"{facts.get('error', 0):.2g} {sample.summary()[12:190]}"
                        )
                said.clear()
        except Exception:  # the samples cannot be made on this device
            continue
        for key, detail in lines.items():
            print(info.name, info.variant_test_name, str(dtype)[6:], key, detail, flush=True)
print(count, "samples")
