"""Keeps a notebook's pip and uv from breaking this environment's framework.

A notebook calls `protect` as it starts. From then on `pip install` and `uv pip install` pass over
the packages that are held, keep the rest compatible with them, and install what they can.
"""

from __future__ import annotations

import atexit
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from importlib import metadata

# While this is set, a .pth file has each Python of this environment call `watch_for_installers`.
SWITCH = "METALREADY_IN_NOTEBOOK"

TAKE_A_VALUE = shlex.split(
    """-c --constraint -e --editable -i --index-url --extra-index-url -f --find-links --index
    --default-index --no-binary --only-binary --trusted-host --progress-bar --upgrade-strategy
    --timeout --default-timeout --retries --proxy --cache-dir --log --use-feature --use-deprecated
    -C --config-settings --global-option --root-user-action --index-strategy --torch-backend
    --prerelease --exclude-newer --cert --client-cert --src --extra --group --report -P
    --upgrade-package --reinstall-package --resolution --link-mode --exists-action --color
    --python-version --platform --abi --implementation --override --overrides -p
    --python -t --target --prefix --root"""
)
REINSTALL = {"--force-reinstall", "--force", "--reinstall", "--ignore-installed", "-I"}
# These would remove the framework, or hide it behind another copy.
NEVER = {"--exact", "--user", "--system"}
ELSEWHERE = re.compile(r"(-t|--target|--prefix|--root|-p|--python)(=|$)")


def protect() -> None:
    """Makes `!pip` and `!uv` this environment's, and careful."""
    os.environ[SWITCH] = "1"
    path = os.pathsep.join([os.path.join(sys.prefix, "bin"), os.environ.get("PATH", os.defpath)])
    folder, owner = tempfile.mkdtemp(prefix="metalready-notebook-"), os.getpid()
    atexit.register(lambda: os.getpid() == owner and shutil.rmtree(folder, ignore_errors=True))
    # uv is no Python program, and the notebook may yet install it.
    command = shlex.join([sys.executable, os.path.abspath(__file__), path])
    with open(os.open(f"{folder}/uv", os.O_WRONLY | os.O_CREAT, 0o700), "w") as script:
        script.write(f'#!/bin/sh\nexec {command} "$@"\n')
    os.environ["PATH"] = folder + os.pathsep + path


def watch_for_installers() -> None:
    sys.meta_path.insert(0, Installers())


