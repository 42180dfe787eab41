"""Summaries of the IRBL studies. A chapter and the verdicts both quote them."""

from collections.abc import Mapping

import pandas as pd

from irbl_lib import datasets
from irbl_lib.experiments.compare import Lead
from irbl_lib.experiments.learners import DESIGN_SETS, MOST_TRAINING_ROWS
from irbl_lib.experiments.published import nodet
from irbl_lib.experiments.table2 import summarise


def on_other_sets(stored: Mapping[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """Without the sets to which AutoBiquality is tuned."""
    return {name: runs[~runs["dataset"].isin(DESIGN_SETS)] for name, runs in stored.items()}


def training_rows(runs: pd.DataFrame) -> pd.Series:
    """Of each set, trusted or not."""
    rows = datasets.catalogue()["rows"][runs["dataset"].unique()]
    return (4 * rows // 5).clip(upper=MOST_TRAINING_ROWS)


def single_set_gaps(ours: pd.DataFrame, authors: pd.DataFrame) -> pd.Series:
    """How many points apart two summaries of Table 2 are, in each cell of each set they share."""
    mine, theirs = (
        each.groupby(["dataset", "noise", "p", "method"])["mean"].mean() for each in (ours, authors)
    )
    return (mine - theirs).unstack()[nodet.METHODS].abs().stack().dropna()


def steadier(runs: pd.DataFrame, rival: str) -> Lead:
    """By how many points IRBL's standard deviation over NCAR's qualities is under the rival's."""
    summary = summarise(runs.query("noise == 'ncar'"))
    deviation = summary.pivot_table("deviation", "dataset", "method")
    return Lead.of(deviation[rival] - deviation["irbl"])
