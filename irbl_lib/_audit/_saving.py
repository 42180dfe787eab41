"""What a file's audit writes: the user's table as it was, with the findings beside it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd

from irbl_lib._audit._folder import _files, _notes, _outputs
from irbl_lib._audit._folder._record import RECORD
from irbl_lib._audit._folder._rounds import Rounds
from irbl_lib._audit._options import Options
from irbl_lib._audit._reader._cells import Cells
from irbl_lib._audit._reader._more import read_more
from irbl_lib._audit._reader._read import Table
from irbl_lib._audit._reader._workbook import with_numbers_and_dates
from irbl_lib._audit._report import DECIMALS, AuditReport
from irbl_lib._utils.spreadsheets import (
    Writers,
    beside,
    fits_a_workbook,
    write_for_people,
    write_for_programs,
)

_TABLES = ("suspects", "corrected", "predictions")
_OUTPUTS = ["report.html", *(f"{name}.{kind}" for name in _TABLES for kind in ("xlsx", "csv"))]


def output_names(options: Options) -> dict[str, str]:
    """By its usual name, the name that each output gets. Refuses a folder that cannot take them."""
    folder = options.out
    nearest = next(each for each in (folder, *folder.absolute().parents) if each.exists())
    if not nearest.is_dir():
        raise ValueError(f"{nearest} is a file, and --out must name a folder.")
    for file in filter(_files.has_a_sheets_name, options.inputs):
        if file.resolve().parent == folder.resolve():
            raise ValueError(f"{file} has the name of a sheet. Rename it, or choose another --out.")
    names = _outputs.free_names(folder.resolve(), _OUTPUTS, not (folder / RECORD).exists())
    for target in (folder.resolve() / name for name in names.values()):
        if target.is_dir():
            raise ValueError(f"{target} is a folder. Choose another --out.")
        if target.exists() and any(
            file.exists() and target.samefile(file) for file in options.inputs
        ):
            raise ValueError(f"Writing {target} would overwrite the input. Choose another --out.")
    return names


def save(report: AuditReport, table: Table, rounds: Rounds, names: dict[str, str]) -> AuditReport:
    """The notes come first, since the page shows them."""
    options, notes = table.options, report.notes
    found = report.corrected.drop(columns="given").round({"score": DECIMALS})
    writers = report._writers() | _writers("corrected", table.cells, options.file, found, table)
    if options.predict is not None:
        writers |= _predictions(report, table, options.predict)
    elif (options.out / names["predictions.csv"]).exists():
        notes.append(
            f"{names['predictions.csv']} is from an earlier run. To renew it, add --predict."
        )
    writers = {names[name]: write for name, write in writers.items()}
    with _files.locked(options.out):
        try:
            rounds.save()
        except OSError as error:
            raise _files.cannot_write(Path(error.filename2 or options.out), error) from error
        _outputs.keep_edited(options.out, list(writers), notes)
        notes += _notes.on_stray_answers(options, list(names.values()))
        _outputs.write_all(options.out, writers)
    return replace(report, _details=report._details._replace(written=tuple(writers)))


def _predictions(report: AuditReport, table: Table, file: Path) -> Writers:
    ways = {name: table.ways[name] for name in getattr(report.model[0], "roles", table.data)}
    cells, more = read_more(file, ways, table.options.encoding, report.notes)
    labels, proba = report.model.predict(more), report.model.predict_proba(more)
    chosen = proba[range(len(proba)), report.model.classes_.searchsorted(labels)]
    found = pd.DataFrame({"predicted": labels, "probability": chosen.round(4)}, more.index)
    return _writers("predictions", cells, file, found, table)


def _writers(name: str, cells: Cells, file: Path, found: pd.DataFrame, table: Table) -> Writers:
    """The CSV file has the input's separator and decimal mark."""

    def with_findings(parts: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
        for part in parts:
            yield beside(part.set_axis(cells.header, axis=1), found.reindex(part.index))

    def write_workbook(path: Path) -> None:
        is_typed = cells.sheet and fits_a_workbook(len(cells.rows), len(cells.header))
        parts = [with_numbers_and_dates(cells, file)] if is_typed else cells.frames()
        write_for_people(with_findings(parts), len(cells.rows), path)

    separator = cells.separator or ","
    has_commas = separator != "," and ("numbers", ",") in table.ways.values()
    chunks, decimal = with_findings(cells.frames()), "," if has_commas else "."
    write_csv = partial(write_for_programs, chunks, separator=separator, decimal=decimal)
    return {f"{name}.xlsx": write_workbook, f"{name}.csv": write_csv}
