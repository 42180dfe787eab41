"""What the first page's findings and the guide's advice are both made of."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from irbl_lib.experiments.compare import Lead
from irbl_lib.experiments.learners import by_setting

CONVERGED = ("logistic", "forest", "boosting")
STUDY = "13_when_labels_help"
TREES = ("forest", "boosting")
_FLAG = " **The stored runs no longer establish this: go by the figures.**"


class Finding(NamedTuple):
    text: str  # Markdown, with a link to the section that shows each of its numbers
    holds: bool  # whether the stored runs bear its words out

    def flagged(self) -> str:
        return self.text if self.holds else self.text + _FLAG


def span(leads: Iterable[Lead]) -> str:
    """The whole range, in words: "from −0.9 to +0.5"."""
    return _range([each.points for each in leads])


def span_of_sets(leads: Iterable[Lead]) -> str:
    """The same, of the single data sets behind them."""
    return _range([points for lead in leads for points in lead.each.values()])


def _range(points: list[float]) -> str:
    return f"from {min(points):+z.1f} to {max(points):+z.1f}".replace("-", "−")


def blend_by_count(runs: pd.DataFrame, trusted: int, method: str = "auto") -> pd.Series:
    """From the study of sizes: the gain under each noise, with boosting and all the other rows."""
    is_whole = (runs["learner"] == "boosting") & (runs["others"] == "all")
    return by_setting(runs[is_whole & (runs["trusted"] == trusted)], method)


def artificial_risks(results: Path) -> tuple[pd.Series, pd.Series]:
    """Plain naive Bayes's figures on the artificial targets, and those of our formulas with EM."""
    risks = pd.read_csv(results / "benchmark-naive-bayes/risk.csv", index_col="method")
    return risks.loc["NB"], risks.loc["NB-CCCN-EM"]
