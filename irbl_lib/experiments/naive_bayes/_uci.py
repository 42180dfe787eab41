"""The slides' UCI tables."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold

from irbl_lib import datasets, noise
from irbl_lib._utils.random import draw_seed
from irbl_lib._utils.typing import Array
from irbl_lib.experiments.naive_bayes._methods import PAIRS, fit
from irbl_lib.experiments.published import denis

# Class 1 is the majority class, as the published likelihoods and MC column imply.
_CLASSES = {
    "house_votes": ("Votes", "republican", "democrat"),
    "tic_tac_toe": ("Tic-tac-toe", "negative", "positive"),
    "hepatitis": ("Hepatitis", "die", "live"),
    "breast_cancer_ljubljana": ("Ljubljana", "recurrence-events", "no-recurrence-events"),
    "breast_cancer_wisconsin": ("Wisconsin", "malignant", "benign"),
    "balance_scale": ("Balance Scale", "L", "R"),
}
TITLES = {name: title for name, (title, *_) in _CLASSES.items()}
UCI_SETS = tuple(_CLASSES)
KEYS = ["dataset", "labels", "method"]
_FORMATS = {
    "accuracy": ("accuracy", "{accuracy:.3f} ± {accuracy_sd:.3f}", "{accuracy_published:.3f}"),
    "likelihood": (
        "likelihood",
        "{likelihood:.0f} ± {likelihood_sd:.0f}",
        "{likelihood_published:.0f}",
    ),
    "rates": (
        "eta0",
        "{eta0:.2f}±{eta0_sd:.2f}, {eta1:.2f}±{eta1_sd:.2f}",
        "{eta0_published:.2f}, {eta1_published:.2f}",
    ),
}


def load_binary(name: str) -> tuple[pd.DataFrame, Array]:
    """One of the six sets, with the labels 0 and 1. Balance Scale loses its third class."""
    bunch = datasets.load(name)
    _, negative, positive = _CLASSES[name]
    kept = bunch.target.isin([negative, positive])
    return bunch.data[kept], (bunch.target[kept] == positive).to_numpy(dtype=int)


def as_numbers(X: pd.DataFrame) -> Array:
    """The same table as an array, which is much quicker to cut into thousands of folds."""
    coded = {
        name: column.cat.codes.where(column.notna()) if column.dtype == "category" else column
        for name, column in X.items()
    }
    return pd.DataFrame(coded).to_numpy(dtype=float)


def draw(
    name: str, y: Array, repetition: int, rates: tuple[float, float] = denis.RATES
) -> tuple[Array, list[tuple[Array, Array]]]:
    """One repetition's noisy labels, and its ten folds."""
    rng = np.random.default_rng([UCI_SETS.index(name), repetition])
    folds = KFold(10, shuffle=True, random_state=draw_seed(rng))
    return noise.cccn(y, rates, rng), list(folds.split(y))


def uci_runs(
    names: Sequence[str] = UCI_SETS,
    repetitions: int = 10,
    methods: Sequence[str] = ("MC", "NB", PAIRS, "NB-CCCN", "NB-CCCN-EM"),
    rates: tuple[float, float] = denis.RATES,
) -> pd.DataFrame:
    """Repeated ten-fold cross-validation, with clean and with noisy training labels.

    Returns
    -------
    DataFrame
        One row for each set, labels, method and repetition. ``accuracy`` is measured on true
        labels. ``likelihood`` (of the training fold), ``eta0``, ``eta1`` and ``warned`` are means
        over the folds.
    """
    runs = [cross_validations(n, *load_binary(n), repetitions, methods, rates) for n in names]
    return pd.concat(runs, ignore_index=True)


def cross_validations(
    name: str,
    table: pd.DataFrame,
    y: Array,
    repetitions: int,
    methods: Sequence[str],
    rates: tuple[float, float] = denis.RATES,
) -> pd.DataFrame:
    """The rows of :func:`uci_runs` for one set, whose columns may have been changed."""
    X, rows = as_numbers(table), []
    for repetition in range(repetitions):
        noisy, folds = draw(name, y, repetition, rates)
        for (labels, given), method in product({"clean": y, "noisy": noisy}.items(), methods):
            key = dict(zip(KEYS, (name, labels, method), strict=True), repetition=repetition)
            rows.append(key | _cross_validate(method, X, given, y, folds))
    return pd.DataFrame(rows)


def uci_table(runs: pd.DataFrame) -> pd.DataFrame:
    """Means over repetitions, their deviations (``_sd``) and the slides' (``_published``)."""
    groups = runs.drop(columns="repetition").groupby(KEYS, sort=False)
    spread = groups[["accuracy", "likelihood", "eta0", "eta1"]].std().add_suffix("_sd")
    return groups.mean().join(spread).join(published().add_suffix("_published"))


def published() -> pd.DataFrame:
    """The slides' tables. Their NB-CCCN stands beside both of our closed formulas."""
    table = denis.results()
    pairs = table.xs("NB-CCCN", level="method", drop_level=False).rename({"NB-CCCN": PAIRS})
    return pd.concat([table, pairs]).sort_index()


def side_by_side(table: pd.DataFrame, measure: str) -> pd.DataFrame:
    """One measure of :func:`uci_table` as text, a column a method, ours above the published.

    ``measure`` is ``"accuracy"``, ``"likelihood"`` or ``"rates"``.
    """
    needed, ours, theirs = _FORMATS[measure]
    cells: dict[tuple[str, str, str], dict[str, str]] = {}
    for (name, labels, method), row in table.dropna(subset=needed).iterrows():
        cells.setdefault((TITLES[name], labels, "ours"), {})[method] = ours.format(**row)
        if pd.notna(row[f"{needed}_published"]) and method != PAIRS:
            cells.setdefault((TITLES[name], labels, "slides"), {})[method] = theirs.format(**row)
    index = pd.MultiIndex.from_tuples(cells, names=["data set", "labels", "source"])
    return pd.DataFrame(list(cells.values()), index).fillna("–")


def _cross_validate(
    method: str, X: Array, given: Array, y: Array, folds: list[tuple[Array, Array]]
) -> dict[str, Any]:
    predicted, found = np.empty_like(y), []
    for train, test in folds:
        model, warned = fit(method, X[train], given[train])
        predicted[test] = model.predict(X[test])
        rates = model.noise_rates_ if "CCCN" in method else (np.nan, np.nan)
        found.append((getattr(model, "log_likelihood_", np.nan), *rates, warned))
    means = zip(("likelihood", "eta0", "eta1", "warned"), np.mean(found, axis=0), strict=True)
    return {"accuracy": np.mean(predicted == y), **dict(means)}
