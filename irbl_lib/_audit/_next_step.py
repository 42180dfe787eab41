"""The report's one piece of advice."""

import numpy as np

from irbl_lib._audit._counted import Interval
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
    estimate, at_least, at_best = _mended_by_a_round(facts)
    if facts.report.corrected_error["high"] <= _FEW_LEFT:
        return f"You can stop. {result} {most}: at most 1% of them all."
    if at_best < _POOR_YIELD * len(facts.new_rows):
        return f"You can stop. {result} {most}, but under one check in ten would mend one."
    mended = f"{estimate:,.0f} ({at_least:,.0f} to {at_best:,.0f})"
    return f"{how} {most}, and {len(facts.new_rows):,} checks should mend about {mended}."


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


def _mended_by_a_round(facts: Facts) -> Interval:
    unchecked = np.flatnonzero(~facts.rows.verified)
    belief = facts.findings.posterior[unchecked, facts.unaided[unchecked]]
    return errors_among(np.isin(unchecked, facts.new_rows), 1 - belief, facts.still_wrong)
