"""Try the documented faults of silent-faults.toml, by the rows of the framework's known_faults.py.

Each row gives an error as reference.py defines it. A row that raises one says nothing of its fault.
"""

from __future__ import annotations

import importlib
import traceback

from harness import Job, finite_or_none

# Wide enough for float16 and TF32. Every one of these faults is off by far more.
TOLERANCE = 0.05


def run(job: Job) -> None:
    for fault in job.faults.split(","):
        job.emit("fault", operation=fault)  # so that a crash is known to be this row's
        try:
            error = importlib.import_module("known_faults").ROWS[fault]()
        except Exception:
            job.emit("fault", operation=fault, text=traceback.format_exc())
        else:
            job.emit("fault", operation=fault, error=finite_or_none(error), tolerance=TOLERANCE)
