"""The findings of an audit: as tables, as text, as a page and as files."""

import sys
from dataclasses import dataclass
from importlib.resources import files
from numbers import Integral
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from irbl_lib._audit import _advice, _counted
from irbl_lib._audit._batch import choose_batch
from irbl_lib._audit._facts import Facts, Files
from irbl_lib._audit._findings import Findings
from irbl_lib._utils.columns import as_cells
from irbl_lib._utils.files import write_whole
from irbl_lib._utils.spreadsheets import Writers, beside, writers_of
from irbl_lib._utils.typing import Array

DECIMALS = 9  # of a saved score, which hides the rounding noise in its last digits
SHOWN = 24  # entries of a list on the saved page; the files have the rest
_SHOWN_IN_NOTEBOOK = 3  # fewer, so that the report does not bury the cells around it


class Details(NamedTuple):
    """What the report needs for its sentences, its page and its batches, beside its tables."""

    findings: Findings
    score: Array  # that of ``corrected``, on all rows of the findings
    scoring: str
    # The page has a card for each of a few suspects: the worst of the labels that are likely wrong,
    # and then the worst of the others.
    card_positions: Array  # of those rows in the report's ``suspects``
    card_cells: pd.DataFrame  # a few of X's columns on those rows, by which a reader knows them
    seed: int  # of the batches
    name: str = ""  # of the file
    batch: int = 100  # rows in the round that the advice speaks of
    files: Files | None = None  # if the audit has a folder
    written: tuple[str, ...] = ()  # the names of the files written to it


