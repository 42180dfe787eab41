"""Where our UCI tables differ from the published ones. A chapter and the verdicts both say it."""

from pathlib import Path

import numpy as np
import pandas as pd

from irbl_lib.experiments.naive_bayes import KEYS, PAIRS, TITLES, published
from irbl_lib.experiments.published import denis


def open_cells(results: Path) -> pd.DataFrame:
    """The published accuracies that we cannot match. ``results`` holds the stored runs' folders.

    A cell is open if it is more than 0.02 from our mean (for NB-CCCN, from those of both our
    formulas), and at most one of our repetitions in twenty gets as far.

    Returns
    -------
    DataFrame
        By data set, labels and method: the ``published`` accuracy, ``ours``, and the share of our
        repetitions that ``reached`` it. :func:`name_cells` puts it into words.
    """
    runs = pd.read_csv(results / "naive-bayes/uci-runs.csv", index_col=KEYS)[["accuracy"]]
    runs = runs.join(published()["accuracy"].rename("published"), how="inner")
    cells = runs.assign(reached=runs["accuracy"] >= runs["published"]).groupby(KEYS).mean()
    gap = cells["published"] - cells["accuracy"]
    cells["reached"] = cells["reached"].where(gap > 0, 1 - cells["reached"])
    cells["gap"] = gap.abs().rename({PAIRS: "NB-CCCN"}).groupby(KEYS).min()
    cells = cells.loc[denis.results().index].query("gap > 0.02 and reached <= 0.05")
    return cells.rename(columns={"accuracy": "ours"})[["published", "ours", "reached"]]


def accuracy_gaps(table: pd.DataFrame) -> pd.Series:
    """From a ``uci_table``: each published accuracy, less our main version's mean."""
    return (table["accuracy_published"] - table["accuracy"]).loc[denis.results().index]


def name_cells(cells: pd.DataFrame) -> str:
    """Rows of the UCI tables in words: "NB on noisy Votes and Hepatitis; MC on clean Votes"."""
    parts = []
    for (method, labels), rows in cells.reset_index().groupby(["method", "labels"]):
        *others, last = rows["dataset"].map(TITLES)
        parts.append(f"{method} on {labels} {', '.join(others)}{' and ' if others else ''}{last}")
    return "; ".join(parts) or "none"


def rates_apart(table: pd.DataFrame) -> pd.Series:
    """For each published pair of rates in a ``uci_table``, the larger of its two gaps from ours.

    The noise tells which class is 1. Clean labels do not, so there the better order counts.
    """
    cells = table.dropna(subset="eta0_published")
    ours, theirs = cells[["eta0", "eta1"]], cells[["eta0_published", "eta1_published"]].to_numpy()
    in_order, exchanged = ((ours - pair).abs().max(axis=1) for pair in (theirs, theirs[:, ::-1]))
    is_clean = cells.index.get_level_values("labels") == "clean"
    return in_order.mask(is_clean & (exchanged < in_order), exchanged)


def misses_the_rates(table: pd.DataFrame) -> pd.Series:
    """For each noisy set of a ``uci_table``: is one of EM's mean rates over 0.1 from the truth?"""
    rates = table.xs(("noisy", "NB-CCCN-EM"), level=["labels", "method"])[["eta0", "eta1"]]
    return (rates - np.array(denis.RATES)).abs().max(axis=1) > 0.1


def nearest_misprints(table: pd.DataFrame, cells: pd.DataFrame, repetitions: int) -> pd.DataFrame:
    """For the open cells on noisy labels, the published figure with the best first decimal.

    It ``fits`` if it is within two standard errors of our mean. ``chance`` is how often that would
    be so if the published figure's other digits had nothing to do with ours.
    """
    cells = cells.xs("noisy", level="labels", drop_level=False)
    mended = cells["published"] + (cells["ours"] - cells["published"]).round(1)
    allowed = 2 * table["accuracy_sd"][cells.index] / np.sqrt(repetitions)
    fits = (mended - cells["ours"]).abs() <= allowed
    return cells.assign(mended=mended, fits=fits, chance=(2 * allowed / 0.1).clip(upper=1))
