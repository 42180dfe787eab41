"""How fast the paper's experiment runs, and in how much memory. Give it an idle computer."""

import os
import tempfile
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd
from sklearn.linear_model import SGDClassifier

from benchmarks._measure import cpu_seconds, hardware, in_new_process
from irbl_lib import SGDLogistic
from irbl_lib._utils.extras import require
from irbl_lib._utils.typing import Array
from irbl_lib.datasets import catalogue
from irbl_lib.experiments._options import Options, choose_sets
from irbl_lib.experiments._output import write_csv, write_manifest
from irbl_lib.experiments.grid._dataset import Dataset, split
from irbl_lib.experiments.grid._protocol import PAPER_SETS, Grid
from irbl_lib.experiments.grid._runner import run_grid
from irbl_lib.noise import nnar

_SAMPLED_STEPS = 500
_PAPER = SGDLogistic(standardise=False)


def run(out: Path, options: Options) -> None:
    """Time the learners, the whole grid in three ways, compilation, and growing data."""
    require("torch", "torch")
    require("distributed", "dask")
    names = choose_sets(options, PAPER_SETS)
    write_csv(_compilation(), out / "compilation.csv")
    learners = pd.DataFrame(map(_time_learners, names))
    write_csv(learners, out / "learners.csv")
    write_csv(_time_grid(names, learners), out / "grid.csv")
    write_csv(_growth(), out / "growth.csv")
    settings = {"hardware": hardware(), "sampled_pytorch_steps": _SAMPLED_STEPS}
    write_manifest(out, settings, {name: Dataset.load(name).digest for name in names})


def _time_learners(name: str) -> dict[str, Any]:
    """CPU seconds for twenty epochs on a set's training part."""
    part = split(Dataset.load(name), seed=0)
    # Row by row, this step moves as far in an epoch as the paper's does in batches.
    step = 2 * _PAPER.learning_rate / _PAPER.batch_size
    rival = SGDClassifier(
        "log_loss", alpha=_PAPER.weight_decay, learning_rate="constant", eta0=step, tol=None
    ).set_params(max_iter=_PAPER.epochs, random_state=0)
    sample = (
        part.X[: _SAMPLED_STEPS * _PAPER.batch_size],
        part.y[: _SAMPLED_STEPS * _PAPER.batch_size],
    )
    epochs_of_sample = _PAPER.epochs * len(part.y) / len(sample[1])
    return {
        "dataset": name,
        "rows": len(part.y),
        "columns": part.X.shape[1],
        "SGDLogistic": cpu_seconds(
            partial(SGDLogistic(standardise=False, random_state=0).fit, part.X, part.y)
        ),
        "SGDClassifier": cpu_seconds(partial(rival.fit, part.X, part.y)),
        "PyTorch": cpu_seconds(partial(_pytorch_epoch, *sample)) * epochs_of_sample,
    }


def _pytorch_epoch(X: Array, y: Array) -> None:
    """The loop that one writes first."""
    torch = require("torch", "torch")
    layer = torch.nn.Linear(X.shape[1], 2)
    optimiser = torch.optim.SGD(
        layer.parameters(), _PAPER.learning_rate, weight_decay=_PAPER.weight_decay
    )
    rows = torch.utils.data.TensorDataset(torch.tensor(X), torch.tensor(y))
    for inputs, labels in torch.utils.data.DataLoader(rows, _PAPER.batch_size, shuffle=True):
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(layer(inputs), labels).backward()
        optimiser.step()


def _time_grid(names: Sequence[str], learners: pd.DataFrame) -> pd.DataFrame:
    from distributed import LocalCluster

    grid = Grid(names)
    (reference, one_job), peak = in_new_process(_timed, grid)
    rows = [{"how": "one job", **one_job, "peak_mb": peak}]
    runs, two_jobs = _timed(grid, jobs=2)
    rows.append({"how": "two jobs", "wall": two_jobs["wall"], "identical": runs.equals(reference)})
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        runs, dask = _timed(grid, scheduler=cluster.scheduler_address)
    rows.append(
        {"how": "Dask, two workers", "wall": dask["wall"], "identical": runs.equals(reference)}
    )
    # In units of the training part, a cell fits: trusted and untrusted 1, mixed 1, RLL 1,
    # GLC 2 - p, IRBL 4 for its folds and 1 for its final model. The clean model is fitted once.
    # The loop shares nothing between methods, where our runner fits GLC's f_U only once.
    fits = 1 + len(grid.noises) * len(grid.q) * sum(10 - p for p in grid.p)
    rows.append({"how": "PyTorch loop, extrapolated", "cpu": fits * learners["PyTorch"].sum()})
    return pd.DataFrame(rows)


def _timed(grid: Grid, **how: Any) -> tuple[pd.DataFrame, dict[str, float]]:
    """With everything that a user waits for: reading the data, starting workers, the checkpoint."""
    with tempfile.TemporaryDirectory() as folder:
        wall, cpu = time.perf_counter(), time.process_time()
        runs = run_grid(grid, folder, **how)
        return runs, {"wall": time.perf_counter() - wall, "cpu": time.process_time() - cpu}


def _compilation() -> pd.DataFrame:
    with tempfile.TemporaryDirectory() as cache, patch.dict(os.environ, NUMBA_CACHE_DIR=cache):
        seconds = [in_new_process(_first_fit)[0] for _ in range(2)]
    return pd.DataFrame({"cache": ["empty", "filled"], "cpu": seconds})


def _first_fit() -> float:
    return cpu_seconds(partial(SGDLogistic().fit, [[0], [1]], [0, 1]), repeats=1)


def _growth() -> pd.DataFrame:
    rows = []
    for like, times in [("ijcnn1", 1), ("ijcnn1", 5), ("ijcnn1", 10), ("ijcnn1", 20), ("hiva", 1)]:
        n, d = catalogue().loc[like, ["rows", "columns"]]
        cpu, peak = in_new_process(_one_cell, times * n, d)
        rows.append((like, times, times * n, d, cpu, peak))
    return pd.DataFrame(rows, columns=["like", "times", "rows", "columns", "cpu", "peak_mb"])


def _one_cell(rows: int, columns: int) -> float:
    """All seven methods on synthetic data, at the p that copies the most rows."""
    _first_fit()
    X = np.random.default_rng(0).standard_normal((rows, columns), dtype=np.float32)
    data = Dataset("synthetic", X, X[:, 0] + X[:, 1] > 1)
    grid = Grid([data], noises={"nnar": nnar}, p=[0.02], q=[0.5])
    return cpu_seconds(partial(run_grid, grid, progress=False), repeats=1)
