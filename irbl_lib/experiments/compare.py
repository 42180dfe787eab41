"""Summaries of a grid's runs, each with an interval or a test. Scores are in percent."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from irbl_lib.experiments._output import write_table
from irbl_lib.experiments.table2 import coverage
from irbl_lib.plots import label
from irbl_lib.stats import half_width


def by_method(runs: pd.DataFrame, by: Sequence[str], score: str = "accuracy") -> pd.DataFrame:
    """The mean score, with one row for each value of ``by`` and one column a method."""
    means = runs.groupby([*by, "method"])[score].mean().unstack()
    return 100 * means[runs["method"].unique()].rename_axis(columns=None)


def intervals(runs: pd.DataFrame, by: Sequence[str], score: str = "accuracy") -> pd.DataFrame:
    """As :func:`by_method`, as text: "mean ± half the 95% interval over seeds"."""
    by_seed = by_method(runs, [*by, "seed"], score).groupby(list(by))
    spread = by_seed.agg(half_width).map(lambda half: f" ± {half:.1f}" if pd.notna(half) else "")
    return (by_seed.mean().map("{:.1f}".format) + spread).rename(columns=label)


@dataclass(frozen=True)
class Lead:
    """How many points one method is ahead of another, with half its 95% interval.

    ``each`` has the lead on each data set or seed.
    """

    points: float
    half: float
    each: Mapping[str, float] = field(default_factory=dict, compare=False, repr=False)

    @classmethod
    def of(cls, gaps: pd.Series) -> "Lead":
        return cls(float(gaps.mean()), half_width(gaps), gaps.to_dict())

    @property
    def ahead(self) -> bool:
        return self.points > self.half

    @property
    def behind(self) -> bool:
        return self.points < -self.half

    def __str__(self) -> str:
        spread = f"\xa0±\xa0{self.half:.1f}" if pd.notna(self.half) else ""  # never broken
        return f"{self.points:+z.1f}{spread}".replace("-", "−")


def lead(
    runs: pd.DataFrame, first: str, second: str, score: str = "accuracy", over: str | None = None
) -> Lead:
    """The paired difference: both methods saw the same splits and the same noise.

    An interval ``over="dataset"`` says what other data sets would give, as a claim about methods
    must. That is the default, unless the runs have only one set. One ``over="seed"`` says what
    another run on these data sets would give. With a single seed or data set to run over, there
    is no interval, and neither method is ahead.
    """
    if over is None:
        over = "dataset" if runs["dataset"].nunique() > 1 else "seed"
    if over not in ("seed", "dataset"):
        raise ValueError(f"over must be 'seed' or 'dataset', not {over!r}.")
    means = by_method(runs, [over], score)
    return Lead.of((means[first] - means[second]).dropna())


def write_intervals(runs: pd.DataFrame, out: Path, by: Sequence[str]) -> None:
    """Write :func:`intervals` for accuracy and for balanced accuracy."""
    for score in ("accuracy", "balanced_accuracy"):
        caption = f"{score} (%) ± 95% interval over seeds; {coverage(runs)}."
        write_table(intervals(runs, by, score), out / score, caption)
