"""What a user should know about the changes to a table, and about files that are not read."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from irbl_lib._audit import _counted
from irbl_lib._audit._folder import _files
from irbl_lib._audit._folder._reading import open_sheet
from irbl_lib._audit._folder._record import RECORD, Record, Snapshot
from irbl_lib._audit._folder._sample import Sample
from irbl_lib._audit._input import Rows
from irbl_lib._audit._options import Options
from irbl_lib._audit._reader._read import Table
from irbl_lib._utils.text import rows_named

_MOST_BYTES = 20_000_000  # of a stray file that is searched for answers


def on_changes(
    record: Record, now: Snapshot, sample: Sample, answers: pd.Series, rows: Rows
) -> Iterator[str]:
    n_gone = np.count_nonzero(~answers.index.isin(now.serials))
    if n_gone:
        how = "deleted" if record.has_id else "deleted, or edited (--id lets a row be edited)"
        yield (
            f"The table has lost {n_gone:,} of the checked rows: {how}. Their answers stay in the "
            "sheets, and apply again if the rows come back."
        )
    n_mended = np.count_nonzero(rows.verified & ~rows.trusted & (rows.now.labels != rows.given))
    if n_mended:
        yield (
            f"Deleting or relabelling {n_mended:,} of the checked rows has not cleaned the "
            "unchecked ones. So the old labels still count in judging those, and in the rates by "
            "class."
        )
    if sample.was_given_up:
        yield (
            "Rows were deleted or relabelled in a way that depends on which were checked, so the "
            "random sample no longer speaks for the table. The answers still teach the model, and "
            "the next sheet starts a new sample."
        )
    yield from _on_new_rows(rows)
    if record.snapshots and not np.array_equal(record.snapshots[-1].serials, now.serials):
        yield from _on_twins(record, now, answers)


def on_column(table: Table, record: Record, now: Snapshot) -> Iterator[str]:
    is_later = table.verified.notna().to_numpy() & ~np.isin(now.serials, record.verified)
    if is_later.any() and table.options.verified:
        where = rows_named(now.numbers[is_later].tolist())
        yield (
            f"Column {table.verified.name!r} has gained {where} since the first run. They count as "
            "targeted. If they were drawn at random, use a new --out."
        )


def on_stray_answers(options: Options, outputs: list[str]) -> Iterator[str]:
    """Files that look like filled sheets, and whose names do not say of which round."""
    sheets = _files.sheets_in(options.out, options.inputs)
    known = {path.name for own in sheets.values() for path in own} | set(outputs)
    for path in _files.tables_in(options.out, options.inputs):
        if path.name not in known and _holds_answers(path, options.encoding):
            yield (
                f"{path.name} holds answers, which were not read. If it is a round's sheet, put "
                "that round in its name, as in 'round-2 done.csv'. Otherwise copy them to a column "
                "of the table, and name it with --verified."
            )
    for path in sorted(options.out.glob("*/round-*")):
        is_another_audits = (path.parent / RECORD).exists()
        if path.is_file() and not is_another_audits and _holds_answers(path, options.encoding):
            yield f"{path} holds answers, which were not read. Move it up into {options.out}."


def _holds_answers(path: Path, encoding: str | None) -> bool:
    if path.stat().st_size > _MOST_BYTES:
        return False
    try:
        return not open_sheet(path, encoding).filled.empty
    except (ValueError, OSError):  # it is no sheet
        return False


def _on_new_rows(rows: Rows) -> Iterator[str]:
    n_new = np.count_nonzero(~rows.now.is_covered & ~rows.verified)
    if not n_new:
        return
    said = f"The random sample does not yet speak for {n_new:,} new or relabelled rows."
    if _counted.covers_too_little(rows):
        said += " They may be worse than the others, so there is no rate for the whole table."
    else:
        said += " The estimates take them to be like the others; the ranges allow for anything."
    yield f"{said} The rates by class and the model's score are those of the other rows."


def _on_twins(record: Record, now: Snapshot, answers: pd.Series) -> Iterator[str]:
    has_twin = pd.DataFrame(
        {"key": record.keys[now.serials], "tie": record.ties[now.serials], "code": now.codes}
    ).duplicated(keep=False)
    n_unsure = np.count_nonzero(has_twin & np.isin(now.serials, answers.index))
    if n_unsure:
        yield (
            f"The table has changed, and {n_unsure:,} of the checked rows have a twin with "
            "equal cells. An answer may have gone to the twin. To tell them apart, add a column "
            "of identifiers before the table changes, and name it with --id."
        )
