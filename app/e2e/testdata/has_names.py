"""Print those of some names that an unpacked release has, one a line.

usage: has_names.py import|read FOLDER PACKAGE NAME...

A name is module.name or Function(keyword), as in moved-names.toml. `import` asks the code itself.
`read` only parses it, for packages that cannot be imported without gigabytes of others.
"""

from __future__ import annotations

import ast
import importlib
import re
import sys
import warnings
from pathlib import Path
from typing import Any, Iterator

MODE, FOLDER, PACKAGE = sys.argv[1], Path(sys.argv[2]), sys.argv[3]


def imported(dotted: str) -> Any:
    """Gives None if the name is lacking. A package that cannot load at all is an error."""
    top, *words = dotted.split(".")
    if not list(FOLDER.glob(top)) and not list(FOLDER.glob(top + ".py")):
        return None
    found = importlib.import_module(top)
    for word in words:
        top += "." + word
        if hasattr(found, word):
            found = getattr(found, word)
            continue
        try:
            found = importlib.import_module(top)
        except ModuleNotFoundError as error:
            if error.name != top:
                raise
            return None
    return found


def files_of(module: str) -> list[Path]:
    base = module.replace(".", "/")
    paths = [FOLDER / (base + end) for end in (".py", ".pyi", "/__init__.py", "/__init__.pyi")]
    return [path for path in paths if path.exists()]


def module_of(path: Path) -> str:
    return ".".join(path.relative_to(FOLDER).with_suffix("").parts).replace(".__init__", "")


def statements(parent: ast.AST) -> Iterator[ast.AST]:
    """Those of one scope, in any branch."""
    for node in ast.iter_child_nodes(parent):
        yield node
        if isinstance(node, (ast.If, ast.Try, ast.ExceptHandler, ast.With)):
            yield from statements(node)


def bound_by(node: ast.AST) -> list[str]:
    if isinstance(node, (ast.FunctionDef, ast.ClassDef)):
        return [node.name]
    if isinstance(node, (ast.Import, ast.ImportFrom)):
        return [alias.asname or alias.name for alias in node.names]
    if isinstance(node, ast.AnnAssign):
        return [ast.unparse(node.target)]
    if isinstance(node, ast.Assign):
        return [ast.unparse(target) for target in node.targets]
    return []


def source_of(node: ast.ImportFrom, path: Path) -> str:
    package = path.relative_to(FOLDER).parts[: -node.level] if node.level else ()
    return ".".join(filter(None, [*package, node.module]))


def is_written(dotted: str) -> bool:
    if files_of(dotted):
        return True
    module, _, word = dotted.rpartition(".")
    for path in files_of(module):
        for node in statements(ast.parse(path.read_bytes())):
            if word in bound_by(node):
                return True
            imports_all = isinstance(node, ast.ImportFrom) and "*" in bound_by(node)
            if imports_all and is_written(source_of(node, path) + "." + word):
                return True
    return False


def definitions(name: str) -> Iterator[tuple[Path, ast.AST]]:
    pattern = re.compile(rf"^(class|def) {name}\(|^class {name}:".encode(), re.MULTILINE)
    for path in sorted(FOLDER.glob(PACKAGE + "/**/*.py")):
        source = path.read_bytes()
        if name.encode() in source and pattern.search(source):
            yield from ((path, node) for node in ast.parse(source).body if bound_by(node) == [name])


def declares(node: ast.AST, method: str, keyword: str) -> bool:
    """As a parameter, a field of a dataclass, or an old name that a decorator still takes."""
    if isinstance(node, ast.FunctionDef):
        parameters = [argument.arg for argument in node.args.args + node.args.kwonlyargs]
        renamed = any(repr(keyword) in ast.unparse(decorator) for decorator in node.decorator_list)
        return keyword in parameters or renamed
    if not isinstance(node, ast.ClassDef):
        return False
    for member in node.body:
        if bound_by(member) == [method]:
            return declares(member, method, keyword)
    if any(bound_by(member) == [keyword] for member in node.body):
        return True
    bases = [base.id for base in node.bases if isinstance(base, ast.Name)]
    return any(declares(base, method, keyword) for name in bases for _, base in definitions(name))


def accepts(function: Any, keyword: str) -> bool:
    """Python refuses an unknown keyword before it misses the other arguments."""
    try:
        function(**{keyword: None})
    except TypeError as error:
        return "unexpected keyword" not in str(error)
    return True


def has(name: str) -> bool:
    if "(" not in name:
        return is_written(name) if MODE == "read" else imported(name) is not None
    function, keyword = name.rstrip(")").split("(")
    owner, _, method = function.partition(".")
    found = list(definitions(owner))
    if MODE == "read":
        return any(declares(node, method or "__init__", keyword) for _, node in found)
    return any(accepts(imported(module_of(path) + "." + function), keyword) for path, _ in found)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    sys.path.insert(0, str(FOLDER))
    print("\n".join(filter(has, sys.argv[4:])))
