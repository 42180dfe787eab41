"""Why some published cells do not reproduce, and why some estimated rates are wrong."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from irbl_lib import noise
from irbl_lib._utils.typing import Array
from irbl_lib.experiments.naive_bayes._methods import PAIRS, fit
from irbl_lib.experiments.naive_bayes._uci import (
    UCI_SETS,
    as_numbers,
    draw,
    load_binary,
    published,
)
from irbl_lib.experiments.published import denis
from irbl_lib.naive_bayes import NaiveBayes

HARD = "hard EM"
_MOST_RELABELLINGS = 30


def readings(names: Sequence[str], draws: int = 100) -> pd.DataFrame:
    """The noisy accuracies under other readings of the protocol, over many draws of the noise.

    Returns
    -------
    DataFrame
        By set and method: the mean, deviation and maximum of ``accuracy``; the share of draws that
        ``reached`` the published figure; the mean accuracy against noisy test labels, with equal
        priors and on the training rows; and the share of rows predicted to be of class 1.
    """
    folds = pd.DataFrame(row for name in names for row in _readings(name, draws))
    runs = folds.groupby(["dataset", "method", "draw"], sort=False).mean()
    theirs = published()["accuracy"].xs("noisy", level="labels")
    hard = theirs.xs("NB-CCCN-EM", level="method", drop_level=False).rename({"NB-CCCN-EM": HARD})
    runs = runs.join(pd.concat([theirs, hard]).rename("published"), on=["dataset", "method"])
    runs["reached"] = runs["accuracy"] >= runs["published"]
    groups = runs.groupby(["dataset", "method"], sort=False)
    spread = groups["accuracy"].agg(accuracy_sd="std", accuracy_max="max", draws="size")
    return groups.mean().join(spread)


def hepatitis_bins(bins: Sequence[int] = (5, 8, 9, 10)) -> pd.DataFrame:
    """NB's likelihood on clean Hepatitis, and EM's gain over it, for several ways to bin."""
    table, y = load_binary("hepatitis")
    _, folds = draw("hepatitis", y, 0)
    found = {}
    for rule, cut in {"equal width": pd.cut, "equal count": pd.qcut}.items():
        for n in bins:
            measurements = table.select_dtypes(float).apply(cut, args=(n,), duplicates="drop")
            X = as_numbers(table.assign(**measurements))
            nb, em = (
                np.mean([fit(method, X[rows], y[rows])[0].log_likelihood_ for rows, _ in folds])
                for method in ("NB", "NB-CCCN-EM")
            )
            found[rule, n] = {"likelihood": nb, "gain": em - nb}
    return pd.DataFrame(found).T.rename_axis(["rule", "bins"])


def independence(
    names: Sequence[str] = UCI_SETS, draws: int = 10, copies: int = 20
) -> pd.DataFrame:
    """NB-CCCN-EM's rates on each noisy set as it is, and once its attributes are made independent.

    Shuffling each column within each true class keeps every P(xⁱ | y) and removes the dependence.
    Every row is taken ``copies`` times, each with noise of its own, so that a wrong rate cannot be
    put down to a small sample.
    """
    found = []
    for name in names:
        table, y = load_binary(name)
        X, y = np.tile(as_numbers(table), (copies, 1)), np.tile(y, copies)
        for seed in range(draws):
            rng = np.random.default_rng([UCI_SETS.index(name), seed])
            noisy, shuffled = noise.cccn(y, denis.RATES, rng), X.copy()
            for k in (0, 1):
                shuffled[y == k] = rng.permuted(X[y == k], axis=0)
            for kind, rows in {"as is": X, "shuffled": shuffled}.items():
                found.append((name, kind, seed, *fit("NB-CCCN-EM", rows, noisy)[0].noise_rates_))
    return pd.DataFrame(found, columns=["dataset", "attributes", "draw", "eta0", "eta1"])


def _readings(name: str, draws: int) -> Iterator[dict[str, Any]]:
    table, y = load_binary(name)
    X = as_numbers(table)
    for seed in range(draws):
        noisy, folds = draw(name, y, seed)
        for train, test in folds:
            methods = ("NB", PAIRS, "NB-CCCN", "NB-CCCN-EM")
            models = {method: fit(method, X[train], noisy[train])[0] for method in methods}
            models[HARD] = _hard_em(models[PAIRS], X[train])
            for method, model in models.items():
                joint = model.predict_joint_log_proba(X)
                predicted = model.classes_[joint.argmax(axis=1)]
                without_prior = model.classes_[(joint - np.log(model.class_prior_)).argmax(axis=1)]
                yield {
                    "dataset": name,
                    "method": method,
                    "draw": seed,
                    "accuracy": np.mean(predicted[test] == y[test]),
                    "noisy_test": np.mean(predicted[test] == noisy[test]),
                    "equal_priors": np.mean(without_prior[test] == y[test]),
                    "on_training": np.mean(predicted[train] == y[train]),
                    "predicted_one": np.mean(predicted[test]),
                }


def _hard_em(model: Any, X: Array) -> Any:
    """The slides' words, taken literally: relabel the rows, refit, and repeat."""
    labels = None
    for _ in range(_MOST_RELABELLINGS):
        previous, labels = labels, model.predict(X)
        if previous is not None and np.array_equal(previous, labels):
            break
        model = NaiveBayes().fit(X, labels)
    return model
