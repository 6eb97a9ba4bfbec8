#!/usr/bin/env python3
"""Builds the stand-in for one environment's TensorFlow, and installs it there. See ../README.md."""

import argparse
import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
FLAGS = ["-std=c++17", "-O1", "-w", "-fPIC", "-DNDEBUG"]
FLAGS += ["-DEIGEN_MAX_ALIGN_BYTES=64", "-D_GLIBCXX_USE_CXX11_ABI=1"]
ASK = """import importlib.metadata as m, json, sysconfig
print(json.dumps([sysconfig.get_path("purelib"), m.version("tensorflow-cpu")]))"""


def build(tensorflow: Path, version: str) -> Path:
    sources = sorted(HERE.glob("*.cc"))
    digest = hashlib.sha256(
        b"".join(f.read_bytes() for f in [*sources, HERE / "standin.h"])
    ).hexdigest()[:12]
    library = Path(tempfile.gettempdir()) / f"standin-{os.getuid()}-{version}-{digest}.so"
    if library.exists():
        return library
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(2) as pool:

        def compile_one(source: Path) -> str:
            made = f"{scratch}/{source.stem}.o"
            subprocess.run(
                ["g++", *FLAGS, f"-I{tensorflow}/include", "-c", source, "-o", made], check=True
            )
            return made

        objects = list(pool.map(compile_one, sources))
        subprocess.run(
            [
                "g++",
                "-shared",
                *objects,
                f"-L{tensorflow}",
                "-l:libtensorflow_framework.so.2",
                "-o",
                f"{scratch}/standin.so",
            ],
            check=True,
        )
        shutil.move(f"{scratch}/standin.so", library)
    return library


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("env", type=Path, help="a Linux environment with the tensorflow-cpu wheel")
    parser.add_argument(
        "--plugin", default="1.2.0", choices=[f.stem for f in HERE.glob("kernels/*.tsv")]
    )
    parser.add_argument(
        "--faults",
        nargs="*",
        default=["fused-relu", "seeded-draws"],
        choices=["fused-relu", "seeded-draws"],
    )
    parser.add_argument(
        "--intel", action="store_true", help="do not tell Keras that this is Apple silicon"
    )
    parser.add_argument(
        "--without", nargs="*", default=[], metavar="OP", help="leave these kernels out"
    )
    args = parser.parse_args()
    asked = subprocess.run(
        [args.env / "bin/python", "-I", "-c", ASK], capture_output=True, text=True
    )
    if asked.returncode:
        sys.exit(
            f"{args.env} lacks the tensorflow-cpu wheel. The plain one has CUDA's GPU kernels."
        )
    site, version = json.loads(asked.stdout)
    site = Path(site)
    plugins = site / "tensorflow-plugins"
    plugins.mkdir(exist_ok=True)
    shutil.copyfile(build(site / "tensorflow", version), plugins / "libstandin.so")
    rows = (HERE / f"kernels/{args.plugin}.tsv").read_text().splitlines(keepends=True)
    (plugins / "standin-kernels.tsv").write_text(
        "".join(row for row in rows if row.split("\t")[0] not in args.without)
    )
    (plugins / "standin-faults.txt").write_text(" ".join(args.faults))
    shutil.copyfile(HERE / "standin_site.py", site / "standin_site.py")
    (site / "standin.pth").write_text(
        "import standin_site" + ("\n" if args.intel else "; standin_site.pose_as_apple_silicon()\n")
    )


if __name__ == "__main__":
    main()
