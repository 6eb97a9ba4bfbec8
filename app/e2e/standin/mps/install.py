#!/usr/bin/env python3
"""Builds the stand-in for one environment's PyTorch, and installs it there. See ../README.md."""

from __future__ import annotations

import argparse
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
README = HERE.parent / "README.md"
ASK = """import json, sysconfig, torch
print(json.dumps([sysconfig.get_path("purelib"), torch.__version__.partition("+")[0],
                  torch.version.cuda, torch.compiled_with_cxx11_abi(), torch.__config__.show()]))"""


def build(env: Path, torch: Path, version: str, new_abi: bool, config: str) -> Path:
    source = HERE / "standin.cc"
    code = source.read_bytes() + (HERE / "faults.h").read_bytes()
    digest = hashlib.sha256(code + config.encode()).hexdigest()[:12]
    library = Path(tempfile.gettempdir()) / f"standin-mps-{os.getuid()}-{version}-{digest}.so"
    if library.exists():
        return library
    standard = "c++20" if "C++ Version: 2020" in config else "c++17"
    flags = [f"-std={standard}", "-O1", "-w", "-fPIC", "-shared", "-DNDEBUG"]
    flags.append(f"-D_GLIBCXX_USE_CXX11_ABI={int(new_abi)}")
    # A wheel keeps its headers in the package, and conda in the environment.
    headers = [
        f"-I{root}/include{part}"
        for root in (torch, env)
        for part in ("", "/torch/csrc/api/include")
    ]
    with tempfile.TemporaryDirectory() as scratch:
        made = f"{scratch}/standin.so"
        subprocess.run(
            [
                "g++",
                *flags,
                *headers,
                source,
                f"-L{torch}/lib",
                "-ltorch_cpu",
                "-lc10",
                "-Wl,-rpath,$ORIGIN/../torch/lib:$ORIGIN/../../..",
                "-o",
                made,
            ],
            check=True,
        )
        shutil.move(made, library)
    return library


def main() -> None:
    tables = sorted(f.stem for f in HERE.glob("kernels/*.tsv"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("env", type=Path, help="a Linux environment with a CPU build of PyTorch")
    parser.add_argument(
        "--like", choices=tables, help="have this Mac release's kernels, and not those of ENV's"
    )
    parser.add_argument(
        "--macos", default="15.5", help="the version to give; before 14 there is no bfloat16"
    )
    parser.add_argument(
        "--faults",
        nargs="*",
        default=[],
        choices=re.findall(r"^\| `([a-z-]+)`", README.read_text().partition("## PyTorch")[2], re.M),
    )
    parser.add_argument(
        "--without",
        nargs="*",
        default=[],
        metavar="OP",
        help="leave these kernels out, such as sort.stable",
    )
    args = parser.parse_args()
    if not (args.env / "bin/python").exists():
        sys.exit(f"{args.env} has no bin/python.")
    asked = subprocess.run(
        [args.env / "bin/python", "-I", "-c", ASK],
        capture_output=True,
        text=True,
        env={**os.environ, "STANDIN_MPS": "0"},
    )
    if asked.returncode:
        sys.exit(f"{args.env} cannot import torch.")
    site, version, cuda, new_abi, config = json.loads(asked.stdout)
    if cuda:
        sys.exit(
            f"{args.env} has a CUDA build of PyTorch, which allows no other GPU. Use a CPU build."
        )
    like = args.like or version.partition(".post")[0]
    if like not in tables:
        sys.exit(f"{like} has no table of kernels. Make one with list_kernels.py, or give --like.")
    settings = {
        "missing": [f"aten::{name}" for name in args.without],
        "falls-back": [],
        "faults": args.faults,
        "macos": [int(number) for number in f"{args.macos}.0".split(".")[:2]],
    }
    for row in (HERE / f"kernels/{like}.tsv").read_text().splitlines():
        name, state = row.split("\t")
        settings[state].append(name)
    site = Path(site)
    library = build(args.env, site / "torch", version, new_abi, config)
    folder = site / "standin-mps"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    shutil.copyfile(library, folder / "libstandin.so")
    (folder / "settings.json").write_text(json.dumps(settings))
    shutil.copyfile(HERE / "standin_mps.py", site / "standin_mps.py")
    (site / "standin-mps.pth").write_text("import standin_mps\n")


if __name__ == "__main__":
    main()
