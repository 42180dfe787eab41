"""The stored runs of the study, by the names that a reader sees."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from irbl_lib import plots
from irbl_lib.experiments.compare import lead
from irbl_lib.experiments.grid._runs import read_runs

TITLES = {
    "sgd": "the paper's learner",
    "logistic": "logistic regression",
    "forest": "random forest",
    "boosting": "boosting",
}
SETTINGS = {
    ("ncar", 0.9): "5% wrong",
    ("ncar", 0.6): "20% wrong",
    ("ncar", 0.0): "coin tosses",
    ("nnar", 0.6): "boundary",
    ("uneven", 0.3): "one-sided",
    ("rule", 0.0): "a rule",
    ("easy trusted", 0.6): "easy rows trusted",
}


def read(folder: str | Path) -> dict[str, pd.DataFrame]:
    """The runs of each learner that the folder holds. The column ``setting`` names the noise."""
    held = [name for name in TITLES if Path(folder, name, "runs.csv").exists()]
    found = {name: read_named(Path(folder, name)) for name in held}
    if not found:
        raise ValueError(f"{folder} holds no run of `irbl reproduce learners`.")
    return found


def read_named(folder: Path) -> pd.DataFrame:
    runs = read_runs(folder)
    keys = zip(runs["noise"], runs["q"], strict=True)
    return runs.assign(setting=[SETTINGS.get(key, f"{key[0]} at {key[1]}") for key in keys])


def by_setting(runs: pd.DataFrame, method: str, score: str = "accuracy") -> pd.Series:
    """Under each noise, the method's ``Lead`` over trusted-only, with an interval over sets."""
    leads = {
        setting: lead(runs[runs["setting"] == setting], method, "trusted", score, over="dataset")
        for setting in SETTINGS.values()
    }
    return pd.Series(leads)


def headline_figure(stored: Mapping[str, pd.DataFrame]) -> Figure:
    """What IRBL and AutoBiquality gain over trusted-only: a row a learner, and a dot a noise."""
    figure, ax = plots.new_figure(size=(3.7, 2.9))
    for method, shift in ("irbl", -0.17), ("auto", 0.17):
        for row, runs in enumerate(stored.values()):
            points = [each.points for each in by_setting(runs, method)]
            style = plots.line_style(method) | {"markersize": 6, "alpha": 0.7, "linewidth": 1}
            (line,) = ax.plot(points, np.full(len(points), row + shift), **style)
            line.set_label(plots.label(method) if row == 0 else "")
    ax.axvline(0, color="black", linewidth=0.8)
    names = ["\n".join(TITLES[name].rsplit(" ", 1)) for name in stored]
    ax.set_yticks(range(len(names)), names)
    ax.set(ylim=(len(names) - 0.5, -0.5), xlabel="points over the trusted rows alone")
    ax.set_title("What wrong labels add", fontsize=10, fontweight="bold")
    ax.legend(frameon=False, loc="center right", fontsize=9, handlelength=1.2)
    return figure
