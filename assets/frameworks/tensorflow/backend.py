"""Start TensorFlow, and find out where its operations really run."""

from __future__ import annotations

import re
from collections import Counter
from typing import Any

import tensorflow as tf
from tensorflow.python.eager import context

from harness import Job

# The operations that hold nearly all of a model's arithmetic, fused forms included.
HEAVY = re.compile("Conv2D|MatMul|RNN")


def start(job: Job) -> None:
    if job.device == "CPU":
        tf.config.set_visible_devices([], "GPU")
    tf.keras.backend.set_image_data_format("channels_last")  # whatever ~/.keras/keras.json says
    getattr(tf.keras.utils, "set_random_seed", tf.random.set_seed)(1)  # Keras has it from 2.7
    print("TensorFlow", tf.__version__, "sees", tf.config.get_visible_devices())


def kind(device: str) -> str:
    """Cut a name such as /job:localhost/device:GPU:0 to GPU."""
    return str(tf.DeviceSpec.from_string(device).device_type)


class Placement:
    """Collects the graphs that TensorFlow executes, after placement and optimisation.

    A listed GPU proves nothing: TensorFlow moves work to the CPU without a word.
    """

    def __init__(self, heavy: re.Pattern[str] = HEAVY) -> None:
        self.heavy = heavy
        context.enable_run_metadata()

    def report(self, job: Job, variable: Any) -> None:
        metadata = context.export_run_metadata()
        context.disable_run_metadata()
        heavy = Counter(
            (node.op, kind(node.device))
            for function in metadata.function_graphs
            for graph in function.partition_graphs
            for node in graph.node
            if self.heavy.search(node.op) and node.device
        )
        if not heavy:  # XLA and loops hide their operations inside one node
            job.ran_on(kind(tf.convert_to_tensor(variable).device), "the weights are there")
            return
        # One missing kernel is enough to make the CPU the bottleneck.
        on_cpu = sorted({op for op, _ in heavy if heavy[op, "CPU"] > heavy[op, "GPU"]})
        device = "CPU" if on_cpu else "GPU"
        count = sum(number for (_, where), number in heavy.items() if where == device)
        evidence = f"{count} of {sum(heavy.values())} heavy operations ran there"
        job.ran_on(device, f"{evidence}: {', '.join(on_cpu)}" if on_cpu else evidence)
