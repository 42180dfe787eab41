"""``irbl audit``."""

import sys
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import pandas as pd
import typer
from sklearn.utils import Bunch
from typer import Argument, Option

import irbl_lib
from irbl_lib._audit import FILES, AuditReport, Rounds
from irbl_lib._utils.scores import POWERS, check_scoring
from irbl_lib._utils.spreadsheets import beside, write_sheet
from irbl_lib._utils.text import fold
from irbl_lib.biquality import BiqualityWarning
from irbl_lib.tables import MAX_BYTES, MAX_ROWS, read_more, read_whole

_FILE = f"CSV, TSV, xlsx or Parquet, of at most {MAX_ROWS:,} rows and {MAX_BYTES / 1e9:g} GB."
_EMBED = "Add sentence embeddings of the text, such as sentence-transformers/all-mpnet-base-v2."
_PREDICTIONS = "predictions.csv"


def _column(help: str) -> Any:
    return Option(metavar="COLUMN", help=help)


def audit(
    file: Annotated[Path, Argument(help=_FILE)],
    label: Annotated[str, _column("The given labels.")],
    verified: Annotated[str | None, _column("True labels that you have, on random rows.")] = None,
    trusted: Annotated[
        str | None, _column("Or, if old labels are lost: yes where checked.")
    ] = None,
    batch: Annotated[int, Option(min=1, metavar="N", help="Rows in the next sheet.")] = 100,
    out: Annotated[Path, Option(metavar="DIR", help="For the report and the sheets.")] = Path(
        "audit"
    ),
    group: Annotated[str | None, _column("Rows that belong together, such as a patient's.")] = None,
    keep: Annotated[
        list[str] | None, _column("Use it, whatever it looks like; can repeat.")
    ] = None,
    ignore: Annotated[list[str] | None, _column("Do not learn from it; can repeat.")] = None,
    score: Annotated[str, Option(metavar="NAME", help=f"{', '.join(POWERS)}.")] = "accuracy",
    embed: Annotated[str | None, Option(metavar="MODEL", help=_EMBED)] = None,
    predict: Annotated[Path | None, Option(metavar="FILE", help="More rows, to label.")] = None,
    sheet: Annotated[str | None, Option(help="If several sheets hold such a table.")] = None,
    encoding: Annotated[str | None, Option(help="If neither Unicode nor Windows-1252.")] = None,
    decimal: Annotated[str | None, Option(help="The decimal mark, if it is ambiguous.")] = None,
    seed: Annotated[int, Option(min=0, help="Seeds the folds and the sheets.")] = 0,
) -> None:
    """Find and correct a table's wrong labels, in rounds.

    Writes a report, and a sheet of rows to check. Fill it in, and repeat the same command.
    """
    check_scoring(score)
    _check_out([file, *filter(None, [predict])], out)
    ignore = [*(ignore or ()), *filter(None, [group])]
    table = read_whole(file, label, trusted, verified, ignore, sheet, encoding, decimal)
    cells, names = table.cells, {fold(name): name for name in table.data}
    settings: dict[str, Any] = {
        "scoring": score,
        "embed": embed,
        "keep": [names.get(fold(n), n) for n in keep or ()],
    }
    if group is not None:
        groups = pd.Series(cells.column(cells.position(group)), cells.rows)
        settings["groups"] = groups[table.data.index].map(fold)
    rounds = None if trusted else Rounds(out, table, table.trusted.name, table.notes)
    if rounds is None:
        settings["sample_quality"] = table.trusted
    else:
        settings |= {"verified": rounds.verified, "targeted": rounds.targeted}
    try:
        with warnings.catch_warnings(action="ignore", category=BiqualityWarning):  # also in notes
            report = irbl_lib.audit(table.data, table.target, random_state=seed, **settings)
    except ValueError as error:  # what the reader left out may be the cause
        raise ValueError(" ".join([str(error), *table.notes])) from error
    report.notes[:0] = [note for note in table.notes if note not in report.notes]

    if predict is not None:
        _predict(report, table, predict, encoding, out / _PREDICTIONS)
    step = (
        rounds.go_on(report.next_batch(batch), report._details.findings.was_refused)
        if rounds
        else ""
    )
    report = replace(report, _details=report._details._replace(name=file.name, batch=batch))
    report._save_findings(out)
    _write_beside(table, report.corrected.drop(columns="given"), out / FILES[2])
    written = ", ".join([*FILES, *[_PREDICTIONS] * bool(predict)])
    summary, terminal = f"{report}\nWrote to {out}: {written}.", sys.stdout.encoding or "utf-8"
    typer.echo(summary.encode(terminal, "backslashreplace").decode(terminal))


def _predict(report: AuditReport, table: Bunch, file: Path, encoding: str | None, to: Path) -> None:
    more = read_more(file, {name: table.ways[name] for name in report.model[0].roles}, encoding)
    report.notes.extend(more.notes)
    labels, proba = report.model.predict(more.data), report.model.predict_proba(more.data)
    chosen = proba[range(len(proba)), report.model.classes_.searchsorted(labels)]
    found = pd.DataFrame({"predicted": labels, "probability": chosen.round(4)}, more.data.index)
    _write_beside(Bunch(cells=more.cells, ways=table.ways), found, to)


def _write_beside(table: Bunch, found: pd.DataFrame, path: Path) -> None:
    """Every cell of the input as it was written, with its separator; then what was found."""
    chunks = (beside(part, found.reindex(part.index)) for part in table.cells.frames())
    separator = table.cells.separator or ","
    has_commas = separator != "," and ("numbers", ",") in table.ways.values()
    write_sheet(chunks, path, separator, "," if has_commas else ".")


def _check_out(files: list[Path], out: Path) -> None:
    nearest = next(folder for folder in (out, *out.absolute().parents) if folder.exists())
    if not nearest.is_dir():
        raise ValueError(f"{nearest} is a file, and --out must name a folder.")
    for target in (out.resolve() / name for name in (*FILES, _PREDICTIONS)):
        if target.is_dir():
            raise ValueError(f"{target} is a folder. Choose another --out.")
        if target.exists() and any(file.exists() and target.samefile(file) for file in files):
            raise ValueError(f"Writing {target} would overwrite the input. Choose another --out.")
