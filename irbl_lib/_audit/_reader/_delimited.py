"""Text files whose cells are separated by commas, semicolons, tabs or bars."""

import codecs
import csv
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import dropwhile, islice
from pathlib import Path
from typing import Any

import chardet

from irbl_lib._audit._reader._cells import JOIN, Cells
from irbl_lib._audit._reader._collect import collect
from irbl_lib._audit._reader._header import HEAD_ROWS, Row, heads_with_header, is_header
from irbl_lib._audit._reader._limits import MAX_BYTES, MAX_ROWS, check_rows

_SEPARATORS = ",;\t|"  # the first that gives the header is taken
_UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_QUOTE_IN_R = '\\"'
_EXCEL = "Windows-1252"
_BLOCK_BYTES = 1 << 22  # read at a time, to count lines in little memory


class _QuoteError(ValueError):
    """A quotation mark that opens a cell is not closed at a cell's end."""


@dataclass(frozen=True)
class _TextFile:
    path: Path
    encoding: str
    is_padded: bool = True  # whether spaces after a separator belong to it, and not to the cell
    quote: str = '""'  # a quotation mark inside a cell

    def rows(self, separator: str, **dialect: Any) -> Iterator[Row]:
        with self.path.open(encoding=self.encoding, newline="") as file:
            lines = (line.replace(JOIN, "").replace(self.quote, '""') for line in file)
            reader = csv.reader(
                lines, delimiter=separator, skipinitialspace=self.is_padded, **dialect
            )
            last_good_line = 0
            try:
                for row in reader:
                    yield row
                    last_good_line = reader.line_num
            except csv.Error as error:
                raise _QuoteError(
                    f"Line {last_good_line + 1} of {self.path.name} has an unmatched "
                    f"quotation mark ({error})."
                ) from error


def read_delimited(path: Path, wanted: list[str], encoding: str | None, notes: list[str]) -> Cells:
    """Text that is not Unicode is read with ``encoding``, or else as Excel saves it."""
    if _has_too_many_lines(path):
        _check_count(path, _lines_that_are_rows(path))
    csv.field_size_limit(MAX_BYTES)  # its default refuses a long document
    try:
        codecs.lookup(encoding or _EXCEL)
        file = _TextFile(path, _encoding(path, otherwise=encoding or _EXCEL))
        if not file.encoding.lower().startswith("utf-8"):
            notes.append(
                f"The file is not UTF-8, and was read as {file.encoding}. "
                "If letters look wrong, name its encoding (--encoding)."
            )
        return _read(file, wanted, notes)
    except UnicodeError as error:
        raise ValueError(
            f"{path.name} is not {encoding or 'Unicode or Windows-1252'} text. Save it as "
            "'CSV UTF-8', or name its encoding (--encoding), such as cp1252 (Western), "
            "cp1250 (Central European), cp1251 (Cyrillic), cp932 (Japanese) or gbk (Chinese)."
        ) from error
    except LookupError:
        raise ValueError(f"No text encoding is named {encoding!r}.") from None


def _encoding(path: Path, otherwise: str) -> str:
    """Unicode shows in the bytes, and other encodings do not. A table and its sheets may differ."""
    content = path.read_bytes()
    found = chardet.detect(
        content, max_bytes=len(content), include_encodings=_UNICODE, no_match_encoding=None
    )
    return found["encoding"] or otherwise


def _read(file: _TextFile, wanted: list[str], notes: list[str]) -> Cells:
    heads = {each: list(islice(file.rows(each), HEAD_ROWS)) for each in _SEPARATORS}
    if not any(is_header(row, wanted) for head in heads.values() for row in head):
        spaced = partial(replace(file, quote=_QUOTE_IN_R).rows, " ")  # R's default separator
        if _is_a_grid(list(islice(spaced(), HEAD_ROWS)), wanted):
            cells = collect(spaced(strict=True), file.path, wanted, notes, " ")
            return replace(cells, separator=",")
    separator = heads_with_header(heads, wanted, file.path)[0]
    at = next(at for at, row in enumerate(heads[separator]) if is_header(row, wanted))
    exact = replace(file, is_padded=False)
    if not any(name.startswith(" ") for name in next(islice(exact.rows(separator), at, None))[1:]):
        file = exact
    if _has_too_many_lines(file.path):  # a quoted cell may hold many of them
        _check_count(file.path, (row for row in file.rows(separator) if any(row)))
    if separator == "\t":
        return _read_tabs(file, wanted, notes)
    return _read_quoted(file, separator, wanted, notes)


def _read_quoted(file: _TextFile, separator: str, wanted: list[str], notes: list[str]) -> Cells:
    try:
        return collect(file.rows(separator, strict=True), file.path, wanted, notes, separator)
    except _QuoteError:
        rows = replace(file, quote=_QUOTE_IN_R).rows(separator, strict=True)
        return collect(rows, file.path, wanted, notes, separator)


def _is_a_grid(head: list[Row], wanted: list[str]) -> bool:
    """Whether a header comes first, and each row under it has as many cells, or each one more."""
    extra = {len(row) - len(head[0]) for row in head[1:] if row}
    return extra in ({0}, {1}) and is_header(head[0], wanted)


def _read_tabs(file: _TextFile, wanted: list[str], notes: list[str]) -> Cells:
    """Many programs write tab-separated text with no quoting at all, so both are tried."""
    if not _quotes_break_grid(file, wanted):
        with suppress(_QuoteError):
            return _read_quoted(file, "\t", wanted, notes)
    return collect(file.rows("\t", quoting=csv.QUOTE_NONE), file.path, wanted, notes, "\t")


def _quotes_break_grid(file: _TextFile, wanted: list[str]) -> bool:
    """Whether the lines are equally wide as they stand, and quoting would join some cells.

    Two stray quotation marks do that to all that lies between them.
    """
    unquoted = _widths(file.rows("\t", quoting=csv.QUOTE_NONE), wanted)
    is_grid = len(set(unquoted)) == 1
    return is_grid and _widths(file.rows("\t"), wanted) != unquoted


def _widths(rows: Iterator[Row], wanted: list[str]) -> list[int]:
    """The number of cells in the header, and in each filled row under it."""
    filled = (row for row in rows if any(row))
    return [len(row) for row in dropwhile(lambda row: not is_header(row, wanted), filled)]


def _has_too_many_lines(path: Path) -> bool:
    """Only such a file can have too many rows, so no other is worth counting beforehand."""
    lines = 0
    with path.open("rb") as file:
        while lines <= MAX_ROWS and (block := file.read(_BLOCK_BYTES)):
            lines += block.count(b"\n") or block.count(b"\r")
    return lines > MAX_ROWS


def _lines_that_are_rows(path: Path) -> Iterator[str]:
    """The filled lines above the first quotation mark: each is a row, under any separator."""
    blank = _SEPARATORS + " \n"
    with path.open(encoding="latin-1") as file:  # each byte as it is
        for line in file:
            # Zero bytes are a sign of UTF-16, where part of a letter can look like a line's end.
            if '"' in line or "\0" in line:
                return
            if line.strip(blank):
                yield line


def _check_count(path: Path, filled_rows: Iterator[object]) -> None:
    """Refuse too many rows without keeping any, and without reading past the limit."""
    under_header = islice(filled_rows, 1, MAX_ROWS + 2)
    check_rows(path, sum(1 for _ in under_header))
