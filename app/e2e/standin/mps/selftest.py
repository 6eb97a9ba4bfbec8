"""Run with the Python of an environment that has the stand-in, installed without options."""

from __future__ import annotations

import copy
import io
import os
import subprocess
import sys
import unittest

import torch
from torch import nn

MODE = "import torch; print(torch.ones(3, device='mps').mode().values.device)"


def python(code: str, **variables: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [sys.executable, "-c", code],
        env={**os.environ, **variables},
        capture_output=True,
        text=True,
    )


class StandIn(unittest.TestCase):
    def test_models_agree_with_the_cpu(self) -> None:
        convolution = nn.Sequential(
            nn.Conv2d(2, 3, 3), nn.BatchNorm2d(3), nn.ReLU(True), nn.MaxPool2d(2)
        )
        for model, x in (
            (convolution, torch.randn(4, 2, 8, 8)),
            (
                nn.Sequential(nn.Embedding(9, 8), nn.TransformerEncoderLayer(8, 2, 8, 0.0)),
                torch.randint(9, (5, 3)),
            ),
            (nn.LSTM(4, 4), torch.randn(5, 3, 4)),
        ):
            moved = copy.deepcopy(model).to("mps")
            model(x)[0].sin().sum().backward()
            moved(x.to("mps"))[0].sin().sum().backward()
            for right, weight in zip(model.parameters(), moved.parameters()):
                self.assertEqual(str(weight.grad.device), "mps:0")
                torch.testing.assert_close(weight.grad.cpu(), right.grad, atol=1e-4, rtol=1e-4)

    def test_views_share_memory_and_outputs_grow(self) -> None:
        x, out = torch.zeros(2, 3, device="mps"), torch.empty(0, device="mps")
        x.view(6)[torch.tensor([1])] = 2
        x.T[2].add_(torch.tensor(1.0, dtype=torch.float64))
        self.assertEqual(torch.mul(x, 2, out=out).tolist(), [[0, 4, 2], [0, 0, 2]])

    def test_refusals(self) -> None:
        x = torch.ones(3, device="mps")
        self.assertRaisesRegex(TypeError, "doesn't support float64", x.double)
        self.assertRaisesRegex(TypeError, "doesn't support float64", x.sum, dtype=torch.float64)
        self.assertRaisesRegex(TypeError, "can't convert mps:0", x.numpy)
        self.assertRaisesRegex(RuntimeError, "same device", x.add, torch.ones(3))
        self.assertRaisesRegex(
            RuntimeError, "Expected a 'mps' device type", x.normal_, generator=torch.Generator()
        )

    def test_missing_kernel(self) -> None:
        self.assertIn("NotImplementedError: The operator 'aten::mode'", python(MODE).stderr)
        ran = python(MODE, PYTORCH_ENABLE_MPS_FALLBACK="1")
        self.assertEqual(ran.stdout, "mps:0\n")
        self.assertIn("will fall back to run on the CPU", ran.stderr)

    def test_draws_are_the_devices_own(self) -> None:
        def draw() -> list[float]:
            return torch.dropout(torch.rand(99, device="mps"), 0.5, True).tolist()

        cpu, state = torch.get_rng_state(), torch.mps.get_rng_state()
        first, second = draw(), draw()
        torch.mps.set_rng_state(state)
        self.assertTrue(draw() == first != second and cpu.equal(torch.get_rng_state()))

    def test_checkpoints(self) -> None:
        file = io.BytesIO()
        torch.save(torch.arange(4.0, device="mps")[1:], file)
        for location, device in ((None, "mps"), ("cpu", "cpu"), ("mps", "mps")):
            loaded = torch.load(io.BytesIO(file.getvalue()), location, weights_only=True)
            self.assertEqual((loaded.device.type, loaded.tolist()), (device, [1, 2, 3]))

    def test_memory_is_counted(self) -> None:
        before = torch.mps.current_allocated_memory()
        x = torch.ones(1 << 20, device="mps") + 1
        self.assertEqual(torch.mps.current_allocated_memory() - before, x.nbytes)

    @unittest.skipIf(torch.__version__ < "2.8", "MPS could not scale gradients")
    def test_mixed_precision(self) -> None:
        model, scaler = nn.Linear(4, 4).to("mps"), torch.amp.GradScaler("mps", init_scale=8)
        with torch.autocast("mps"):
            y = model(torch.ones(4, device="mps"))
        self.assertEqual(y.dtype, torch.float16)
        scaler.scale(y.float().sum()).backward()
        scaler.step(torch.optim.SGD(model.parameters()))
        scaler.update()
        self.assertEqual(model.bias.grad.tolist(), [1] * 4)

    def test_faults(self) -> None:
        code = (
            "import torch; x = torch.zeros(2, 2, device='mps'); "
            "print(x.T.normal_().any().item(), x.clone().normal_().equal(x.normal_()))"
        )
        self.assertEqual(python(code).stdout, "True False\n")
        self.assertEqual(
            python(code, STANDIN_MPS_FAULTS="strided-draws repeated-draws").stdout, "False True\n"
        )


if __name__ == "__main__":
    unittest.main()
