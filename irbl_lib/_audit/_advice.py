"""The report's sentences. Each says what is known, or that it cannot be known."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from irbl_lib._audit._counted import Interval, covers_too_little
from irbl_lib._audit._facts import Facts
from irbl_lib._audit._input import Rows
from irbl_lib._audit._next_step import next_step

METHODS = {
    "auto": ("The audit's model", "learns from all rows, and allows for their errors"),
    "trusted": ("Verified rows only", "ignores the other labels"),
    "untrusted": ("Given labels only", "ignores the checks"),
}
SCORES = {"accuracy": "accuracy", "balanced_accuracy": "balanced accuracy", "f1_macro": "macro F1"}

_NEGLIGIBLE = 1  # point of a score: a gain that is surely smaller is called so, not undecided
_NARROW = 1  # point of a score: a narrower interval gets a second decimal, to tell its ends apart

# When a class is said to be missed by the model.
_FEWEST_ROWS = 5  # of the class in the sample; fewer could all be missed by chance
_POOR_RECALL = 0.5  # the model finds less of the class than this,
_HIDDEN_GAP = 0.2  # and its score is higher by more than this, which hides the failure


class Answer(NamedTuple):
    question: str
    text: str


class Verdict(NamedTuple):
    answer: str
    evidence: str


def rate(estimate: float, low: float, high: float) -> str:
    return "unknown" if pd.isna(estimate) else f"{estimate:.1%} ({low:.1%} to {high:.1%})"


def scope(rows: Rows, file_name: str) -> str:
    source = f"{file_name}: " if file_name else ""
    present = rows.now.is_present
    return (
        f"Audit of {source}{present.sum():,} rows in {len(rows.classes)} classes, "
        f"of which {rows.verified[present].sum():,} are verified. Ranges are 95% intervals."
    )


def answers(facts: Facts, in_notebook: bool) -> list[Answer]:
    """The questions that a user has first."""
    rows = facts.rows
    said = []
    if rows.verified.any():
        said.append(Answer("How good is the result?", _how_good_it_is(facts)))
    said.append(Answer("What next?", next_step(facts, in_notebook)))
    said.append(Answer("How many labels are wrong?", _how_many_are_wrong(facts)))
    if not np.isnan(facts.left.estimate) and rows.doubtful.any():
        said.append(Answer("How many were found?", _how_many_were_found(facts)))
    if not rows.verified.all():
        said.append(Answer("What was corrected?", _what_was_corrected(facts)))
    if rows.verified.any():
        said.append(Answer("What does this assume?", _that_answers_are_true(facts)))
    return said


def verdict(facts: Facts) -> Verdict:
    """Whether the unverified labels help a model, and how good that model is."""
    gain = Interval(*(100 * facts.report.gain))
    if np.isnan(gain.estimate):
        return Verdict(
            "That cannot be known.", "It takes random verified rows of two classes or more."
        )
    form = "+z.2f" if gain.high - gain.low < _NARROW else "+z.1f"
    score = rate(*facts.report.comparison.loc["auto"])
    evidence = (
        f"With those labels, {SCORES[facts.scoring]} on held-out rows is {score}: a change "
        f"of {gain.estimate:{form}} points ({gain.low:{form}} to {gain.high:{form}})."
    )
    return Verdict(_do_they_help(gain), " ".join([evidence, *_missed_class_warning(facts)]))


def _how_many_are_wrong(facts: Facts) -> str:
    rows = facts.rows
    if np.isnan(facts.wrong.estimate):
        return _why_it_is_unknown(facts)
    counted = f"counted on {rows.counted.sum():,} random rows"
    how = "every row is verified" if rows.verified.all() else counted
    n_labels = (rows.now.labels >= 0).sum()
    return f"{_about(facts.wrong, n_labels)} of {n_labels:,}, or {rate(*facts.wrong)}; {how}."


def _why_it_is_unknown(facts: Facts) -> str:
    if not (facts.rows.verified & ~facts.rows.trusted).any():
        said = "That cannot be known: no random row is verified yet."
    elif covers_too_little(facts.rows):
        said = "That cannot be known until some of the new rows are checked."
    elif not facts.findings.was_refused:
        said = "That cannot be known: the random sample has too few verified rows."
    else:
        said = "That cannot be known: see the notes."
    if facts.rows.wrong.any():
        said += f" {_found_so_far(facts.rows)}"
    if facts.findings.is_guess:
        said += (
            " If errors depend on the true class alone, the models put it at "
            f"{facts.findings.chance_of_error.mean():.1%}. That is an unverified estimate: it "
            "cannot see the errors of a rule or a model, and takes overlapping classes for errors."
        )
    return said


def _how_good_it_is(facts: Facts) -> str:
    if facts.rows.verified.all():
        return "Every row is verified."
    if np.isnan(facts.still_wrong.estimate):
        return "That cannot be known yet: it is counted on random rows of the whole table."
    return (
        f"{_about(facts.still_wrong, 1)} of {facts.n_rows:,} rows are still wrong after the "
        f"corrections, or {rate(*facts.report.corrected_error)}."
    )


def _that_answers_are_true(facts: Facts) -> str:
    said = (
        "That every answer is true. A slip counts as a wrong label, and the ranges do not allow "
        "for slips."
    )
    if facts.report.recheck.empty:
        return f"{said} No answer is in doubt."
    where = "a new sheet ends with such rows" if facts.files else "see the report's 'recheck'"
    return f"{said} The models doubt {len(facts.report.recheck):,} of the answers: {where}."


def _how_many_were_found(facts: Facts) -> str:
    n_unchecked = facts.rows.doubtful.sum()
    return (
        f"{_found_so_far(facts.rows)} {_about(facts.left, n_unchecked)} more were among the "
        f"{n_unchecked:,} unchecked labels, before any was replaced."
    )


def _found_so_far(rows: Rows) -> str:
    return f"Checking has found {rows.wrong.sum():,}."


def _about(share: Interval, total: int) -> str:
    estimate, low, high = (each * total for each in share)
    return f"About {estimate:,.0f} ({low:,.0f} to {high:,.0f})"


def _what_was_corrected(facts: Facts) -> str:
    is_suggested = ~facts.rows.verified & (facts.unaided != facts.rows.given)
    has_label = facts.rows.given >= 0
    n_likely = facts.findings.n_likely_wrong
    n_replaced = (is_suggested & has_label).sum()
    n_filled = (is_suggested & ~has_label).sum()
    if n_likely:
        said = (
            f"Of the unchecked labels, the models find {n_likely:,} likely wrong, and replaced "
            f"{n_replaced:,} where the true class is clear."
        )
    elif facts.findings.is_guess:
        said = (
            "No label is replaced until checked rows bear out the suggestions. The models suggest "
            f"another class for {(facts.findings.chance_of_error > 0.5).sum():,} rows."
        )
    else:
        said = "No unchecked label was replaced: the evidence is too weak."
    if n_filled:
        said += f" {n_filled:,} rows had no label, and got a prediction."
    return said


def _do_they_help(gain: Interval) -> str:
    """``gain`` is in points."""
    if gain.low > 0:
        return "Yes."
    if gain.high < 0:
        return "No."
    if gain.low > -_NEGLIGIBLE and gain.high < _NEGLIGIBLE:
        return "By less than a point, if at all."
    return "The verified rows cannot tell."


def _missed_class_warning(facts: Facts) -> list[str]:
    """A high accuracy can hide a rare class that the model misses. No sentence, if it does not."""
    rows = facts.rows
    truth = rows.true[rows.random]
    is_hit = facts.findings.predicted["auto"] == truth
    by_class = pd.Series(is_hit).groupby(truth).agg(hits="sum", total="size", recall="mean")
    poor = min(_POOR_RECALL, facts.report.comparison.loc["auto", "score"] - _HIDDEN_GAP)
    missed = by_class[(by_class["total"] >= _FEWEST_ROWS) & (by_class["recall"] < poor)]
    if missed.empty:
        return []
    worst = missed["recall"].idxmin()
    said = [
        f"But the model finds only {missed['hits'][worst]} of the {missed['total'][worst]} rows of "
        f"class {rows.classes.tolist()[worst]!r}."
    ]
    if facts.scoring == "accuracy":
        said.append("For rare classes, choose the score balanced_accuracy or f1_macro.")
    return said