@dataclass(frozen=True, repr=False, eq=False)
class AuditReport:
    """What :func:`audit` found. It shows itself in a notebook; every interval is at 95%.

    An interval is ``estimate``, ``low`` and ``high``. For a rate that cannot be known, they are
    NaN, 0 and 1, and a note says why. If X's index repeats, tables by row also have ``position``.

    Attributes
    ----------
    corrected_error : Series
        The share of all rows whose ``corrected`` label is still wrong, filled gaps included. It is
        counted on the random rows, each corrected by models that never saw its answer.
    error_rate : DataFrame
        The share of wrong labels among all ``given`` ones, and among those still ``unverified``.
    corrected : DataFrame
        On the index of ``X``: the ``given`` label, the ``corrected`` one, its ``source``
        ("verified", "given" or "suggested"), and the ``score``, the probability that the given
        label is wrong. A label is replaced only where the evidence supports it. A gap is filled,
        and its score is the probability that the filled label is wrong.
    recheck : DataFrame
        The verified rows whose answer deserves a second look, on the index of ``X``, the most
        doubtful first: ``given``, ``verified``, and a ``score``, the probability that models which
        never saw the row put on the other classes. All else takes every answer as true.
    suspects : DataFrame
        The labelled rows that are not verified, on the index of ``X``, worst first: ``given``,
        ``suggested`` and ``score``. Where the score is over a half, the suggestion is the likeliest
        other class; elsewhere it is the given one. With no verified row, the scores are those of
        :class:`CCCNClassifier`, and rest on its assumptions.
    noise_rates : DataFrame
        For each class k, P(given ≠ k | true k).
    confusion : DataFrame
        True class by given label, counted on the random rows; zeros if no row shows both.
    comparison : DataFrame
        For each method, its ``score`` on held-out random rows, with ``low`` and ``high``; NaN if
        there are none. ``auto`` is ``model``, and ``trusted`` learns from verified rows alone.
    gain : Series
        The score of ``auto`` minus that of ``trusted``.
    counts : DataFrame
        For each class, how many ``trusted`` (verified) and ``untrusted`` rows have that label.
    model : Pipeline
        Fitted on everything, and takes rows like those of ``X``.
    notes : list of str
        What was left out, and what to be wary of.
    """

    suspects: pd.DataFrame
    noise_rates: pd.DataFrame
    comparison: pd.DataFrame
    gain: pd.Series
    counts: pd.DataFrame
    model: Any
    notes: list[str]
    _identifiers: pd.DataFrame
    error_rate: pd.DataFrame
    confusion: pd.DataFrame
    corrected: pd.DataFrame
    corrected_error: pd.Series
    recheck: pd.DataFrame
    _details: Any

    @property
    def confusion_rates(self) -> pd.DataFrame:
        """P(given label | true class) with its interval, for each cell of ``confusion``."""
        counts = self.confusion.to_numpy()
        shares = _counted.shares(counts, counts.sum(axis=1, keepdims=True)).reshape(-1, 3)
        cells = pd.MultiIndex.from_product([self.confusion.index, self.confusion.columns])
        return pd.DataFrame(shares, cells, _counted.INTERVAL)

    def next_batch(self, n: int) -> pd.DataFrame:
        """``n`` new rows to check, shuffled, on the index of ``X``, with the column ``targeted``.

        Half are drawn at random, to count with (all, if none has been yet). The others are the
        most worth checking: likely wrong, and of unsure class. If the random draw falls on a row
        that is already checked, that row is added, with False. So copy ``targeted`` for all rows.
        """
        if not (isinstance(n, Integral) and n > 0):
            raise ValueError(f"n must be a positive number of rows, not {n!r}.")
        is_targeted = self._batch(n)
        is_targeted = is_targeted[is_targeted.index < len(self.corrected)]  # no deleted row
        extra = self.corrected.filter(["position"]).iloc[is_targeted.index]
        return extra.assign(targeted=is_targeted.to_numpy())

    def save(self, folder: str | Path) -> None:
        """Write ``report.html``, which stands alone, and the tables ``suspects`` and ``corrected``.

        Each is there twice: as a workbook for people, and as a CSV file for programs, which a
        spreadsheet must not open if a cell could hold a formula. ``suspects`` also has the
        identifier columns of ``X``.
        """
        corrected = beside(_row_names(self.corrected), self.corrected.round({"score": DECIMALS}))
        for name, write in (self._writers() | writers_of("corrected", corrected)).items():
            write(Path(folder, name))

    def __repr__(self) -> str:
        details = self._details
        facts = self._facts()
        verdict = _advice.verdict(facts)
        lines = [_advice.scope(facts.rows, details.name)]
        lines += [f"{question} {text}" for question, text in _advice.answers(facts, _in_jupyter())]
        lines.append(f"Do the unchecked labels help? {verdict.answer} {verdict.evidence}")
        lines.append("Share of each class that has a wrong label:")
        lines += [f"  {name!r}: {_advice.rate(*row)}" for name, row in self.noise_rates.iterrows()]
        lines += [f"Note: {note}" for note in self.notes]
        if details.written:
            lines.append(
                f"Wrote to {details.files.folder}: {', '.join(details.written)}. In a "
                "spreadsheet, open the workbooks: those CSV files are for programs."
            )
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        return self._html(max_entries=_SHOWN_IN_NOTEBOOK, whole_page=False)

    def _facts(self) -> Facts:
        details = self._details
        batch = self._batch(details.batch).index.to_numpy()
        return Facts(self, details.findings, details.scoring, batch, details.files)

    def _batch(self, size: int) -> pd.Series:
        details = self._details
        return choose_batch(details.findings, details.score, size, details.seed)

    def _writers(self) -> Writers:
        """But for the corrected table, which a file's audit writes beside the file's own cells."""
        suspects = beside(_row_names(self.suspects), self._identifiers, self.suspects)
        return {
            "report.html": self._save_page,
            **writers_of("suspects", suspects.round({"score": DECIMALS})),
        }

    def _save_page(self, path: Path) -> None:
        write_whole(path, self._html(max_entries=SHOWN, whole_page=True).encode())

    def _html(self, max_entries: int, whole_page: bool) -> str:
        """The page, with each of its lists cut to ``max_entries``."""
        details = self._details
        facts = self._facts()
        cards = self._cards()
        n_likely = details.findings.n_likely_wrong
        n_likely_cards = min(n_likely, SHOWN)  # they come first among the cards
        return _template().render(
            report=self,
            details=details,
            advice=_advice,
            scope=_advice.scope(facts.rows, details.name),
            answers=_advice.answers(facts, _in_jupyter() or not whole_page),
            verdict=_advice.verdict(facts),
            whole_page=whole_page,
            likely=cards[:n_likely_cards][:max_entries],
            doubtful=cards[n_likely_cards:][:max_entries],
            n_likely=n_likely,
            confusions=self._surest_confusions(max_entries),
        )

    def _cards(self) -> list[tuple[dict[Any, str], dict[Any, Any]]]:
        """For each suspect on show, the cells that tell which row it is, and what was found."""
        details = self._details
        suspects = self.suspects.iloc[details.card_positions]
        if suspects.empty:
            return []
        identifiers = self._identifiers.iloc[details.card_positions]
        keys = beside(_row_names(suspects), identifiers, details.card_cells)
        cells = keys.apply(as_cells).to_dict("records")
        return list(zip(cells, suspects.to_dict("records"), strict=True))

    def _surest_confusions(self, n: int) -> pd.DataFrame:
        was_seen = self.confusion.to_numpy().ravel() > 0
        return self.confusion_rates[was_seen].query("true != given").nlargest(n, "low")


def _in_jupyter() -> bool:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return hasattr(shell, "kernel")


def _template() -> Any:
    import jinja2

    source = files(__package__).joinpath("report.html").read_text(encoding="utf-8")
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    return environment.from_string(source)


def _row_names(table: pd.DataFrame) -> pd.DataFrame:
    names = table.index.to_frame(index=False)
    return names.set_axis(["row"], axis=1) if table.index.names == [None] else names
