"""How many trusted rows, and how many others? The study across learners, over both counts.

It takes the IRBL paper's sets that have rows enough for every count. For one count of trusted rows,
all grids have the same trusted rows and test rows, and more of the others only add rows.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from irbl_lib import plots
from irbl_lib._utils.typing import Array
from irbl_lib.experiments._methods import defaults
from irbl_lib.experiments._options import Options, choose_sets, run
from irbl_lib.experiments._output import write_figure
from irbl_lib.experiments.compare import lead
from irbl_lib.experiments.grid._dataset import Dataset
from irbl_lib.experiments.grid._protocol import Grid, asked_by
from irbl_lib.experiments.learners import _problems
from irbl_lib.experiments.learners._learners import learners
from irbl_lib.experiments.learners._results import read_named

LARGE_SETS = ("adult", "eeg", "ijcnn1", "musk", "phishing", "spam", "svmguide1", "web")
LEARNERS = ("logistic", "boosting")
TRUSTED = (30, 100, 300, 1000)
OTHERS = ("500", "2500", "all")
_QUALITIES = {"ncar": (0.0, 0.6), "uneven": (0.3,), "rule": (0.0,)}


def reproduce(out: Path, options: Options) -> None:
    """A grid for each learner and count of untrusted rows. Some fits are those of ``learners``."""
    for name, grid in _grids(options).items():
        learner, others = name.split("-")
        shared = out.parent / "learners" / learner if others == "all" else None
        run(grid, out / name, options, shared)
    write_figure(headline_figure(read(out)), out / "gains")


def read(folder: str | Path) -> pd.DataFrame:
    """All runs, with the columns ``learner``, ``trusted``, ``others`` and ``setting``."""
    parts = [
        read_named(Path(folder, f"{learner}-{others}")).assign(learner=learner, others=others)
        for learner in LEARNERS
        for others in OTHERS
    ]
    runs = pd.concat(parts, ignore_index=True)
    return runs.assign(trusted=runs["p"].astype(int))


def headline_figure(runs: pd.DataFrame) -> Figure:
    """The gains with boosting and all rows, if a fifth of the untrusted labels are wrong."""
    shown = runs.query("learner == 'boosting' and others == 'all' and setting == '20% wrong'")
    figure, ax = plots.new_figure(size=(3.7, 2.9))
    for method, shift in ("irbl", -0.1), ("mixed", 0), ("auto", 0.1):
        gains = [lead(part, method, "trusted") for _, part in shown.groupby("trusted")]
        for place, gain in enumerate(gains):
            each = list(gain.each.values())
            ax.plot([place + shift] * len(each), each, ".", color=plots.colour(method), alpha=0.35)
        ax.plot([gain.points for gain in gains], **plots.line_style(method))
    ax.axhline(0, color="black", linewidth=0.8)
    ax.set_xticks(range(len(TRUSTED)), [f"{count:,}" for count in TRUSTED])
    ax.set(xlabel="trusted rows", ylabel="points over those alone")
    ax.set_title("What the other rows add", fontsize=10, fontweight="bold")
    ax.legend(frameon=False, fontsize=9)
    return figure


def _grids(options: Options) -> dict[str, Grid]:
    sets = [_problems.prepared(Dataset.load(name)) for name in choose_sets(options, LARGE_SETS)]
    seeds = range(options.seeds or 1)
    return {
        f"{learner}-{others}": Grid(
            sets, defaults(), _noises(others), learners()[learner], TRUSTED, _QUALITIES, seeds
        )
        for learner in LEARNERS
        for others in OTHERS
    }


def _noises(others: str) -> dict[str, Any]:
    noises = {name: _problems.NOISES[name] for name in _QUALITIES}
    if others == "all":
        return noises
    return {name: partial(_on_some, noise=each, count=int(others)) for name, each in noises.items()}


def _on_some(
    y: Array,
    X: Array,
    quality: float,
    classes: Array,
    random_state: int,
    noise: Callable[..., Array],
    count: int,
) -> Array:
    """The noise's labels on ``count`` random rows. The others get none, and so drop out."""
    offers = {"X": X, "quality": quality, "classes": classes, "random_state": random_state}
    labels = noise(y, **{name: offers[name] for name in asked_by(noise)})
    is_kept = np.random.default_rng(len(y)).permutation(len(y)) < count
    return np.where(is_kept, labels, np.nan)
