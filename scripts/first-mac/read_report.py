"""Prints one part of a JSON report, such as run.device or checks.0.status, or else its gist."""

import json
import sys
from pathlib import Path
from typing import Any

# A transcript with these would be too long for a bundle.
BULKY = {"machine", "packages", "measurements", "losses", "env", "plan"}


def part(value: Any, path: str) -> str:
    """Gives "" for a part that is absent."""
    for key in path.split("."):
        try:
            value = value[int(key) if isinstance(value, list) else key]
        except (KeyError, IndexError, TypeError):
            return ""
    return value if isinstance(value, str) else json.dumps(value)


def gist(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: gist(inner) for key, inner in value.items() if key not in BULKY}
    if isinstance(value, list):
        return [gist(inner) for inner in value]
    return value


report = json.loads(Path(sys.argv[1]).read_text())
print(part(report, sys.argv[2]) if len(sys.argv) > 2 else json.dumps(gist(report), indent=1))
