"""``audit_file``: read a table, match its folder's answers, audit, and write what comes of it."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from irbl_lib._audit import _saving
from irbl_lib._audit._facts import Files
from irbl_lib._audit._folder._opening import with_remembered
from irbl_lib._audit._folder._rounds import Rounds
from irbl_lib._audit._options import Options
from irbl_lib._audit._reader._read import Table, read
from irbl_lib._audit._report import AuditReport
from irbl_lib._audit._run import audit_rows
from irbl_lib._audit._table import Settings
from irbl_lib._utils.text import fold


def audit_file(
    file: str | Path,
    label: str,
    *,
    out: str | Path = "audit",
    batch: int = 100,
    verified: str | None = None,
    trusted: str | None = None,
    id: str | None = None,
    classes: Iterable[str] = (),
    case: str | None = None,
    group: str | None = None,
    keep: Iterable[str] = (),
    ignore: Iterable[str] = (),
    estimator: Any = None,
    score: str | None = None,
    embed: str | None = None,
    predict: str | Path | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    seed: int | None = None,
    recover: bool = False,
) -> AuditReport:
    """One round of an audit, as ``irbl audit`` does it. Fill in the sheet, and call it again.

    It reads the table and the answers in the folder ``out``, and writes there the report, the
    corrected table and the next sheet. Each keyword is the command's option of that name, and
    ``classes`` is ``--class``. ``estimator`` may also be a classifier, as in :func:`audit`. The
    folder remembers each keyword that shapes the result, but for such a classifier.

    Parameters
    ----------
    file : str or Path
        A CSV, TSV, xlsx or Parquet file.
    label : str
        Its column of given labels.

    Returns
    -------
    AuditReport
        Its tables go by each row's number in the file, as a spreadsheet shows it. Its ``model``
        takes rows such as those of :func:`~irbl_lib.tables.read_table`.

    Examples
    --------
    >>> import tempfile
    >>> from pathlib import Path
    >>> import pandas as pd
    >>> from irbl_lib import audit_file
    >>> table = pd.DataFrame({"grams": range(100, 200), "kind": ["apple"] * 50 + ["melon"] * 50})
    >>> table = table.assign(grams=table["grams"] + 0.5).sample(frac=1, random_state=0)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     table.to_csv(f"{folder}/fruit.csv", index=False)
    ...     report = audit_file(f"{folder}/fruit.csv", "kind", out=f"{folder}/audit", batch=20)
    ...     sheets = sorted(path.name for path in Path(folder, "audit").glob("round-*"))
    ...
    >>> sheets
    ['round-1.csv', 'round-1.xlsx']
    >>> report.model.predict(pd.DataFrame({"grams": [110, 190]})).tolist()
    ['apple', 'melon']
    """
    return run(Options.of(**locals()))


def run(given: Options, *, begins_a_round: bool = True) -> AuditReport:
    options, notes = with_remembered(given), list[str]()
    names = _saving.output_names(options)
    table = read(options, notes)
    if table.options.beyond(given):
        notes.append(f"As before in this folder: {table.options.beyond(given)}.")
    rounds = Rounds(table, notes)
    report = _audit(table, rounds, notes)

    index = report.corrected.index
    recheck = report.recheck.drop(index[rounds.answered_twice], errors="ignore")
    if begins_a_round:
        again = index.get_indexer(recheck.index[: options.batch]).tolist()
        rounds.plan(report._batch(options.batch), again, report._details.findings.was_refused)
    number = rounds.open_round
    n_asked = len(rounds.record.rounds[number - 1].asked) if number else 0
    files = Files(options.out, names["corrected.csv"], number, n_asked, not rounds.has_new_round)
    details = report._details._replace(name=options.file.name, batch=options.batch, files=files)
    return _saving.save(replace(report, recheck=recheck, _details=details), table, rounds, names)


def _audit(table: Table, rounds: Rounds, notes: list[str]) -> AuditReport:
    options, index = table.options, table.data.index
    spelled = {fold(name): name for name in table.data}
    keep = [spelled.get(fold(name), name) for name in options.keep]
    settings = Settings(
        options.estimator, options.seed or 0, options.score or "accuracy", options.embed, keep
    )
    groups = pd.Series(table.written(options.group), index).map(fold) if options.group else None
    try:
        report = audit_rows(rounds.data, rounds.rows, groups, settings, [*notes])
    except ValueError as error:  # what the reader left out may be the cause
        raise ValueError(" ".join([str(error), *notes])) from error
    report.notes[:] = dict.fromkeys(report.notes)
    # The audit has not seen the column of --id, and has read the others as numbers where it could.
    names = [table.cells.names[table.cells.position(options.id)]] if options.id else []
    names += [name for name in report._identifiers if name in table.cells]
    identifiers = pd.DataFrame({name: table.written(name) for name in names}, index)
    return replace(report, _identifiers=identifiers.loc[report.suspects.index])
