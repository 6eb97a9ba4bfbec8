"""Watches JAX. Only a computation's first run passes through Python, so later ones cost nothing."""

from __future__ import annotations

import sys

from . import events, hooks
from .wrapping import after, around_gradients


def attach(jax: hooks.Module) -> None:
    events.emit("framework", framework="jax", version=jax.__version__)
    if events.option("device") == "cpu":
        jax.config.update("jax_platforms", "cpu")
    watch = Watch(jax)
    around_gradients("jax", jax, watch.differentiating)
    executor = sys.modules["jax._src.interpreters.pxla"].ExecuteReplicated
    after("jax", executor, ("__call__",), watch.executed)


class Watch:
    def __init__(self, jax: hooks.Module) -> None:
        self.jax = jax
        self.traced = False  # gradients have been, and are what runs next
        self.seen: set[tuple[str, bool]] = set()

    def differentiating(self) -> None:
        self.traced = True

    def executed(self, _: str, args: hooks.Module, __: object) -> None:
        device = "cpu" if args[0].backend.platform == "cpu" else "gpu"
        trained, self.traced = self.traced, False
        if (device, trained) in self.seen:
            return
        self.seen.add((device, trained))
        events.emit("work", framework="jax", device=device, trained=trained)
        # Any earlier, this question would have started the devices.
        for backend in sys.modules["jax._src.xla_bridge"].backends().values():
            if backend.platform not in ("cpu", "interpreter"):
                gpu = backend.devices()[0].device_kind
                events.emit("framework", framework="jax", version=self.jax.__version__, gpu=gpu)
