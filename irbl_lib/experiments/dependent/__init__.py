"""Noise rates with no trusted label on real tables, whose attributes depend on each other."""

from functools import partial
from pathlib import Path

import pandas as pd

from irbl_lib._utils.extras import require
from irbl_lib.experiments._options import Options, choose_sets
from irbl_lib.experiments._output import write_csv, write_manifest, write_table
from irbl_lib.experiments.dependent._methods import TITLES, cleanlab, elkan_noto, race, score
from irbl_lib.experiments.dependent._problems import (
    DESIGN_SETS,
    MOST_ROWS,
    NOISES,
    OTHER_SETS,
    PU,
    SETS,
    Problem,
    digest,
    draw,
    noises_of,
    size,
)
from irbl_lib.experiments.grid._pieces import run_pieces

__all__ = [
    "DESIGN_SETS",
    "MOST_ROWS",
    "NOISES",
    "OTHER_SETS",
    "PU",
    "TITLES",
    "Problem",
    "by_set",
    "cleanlab",
    "digest",
    "draw",
    "elkan_noto",
    "reproduce",
    "score",
    "trial",
]

_SMALL = 1000  # rows; a set with no more is cheap, and its results vary most
_SEEDS_IF_SMALL = 3


def reproduce(out: Path, options: Options) -> None:
    """Every method on every set and noise: three splits of a small set, and one of a larger."""
    require("cleanlab", "cleanlab")
    sources = choose_sets(options, list(dict.fromkeys(filter(None, SETS.values()))))
    # The sets that come with scikit-learn take part unless some are named.
    names = [
        name
        for name, source in SETS.items()
        if source in sources or not (source or options.datasets)
    ]
    pieces = [
        partial(trial, name, noise, seed)
        for name in names
        for noise in noises_of(name)
        for seed in range(options.seeds or (_SEEDS_IF_SMALL if size(name) <= _SMALL else 1))
    ]
    data = {name: digest(name) for name in names}
    runs = run_pieces(pieces, out, options, data)
    write_csv(runs, out / "runs.csv")
    simulated = runs[runs["noise"] != "real"]  # of the real sets, some methods take only a few
    for measure in "accuracy", "rate_error":
        means = by_set(simulated, measure).groupby("noise", sort=False).mean()
        write_table(
            means.rename(columns=TITLES), out / measure, f"Mean {measure} over data sets.", digits=3
        )
    settings = {"datasets": names, "seeds": options.seeds, "most_rows": MOST_ROWS}
    write_manifest(out, settings, data)


def trial(name: str, noise: str, seed: int) -> pd.DataFrame:
    """A row for each method, on one split of a set."""
    problem = draw(name, noise, seed)
    key = {"dataset": name, "noise": noise, "seed": seed, "rows": len(problem.given)}
    fits = race(problem, is_pu=noise == PU)
    return pd.DataFrame(key | {"method": method} | score(problem, fit) for method, fit in fits)


def by_set(runs: pd.DataFrame, measure: str) -> pd.DataFrame:
    """The mean over seeds, with a row for each noise and data set, and a column a method."""
    return runs.pivot_table(measure, ["noise", "dataset"], "method", sort=False)