class Installers:
    """Takes over a Python that turns out to be pip or uv, however it was started."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        is_pip_script = re.fullmatch(r"pip[\d.]*", os.path.basename(sys.argv[0]))
        if name in ("pip", "uv") and (is_pip_script or self.is_started_as_module()):
            os._exit(run([sys.executable, "-m", name], sys.argv[1:], is_uv=name == "uv"))

    @staticmethod
    def is_started_as_module() -> bool:
        """Another module that -m starts may import pip too, from a frame of its own."""
        frame = sys._getframe(2)
        while frame.f_back is not None and "importlib" in frame.f_code.co_filename:
            frame = frame.f_back
        return frame.f_globals.get("__name__") == "runpy"


def normalised(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def name_in(requirement: str) -> str:
    if requirement.endswith(".whl") and " @ " not in requirement:
        return normalised(os.path.basename(requirement).split("-")[0])
    match = re.match(r"([\w.-]+)\s*($|[\[<>=!~;@(])", requirement)
    return normalised(match[1]) if match else ""


class Held:
    """The packages that must stay as they are, by the list that MetalReady wrote."""

    def __init__(self) -> None:
        with open(os.path.splitext(__file__)[0] + ".json", encoding="utf-8") as file:
            listed = json.load(file)
        installed = {normalised(d.metadata["Name"] or ""): d for d in metadata.distributions()}
        self.present = {name: installed[name] for name in listed["held"] if name in installed}
        self.namesakes = [name for name in listed["namesakes"] if name not in installed]
        self.limits: list[str] = listed["limits"]

    def constraints(self) -> str:
        """pip heeds the needs only of what it is installing, so theirs are spelt out."""
        lines = self.limits + [f"{name}<0" for name in self.namesakes]
        for name, distribution in self.present.items():
            lines.append(f"{name}==={distribution.version}")  # == would admit a +cu121 build
            needs = [need for need in distribution.requires or [] if "extra" not in need]
            lines += [re.sub(r"\[.*?\]", "", n) for n in needs if name_in(n) not in self.present]
        return "\n".join(lines) + "\n"

    def passes_over(self, requirement: str) -> bool:
        name = name_in(requirement)
        if name in self.present:
            say(
                f"{name} stays at {self.present[name].version}, since the framework rests on it. "
                "Use `metalready add` or `metalready upgrade` to change it."
            )
        elif name in self.namesakes:
            say(f"{name} is passed over, since it would overwrite the framework.")
        return name in self.present or name in self.namesakes


def say(text: str) -> None:
    print("MetalReady:", text, file=sys.stderr, flush=True)


class Command:
    """The words after `install` or `uninstall`. Each package is the words that ask for it."""

    def __init__(self, words: list[str]) -> None:
        self.options: list[str] = []
        self.packages: list[list[str]] = []
        self.lists: list[str] = []
        self.take(words, "")

    def take(self, words: list[str], folder: str) -> None:
        rest = iter(apart(words))
        for word in rest:
            if word in ("-r", "--requirement", "--requirements"):
                self.take_list(os.path.join(folder, next(rest, "")))
            elif word in ("-e", "--editable"):
                self.packages.append([word, next(rest, "")])
            elif word in ("-c", "--constraint"):
                self.options += [word, os.path.join(folder, next(rest, ""))]
            elif word in TAKE_A_VALUE:
                self.options += [word, next(rest, "")]
            elif not word.startswith("-"):
                self.packages.append([word])
            elif word not in NEVER:
                self.options.append(word)

    def take_list(self, path: str) -> None:
        """A list that only the installer can read is left to it, under the constraints."""
        if os.path.realpath(path) in self.lists:
            return
        self.lists.append(os.path.realpath(path))
        try:
            with open(path, encoding="utf-8-sig") as file:
                text = file.read()
        except (OSError, UnicodeError):
            text = None
        if text is None or re.search(r"--hash|\$\{|\\$", text, re.MULTILINE):
            self.packages.append(["-r", path])
            return
        for line in re.sub(r"(^|\s)#.*", "", text, flags=re.MULTILINE).splitlines():
            if line.strip().startswith("-"):
                self.take(line.split(), os.path.dirname(path))
            elif line.strip():
                self.packages.append([line.strip()])


def apart(words: list[str]) -> list[str]:
    """Splits -qUr into three options, and --requirement=FILE into two words."""
    split: list[str] = []
    for word in words:
        if re.fullmatch(r"-[qUIvy]+[rcefi]?", word):
            split += ["-" + letter for letter in word[1:]]
        else:
            split += word.split("=", 1) if word.startswith("--requirement") else [word]
    return split


def run(tool: list[str], words: list[str], is_uv: bool) -> int:
    """Runs pip or uv, and gives its exit status."""
    os.environ.pop(SWITCH, None)
    verbs = [i for i, word in enumerate(words) if word in ("install", "uninstall", "sync")]
    concerns_us = bool(verbs) and ("pip" in words[: verbs[0]] or not is_uv)
    elsewhere = any(map(ELSEWHERE.match, words)) and sys.prefix not in " ".join(words)
    if elsewhere or not concerns_us:
        os.execv(tool[0], tool + words)
    before, verb, after = words[: verbs[0]], words[verbs[0]], words[verbs[0] + 1 :]
    if verb == "sync":  # it would remove whatever its lists do not name
        verb, after = "install", [w if w.startswith("-") else f"--requirement={w}" for w in after]
    start = [*tool, *before, verb]
    if is_uv:
        os.environ["UV_PYTHON"] = sys.executable
    held, command = Held(), Command(after)
    packages = [package for package in command.packages if not held.passes_over(package[-1])]
    if command.packages and not packages:
        return 0
    if verb == "uninstall":
        return subprocess.call(start + command.options + sum(packages, []))
    with tempfile.NamedTemporaryFile("w", suffix=".txt", encoding="utf-8") as constraints:
        constraints.write(held.constraints())
        constraints.flush()
        return install([*start, "-c", constraints.name], command.options, packages)


def install(start: list[str], options: list[str], packages: list[list[str]]) -> int:
    start = start + [option for option in options if option not in REINSTALL]

    def attempt(chosen: list[list[str]]) -> int:
        status = subprocess.call(start + sum(chosen, []))
        # Only a folder, a file or an address can have other code under the same version.
        changed = [words for words in chosen if re.search(r"/|^\.|\.whl$", words[-1])]
        if status == 0 and changed and REINSTALL.intersection(options):
            return subprocess.call([*start, "--force-reinstall", "--no-deps", *sum(changed, [])])
        return status

    status = attempt(packages)
    if status > 0 and len(packages) > 1:
        say("They cannot all be installed, so each is tried alone.")
        failed = [package[-1] for package in packages if attempt([package]) != 0]
        if not failed:
            return 0
        say(f"Not installed: {', '.join(failed)}. The framework is as it was.")
    return status


def run_uv(path: str, words: list[str]) -> int:
    uv = shutil.which("uv", path=path)
    if uv is None:
        say("uv is not installed. Use pip, or run `metalready add uv`.")
        return 127
    return run([uv], words, is_uv=True)


if __name__ == "__main__":
    sys.exit(run_uv(sys.argv[1], sys.argv[2:]))
