"""The biquality methods on six sets whose wrong labels are real."""

from dataclasses import replace
from pathlib import Path

import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer

from irbl_lib import datasets
from irbl_lib.experiments._methods import defaults
from irbl_lib.experiments._noises import real
from irbl_lib.experiments._options import Options, choose_sets, run
from irbl_lib.experiments._output import write_csv
from irbl_lib.experiments.compare import write_intervals
from irbl_lib.experiments.grid._dataset import Dataset
from irbl_lib.experiments.grid._protocol import Grid, paper_methods
from irbl_lib.experiments.learners._learners import learners
from irbl_lib.learners import Logistic

REAL_SETS = ("hausa", "yoruba", "music", "trec", "sms", "medical")
SHARES = (0.02, 0.1, 0.25)


def reproduce(out: Path, options: Options) -> None:
    """A subfolder for each learner that suits the features; and here, the library's default."""
    for name, grid in _grids(options).items():
        write_intervals(run(grid, out / name, options), out / name, ["dataset", "p"])
    confusions = [_confusion(name) for name in choose_sets(options, REAL_SETS)]
    write_csv(pd.concat(confusions), out / "confusion.csv")


def _grids(options: Options) -> dict[str, Grid]:
    """The paper's learner takes neither words nor many classes, and boosting takes no words."""
    sets = [real_dataset(name) for name in choose_sets(options, REAL_SETS)]
    methods = defaults() | {"irbl, paper's folds": paper_methods()["irbl"]}
    seeds = range(options.seeds or 1)
    default = Grid(sets, methods, {"real": real}, Logistic(), SHARES, [0], seeds)
    grids = {"": default}
    for name in "logistic", "forest":
        grids[name] = replace(default, learner=learners()[name])
    tables = [data for data in sets if data.is_numeric]
    if tables:
        grids["boosting"] = replace(default, datasets=tables, learner=learners()["boosting"])
    return grids


def real_dataset(name: str) -> Dataset:
    """The wrong labels are the data's own; so are the test rows, where it names some."""
    data = datasets.load(name)
    test, pairs = data.get("test"), pd.DataFrame({"true": data.target, "given": data.given})
    if test is None:  # these methods leave out a row with no label
        pairs = pairs.dropna()[~data.data.duplicated()[data.given.notna()]]
    X = data.data.loc[pairs.index]
    if X.shape[1] == 1:
        texts = X.iloc[:, 0]
        X = TfidfVectorizer().fit(texts if test is None else texts[~test]).transform(texts)
    return Dataset(name, X, pairs["true"], test, pairs["given"])


def _confusion(name: str) -> pd.DataFrame:
    data = datasets.load(name)
    pairs = pd.DataFrame({"dataset": name, "true": data.target, "given": data.given})
    return pairs.value_counts().sort_index().reset_index()
