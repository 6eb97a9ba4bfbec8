"""Answers questions about versions and markers with the `packaging` that pip vendors."""

import json
import sys

from pip._vendor.packaging import __version__
from pip._vendor.packaging.markers import Marker
from pip._vendor.packaging.specifiers import SpecifierSet
from pip._vendor.packaging.version import Version

TOO_OLD = 42


def answer(kind: str, first: str, second: str) -> object:
    if kind == "specifier":
        return SpecifierSet(first).contains(second, prereleases=True)
    if kind == "less":
        return Version(first) < Version(second)
    return Marker(first).evaluate(json.loads(second))


def main() -> None:
    if Version(__version__) < Version("26.2"):
        sys.exit(TOO_OLD)
    for question in json.load(sys.stdin):
        try:
            print(str(answer(*question)).lower())
        except ValueError:
            print("invalid")


if __name__ == "__main__":
    main()
