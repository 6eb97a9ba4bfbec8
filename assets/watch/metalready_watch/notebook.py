"""Runs a notebook into a copy: python -m metalready_watch.notebook IN OUT [ARG...]

The cells run in this very process, so the watch sees them as it sees a script.
"""

from __future__ import annotations

import contextlib
import os
import sys


def main() -> None:
    if len(sys.argv) < 3:
        print("Give a notebook, and a name for its copy.", file=sys.stderr)
        sys.exit(2)
    # Until our own imports are done, a file of the user's must not stand in for one.
    if not getattr(sys.flags, "safe_path", False):
        del sys.path[0]
    from . import notebook_cells, notebook_file

    source, copy, *arguments = sys.argv[1:]
    try:
        notebook = notebook_file.Notebook(source, copy)
    except notebook_file.Unusable as error:
        print(error, file=sys.stderr)
        sys.exit(2)
    with contextlib.suppress(ImportError):  # only MetalReady's own environments have it
        __import__("_metalready_pip").protect()
    runner = notebook_cells.Runner(notebook)
    os.chdir(os.path.dirname(os.path.abspath(source)))
    os.environ["PWD"] = os.getcwd()
    sys.path.insert(0, os.getcwd())
    sys.argv = [notebook.name, *arguments]
    runner.run()


if __name__ == "__main__":
    main()
