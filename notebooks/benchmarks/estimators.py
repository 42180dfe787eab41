"""Every estimator's probabilities; a rare class; and columns in other units."""

import time
import warnings
from collections.abc import Iterator
from functools import partial
from importlib.metadata import version
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.metrics import balanced_accuracy_score, log_loss

import irbl_lib as lib
from irbl_lib import noise
from irbl_lib._utils.extras import require
from irbl_lib._utils.keywords import accepts
from irbl_lib._utils.typing import Array
from irbl_lib.experiments._options import Options, choose_sets
from irbl_lib.experiments._output import write_csv, write_manifest
from irbl_lib.experiments.grid._dataset import Dataset
from irbl_lib.experiments.grid._pieces import run_pieces
from irbl_lib.learners import Logistic
from irbl_lib.stats import calibration_error

SETS = (
    *("adult", "banknote", "eeg", "german", "ijcnn1"),
    *("musk", "phishing", "spam", "svmguide1", "svmguide3"),
)
LEARNERS = {
    "logistic": Logistic(tol=1e-4),
    "forest": RandomForestClassifier(50, random_state=0),
    "boosting": HistGradientBoostingClassifier(random_state=0),
}
MOST_ROWS = 20_000  # to train on, and as many to test on
TRUSTED = 300
RATES = 0.1, 0.52  # of wrong labels, in the commoner class and in the rarer
RARE_SHARES = 0.02, 0.1
RARE_TRUSTED = 30  # of each class
RARE_RATES = 0.1, 0.3
RARE_MOST_ROWS = 8000
_UNITS_MOST_ROWS = 3000
_TEST_SHARE = 0.3


class Table(NamedTuple):
    """Raw columns, in random order. Class 1 is the rarer."""

    X: Array
    y: Array
    X_test: Array
    y_test: Array


def run(out: Path, options: Options) -> None:
    """Write ``probabilities.csv``, ``rare.csv`` and ``units.csv``."""
    require("cleanlab", "cleanlab")
    names, seeds = choose_sets(options, SETS), range(options.seeds or 1)
    data = {name: Dataset.load(name).digest for name in names}
    rare = [cell for cell in product(names, RARE_SHARES) if _has_enough_rare_rows(*cell)]
    parts = {
        "units": [partial(units, *cell) for cell in product(names, seeds)],
        "probabilities": [
            partial(probabilities, *cell) for cell in product(names, [*LEARNERS, "own"], seeds)
        ],
        "rare": [partial(rare_class, *a, *b) for a in rare for b in product(LEARNERS, seeds)],
    }
    for part, pieces in parts.items():
        if pieces:
            write_csv(run_pieces(pieces, out, options, data), out / f"{part}.csv")
    write_manifest(out, {"seeds": len(seeds), "cleanlab": version("cleanlab")}, data)


def probabilities(name: str, learner: str, seed: int) -> pd.DataFrame:
    """Each estimator around one learner; or, under "own", those that are their own learner."""
    table = _table(name, seed, MOST_ROWS)
    trusted = np.arange(len(table.y)) < TRUSTED
    given = np.where(trusted, table.y, noise.cccn(table.y, RATES, seed + 1))
    found = [
        {"method": method} | _scores(model, table, table.y if method == "clean" else given, trusted)
        for method, model in (_own() if learner == "own" else _around(LEARNERS[learner])).items()
    ]
    return _with_key(found, dataset=name, rows=len(given), learner=learner, seed=seed)


def rare_class(name: str, share: float, learner: str, seed: int) -> pd.DataFrame:
    """As many trusted rows of each class, beside a random sample with as many rare ones."""
    table = _table(name, seed, RARE_MOST_ROWS, share)
    noisy = noise.cccn(table.y, RARE_RATES, seed + 1)
    place_in_class = pd.Series(table.y).groupby(table.y).cumcount().to_numpy()
    at_random = np.where(table.y, RARE_TRUSTED, round(RARE_TRUSTED * (1 - share) / share))
    samples = {"by class": place_in_class < RARE_TRUSTED, "random": place_in_class < at_random}
    methods = _around(LEARNERS[learner])
    found = [
        {"sample": sample, "method": method}
        | _scores(methods[method], table, np.where(trusted, table.y, noisy), trusted)
        for sample, trusted in samples.items()
        for method in ("mixed", "irbl", "glc", "auto")
    ]
    return _with_key(found, dataset=name, rows=len(noisy), share=share, learner=learner, seed=seed)


