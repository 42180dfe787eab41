"""The report's one piece of advice, and what another round would bring."""

import numpy as np

from irbl_lib._audit._counted import Interval, covers_too_little
from irbl_lib._audit._facts import Facts
from irbl_lib._audit._forecast import errors_among

# When to stop. The sentences of next_step spell out both numbers.
_FEW_LEFT = 0.01  # of the rows: if no more can be wrong, another round has little to find
_POOR_YIELD = 0.1  # labels mended for each row checked, under which checks are mostly wasted


def next_step(facts: Facts, in_notebook: bool) -> str:
    """To go on, or to stop; and why."""
    how, result = _how_to_check(facts, in_notebook), _result(facts)
    if facts.rows.verified.all():
        is_asked_again = facts.files and facts.files.open_round
        return f"Some answers are in doubt. {how}" if is_asked_again else f"You can stop. {result}"
    if np.isnan(facts.still_wrong.estimate):
        return how
    most = f"Up to {facts.still_wrong.high:,.0f} labels are still wrong"
    at_best = _mended_by_a_round(facts).high
    if facts.corrected_error["high"] <= _FEW_LEFT:
        return f"You can stop. {result} {most}: at most 1% of them all."
    if at_best < _POOR_YIELD * len(facts.new_rows):
        return f"You can stop. {result} {most}, but under one check in ten would mend one."
    return f"{how} {most}, and those checks could mend up to {at_best:,.0f}."


def _how_to_check(facts: Facts, in_notebook: bool) -> str:
    files = facts.files
    if not (files and files.open_round):
        return "Check the rows of next_batch(), and audit again."
    sheet = files.folder / f"round-{files.open_round}.xlsx"
    if in_notebook:
        said = (
            f"Answer {files.n_asked:,} rows with the buttons of check_rows({str(files.folder)!r})"
        )
    else:
        said = (
            f"Open {sheet} (or {sheet.stem}.csv), give the true class of its {files.n_asked:,} "
            "rows under 'verified', save it"
        )
    waits = " They are an earlier run's, and stay until some are answered." if files.is_old else ""
    return f"{said}, and run the audit again.{waits}"


def _result(facts: Facts) -> str:
    if not facts.files:
        return "Take the report's table 'corrected'."
    path = facts.files.folder / facts.files.corrected
    return f"Take away {path}, whose column 'corrected' has the labels."


def what_a_round_buys(facts: Facts) -> str:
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


def _mended_by_a_round(facts: Facts) -> Interval:
    unchecked = np.flatnonzero(~facts.rows.verified)
    belief = facts.findings.posterior[unchecked, facts.unaided[unchecked]]
    return errors_among(np.isin(unchecked, facts.new_rows.index), 1 - belief, facts.still_wrong)
