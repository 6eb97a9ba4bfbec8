"""Stands in for the page that would draw a notebook's widgets."""

from __future__ import annotations

import json
import sys
from typing import Any

from . import hooks
from .notebook_output import as_text

STATE = "application/vnd.jupyter.widget-state+json"


def keep_state(metadata: dict[str, Any]) -> None:
    """Without their state, Jupyter shows the copy's widgets as errors."""
    metadata.pop("widgets", None)
    widgets = sys.modules.get("ipywidgets")
    if widgets is not None:
        state = widgets.Widget.get_manager_state(drop_defaults=True)
        text = json.dumps(state, default=as_text, skipkeys=True)
        metadata["widgets"] = {STATE: json.loads(text, parse_constant=str)}


def show_progress_as_text() -> None:
    """The bars of tqdm.notebook advance in the terminal too."""

    def attach(notebook: hooks.Module) -> None:
        bar = notebook.tqdm_notebook
        draw, close = bar.display, bar.close

        def draw_both(self: Any, *args: Any, **options: Any) -> None:
            draw(self, *args, **options)
            text = notebook.std_tqdm.format_meter(**{**self.format_dict, "ncols": None})
            print("\r" + text, end="", file=sys.__stderr__, flush=True)

        def close_line(self: Any) -> None:
            was_open = not getattr(self, "disable", True)
            close(self)
            if was_open:
                print(file=sys.__stderr__)

        bar.display, bar.close = draw_both, close_line

    hooks.after_import("tqdm.notebook", attach)
