"""``audit`` with trusted rows: its ranking against cleanlab's, and its first sheet's intervals."""

from collections.abc import Callable, Iterator
from importlib.metadata import version
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from benchmarks._measure import hardware
from irbl_lib import audit, noise
from irbl_lib._audit import _counted as counted
from irbl_lib._audit._folds import FOLDS
from irbl_lib._audit._input import Rows
from irbl_lib._utils.extras import require
from irbl_lib._utils.typing import Array
from irbl_lib.experiments._noises import class_conditional
from irbl_lib.experiments._options import Options, choose_sets
from irbl_lib.experiments._output import write_csv, write_manifest
from irbl_lib.experiments.grid._dataset import Dataset
from irbl_lib.experiments.grid._protocol import SMALL_SETS
from irbl_lib.learners import Logistic

TRUSTED_SHARE = 0.1
QUALITIES = (0.0, 0.3, 0.6, 0.9)
SEEDS = 2
BATCH = 100
ROWS, COLUMNS = 1_000_000, 20


class World(NamedTuple):
    """Equally likely Gaussian classes in six dimensions, with means ``distance`` apart."""

    noise: str
    runs: int = 500
    quality: float = 0.6
    classes: int = 2
    distance: float = 2.0
    rows: int = 2000
    trusted: int = 200


WORLDS = {
    "NCAR": World("ncar"),
    "NNAR": World("nnar"),
    "class-conditional": World("cccn"),
    "NCAR, 20 trusted rows": World("ncar", trusted=20),
    "NNAR, five classes": World("nnar", classes=5, distance=3.0),
    "NCAR, little noise": World("ncar", quality=0.9),
    "NCAR, weak columns": World("ncar", distance=1.0),
    "labelling rule": World("rule"),
    "plausible errors": World("plausible"),
}


def run(out: Path, options: Options) -> None:
    """Write ``ranking.csv`` and ``coverage.csv``. More seeds mean more runs."""
    score_labels = require("cleanlab.rank", "benchmark").get_label_quality_scores
    sets = [Dataset.load(name) for name in choose_sets(options, SMALL_SETS)]
    seeds = options.seeds or SEEDS
    with threadpool_limits(1):
        ranking = [
            row
            for data in tqdm(sets, "ranking", disable=None)
            for row in rank(data, seeds, score_labels)
        ]
        coverage = [
            {"world": name, **cover(world._replace(runs=world.runs * seeds // SEEDS))}
            for name, world in tqdm(WORLDS.items(), "coverage", disable=None)
        ]
    write_csv(pd.DataFrame(ranking), out / "ranking.csv")
    write_csv(pd.DataFrame(coverage), out / "coverage.csv")
    settings = {
        "hardware": hardware(),
        "cleanlab": version("cleanlab"),
        "trusted_share": TRUSTED_SHARE,
        "seeds": seeds,
        "worlds": {name: world._asdict() for name, world in WORLDS.items()},
    }
    write_manifest(out, settings, {data.name: data.digest for data in sets})


def rank(data: Dataset, seeds: int, score_labels: Callable[..., Array]) -> Iterator[dict[str, Any]]:
    """AUROC for telling wrong untrusted labels from right ones.

    cleanlab has the same learner and as many folds, and sees the trusted labels among the rest.
    It also runs with its class adjustment, and on a model of the trusted rows alone.
    """
    X, y = data.X.astype(float), data.y
    clean = Logistic().fit(X, y).predict_proba(X)
    for seed, kind, quality in product(range(seeds), ("ncar", "nnar", "cccn"), QUALITIES):
        rng = np.random.default_rng(seed)
        trusted = noise.trusted_split(y, TRUSTED_SHARE, rng)
        given = np.where(trusted, y, _corrupt(kind, X, y, clean, quality, rng))
        folds = StratifiedKFold(FOLDS, shuffle=True, random_state=seed)
        mixed = cross_val_predict(Logistic(), X, given, cv=folds, method="predict_proba")
        verified = Logistic().fit(X[trusted], y[trusted]).predict_proba(X)
        suspects = audit(X, given, trusted, "linear", seed).suspects
        doubts = {
            "audit": suspects["score"].sort_index(),
            "cleanlab": -score_labels(given, mixed)[~trusted],
            "cleanlab_adjusted": -score_labels(given, mixed, adjust_pred_probs=True)[~trusted],
            "cleanlab_trusted": -score_labels(given, verified)[~trusted],
        }
        scores = {name: roc_auc_score((given != y)[~trusted], d) for name, d in doubts.items()}
        yield {"dataset": data.name, "noise": kind, "q": quality, "seed": seed, **scores}


def cover(world: World) -> dict[str, float]:
    """Over fresh tables: how often the intervals hold the untrusted rows' rates after one sheet.

    They are counts, so no model is fitted.
    """
    found = []
    for rng in map(np.random.default_rng, range(world.runs)):
        _, y, given = _draw(world, world.rows, rng)
        trusted = noise.trusted_split(y, world.trusted / world.rows, rng)
        labels = np.where(trusted, -1, given), np.where(trusted, y, -1)
        rows = Rows(np.arange(world.classes), *labels, np.zeros_like(trusted), trusted)
        sheet = counted.draw_batch(rows, np.zeros(len(y)), BATCH, rng).index
        rows.true[sheet], rows.random[sheet] = y[sheet], True
        counts = counted.confusion(rows)
        _, low, high = counted.shares(counts.sum(axis=1) - counts.diagonal(), counts.sum(axis=1)).T
        truth = np.bincount(y[~trusted], (y != given)[~trusted]) / np.bincount(y[~trusted])
        found.append([truth, (low <= truth) & (truth <= high), high - low])
    rate, covered, width = np.mean(found, axis=0)
    return {
        "runs": world.runs,
        "noise_rate": rate.mean(),
        "coverage": covered.mean(),
        "worst_class": covered.min(),
        "width": width.mean(),
    }


def _draw(world: World, rows: int, rng: np.random.Generator) -> tuple[Array, Array, Array]:
    means = np.eye(world.classes, 6) * world.distance / np.sqrt(2)
    y = rng.integers(world.classes, size=rows)
    X = means[y] + rng.normal(size=(rows, 6))
    return X, y, _corrupt(world.noise, X, y, softmax(X @ means.T, axis=1), world.quality, rng)


def _corrupt(
    kind: str, X: Array, y: Array, proba: Array, quality: float, rng: np.random.Generator
) -> Array:
    seed = int(rng.integers(2**31))
    noises = {
        "ncar": lambda: noise.ncar(y, quality, seed),
        "nnar": lambda: noise.nnar(y, proba, quality, seed),
        "cccn": lambda: class_conditional(y, quality, seed),
        "rule": lambda: (X[:, 1] - X[:, 0] + X[:, -1] > 0).astype(int),  # the last is irrelevant
        # Drawn from P(class | x): no table can tell these labels from right ones.
        "plausible": lambda: (rng.random(len(y)) < proba[:, 1]).astype(int),
    }
    return noises[kind]()
