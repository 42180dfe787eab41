"""How many trusted rows is the independence assumption worth, and do both together beat either?"""

import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from irbl_lib import GLC, IRBL, CCCNNaiveBayes, Mixed, NaiveBayes, TrustedOnly, noise, plots
from irbl_lib._utils.random import draw_seed
from irbl_lib._utils.typing import Array
from irbl_lib.biquality import BiqualityWarning
from irbl_lib.experiments._options import Options, choose_sets
from irbl_lib.experiments._output import write_csv, write_figure, write_manifest, write_table
from irbl_lib.experiments.grid._pieces import run_pieces
from irbl_lib.experiments.naive_bayes import TITLES, UCI_SETS, Target, load_binary
from irbl_lib.experiments.naive_bayes._methods import fit
from irbl_lib.experiments.naive_bayes._study import hashes
from irbl_lib.experiments.naive_bayes._uci import as_numbers
from irbl_lib.experiments.published import denis
from irbl_lib.naive_bayes import IndependenceWarning
from irbl_lib.stats import half_width

NAMES = {"artificial": "Artificial", **TITLES}
COUNTS = (5, 10, 20, 40, 80, 160, 320)
EM = "NB-CCCN-EM"
_TARGETS_A_SEED = 3  # targets differ more than splits do


class _Problem(NamedTuple):
    X: Array
    y: Array
    accuracy: Callable[[Any], float]


def reproduce(out: Path, options: Options) -> None:
    """Write the curves and tables of the chapter: 20 splits a set, and 60 artificial targets."""
    names, seeds = choose_sets(options, UCI_SETS), options.seeds or 20
    cells = [("artificial", seed) for seed in range(_TARGETS_A_SEED * seeds)]
    cells += [(name, seed) for name in names for seed in range(seeds)]
    runs = run_pieces([partial(run, *cell) for cell in cells], out, options, hashes(names))
    write_csv(runs, out / "runs.csv")
    write_table(worth(runs), out / "worth", f"Trusted rows needed to match {EM} with none.")
    write_figure(plots.trusted_curves(summary(runs).rename(NAMES)), out / "curves")
    settings = {"datasets": names, "seeds": seeds, "rates": denis.RATES, "n_trusted": COUNTS}
    write_manifest(out, settings, hashes(names))


def run(name: str, seed: int, counts: Sequence[int] = COUNTS) -> pd.DataFrame:
    """Test accuracies on one split: a row for each number of trusted rows, a column a method.

    The trusted rows are a growing random part of the training rows, up to two thirds of them.
    NB-CCCN-EM and ``clean`` use none, and so do not change from row to row.
    """
    return pd.DataFrame(_run(name, seed, counts))


def summary(runs: pd.DataFrame) -> pd.DataFrame:
    """The mean accuracy and half its 95% interval, by set, trusted rows and method."""
    long = runs.melt(["dataset", "n_trusted", "seed"], var_name="method")
    groups = long.groupby(["dataset", "n_trusted", "method"], sort=False)["value"]
    return groups.agg(accuracy="mean", accuracy_width=half_width)


def gains(runs: pd.DataFrame, method: str, over: str) -> pd.DataFrame:
    """The mean paired difference in accuracy and half its 95% interval, by set and trusted rows."""
    difference = runs[method] - runs[over]
    groups = difference.groupby([runs["dataset"], runs["n_trusted"]], sort=False)
    return groups.agg(gain="mean", width=half_width)


def worth(runs: pd.DataFrame) -> pd.DataFrame:
    """The fewest trusted rows with which each method's mean reaches NB-CCCN-EM's with none.

    In brackets, the same for the upper and the lower end of the paired 95% interval.
    """
    cells: dict[str, dict[str, str]] = {}
    for method in ("trusted", "irbl", "glc", "irbl-logistic"):
        for name, found in gains(runs, method, EM).groupby("dataset", sort=False):
            gain, width = (found[column].droplevel("dataset") for column in ("gain", "width"))
            best, least, most = (_first(gain + side * width) for side in (0, 1, -1))
            cells.setdefault(plots.label(method), {})[NAMES[name]] = f"{best} [{least}, {most}]"
    return pd.DataFrame(cells).rename_axis("data set")


def _first(gain: pd.Series) -> str:
    reached = gain.index[gain >= 0]
    if reached.empty:
        return f">{gain.index[-1]}"
    return f"≤{reached[0]}" if reached[0] == gain.index[0] else str(reached[0])


def _run(name: str, seed: int, counts: Sequence[int]) -> Iterator[dict[str, Any]]:
    rng = np.random.default_rng([list(NAMES).index(name), seed])
    (X, y, accuracy), dummies = _split(name, rng) if name in UCI_SETS else _artificial(rng)
    noisy = noise.cccn(y, denis.RATES, rng, classes=[0, 1])
    fixed = {EM: accuracy(fit(EM, X, noisy)[0]), "clean": accuracy(NaiveBayes().fit(X, y))}
    imputer = SimpleImputer(keep_empty_features=True)
    logistic = make_pipeline(imputer, StandardScaler(), LogisticRegression(max_iter=1000))
    methods: dict[str, Any] = {
        "trusted": TrustedOnly(NaiveBayes()),
        "mixed": Mixed(NaiveBayes()),
        "irbl": IRBL(NaiveBayes()),
        "glc": GLC(NaiveBayes()),
        "both": CCCNNaiveBayes("em"),
        "irbl-logistic": IRBL(logistic),
    }
    for count in (count for count in counts if count <= 2 / 3 * len(y)):
        trusted = np.arange(len(y)) < count  # the rows are in random order
        given, scores = np.where(trusted, y, noisy), {}
        for method, model in methods.items():
            rows, score = (dummies.X, dummies.accuracy) if "logistic" in method else (X, accuracy)
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", BiqualityWarning)  # few trusted rows are the point
                warnings.simplefilter("ignore", IndependenceWarning)
                scores[method] = score(model.fit(rows, given, sample_quality=trusted))
        yield {"dataset": name, "n_trusted": count, "seed": seed} | scores | fixed


def _split(name: str, rng: np.random.Generator) -> list[_Problem]:
    """One stratified 80/20 split: for naive Bayes, and with a column for each category."""
    table, y = load_binary(name)
    train, test = train_test_split(
        np.arange(len(y)), test_size=0.2, stratify=y, random_state=draw_seed(rng)
    )

    def problem(X: Array) -> _Problem:
        return _Problem(X[train], y[train], lambda model: model.score(X[test], y[test]))

    return [problem(as_numbers(table)), problem(pd.get_dummies(table).to_numpy(dtype=float))]


def _artificial(rng: np.random.Generator) -> list[_Problem]:
    target = Target.draw(rng)
    X, y = target.sample(1000, rng)
    return [_Problem(X, y, lambda model: 1 - target.risk(model.predict(target.points)))] * 2
