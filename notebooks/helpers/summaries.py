"""Summaries of the study across learners. A chapter and the verdicts both quote them."""

from collections.abc import Mapping

import pandas as pd

from irbl_lib.experiments import nemenyi
from irbl_lib.experiments.compare import Lead, by_method
from irbl_lib.experiments.table2 import summarise
from irbl_lib.stats import half_width


def spread_over_ncar(stored: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Methods by learners: the standard deviation of accuracy over NCAR's qualities, in points."""
    summaries = {name: summarise(runs.query("noise == 'ncar'")) for name, runs in stored.items()}
    return pd.DataFrame(
        {name: each.groupby("method")["deviation"].mean() for name, each in summaries.items()}
    )


def first_ranked(runs: pd.DataFrame) -> pd.Series:
    """Under each of the paper's two noises, the one of its methods with the best mean rank."""
    summary = summarise(runs.query("noise in ['ncar', 'nnar']"))
    ranked = nemenyi.rank(summary, ["trusted", "irbl", "mixed", "glc"])
    return pd.Series({noise: result.mean_ranks.index[0] for noise, result in ranked.items()})


def gap_closed(runs: pd.DataFrame, method: str) -> Lead:
    """In percent: how much of the gap from trusted-only to clean labels a method closes.

    The interval of this ratio runs over data sets, by the delta method.
    """
    means = by_method(runs, ["dataset"])
    gain, gap = means[method] - means["trusted"], means["clean"] - means["trusted"]
    share = gain.mean() / gap.mean()
    return Lead(100 * share, 100 * half_width(gain - share * gap) / gap.mean())
