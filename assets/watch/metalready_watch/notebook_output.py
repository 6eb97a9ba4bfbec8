"""Gathers what a cell prints and shows, in bounded memory.

It takes no lock, since a worker that is forked while one is held would wait for ever.
"""

from __future__ import annotations

import base64
import collections
import json
import sys
from typing import Any, TextIO

# Of a cell's text, this many characters are kept from its start, and as many from its end.
MOST_TEXT = 100_000
MOST_RICH_BYTES = 20 << 20
MOST_RICH = 500


class Outputs:
    """Those of the cell that is running."""

    def __init__(self) -> None:
        self.stdout = sys.stdout
        self.count = 0
        self.clear()

    def clear(self, wait: bool = False) -> None:
        """With wait, what is there stays until there is something new."""
        self.stale = wait
        if wait:
            return
        # An item is a stream's name and text, or a display's id and output.
        self.items: list[tuple[Any, Any]] = []
        self.tail: collections.deque[tuple[str, str]] = collections.deque()
        self.text = self.tail_text = self.rich = self.rich_bytes = 0
        self.cut = False

    def write(self, stream: str, text: str) -> None:
        if self.stale:
            self.clear()
        room = max(0, MOST_TEXT - self.text)
        start, rest = text[:room], text[room:]
        if start:
            self.text += len(start)
            self.items.append((stream, start))
        if rest:
            self.cut = self.cut or len(rest) > MOST_TEXT
            self.tail.append((stream, rest[-MOST_TEXT:]))
            self.tail_text += min(len(rest), MOST_TEXT)
            while self.tail_text > MOST_TEXT and len(self.tail) > 1:
                self.tail_text -= len(self.tail.popleft()[1])
                self.cut = True

    def show(
        self, kind: str, data: Any, metadata: Any = None, key: Any = None, update: bool = False
    ) -> None:
        """Adds an execute_result or display_data, or updates the display with that key."""
        if not update and "text/plain" in data:
            print(data["text/plain"], file=self.stdout)
        if self.stale:
            self.clear()
        output = {"output_type": kind, "data": data, "metadata": metadata or {}}
        if kind == "execute_result":
            output["execution_count"] = self.count
        text = json.dumps(output, default=as_text, skipkeys=True)
        output = json.loads(text, parse_constant=str)  # JSON has no NaN
        if update:
            self.items = [(k, output if k == ("id", key) else old) for k, old in self.items]
        elif self.rich < MOST_RICH and self.rich_bytes + len(text) <= MOST_RICH_BYTES:
            self.rich, self.rich_bytes = self.rich + 1, self.rich_bytes + len(text)
            self.items.append((("id", key), output))
        else:
            self.cut = True

    def take(self) -> list[dict[str, Any]]:
        """Gives them in a notebook's format, and starts afresh."""
        gap = [("stderr", "\n[Some of this cell's output is left out of the copy.]\n")]
        items = self.items + (gap if self.cut else []) + list(self.tail)
        self.clear()
        outputs: list[dict[str, Any]] = []
        for name, item in items:
            if not isinstance(item, str):
                outputs.append(item)
            elif outputs and outputs[-1].get("name") == name:
                outputs[-1]["text"].append(item)
            else:
                outputs.append({"output_type": "stream", "name": name, "text": [item]})
        for output in outputs:
            if output["output_type"] == "stream":
                output["text"] = "".join(output["text"])
        return outputs


def as_text(value: object) -> str:
    return base64.b64encode(value).decode() if isinstance(value, bytes) else str(value)


class Tee:
    """Stands in for sys.stdout or sys.stderr."""

    def __init__(self, name: str, outputs: Outputs) -> None:
        self._real: TextIO = getattr(sys, name)
        self._name, self._outputs = name, outputs
        self.reconfigure(line_buffering=True)

    def write(self, text: str) -> int:
        written = self._real.write(text)
        self._outputs.write(self._name, text)
        return written

    def writelines(self, lines: Any) -> None:
        for line in lines:
            self.write(line)

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_real"), name)
