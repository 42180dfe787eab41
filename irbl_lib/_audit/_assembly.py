"""From the findings, which go by position, to the report's tables, which go by the user's names."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.pipeline import Pipeline

from irbl_lib._audit import _counted
from irbl_lib._audit._columns import IDENTIFIER, KINDS, columns_of_kind
from irbl_lib._audit._comparison import compare
from irbl_lib._audit._findings import Findings, Problem, corrections
from irbl_lib._audit._input import POSITION, Rows
from irbl_lib._audit._report import SHOWN, AuditReport, Details
from irbl_lib._audit._suspects import doubt
from irbl_lib._audit._table import Features
from irbl_lib._utils.random import draw_seed
from irbl_lib._utils.typing import Array

_SHOWN_DOUBTFUL = SHOWN // 2  # the page gives less room to labels that are merely doubtful
_SHOWN_COLUMNS = 4  # of a suspect: enough to recognise the row
# An answer is doubted if the models thought it less likely than this, shared among the other
# classes. If one answer in 25 is a slip, so is one in ten of those at this limit.
_SURPRISING = 0.3


def assemble(
    X: Any,
    encoded: Features,
    problem: Problem,
    found: Findings,
    rng: np.random.Generator,
    notes: list[str],
) -> AuditReport:
    rows = found.rows
    classes = pd.Index(rows.classes, name="class")
    index = X.index if hasattr(X, "iloc") else pd.RangeIndex(len(rows.given))
    table = X if isinstance(X, pd.DataFrame) else pd.DataFrame(index=index)

    log_odds = _log_odds_of_error(found)
    corrected = _corrected(found, expit(log_odds), index, notes)
    doubted = _doubted_answers(found)
    ranked = _worst_first(rows, log_odds)
    card_positions = _card_positions(found.is_likely_wrong[ranked])
    comparison, gain = compare(
        found.predicted, rows.true[rows.random], problem.groups[rows.random], problem.scoring, rng
    )
    identifiers = columns_of_kind(encoded.roles, IDENTIFIER)
    return AuditReport(
        suspects=_suspects(found, corrected, ranked),
        noise_rates=pd.DataFrame(found.rates, classes, _counted.INTERVAL),
        comparison=comparison,
        gain=gain,
        counts=_counts(rows, classes),
        model=Pipeline([("encode", encoded.encoder), ("classify", found.model)]),
        notes=notes,
        _identifiers=table[identifiers if isinstance(X, pd.DataFrame) else []].iloc[ranked],
        error_rate=found.error_rate,
        confusion=_confusion(rows, classes),
        corrected=corrected[rows.now.is_present],
        corrected_error=pd.Series(found.corrected_error, _counted.INTERVAL, name="corrected_error"),
        recheck=_recheck(found, corrected, doubted),
        _details=Details(
            findings=found,
            score=corrected["score"].to_numpy(),
            scoring=problem.scoring,
            card_positions=card_positions,
            card_cells=_card_cells(X, encoded, table, ranked[card_positions]),
            seed=draw_seed(rng),
        ),
    )


def _log_odds_of_error(found: Findings) -> Array:
    """Of the given label; and in a gap, of the label that fills it."""
    given = found.rows.given
    return doubt(found.posterior, np.where(given >= 0, given, found.posterior.argmax(axis=1)))


def _worst_first(rows: Rows, log_odds: Array) -> Array:
    """The positions of the unchecked labels."""
    unchecked = np.flatnonzero(rows.doubtful)
    return unchecked[np.argsort(-log_odds[unchecked], kind="stable")]


def _corrected(found: Findings, score: Array, index: pd.Index, notes: list[str]) -> pd.DataFrame:
    rows = found.rows
    unaided = corrections(rows, found.posterior, found.is_likely_wrong)
    sources = np.array(["verified", "suggested", "given"], object)
    labels = rows.now.labels
    columns = {
        "given": rows.named(labels),
        "corrected": rows.classes[np.where(rows.verified, rows.true, unaided)],
        "source": sources[np.select([rows.verified, unaided != rows.given], [0, 1], 2)],
        "score": np.where(rows.verified, (labels >= 0) & (labels != rows.true), score),
    }
    if index.has_duplicates:
        notes.append(
            "The index of X repeats, so a join on it multiplies rows. The table 'corrected' has "
            "one row for each of X, in its order; the others name each row by its position."
        )
        columns = {POSITION: np.arange(len(index)), **columns}
    return pd.DataFrame(columns, index)


def _suspects(found: Findings, corrected: pd.DataFrame, ranked: Array) -> pd.DataFrame:
    rows = found.rows
    suspects = corrected.iloc[ranked].drop(columns=["corrected", "source"])
    suspects["given"] = rows.classes[rows.given[ranked]]  # with no gaps, labels keep their type
    given, posterior = rows.given[ranked], found.posterior[ranked]
    best_other = np.where(given[:, None] == np.arange(len(rows.classes)), -1, posterior).argmax(1)
    suggested = rows.classes[np.where(suspects["score"] > 0.5, best_other, given)]
    suspects.insert(suspects.columns.get_loc("score"), "suggested", suggested)
    return suspects


def _doubted_answers(found: Findings) -> Array:
    """The positions of the verified rows that deserve a second look, the most doubtful first."""
    rows, belief = found.rows, found.belief_in_answer
    is_surprising = belief < _SURPRISING / (len(rows.classes) - 1)
    doubted = np.flatnonzero(rows.verified & rows.now.is_present & is_surprising)
    return doubted[np.argsort(belief[doubted], kind="stable")]


def _recheck(found: Findings, corrected: pd.DataFrame, doubted: Array) -> pd.DataFrame:
    table = corrected.iloc[doubted].drop(columns="source").rename(columns={"corrected": "verified"})
    return table.assign(score=1 - found.belief_in_answer[doubted])


def _counts(rows: Rows, classes: pd.Index) -> pd.DataFrame:
    untrusted = np.bincount(rows.given[rows.doubtful], minlength=len(classes))
    return pd.DataFrame({"trusted": rows.labels.trusted_counts, "untrusted": untrusted}, classes)


def _confusion(rows: Rows, classes: pd.Index) -> pd.DataFrame:
    return pd.DataFrame(_counted.confusion(rows), classes.rename("true"), classes.rename("given"))


def _card_positions(is_likely_wrong: Array) -> Array:
    """The positions, among the suspects, of those that the page shows."""
    likely = np.flatnonzero(is_likely_wrong)[:SHOWN]
    doubtful = np.flatnonzero(~is_likely_wrong)[:_SHOWN_DOUBTFUL]
    return np.concatenate([likely, doubtful])


def _card_cells(X: Any, encoded: Features, table: pd.DataFrame, positions: Array) -> pd.DataFrame:
    """What a reader needs to see of some rows: their text, or else their first few columns."""
    if isinstance(X, list | pd.Series) and isinstance(next(iter(X)), str):
        return pd.DataFrame({"text": np.asarray(X, dtype=object)[positions]})
    roles = encoded.roles
    names = columns_of_kind(roles, "text") or columns_of_kind(roles, *KINDS) or list(table)
    present = [name for name in names if name in table]
    return table[present[:_SHOWN_COLUMNS]].iloc[positions]
