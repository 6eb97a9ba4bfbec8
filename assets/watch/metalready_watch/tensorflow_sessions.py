"""Has a TensorFlow 1 session hand over its placed graph, the first time that it fetches a thing."""

from __future__ import annotations

import functools
from typing import Any

from tensorflow.core.protobuf import config_pb2
from tensorflow.python.client import session
from tensorflow.python.util import nest

from . import events, tensorflow_graphs
from .tensorflow_notes import FRAMEWORK, on_use, shield

# A program that adds to its graph at every step must not be slowed at every step.
MOST_WATCHED = 200

_seen: set[tuple[int, ...]] = set()


def attach() -> None:
    run = session.BaseSession.run

    @functools.wraps(run)
    def run_watched(
        self: Any,
        fetches: Any,
        feed_dict: Any = None,
        options: Any = None,
        run_metadata: Any = None,
    ) -> Any:
        if options is not None or run_metadata is not None or not is_new(fetches):
            return run(self, fetches, feed_dict, options, run_metadata)
        placed = config_pb2.RunMetadata()
        asking = config_pb2.RunOptions(output_partition_graphs=True)
        result = run(self, fetches, feed_dict, asking, placed)
        with shield:
            nodes = [node for part in placed.partition_graphs for node in part.node]
            tensorflow_graphs.judge(nodes, asked_for_cpu=False)
        return result

    session.BaseSession.run = run_watched
    on_use(session.BaseSession, "_make_callable_from_options", note_callable)


def is_new(fetches: Any) -> bool:
    with shield:
        key = tuple(map(id, nest.flatten(fetches)))
        if key not in _seen and len(_seen) < MOST_WATCHED:
            _seen.add(key)
            return True
    return False


def note_callable(_: Any) -> None:
    events.emit("blind", framework=FRAMEWORK, reason="Keras runs in a TensorFlow 1 session")
