"""A row for each of MLX's faults in silent-faults.toml. Keras on MLX runs them too."""

from __future__ import annotations

from collections.abc import Callable

import mlx.core as mx
import numpy as np

import reference


def tall_quantized_product() -> float:
    x = reference.normal(33001, 128).astype(np.float16)
    weight = mx.quantize(mx.array(reference.normal(64, 128).astype(np.float16)))
    right = x.astype(np.float32) @ np.array(mx.dequantize(*weight), np.float32).T
    return reference.error(np.array(mx.quantized_matmul(mx.array(x), *weight)), right)


ROWS: dict[str, Callable[[], float]] = {"tall-quantized-product": tall_quantized_product}
