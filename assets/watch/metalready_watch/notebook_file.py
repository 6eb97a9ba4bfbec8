"""Reads a notebook, and saves its copy."""

from __future__ import annotations

import hashlib
import json
import os
import re
from typing import Any

from .notebook_copy import Copy


class Unusable(Exception):
    """Says why a notebook cannot be run."""


class Notebook:
    def __init__(self, source: str, copy: str) -> None:
        self.name = os.path.basename(source)
        self.content = read(source)
        if os.path.exists(copy) and os.path.samefile(source, copy):
            raise Unusable(f"{copy} is the notebook itself. Give its copy another name.")
        # Each cell of code with its number, which counts cells of all kinds.
        self.cells: list[tuple[int, dict[str, Any]]] = []
        self.content.setdefault("nbformat_minor", 4)
        for number, cell in enumerate(self.content["cells"], 1):
            cell.setdefault("metadata", {})
            if self.content["nbformat_minor"] not in range(5):
                cell.setdefault("id", f"cell-{number}")
            if cell["cell_type"] == "code":
                cell.update(outputs=[], execution_count=None)
                self.cells.append((number, cell))
        # By this the app knows a copy that nobody has edited, which is not the project's code.
        self.content["metadata"]["metalready"] = {"code_when_run": self.code_digest()}
        self.copy = Copy(os.path.abspath(copy), self.content)
        self.save()

    def code_digest(self) -> str:
        """It is CodeDigest of the app's Go code."""
        code = "".join(code_of(cell) for _, cell in self.cells)
        return hashlib.sha256(re.sub(r"[^!-~]", "", code).encode()).hexdigest()

    def save(self) -> None:
        self.copy.set_rest(self.content)
        try:
            self.copy.save()
        except OSError as error:
            raise Unusable(f"{self.copy.path} cannot be written: {error.strerror}.") from None


def read(path: str) -> dict[str, Any]:
    damaged = f"{path} is not a notebook, or is damaged"
    try:
        with open(path, "rb") as file:
            content: dict[str, Any] = json.load(file)
        if "worksheets" in content:
            raise Unusable(f"{path} has a format from before 2015. Save it again in Jupyter.")
        content["nbformat"] = 4
        metadata = content.setdefault("metadata", {})
        language = metadata.get("language_info", {}).get("name")
        language = language or metadata.get("kernelspec", {}).get("language") or "python"
        if "python" not in language.lower():
            raise Unusable(f"{path} is written in {language}. Only Python can be run.")
        content["cells"] = list(content["cells"])
        for cell in content["cells"]:
            if cell["cell_type"] == "code":
                code_of(cell)
    except OSError as error:
        raise Unusable(f"{path} cannot be read: {error.strerror}.") from None
    except json.JSONDecodeError as error:
        raise Unusable(f"{damaged} at line {error.lineno}.") from None
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        raise Unusable(f"{damaged}.") from None
    return content


def code_of(cell: dict[str, Any]) -> str:
    return "".join(cell["source"])
