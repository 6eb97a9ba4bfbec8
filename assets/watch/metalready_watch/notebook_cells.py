"""Runs a notebook's cells in order, until one fails."""

from __future__ import annotations

import ast
import builtins
import contextlib
import linecache
import os
import re
import sys
import traceback
import types
from collections.abc import Callable
from typing import Any

from . import notebook_widgets
from .notebook_file import Notebook, Unusable, code_of
from .notebook_output import Outputs, Tee


class Runner:
    def __init__(self, notebook: Notebook) -> None:
        self.notebook, self.outputs = notebook, Outputs()
        sys.stdout, sys.stderr = Tee("stdout", self.outputs), Tee("stderr", self.outputs)
        self.execute: Callable[[str, str], None]
        try:
            from .notebook_ipython import start
        except ImportError:
            self.execute = Plain(self.outputs).execute
        else:
            self.execute = start(self.outputs)
        notebook_widgets.show_progress_as_text()

    def run(self) -> None:
        """An error is raised again, so that Python ends as it would for a script."""
        try:
            for number, cell in self.notebook.cells:
                if code_of(cell).strip():
                    self.run_cell(number, cell)
                    if self.notebook.copy.can_afford_save():
                        self.save()
                    else:
                        self.notebook.copy.save_later()
        finally:
            self.save()

    def run_cell(self, number: int, cell: dict[str, Any]) -> None:
        cell["execution_count"] = self.outputs.count = self.outputs.count + 1
        errors = []
        try:
            self.execute(code_of(cell), f"{self.notebook.name}, cell {number}")
        except BaseException as error:
            if not isinstance(error, SystemExit):
                errors.append(self.describe(error))
            raise
        finally:
            outputs = self.outputs.take() + errors
            self.notebook.copy.set_cell(number - 1, {**cell, "outputs": outputs})

    def save(self) -> None:
        with contextlib.suppress(Exception):  # a widget of any package's may refuse
            notebook_widgets.keep_state(self.notebook.content["metadata"])
        try:
            self.notebook.save()
        except Unusable as error:  # hours of training are worth more than the copy
            print(error, file=sys.stderr)

    def describe(self, error: BaseException) -> dict[str, Any]:
        """Gives an error's output, and has Python print it from the notebook's first frame on."""
        trace = error.__traceback__
        while trace and not trace.tb_frame.f_code.co_filename.startswith(self.notebook.name):
            trace = trace.tb_next
        text = "".join(traceback.format_exception(type(error), error, trace))
        sys.excepthook = lambda *_: sys.stderr.write(text)
        return {
            "output_type": "error",
            "ename": type(error).__name__,
            "evalue": str(error),
            "traceback": text.splitlines(),
        }


class Plain:
    """Runs cells where there is no IPython."""

    def __init__(self, outputs: Outputs) -> None:
        self.outputs = outputs
        self.main = sys.modules["__main__"] = types.ModuleType("__main__")
        vars(self.main).update(__builtins__=builtins, display=print)
        os.environ.setdefault("MPLBACKEND", "agg")  # a window would wait to be closed

    def execute(self, code: str, name: str) -> None:
        linecache.cache[name] = (len(code), None, code.splitlines(True), name)
        try:
            tree = ast.parse(code, name)
        except SyntaxError as error:
            if re.match(r"\s*(\w+\s*=\s*)?[%!]", error.text or ""):
                error.msg = "this line needs IPython, which the environment lacks. Install ipython"
            raise
        last = tree.body[-1] if tree.body and not code.rstrip().endswith(";") else None
        if isinstance(last, ast.Expr):
            tree.body.pop()
        exec(compile(tree, name, "exec", dont_inherit=True), vars(self.main))
        if isinstance(last, ast.Expr):
            value = eval(compile(ast.Expression(last.value), name, "eval"), vars(self.main))
            if value is not None:
                self.outputs.show("execute_result", {"text/plain": repr(value)})
