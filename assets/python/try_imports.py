"""Imports each module named after the first argument, and reports to that file."""

import importlib
import json
import os
import sys


def main(path: str, modules: "list[str]") -> None:
    sys.argv[1:] = []  # some modules parse them on import
    with open(path, "a", encoding="utf-8") as results:
        for module in modules:
            result = {"module": module}
            try:
                importlib.import_module(module)
            except BaseException as error:  # noqa: BLE001 - SystemExit is a failure too
                result["error"] = f"{type(error).__name__}: {error}"
                if isinstance(error, ModuleNotFoundError):
                    result["missing"] = error.name or ""
            print(json.dumps(result), file=results, flush=True)
    os._exit(0)  # a thread that some module started must not keep it waiting


main(sys.argv[1], sys.argv[2:])
