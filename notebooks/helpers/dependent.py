"""Summaries of the study on dependent attributes. A chapter and the verdicts both quote them."""

from pathlib import Path

import pandas as pd

from helpers._dots import mean_cells
from irbl_lib.experiments.compare import lead
from irbl_lib.experiments.dependent import MOST_ROWS, NOISES, TITLES, by_set


def stored_runs(results: str | Path) -> pd.DataFrame:
    return pd.read_csv(Path(results, "dependent/runs.csv"))


def means(runs: pd.DataFrame, measure: str) -> pd.DataFrame:
    """Methods by noises. Each data set counts once, however many seeds it has."""
    table = by_set(runs, measure).groupby("noise", sort=False).mean()
    return table.filter(list(TITLES)).rename(columns=TITLES).rename_axis(index=None, columns=None).T


def dotted(runs: pd.DataFrame, measure: str, scale: int = 1) -> pd.DataFrame:
    """The same, for a table that shows each data set."""
    return mean_cells(scale * by_set(runs, measure).filter(list(TITLES)), "noise").rename(TITLES)


def gains(runs: pd.DataFrame, method: str, over: str) -> pd.Series:
    """Under each noise, one method's ``Lead`` over another, with an interval over data sets."""
    parts = runs.groupby("noise", sort=False)
    return pd.Series({noise: lead(part, method, over, over="dataset") for noise, part in parts})


def on_whole_tables(results: str | Path) -> pd.DataFrame:
    """The default and the uncorrected classifier, on each two-class table that was run whole."""
    runs, large = stored_runs(results), pd.read_csv(Path(results, "benchmark-cccn/whole.csv"))
    small = runs[runs["noise"].isin(NOISES) & (runs["rows"] < MOST_ROWS)]
    return pd.concat([small[small["method"].isin(large["method"])], large], ignore_index=True)


def what_noise_still_costs(whole: pd.DataFrame) -> str:
    """How far the corrected classifier stays from itself on clean labels, as a sentence."""
    accuracy = 100 * by_set(whole, "accuracy")["cccn"].unstack("noise")
    noisy = accuracy.drop(columns="none")
    cost = accuracy["none"].mean() - noisy.mean()
    return (
        f"Flipped labels still cost it {cost.min():.1f} to {cost.max():.1f} points, and can leave "
        f"it under 50% accuracy, as on {(noisy.min(axis=1) < 50).sum()} of the sets."
    )
