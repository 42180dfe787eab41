"""The report's sentences. Each says what is known, or that it cannot be known."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from irbl_lib._audit._counted import Interval, covers_too_little
from irbl_lib._audit._findings import Findings, corrections
from irbl_lib._audit._forecast import errors_among
from irbl_lib._audit._input import Rows
from irbl_lib._utils.typing import Array

METHODS = {
    "auto": ("The audit's model", "learns from all rows, and allows for their errors"),
    "trusted": ("Verified rows only", "ignores the other labels"),
    "cautious": ("Verified rows, cautious", "the same, with a simpler model"),
    "untrusted": ("Given labels only", "ignores the checks"),
    "mixed": ("All rows", "believes every label"),
    "equal": ("Equal weight", "lets the few verified rows weigh as much as all others"),
    "irbl": ("IRBL", "weights each doubtful row by how well it agrees with the verified ones"),
    "glc": ("GLC", "estimates how often each class gets each label, and trains through that"),
    "anchored": ("GLC, anchored", "takes those frequencies from a model of the verified rows"),
    "refined": ("GLC, refined", "does that once more, with a simpler model"),
    "smooth": ("GLC, smooth", "and again, with a still simpler one"),
    "recalibrated": ("Recalibrated", "learns the doubtful labels, then what each one means"),
    "relabelled": ("Relabelled", "learns from the likeliest true label of each row"),
}
SCORES = {"accuracy": "accuracy", "balanced_accuracy": "balanced accuracy", "f1_macro": "macro F1"}

# When to stop. The sentences of _whether_to_stop spell out both numbers.
_FEW_LEFT = 0.01  # of the rows: if no more can be wrong, another round has little to find
_POOR_YIELD = 0.1  # labels mended for each row checked, under which checks are mostly wasted

_NEGLIGIBLE = 1  # point of a score: a gain that is surely smaller is called so, not undecided
_NARROW = 1  # point of a score: a narrower interval gets a second decimal, to tell its ends apart

# When a class is said to be missed by the model.
_FEWEST_ROWS = 5  # of the class in the sample; fewer could all be missed by chance
_POOR_RECALL = 0.5  # the model finds less of the class than this,
_HIDDEN_GAP = 0.2  # and its score is higher by more than this, which hides the failure

_ASSUMED = (
    "That the trusted rows are typical of their class, and were not picked from the suspects; and "
    "that the columns do not predict the errors. If you still have those rows' old labels, pass "
    "the checked ones as verified (--verified): errors can then be counted."
)


class Files(NamedTuple):
    """Where a user of a folder finds things."""

    corrected: str
    sheet: str = ""  # the one to fill in, if there is one
    how_to_fill: str = ""


class Facts(NamedTuple):
    """What the sentences are made from."""

    findings: Findings
    error_rate: pd.DataFrame
    corrected_error: pd.Series
    n_recheck: int
    comparison: pd.DataFrame
    gain: pd.Series
    scoring: str
    is_counted: bool  # whether errors were counted, and not inferred
    # If they were counted: a boolean for each row of the next batch, indexed by the row's position.
    is_targeted: pd.Series | None
    files: Files | None

    @property
    def rows(self) -> Rows:
        return self.findings.rows

    @property
    def wrong(self) -> Interval:
        """The share of wrong labels among all that were given."""
        return Interval(*self.error_rate.loc["given"])

    @property
    def left(self) -> Interval:
        """The share of wrong labels among the unchecked ones."""
        return Interval(*self.error_rate.loc["unverified"])

    @property
    def n_rows(self) -> int:
        return int(self.rows.now.is_present.sum())

    @property
    def still_wrong(self) -> Interval:
        """How many rows are wrong after the corrections."""
        return Interval(*self.corrected_error * self.n_rows)

    @property
    def unaided(self) -> Array:
        return corrections(self.rows, self.findings.posterior, self.findings.is_likely_wrong)

    @property
    def new_rows(self) -> pd.Series:
        """Whether each is targeted, of those in the next batch that are not checked already."""
        assert self.is_targeted is not None
        return self.is_targeted[~self.rows.verified[self.is_targeted.index]]


class Answer(NamedTuple):
    question: str
    text: str


class Stop(NamedTuple):
    is_advised: bool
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


def answers(facts: Facts) -> list[Answer]:
    """The questions that a user has first."""
    if not facts.is_counted:
        return [
            Answer("How many labels are wrong?", _how_many_are_wrong(facts)),
            Answer("What does this assume?", _ASSUMED),
            Answer("What was corrected?", _what_was_corrected(facts)),
        ]
    rows = facts.rows
    stop = _whether_to_stop(facts)
    said = []
    if rows.verified.any():
        said.append(Answer("How good is the result?", _how_good_it_is(facts)))
    said.append(Answer("What next?", _what_next(facts, stop)))
    said.append(Answer("How many labels are wrong?", _how_many_are_wrong(facts)))
    if not np.isnan(facts.left.estimate) and rows.doubtful.any():
        said.append(Answer("How many were found?", _how_many_were_found(facts)))
    if not rows.verified.all():
        said.append(Answer("What was corrected?", _what_was_corrected(facts)))
        said.append(Answer("What would another round buy?", _what_a_round_buys(facts)))
        said.append(Answer("When can you stop?", stop.text))
    if rows.verified.any():
        said.append(Answer("What does this assume?", _that_answers_are_true(facts)))
    return said


def verdict(facts: Facts) -> Verdict:
    """Whether the unverified labels help a model, and how good that model is."""
    gain = Interval(*(100 * facts.gain))
    if np.isnan(gain.estimate):
        return Verdict(
            "That cannot be known.", "It takes random verified rows of two classes or more."
        )
    form = "+z.2f" if gain.high - gain.low < _NARROW else "+z.1f"
    score = rate(*facts.comparison.loc["auto"])
    evidence = (
        f"With those labels, {SCORES[facts.scoring]} on held-out rows is {score}: a change "
        f"of {gain.estimate:{form}} points ({gain.low:{form}} to {gain.high:{form}})."
    )
    return Verdict(_do_they_help(gain), " ".join([evidence, *_missed_class_warning(facts)]))


def _how_many_are_wrong(facts: Facts) -> str:
    rows = facts.rows
    if np.isnan(facts.wrong.estimate):
        return _why_it_is_unknown(facts)
    if rows.verified.all():
        how = "every row is verified"
    elif facts.is_counted:
        how = f"counted on {rows.counted.sum():,} random rows"
    else:
        how = "inferred, not counted"
    n_labels = (rows.now.labels >= 0).sum()
    return f"{_about(facts.wrong, n_labels)} of {n_labels:,}, or {rate(*facts.wrong)}; {how}."


def _why_it_is_unknown(facts: Facts) -> str:
    if facts.is_counted and not facts.rows.verified.any():
        said = "That cannot be known: no random row is verified yet."
    elif covers_too_little(facts.rows):
        said = "That cannot be known until some of the new rows are checked."
    elif facts.is_counted and not facts.findings.was_refused:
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
        f"corrections, or {rate(*facts.corrected_error)}."
    )


def _what_next(facts: Facts, stop: Stop) -> str:
    files = facts.files
    if not stop.is_advised:
        return files.how_to_fill if files else "Check the rows of next_batch(), and audit again."
    if not files:
        return "You can stop, and take the report's table 'corrected' (saved as corrected.csv)."
    said = f"You can stop. Take away {files.corrected}, whose column 'corrected' has the labels."
    if files.sheet:
        said += f" Only if you want to be surer, {files.sheet} has more rows to check."
    return said


def _that_answers_are_true(facts: Facts) -> str:
    said = (
        "That every answer is true. A slip counts as a wrong label, and the ranges do not allow "
        "for slips."
    )
    if not facts.n_recheck:
        return f"{said} No answer is in doubt."
    where = "each new sheet ends with such rows" if facts.files else "see the report's 'recheck'"
    return f"{said} A second look is due to {facts.n_recheck:,} of the answers: {where}."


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


def _what_a_round_buys(facts: Facts) -> str:
    """A margin shrinks as the square root of the sample; at worst, it is 1 over that root."""
    is_targeted = facts.new_rows
    positions = is_targeted.index
    has_label = facts.rows.given >= 0
    if covers_too_little(facts.rows):
        return "A rate for the whole table, once the new rows have their share of the sample."
    if np.isnan(facts.wrong.estimate) or np.isnan(facts.still_wrong.estimate):
        margin = 100 * np.sqrt(1 / max(1, has_label[positions].sum()))
        return f"{len(positions):,} random rows would give the rate to within {margin:.0f} points."
    estimate, low, high = _mended_by_a_round(facts)
    said = (
        f"Checking {len(positions):,} more rows should mend about {estimate:,.0f} "
        f"({low:,.0f} to {high:,.0f}) of those still wrong"
    )
    if len(positions) == np.count_nonzero(~facts.rows.verified):
        return f"{said}: they are the last."
    n_counted = facts.rows.counted.sum()
    n_drawn = has_label[positions[~is_targeted]].sum()
    margin = 100 * (facts.wrong.high - facts.wrong.low) / 2
    next_margin = margin * np.sqrt(n_counted / max(n_counted + n_drawn, 1))
    return f"{said}, and narrow the rate from ±{margin:.1f} points to about ±{next_margin:.1f}."


def _whether_to_stop(facts: Facts) -> Stop:
    if facts.rows.verified.all():
        return Stop(not (facts.files and facts.files.sheet), "Once no answer is in doubt.")
    if np.isnan(facts.still_wrong.estimate):
        return Stop(False, "Not yet.")
    most = f"up to {facts.still_wrong.high:,.0f} wrong labels"
    if facts.corrected_error["high"] <= _FEW_LEFT:
        return Stop(True, f"Now, unless you cannot live with {most}: at most 1% of them all.")
    at_best = _mended_by_a_round(facts).high
    if at_best < _POOR_YIELD * len(facts.new_rows):
        return Stop(
            True, f"Now, if you can live with {most}. Under one check in ten would mend a label."
        )
    return Stop(
        False,
        f"When you can live with what may remain, now {most}; or when under one check in ten "
        f"could mend a label. The next {len(facts.new_rows):,} checks could still mend up to "
        f"{at_best:,.0f}.",
    )


def _mended_by_a_round(facts: Facts) -> Interval:
    unchecked = np.flatnonzero(~facts.rows.verified)
    belief = facts.findings.posterior[unchecked, facts.unaided[unchecked]]
    return errors_among(np.isin(unchecked, facts.new_rows.index), 1 - belief, facts.still_wrong)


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
    poor = min(_POOR_RECALL, facts.comparison.loc["auto", "score"] - _HIDDEN_GAP)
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