def units(name: str, seed: int) -> pd.DataFrame:
    """Each default estimator, with every other column multiplied by 1,000, or raised by 1,000."""
    table = _table(name, seed, _UNITS_MOST_ROWS)
    trusted = np.arange(len(table.y)) < TRUSTED
    given = np.where(trusted, table.y, noise.cccn(table.y, RARE_RATES, seed + 1))
    models = {**_around(None), **_own(), "sgd": lib.SGDLogistic(random_state=0)}
    models["torch"] = lib.TorchClassifier(epochs=5, random_state=0)
    found = [
        {"method": method, "change": change} | _scores(model, changed, given, trusted)
        for change, changed in _in_other_units(table)
        for method, model in models.items()
    ]
    return _with_key(found, dataset=name, rows=len(given), seed=seed)


def _in_other_units(table: Table) -> Iterator[tuple[str, Table]]:
    is_changed = np.arange(table.X.shape[1]) % 2 == 0
    for change, (times, plus) in {"none": (1, 0), "times": (1000, 0), "plus": (1, 1000)}.items():
        X, X_test = (np.where(is_changed, x * times + plus, x) for x in (table.X, table.X_test))
        yield change, table._replace(X=X, X_test=X_test)


def _around(learner: Any) -> dict[str, Any]:
    """With None, each estimator has its default."""
    methods = {
        "trusted": lib.TrustedOnly(learner, 0),
        "untrusted": lib.UntrustedOnly(learner, 0),
        "mixed": lib.Mixed(learner, 0),
        "irbl": lib.IRBL(learner, random_state=0),
        "glc": lib.GLC(learner, 0),
        "auto": lib.AutoBiquality(learner, 0),
        "cccn": lib.CCCNClassifier(learner, random_state=0),
    }
    if learner is None:
        return methods
    from cleanlab.classification import CleanLearning

    cleanlab = CleanLearning(learner, seed=0, find_label_issues_kwargs={"n_jobs": 1})
    return methods | {"cleanlab": cleanlab, "clean": learner}


def _own() -> dict[str, Any]:
    return {
        "rll": lib.RLL(random_state=0),
        "NB": lib.NaiveBayes(),
        "NB-CCCN": lib.CCCNNaiveBayes(),
    }


def _scores(model: Any, table: Table, given: Array, trusted: Array) -> dict[str, float]:
    mask = {"sample_quality": trusted} if accepts(model, "sample_quality") else {}
    start = time.process_time()
    with warnings.catch_warnings(action="ignore"):  # a score says more than a caution
        model = clone(model).fit(table.X, given, **mask)
    seconds, proba = time.process_time() - start, model.predict_proba(table.X_test)
    predicted = model.predict(table.X_test)
    return {
        "accuracy": np.mean(predicted == table.y_test),
        "balanced_accuracy": balanced_accuracy_score(table.y_test, predicted),
        "log_loss": log_loss(table.y_test, proba),
        "calibration_error": calibration_error(table.y_test, proba),
        "seconds": seconds,
    }


def _with_key(found: list[dict[str, Any]], **key: Any) -> pd.DataFrame:
    return pd.DataFrame([key | each for each in found])


def _has_enough_rare_rows(name: str, share: float) -> bool:
    """The random sample must leave at least half of the rows untrusted."""
    return _table(name, 0, RARE_MOST_ROWS, share).y.sum() >= 2 * RARE_TRUSTED


def _table(name: str, seed: int, most_rows: int, share: float | None = None) -> Table:
    """``share`` thins the rarer class, or the commoner, until the rarer has that share."""
    data = Dataset.load(name)
    X, y = data.X.astype(float), (data.y == np.bincount(data.y).argmin()).astype(int)
    rows = np.random.default_rng(seed).permutation(len(y))
    if share is not None:
        size = min(y.sum() / share, (len(y) - y.sum()) / (1 - share))
        place_in_class = pd.Series(y[rows]).groupby(y[rows]).cumcount().to_numpy()
        rows = rows[place_in_class < size * np.where(y[rows], share, 1 - share)]
        rows = np.random.default_rng(seed + 2).permutation(rows)
    cut = min(most_rows, round((1 - _TEST_SHARE) * len(rows)))
    train, test = rows[:cut], rows[cut : cut + MOST_ROWS]
    return Table(X[train], y[train], X[test], y[test])
