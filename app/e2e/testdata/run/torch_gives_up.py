"""Gives the warnings of kernels that hand some inputs to the CPU."""

import warnings

import torch

torch.ones(2, device="mps", requires_grad=True).sum().backward()
for words in (
    "MPS: nonzero op is supported natively starting from macOS 14.0. Falling back on CPU.",
    "MPS: 'nearest' mode upsampling is supported natively starting from macOS 13.0. "
    "Falling back on CPU.",
    "linalg.svd: matrix too large to stage in MPS threadgroup memory; falling back to CPU.",
):
    warnings.warn(words, stacklevel=1)
