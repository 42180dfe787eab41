"""``audit_file``: read a table and its folder, audit, and write the report and the next sheet."""

import warnings
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from numbers import Integral
from pathlib import Path
from typing import Any

import pandas as pd
from sklearn.utils import Bunch

from irbl_lib._audit._advice import Files
from irbl_lib._audit._folder import _files, _notes, _outputs
from irbl_lib._audit._folder._keys import cells_of
from irbl_lib._audit._folder._opening import Request, declared_classes
from irbl_lib._audit._folder._rounds import Rounds
from irbl_lib._audit._input import trusted_rows
from irbl_lib._audit._report import CORRECTED_FILE, PAGE_FILE, SUSPECTS_FILE, AuditReport
from irbl_lib._audit._run import Settings, audit_rows
from irbl_lib._utils.labels import BiqualityWarning
from irbl_lib._utils.spreadsheets import beside, write_sheet
from irbl_lib._utils.text import fold
from irbl_lib.tables import read_more, read_whole

_PREDICTIONS_FILE = "predictions.csv"
_OUTPUTS = [SUSPECTS_FILE, PAGE_FILE, CORRECTED_FILE, _PREDICTIONS_FILE]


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
    group: str | None = None,
    keep: Iterable[str] = (),
    ignore: Iterable[str] = (),
    estimator: Any = None,
    score: str = "accuracy",
    embed: str | None = None,
    predict: str | Path | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    seed: int = 0,
    recover: bool = False,
) -> AuditReport:
    """One round of an audit, as ``irbl audit`` does it. Fill in the sheet, and call it again.

    It reads the table and the answers in the folder ``out``, and writes there the report, the
    corrected table and the next sheet. Each keyword is the command's option of that name, and
    ``classes`` is ``--class``. ``estimator`` may also be a classifier, as in :func:`audit`.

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
    settings = Settings(estimator, seed, score, embed, keep=())
    _check_whole_number("batch", batch, least=1)
    _check_whole_number("seed", seed, least=0)
    folder = Path(out).expanduser()
    inputs = [Path(each).expanduser() for each in (file, predict) if each is not None]
    _check_out(folder, inputs)
    classes = [*declared_classes(folder), *_names(classes)]
    ignore = [*_names(ignore), *filter(None, [group, id])]
    table = read_whole(
        inputs[0], label, trusted, verified, ignore, sheet, encoding, decimal, classes=classes
    )
    spelled = {fold(name): name for name in table.data}
    settings = replace(settings, keep=[spelled.get(fold(name), name) for name in _names(keep)])
    request = Request(folder, inputs, id, tuple(classes), encoding, recover, seed)
    rounds = None if trusted else Rounds(request, table, table.notes)

    report = _audit(table, rounds, group, settings)
    if id is not None:
        report = _with_identifier(report, table, id)
    report = replace(report, _details=report._details._replace(name=inputs[0].name, batch=batch))
    if rounds is not None:
        report = _plan(report, rounds, batch)
    found = report.corrected.drop(columns="given")
    writers: _outputs.Writers = {
        SUSPECTS_FILE: report._save_suspects,
        PAGE_FILE: report._save_page,
        CORRECTED_FILE: partial(_write_beside, table, found),
    }
    if predict is not None:
        writers[_PREDICTIONS_FILE] = _predictions(report, table, inputs[1], encoding)
    _save(request, rounds, writers, report.notes)
    return replace(report, _details=report._details._replace(written=(folder, *writers)))


def _names(names: Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else [str(name) for name in names]


def _check_whole_number(name: str, value: Any, least: int) -> None:
    if not (isinstance(value, Integral) and int(value) >= least):
        raise ValueError(f"{name} must be a whole number from {least}, not {value!r}.")


def _check_out(folder: Path, inputs: list[Path]) -> None:
    nearest = next(each for each in (folder, *folder.absolute().parents) if each.exists())
    if not nearest.is_dir():
        raise ValueError(f"{nearest} is a file, and --out must name a folder.")
    for file in filter(_files.has_a_sheets_name, inputs):
        if file.resolve().parent == folder.resolve():
            raise ValueError(f"{file} has the name of a sheet. Rename it, or choose another --out.")
    for target in (folder.resolve() / name for name in _OUTPUTS):
        if target.is_dir():
            raise ValueError(f"{target} is a folder. Choose another --out.")
        if target.exists() and any(file.exists() and target.samefile(file) for file in inputs):
            raise ValueError(f"Writing {target} would overwrite the input. Choose another --out.")


def _audit(
    table: Bunch, rounds: Rounds | None, group: str | None, settings: Settings
) -> AuditReport:
    data = table.data if rounds is None else rounds.data
    groups = None
    if group is not None:
        groups = pd.Series(cells_of(table, group), table.data.index).map(fold)
    notes: list[str] = []
    try:
        with warnings.catch_warnings(action="ignore", category=BiqualityWarning):  # also in notes
            rows = rounds.rows if rounds else trusted_rows(data, table.target, table.trusted, notes)
            report = audit_rows(data, rows, groups, settings, notes, is_counted=rounds is not None)
    except ValueError as error:  # what the reader left out may be the cause
        raise ValueError(" ".join([str(error), *table.notes])) from error
    report.notes[:0] = [note for note in dict.fromkeys(table.notes) if note not in report.notes]
    return report


def _with_identifier(report: AuditReport, table: Bunch, column: str) -> AuditReport:
    """The column is not learned from, so the audit has not seen it."""
    name = table.cells.names[table.cells.position(column)]
    cells = pd.Series(cells_of(table, name), table.data.index, name=name)
    identifiers = pd.concat([cells[report.suspects.index], report._identifiers], axis=1)
    return replace(report, _identifiers=identifiers)


def _plan(report: AuditReport, rounds: Rounds, batch: int) -> AuditReport:
    """Choose the next sheet, and tell the report where it is."""
    index = report.corrected.index
    recheck = report.recheck.drop(index[rounds.answered_twice], errors="ignore")
    again = index.get_indexer(recheck.index[:batch]).tolist()
    rounds.plan(report._batch(batch), again, report._details.findings.was_refused)
    files = Files(str(rounds.folder / CORRECTED_FILE))
    number = rounds.open_round
    if number:
        workbook = _files.sheet_path(rounds.folder, number, ".xlsx")
        each = rounds.record.rounds[number - 1]
        again_too = f", of which the last {len(each.again):,} ask again" if each.again else ""
        how_to_fill = (
            f"Open {workbook} (or round-{number}.csv), give each row's true class under "
            f"'verified', save it, and run the audit again. "
            f"It has {len(each.asked):,} rows{again_too}."
        )
        if not rounds.has_new_round:
            how_to_fill += " It is from an earlier run, and stays until it is filled in."
        files = files._replace(sheet=str(workbook), how_to_fill=how_to_fill)
    return replace(report, recheck=recheck, _details=report._details._replace(files=files))


def _predictions(report: AuditReport, table: Bunch, file: Path, encoding: str | None) -> Any:
    """What writes the further rows with their predicted labels."""
    used = getattr(report.model[0], "roles", table.data)
    more = read_more(file, {name: table.ways[name] for name in used}, encoding)
    report.notes.extend(more.notes)
    labels, proba = report.model.predict(more.data), report.model.predict_proba(more.data)
    chosen = proba[range(len(proba)), report.model.classes_.searchsorted(labels)]
    found = pd.DataFrame({"predicted": labels, "probability": chosen.round(4)}, more.data.index)
    return partial(_write_beside, Bunch(cells=more.cells, ways=table.ways), found)


def _write_beside(table: Bunch, found: pd.DataFrame, path: Path) -> None:
    """Every cell of the input as it was written, with its separator; then what was found."""
    chunks = (beside(part, found.reindex(part.index)) for part in table.cells.frames())
    separator = table.cells.separator or ","
    has_commas = separator != "," and ("numbers", ",") in table.ways.values()
    write_sheet(chunks, path, separator, "," if has_commas else ".")


def _save(
    request: Request, rounds: Rounds | None, writers: _outputs.Writers, notes: list[str]
) -> None:
    """The notes come first, since the page shows them."""
    folder = request.folder
    with _files.locked(folder):
        if rounds is not None:
            try:
                rounds.save()
            except OSError as error:
                raise _files.cannot_write(Path(error.filename2 or folder), error) from error
        _outputs.keep_edited(folder, list(writers), notes)
        if rounds is None:
            notes += _notes.on_unused_rounds(request)
        else:
            notes += _notes.on_stray_answers(request, _OUTPUTS)
        if _PREDICTIONS_FILE not in writers and (folder / _PREDICTIONS_FILE).exists():
            notes.append(f"{_PREDICTIONS_FILE} is from an earlier run. To renew it, add --predict.")
        _outputs.write_all(folder, writers)
