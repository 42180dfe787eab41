"""From the rows of a file to the cells under its header."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice, zip_longest
from pathlib import Path

import numpy as np

from irbl_lib._audit._reader._cells import JOIN, Cells
from irbl_lib._audit._reader._header import HEAD_ROWS, Row, is_header
from irbl_lib._audit._reader._limits import check_cell, check_rows, check_unnamed_columns
from irbl_lib._utils.text import rows_named

_CHUNK_CELLS = 50_000  # only about so many are in memory as separate strings


@dataclass
class _RowNumbers:
    """The rows that were kept, and those that were odd in some way."""

    kept: list[int] = field(default_factory=list)
    repeated: list[int] = field(default_factory=list)  # the header again
    short: list[int] = field(default_factory=list)  # ending before the header's last name
    long: list[int] = field(default_factory=list)  # with a value to the right of the header


def collect(
    source: Iterable[Row],
    path: Path,
    wanted: list[str],
    notes: list[str],
    separator: str | None = None,
    header_reach: int = 0,
) -> Cells:
    """Skip to the header, and keep the filled rows under it.

    In a sheet, the header may reach over more columns than it fills. Those are kept as far as
    some row has a value in them.
    """
    numbered: Iterator[tuple[int, Row]] = enumerate(source, start=1)
    header = next((row for _, row in numbered if is_header(row, wanted)), None)
    if header is None:  # it was there before quotation marks were read strictly
        raise ValueError('A cell has an unmatched quotation mark, or a \\" in place of "".')
    check_cell(max(header, key=len), "The header", "Shorten that name.")

    first_rows = list(islice(numbered, HEAD_ROWS))
    has_row_names = bool(separator) and _start_with_names([row for _, row in first_rows], header)
    header, numbered = [""] * has_row_names + header, chain(first_rows, numbered)

    reach = max(header_reach, len(header))
    numbers = _RowNumbers()
    rows = _data_rows(numbered, header, reach, numbers)
    if header_reach:
        rows = _within_unnamed_limit(rows, header, path)
    rows_in_chunk = 1 + _CHUNK_CELLS // len(header)
    chunks = []
    while batch := list(islice(rows, rows_in_chunk)):
        check_rows(path, len(numbers.kept))
        chunks.append([JOIN.join(column) for column in zip_longest(*batch, fillvalue="")])
    if not chunks:
        raise ValueError("The table has a header, and no rows under it.")
    _report_odd_rows(numbers, reach, separator, notes)

    width = max(len(header), *map(len, chunks))
    if reach > width:
        # One empty column stands for the rest: a stored round may list it, as the column "".
        width += 1
    names = header + [""] * (width - len(header))
    chunks = [_widened(chunk, width) for chunk in chunks]
    return Cells(names, np.array(numbers.kept), chunks, separator, has_row_names)


def _start_with_names(rows: list[Row], header: Row) -> bool:
    """R writes each row's name before it, and leaves that column out of the header."""
    rows = [row for row in rows if row]
    is_one_longer = all(len(row) == len(header) + 1 for row in rows)
    are_distinct = len({row[0] for row in rows}) == len(rows) > 1
    return is_one_longer and are_distinct and any(row[-1].strip() for row in rows)


def _within_unnamed_limit(rows: Iterator[Row], header: Row, path: Path) -> Iterator[Row]:
    """The same rows of a sheet, until one makes the table far wider than its names."""
    named = len(header) - header.count("")
    for row in rows:
        check_unnamed_columns(path, max(len(header), len(row)), named)
        yield row


def _widened(chunk: list[str], width: int) -> list[str]:
    """The chunk with empty columns added on its right."""
    empty_column = JOIN * chunk[0].count(JOIN)
    return chunk + [empty_column] * (width - len(chunk))


def _data_rows(
    numbered: Iterable[tuple[int, Row]], header: Row, reach: int, numbers: _RowNumbers
) -> Iterator[Row]:
    """The rows that hold data, cut at the header's reach. ``numbers`` is filled in on the way."""
    named_width = max(count for count, name in enumerate(header, start=1) if name.strip())
    for number, row in numbered:
        if not any(map(str.strip, row)):
            continue
        if row == header:
            numbers.repeated.append(number)
            continue
        if len(row) < named_width:
            numbers.short.append(number)
        elif len(row) > reach:
            if any(map(str.strip, row[reach:])):
                numbers.long.append(number)
            row = row[:reach]
        numbers.kept.append(number)
        yield row


def _report_odd_rows(
    numbers: _RowNumbers, width: int, separator: str | None, notes: list[str]
) -> None:
    """In text, a row of another length may have its cells shifted. In a sheet it cannot."""
    if numbers.long and separator:
        raise ValueError(
            f"The header has {width} cells, and there are more in {rows_named(numbers.long)}. "
            f"A value that holds {separator!r} must be in quotation marks."
        )
    if numbers.long:
        where = rows_named(numbers.long)
        notes.append(f"Left out the cells to the right of the header, in {where}.")
    if numbers.short and separator:
        where = rows_named(numbers.short)
        notes.append(f"Fewer cells than the header in {where}: the last are missing.")
    if numbers.repeated:
        notes.append(f"Left out {rows_named(numbers.repeated)}: the header again.")
