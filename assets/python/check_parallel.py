"""Parallel work of each package that uses OpenMP, in one process and in the order given.

Two OpenMP libraries get along at import. They crash or hang once both have threads, so every
package works twice, with the others in between.
"""

from __future__ import annotations

import importlib
from typing import Any, Callable

import numpy as np

from harness import Job

THREADS = 4
ROWS, COLUMNS = 4000, 32
ROUNDS = 2


def accuracy(scores: Any, labels: Any) -> float:
    return float(np.mean((scores > 0.5) == labels))


def with_torch(torch: Any, points: Any, labels: Any) -> float:
    torch.set_num_threads(THREADS)
    # It keeps small tensors on one thread. Lists spare it NumPy, which has its own check.
    many = torch.tensor(points.tolist()).repeat(8, 1)
    scores = torch.sigmoid(many)[-ROWS:, 0]
    return accuracy(np.array(scores.tolist()), labels)


def with_sklearn(ensemble: Any, points: Any, labels: Any) -> float:
    if not hasattr(ensemble, "HistGradientBoostingClassifier"):  # before 1.0
        importlib.import_module("sklearn.experimental.enable_hist_gradient_boosting")
    model = ensemble.HistGradientBoostingClassifier(max_iter=10, early_stopping=False)
    return accuracy(model.fit(points, labels).predict(points), labels)


def with_lightgbm(lightgbm: Any, points: Any, labels: Any) -> float:
    settings = {"objective": "binary", "num_threads": THREADS, "verbose": -1}
    model = lightgbm.train(settings, lightgbm.Dataset(points, labels), num_boost_round=10)
    return accuracy(model.predict(points), labels)


def with_xgboost(xgboost: Any, points: Any, labels: Any) -> float:
    data = xgboost.DMatrix(points, label=labels, nthread=THREADS)
    model = xgboost.train({"objective": "binary:logistic", "nthread": THREADS}, data, 10)
    return accuracy(model.predict(data), labels)


def with_faiss(faiss: Any, points: Any, labels: Any) -> float:
    faiss.omp_set_num_threads(THREADS)
    index = faiss.IndexFlatL2(COLUMNS)
    index.add(points)
    _, nearest = index.search(points, 1)
    return accuracy(labels[nearest[:, 0]], labels)


# For each package: its module, and work that gives the share of labels that it got right.
WORK: dict[str, tuple[str, Callable[[Any, Any, Any], float]]] = {
    "torch": ("torch", with_torch),
    "scikit-learn": ("sklearn.ensemble", with_sklearn),
    "lightgbm": ("lightgbm", with_lightgbm),
    "xgboost": ("xgboost", with_xgboost),
    "faiss-cpu": ("faiss", with_faiss),
}


def run(job: Job) -> None:
    packages = job.row.split(",")
    modules = {}
    for package in packages:
        job.doing(f"importing {package}")
        modules[package] = importlib.import_module(WORK[package][0])
    points = np.random.default_rng(0).standard_normal((ROWS, COLUMNS)).astype("float32")
    labels = (points[:, 0] > 0).astype("int32")
    for package in packages * ROUNDS:
        job.doing(f"running {package} on several threads")
        right = WORK[package][1](modules[package], points, labels)
        job.emit("measure", operation=package, error=1 - right, tolerance=0.05)
