#!/usr/bin/env python3
"""Prints a table for kernels/, from a Mac wheel of PyTorch: list_kernels.py WHEEL [OPERATOR...]

It lists the operators that have a CPU kernel and no MPS one. The named ones are marked as those
that always fall back: they are the strings in the wheel's TORCH_LIBRARY_IMPL_init_aten_MPS_N of
MPSFallback.mm. It needs PyYAML.
"""

import sys
import zipfile

import yaml

wheel, *falling_back = sys.argv[1:]
entries = yaml.safe_load(
    zipfile.ZipFile(wheel).read("torchgen/packaged/ATen/native/native_functions.yaml")
)
by_name = {entry["func"].partition("(")[0]: entry for entry in entries}


def keys(entry: dict) -> set[str]:
    own = {key.strip() for listed in entry.get("dispatch") or () for key in listed.split(",")}
    own |= {"CPU"} if "ufunc_inner_loop" in entry else set()
    return own | (
        keys(by_name[entry["structured_delegate"]]) if "structured_delegate" in entry else set()
    )


for name, entry in sorted(by_name.items()):
    if name in falling_back:
        print(f"aten::{name}\tfalls-back")
    elif "CPU" in keys(entry) and "MPS" not in keys(entry):
        print(f"aten::{name}\tmissing")
