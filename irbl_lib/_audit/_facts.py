"""What the report's sentences are made from."""

from pathlib import Path
from typing import Any, NamedTuple

from irbl_lib._audit._counted import Interval
from irbl_lib._audit._findings import Findings, corrections
from irbl_lib._audit._input import Rows
from irbl_lib._utils.typing import Array


class Files(NamedTuple):
    """Where a user of a folder finds things."""

    folder: Path
    corrected: str
    open_round: int | None = None
    n_asked: int = 0  # rows of that round
    is_old: bool = False  # whether an earlier run began it


class Facts(NamedTuple):
    report: Any  # for its public tables
    findings: Findings
    scoring: str
    batch: Array  # the positions of the next one
    files: Files | None

    @property
    def rows(self) -> Rows:
        return self.findings.rows

    @property
    def wrong(self) -> Interval:
        """The share of wrong labels among all that were given."""
        return Interval(*self.report.error_rate.loc["given"])

    @property
    def left(self) -> Interval:
        """The share of wrong labels among the unchecked ones."""
        return Interval(*self.report.error_rate.loc["unverified"])

    @property
    def n_rows(self) -> int:
        return int(self.rows.now.is_present.sum())

    @property
    def still_wrong(self) -> Interval:
        """How many rows are wrong after the corrections."""
        return Interval(*self.report.corrected_error * self.n_rows)

    @property
    def unaided(self) -> Array:
        return corrections(self.rows, self.findings.posterior, self.findings.is_likely_wrong)

    @property
    def new_rows(self) -> Array:
        """Those of the next batch that are not checked already."""
        return self.batch[~self.rows.verified[self.batch]]
