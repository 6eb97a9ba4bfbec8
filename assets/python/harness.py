"""Run one workload and report on it through a file of JSON lines.

The app copies this folder and one framework's folder together and starts this script.
It only measures: probes/workload decides what passes. It must run on Python 3.8.
"""

from __future__ import annotations

import argparse
import faulthandler
import importlib
import json
import math
import traceback
from dataclasses import dataclass, fields


@dataclass
class Job:
    """What the app asked for, and the way to answer."""

    events: str
    device: str  # "GPU" or "CPU"
    data: str = ""  # the CIFAR-100 archive, for the whole sample
    row: str = ""
    workaround: str = ""
    learned_below: str = ""  # the loss under which the quick training has made its point
    wait_for: str = ""  # a file that appears once nothing else is using the device
    faults: str = ""  # the ids of the documented faults to try after the workload, with commas

    def emit(self, event: str, **values: object) -> None:
        """Append an event, so that it survives a crash right after."""
        with open(self.events, "a", encoding="utf-8") as file:
            file.write(json.dumps({"event": event, **values}, allow_nan=False) + "\n")

    def doing(self, step: str) -> None:
        """Name the step that a crash or hang would now belong to."""
        self.emit("doing", text=step)

    def ran_on(self, device: str, evidence: str = "") -> None:
        """Report the device that really did the work."""
        self.emit("device", device=device, text=evidence)


def finite_or_none(value: float) -> float | None:
    """JSON has no NaN."""
    return float(value) if math.isfinite(value) else None


def main() -> int:
    faulthandler.enable()
    parser = argparse.ArgumentParser()
    parser.add_argument("workload")
    for option in fields(Job):
        parser.add_argument("--" + option.name.replace("_", "-"), default="")
    arguments = vars(parser.parse_args())
    workload = arguments.pop("workload")
    job = Job(**arguments)
    try:
        if workload != "parallel":  # there the order of imports is part of the check
            job.doing("importing the framework")
            importlib.import_module("backend").start(job)
            job.emit("imported")
        if workload != "import":
            importlib.import_module(f"check_{workload}").run(job)
    except Exception:
        traceback.print_exc()
        job.emit("error", text=traceback.format_exc())
        return 1
    job.emit("done")
    if job.faults:
        importlib.import_module("try_faults").run(job)
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
