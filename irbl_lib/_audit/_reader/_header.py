"""The header: the first row that holds the wanted names."""

import difflib
from pathlib import Path

from irbl_lib._audit._reader._limits import MAX_CELL_CHARACTERS
from irbl_lib._utils.text import fold, listing, tidy

HEAD_ROWS = 100  # room for a title and notes above the header, without searching a whole file
LISTED_NAMES = 30  # a message shows all of an ordinary header, and the start of a wide one

Row = list[str]


def is_header(row: Row, wanted: list[str]) -> bool:
    # A longer cell is no name, and is slow to fold.
    names = {fold(cell) for cell in set(row) if len(cell) <= MAX_CELL_CHARACTERS}
    return all(fold(name) in names for name in wanted)


def heads_with_header(heads: dict[str, list[Row]], wanted: list[str], path: Path) -> list[str]:
    """Which of the heads have the wanted columns. At least one must.

    A head is the first rows of a sheet, or of a text file under one separator.
    """
    found = [key for key, head in heads.items() if any(is_header(row, wanted) for row in head)]
    if not found:
        rows = [row for head in heads.values() for row in head]
        raise ValueError(_why_no_header(rows, wanted, path))
    return found


def _why_no_header(rows: list[Row], wanted: list[str], path: Path) -> str:
    likeliest = max(rows, key=lambda row: _likeness_to_header(row, wanted), default=[])
    names = {fold(cell): tidy(cell) for cell in likeliest if cell.strip()}
    if not names:
        return f"{path.name} is empty, at least in its first {HEAD_ROWS} rows."
    absent = next(name for name in wanted if fold(name) not in names)
    sentences = [f"{path.name} has no column {absent!r}."]
    close = difflib.get_close_matches(fold(absent), names, n=1)
    if close:
        sentences.append(f"Did you mean {names[close[0]]!r}?")
    sentences.append(f"Its header seems to be: {listing(list(names.values()), LISTED_NAMES)}.")
    return " ".join(sentences)


def _likeness_to_header(row: Row, wanted: list[str]) -> tuple[int, int]:
    """How many of the wanted names the row holds; and, to break ties, how many cells it fills."""
    filled = [fold(cell) for cell in row if cell.strip()]
    return sum(fold(name) in filled for name in wanted), len(filled)
