"""``CCCNClassifier`` around other classifiers, on the largest tables whole, and its speed."""

from functools import partial
from importlib.metadata import version
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.datasets import make_classification
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier

from benchmarks._measure import cpu_seconds, hardware
from irbl_lib import CCCNClassifier, datasets, noise
from irbl_lib._utils.extras import require
from irbl_lib.cccn import default_encoder
from irbl_lib.experiments import dependent
from irbl_lib.experiments._options import Options, choose_sets
from irbl_lib.experiments._output import write_csv, write_manifest
from irbl_lib.experiments.dependent._methods import _Vote, fitted
from irbl_lib.experiments.grid._pieces import run_pieces
from irbl_lib.learners import Logistic

LEARNERS = {
    "logistic regression": Logistic(tol=1e-4),
    "boosting": HistGradientBoostingClassifier(max_iter=50, random_state=0),
    "random forest": RandomForestClassifier(50, random_state=0),
}
LARGE = 10_000  # rows
WIDE = 1000  # columns; boosting on such a set would take as long as on all others together
SHAPE = 100_000, 50


def run(out: Path, options: Options) -> None:
    """Write ``learners.csv``, ``whole.csv`` and ``speed.csv``."""
    require("cleanlab", "cleanlab")
    names, sets = choose_sets(options, dependent.DESIGN_SETS), datasets.catalogue()
    narrow = [name for name in names if sets["columns"][name] < WIDE]
    cells = product(narrow, [*dependent.NOISES, dependent.PU], LEARNERS, range(options.seeds or 1))
    write_csv(
        run_pieces([partial(around, *cell) for cell in cells], out, options), out / "learners.csv"
    )
    large = [name for name in names if sets["rows"][name] > LARGE]
    if large:
        pieces = [partial(whole, *cell) for cell in product(large, dependent.NOISES)]
        write_csv(run_pieces(pieces, out, options), out / "whole.csv")
    write_csv(speed(*SHAPE), out / "speed.csv")  # alone, so that nothing competes
    settings = {"hardware": hardware(), "cleanlab": version("cleanlab")}
    write_manifest(out, settings, {name: dependent.digest(name) for name in names})


def around(name: str, kind: str, learner: str, seed: int) -> pd.DataFrame:
    """Ours and the rival get the very same classifier."""
    problem, model = _encoded(dependent.draw(name, kind, seed)), LEARNERS[learner]
    is_pu = kind == dependent.PU
    fits = {
        "plain": fitted(clone(model), problem),
        "rival": (dependent.elkan_noto if is_pu else dependent.cleanlab)(model, problem),
        "cccn": fitted(CCCNClassifier(model, known_rates=(0.0 if is_pu else None, None)), problem),
    }
    return _scores(problem, fits, dataset=name, noise=kind, learner=learner, seed=seed)


def whole(name: str, kind: str) -> pd.DataFrame:
    """The default, on all training rows of a large set."""
    problem = dependent.draw(name, kind, 0, most_rows=datasets.catalogue()["rows"][name])
    fits = {"plain": fitted(_Vote(), _encoded(problem)), "cccn": fitted(CCCNClassifier(), problem)}
    return _scores(problem, fits, dataset=name, noise=kind)


def speed(n_rows: int, n_columns: int) -> pd.DataFrame:
    """CPU seconds of one fit, beside those of cleanlab's ``CleanLearning``."""
    X, y = make_classification(n_rows, n_columns, n_informative=10, flip_y=0, random_state=0)
    given = noise.cccn(y, (0.3, 0.1), random_state=1)
    problem = dependent.Problem(X, given, X[:1], y[:1], np.eye(2))
    found = [
        {
            "learner": name,
            "rows": n_rows,
            "columns": n_columns,
            "cccn": cpu_seconds(partial(fitted, CCCNClassifier(LEARNERS[name]), problem)),
            "cleanlab": cpu_seconds(partial(dependent.cleanlab, LEARNERS[name], problem)),
        }
        for name in ("logistic regression", "boosting")
    ]
    return pd.DataFrame(found)


def _encoded(problem: dependent.Problem) -> dependent.Problem:
    encoder = default_encoder(problem.X).fit(problem.X)
    return problem._replace(
        X=encoder.transform(problem.X), X_test=encoder.transform(problem.X_test)
    )


def _scores(problem: dependent.Problem, fits: dict[str, Any], **key: Any) -> pd.DataFrame:
    key["rows"] = len(problem.given)
    return pd.DataFrame(
        key | {"method": method} | dependent.score(problem, fit) for method, fit in fits.items()
    )
