"""The limits on a file, which keep a reading within the memory of an ordinary machine."""

from pathlib import Path

MAX_ROWS = 5_000_000
MAX_BYTES = 2_000_000_000
# One stray value in a sheet's last column would add 16,000 empty cells to every row.
MAX_UNNAMED_COLUMNS = 1000
# Room for a long document. Each step of an audit goes through a cell again, and one of ten
# million characters costs several times as much as a whole small table.
MAX_CELL_CHARACTERS = 1_000_000
_TAKE_A_SAMPLE = "Keep the trusted rows and a random sample of the others."


def check_size(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise ValueError(
            f"{path.name} holds {size / 1e9:.1f} GB, and the limit is {MAX_BYTES / 1e9:g} GB. "
            + _TAKE_A_SAMPLE
        )


def check_rows(path: Path, count: int) -> None:
    if count > MAX_ROWS:
        raise ValueError(f"{path.name} is over the limit of {MAX_ROWS:,} rows. {_TAKE_A_SAMPLE}")


def check_unnamed_columns(path: Path, width: int, named: int) -> None:
    if width - named > MAX_UNNAMED_COLUMNS:
        raise ValueError(
            f"The table in {path.name} has a value in column {width:,}, and so has "
            f"{width - named:,} columns with no name. The limit is {MAX_UNNAMED_COLUMNS:,}. "
            "Delete what is far to the right of the table, or name the columns."
        )


def check_cell(cell: str, where: str, advice: str) -> None:
    if len(cell) > MAX_CELL_CHARACTERS:
        raise ValueError(
            f"{where} has a cell of {len(cell):,} characters, and the limit is "
            f"{MAX_CELL_CHARACTERS:,}. {advice}"
        )
