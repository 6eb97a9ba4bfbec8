"""Puts the parts of --cuda-as-mps and --device cpu in place, once PyTorch has been imported."""

from __future__ import annotations

import os

import torch

from . import (
    cuda_checkpoints,
    cuda_module,
    cuda_redirect,
    cuda_refusals,
    cuda_tensors,
    cuda_training,
    cuda_types,
)
from .torch_work import SHIELD


def redirect(*, cpu_only: bool, cuda_as_mps: bool, has_mps: bool) -> None:
    if torch.version.cuda:
        os.environ["CUDA_VISIBLE_DEVICES"] = ""
    if cpu_only:
        for question in ("_mps_is_available", "_is_mps_available"):
            if hasattr(torch._C, question):
                setattr(torch._C, question, lambda: False)
    if cuda_as_mps:
        cuda_redirect.REDIRECTED.add("cuda")
    if cpu_only and has_mps:
        cuda_redirect.REDIRECTED.add("mps")
    if cuda_redirect.REDIRECTED:
        cuda_tensors.install()
    if cuda_as_mps:
        for part in (cuda_checkpoints, cuda_module, cuda_types, cuda_training, cuda_refusals):
            with SHIELD:
                part.install()
