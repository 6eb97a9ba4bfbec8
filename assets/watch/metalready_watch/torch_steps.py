"""Tells of each backward pass, which is the one sign of a step that every training loop gives."""

from __future__ import annotations

from . import events

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

SHIELD = events.shielded("pytorch")

_callbacks: list[Callable[[Any], None]] = []


def before_backward(torch: Any, callback: Callable[[Any], None]) -> None:
    """Calls back with the outputs whose gradients are about to be taken."""
    if not _callbacks:
        wrap_backward(torch)
    _callbacks.insert(0, callback)


def wrap_backward(torch: Any) -> None:
    # Both backward() and grad() begin with this, and it has returned before they do their work.
    make_grads = torch.autograd._make_grads

    def call_back_then_make_grads(outputs: Any, *args: Any, **options: Any) -> Any:
        for callback in _callbacks:
            try:  # `with SHIELD` would take longer than a quick step's callback
                callback(outputs)
            except Exception as error:
                SHIELD.report(error)
        try:
            return make_grads(outputs, *args, **options)
        except BaseException as error:
            hide_own_frame(error)
            raise

    torch.autograd._make_grads = call_back_then_make_grads


def hide_own_frame(error: BaseException) -> None:
    """Keeps a wrapper out of the traceback that it is about to pass on, from Python 3.11."""
    if error.__traceback__ is not None:
        error.__traceback__ = error.__traceback__.tb_next
