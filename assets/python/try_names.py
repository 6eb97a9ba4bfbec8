"""Resolves the dotted names listed in one file, and reports on each to another."""

import functools
import importlib
import json
import os
import sys
import traceback
import types
import warnings


class Lacking(Exception):
    """A module has no such attribute. Its text is the dotted name."""


@functools.lru_cache(maxsize=None)
def failure_of(module: str) -> "BaseException | None":
    """Tries once: a second import of a half-loaded package gives errors of its own."""
    parent = module.rpartition(".")[0]
    failure = failure_of(parent) if parent else None
    if failure is None:
        try:
            importlib.import_module(module)
        except BaseException as error:  # noqa: BLE001 - SystemExit is a failure too
            return error
    return failure


def attribute(module: types.ModuleType, path: str, name: str) -> object:
    try:
        return getattr(module, name)
    except AttributeError as error:
        if name not in str(error):  # a lazy module failed to load it
            raise
    inner = path + "." + name
    failure = failure_of(inner)
    if isinstance(failure, ModuleNotFoundError) and (inner + ".").startswith(f"{failure.name}."):
        raise Lacking(inner)
    if failure is not None:
        raise failure
    return sys.modules[inner]


def parse(path: str) -> None:
    with open(path, "rb") as source:
        compile(source.read(), os.path.basename(path), "exec", dont_inherit=True)


def resolve(module: str, whole: str) -> None:
    failure = failure_of(module)
    if failure is not None:
        raise failure
    found: object = sys.modules[module]
    path = module
    for name in whole[len(module) :].split(".")[1:]:
        if not isinstance(found, types.ModuleType):
            return  # what a class or an instance has may be set as the program runs
        found = attribute(found, path, name)
        path += "." + name


def describe(error: BaseException) -> "dict[str, object]":
    if isinstance(error, Lacking):
        return {"error": "there is no " + str(error), "lacks": str(error)}
    through: list[str] = []
    for _ in range(20):  # lazy modules wrap the error that they meet
        for frame, _line in traceback.walk_tb(error.__traceback__):
            through.append(frame.f_globals.get("__name__", ""))
        if error.__cause__ is None:
            break
        error = error.__cause__
    missing = error.name if isinstance(error, ModuleNotFoundError) else ""
    text = f"{type(error).__name__}: {error}"
    return {"error": text, "missing": missing or "", "through": through[-200:]}


def main(listing: str, path: str) -> None:
    sys.argv[1:] = []  # some modules parse them on import
    warnings.simplefilter("ignore")
    with open(listing, encoding="utf-8") as names, open(path, "a", encoding="utf-8") as results:
        for module, whole in json.load(names):
            result: dict[str, object] = {}
            try:
                if module:
                    resolve(module, whole)
                else:
                    parse(whole)
            except BaseException as error:  # noqa: BLE001
                result = describe(error)
            print(json.dumps(result), file=results, flush=True)
    os._exit(0)  # a thread that some module started must not keep it waiting


main(sys.argv[1], sys.argv[2])
