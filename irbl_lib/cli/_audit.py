"""``irbl audit``."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from irbl_lib._audit import LEARNERS, MAX_BYTES, MAX_ROWS, audit_file
from irbl_lib._utils.scores import POWERS

_FILE = f"CSV, TSV, xlsx or Parquet, of at most {MAX_ROWS:,} rows and {MAX_BYTES / 1e9:g} GB."
_EMBED = "Add sentence embeddings of the text, such as sentence-transformers/all-mpnet-base-v2."
_ESTIMATOR = f"{', '.join(LEARNERS)}; by default both, a linear model and trees."
_SCORE = f"{', '.join(POWERS)}; by default the first."
_CASE = "Whether labels such as A and a are one class (ignore) or two (keep)."
_CLASS = "A class that looks like a gap or an abbreviation, such as NA; can repeat."
_RECOVER = "Go on after a change that stopped the audit, with each answer that still holds."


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
    ignore: Annotated[
        list[str] | None, _column("Neither learn from it nor show it; can repeat.")
    ] = None,
    score: Annotated[str | None, Option(metavar="NAME", help=_SCORE)] = None,
    embed: Annotated[str | None, Option(metavar="MODEL", help=_EMBED)] = None,
    predict: Annotated[Path | None, Option(metavar="FILE", help="More rows, to label.")] = None,
    sheet: Annotated[str | None, Option(help="If several sheets hold such a table.")] = None,
    encoding: Annotated[str | None, Option(help="If neither Unicode nor Windows-1252.")] = None,
    decimal: Annotated[str | None, Option(help="The decimal mark, if it is ambiguous.")] = None,
    seed: Annotated[int | None, Option(min=0, help="Seeds the folds and the sheets.")] = None,
    estimator: Annotated[str | None, Option(metavar="NAME", help=_ESTIMATOR)] = None,
    id: Annotated[str | None, _column("Identifies each row, so that its cells may change.")] = None,
    classes: Annotated[list[str] | None, Option("--class", metavar="NAME", help=_CLASS)] = None,
    case: Annotated[str | None, Option(metavar="ignore|keep", help=_CASE)] = None,
    recover: Annotated[bool, Option("--recover", help=_RECOVER)] = False,
) -> None:
    """Find and correct a table's wrong labels, in rounds.

    Writes a report, and a sheet of rows to check. Fill it in, and repeat the command:
    the folder remembers the options.
    """
    report = audit_file(**locals())
    terminal = sys.stdout.encoding or "utf-8"
    typer.echo(str(report).encode(terminal, "backslashreplace").decode(terminal))
