"""Summaries of the study on dependent attributes. A chapter and the verdicts both quote them."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from irbl_lib.experiments.compare import lead
from irbl_lib.experiments.dependent import TITLES, by_set
from irbl_lib.plots import new_figure


def stored_runs(results: str | Path) -> pd.DataFrame:
    return pd.read_csv(Path(results, "dependent/runs.csv"))


def means(runs: pd.DataFrame, measure: str) -> pd.DataFrame:
    """Methods by noises. Each data set counts once, however many seeds it has."""
    table = by_set(runs, measure).groupby("noise", sort=False).mean()
    return table.filter(list(TITLES)).rename(columns=TITLES).rename_axis(index=None, columns=None).T


def gains(runs: pd.DataFrame, method: str, over: str) -> pd.Series:
    """Under each noise, one method's ``Lead`` over another, with an interval over data sets."""
    parts = runs.groupby("noise", sort=False)
    return pd.Series({noise: lead(part, method, over, over="dataset") for noise, part in parts})


def dots(runs: pd.DataFrame, method: str, over: str) -> Figure:
    """The same gains, with a dot for each data set."""
    scores = 100 * by_set(runs, "accuracy")
    by_noise = (scores[method] - scores[over]).groupby("noise", sort=False)
    figure, ax = new_figure(size=(4.2, 3.2))
    for place, (_, gain) in enumerate(by_noise):
        ax.plot(place + np.linspace(-0.2, 0.2, len(gain)), gain, "o", color="#0072B2", markersize=3)
        ax.hlines(gain.mean(), place - 0.3, place + 0.3, color="#D55E00")
    ax.axhline(0, color="black", linewidth=0.8)
    ax.set_xticks(range(len(by_noise)), [str(noise) for noise, _ in by_noise], fontsize="small")
    ax.set(title=TITLES[method], xlabel="noise rates", ylabel=f"points over {TITLES[over]}")
    return figure
