"""Tables for people, in which no text runs as a formula; and for programs, with cells unchanged."""

import re
from collections.abc import Callable, Iterable
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell

from irbl_lib._utils.files import replacing, write_whole

Writers = dict[str, Callable[[Path], None]]  # by the name of the file that each writes

MOST_CELLS = 1_000_000  # of a workbook; each 50,000 take about a second to write
MOST_COLUMNS = 16_384  # of a worksheet
TEXT = "@"  # the format under which a spreadsheet keeps what is typed
_MOST_UNITS = 32_000  # of UTF-16 in a cell; a spreadsheet takes 32,767
_CUT = " … [cut here; the table has the rest]"
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_SIGN = r"[\s\"]*[-=+@＝＋－＠]"
# A formula begins a cell. A spreadsheet that splits on another separator may also find one inside
# a cell: there, only an equals sign counts, or a sign before a call or a link.
_FORMULA = re.compile(rf"^(?={_SIGN})|(?<=[,;\t\r\n])(?=[\s\"]*[=＝]|{_SIGN}[^\r\n]*[(|!])")
_GUARD = re.compile(rf"(^|[,;\t\r\n])'(?={_SIGN})")
_HARMLESS = re.compile(r"\s*([-+]?[\d.,']*\d([eE][-+]?\d+)?%?|-+)\s*")  # a number, or dashes


class Formatted(NamedTuple):
    """A number or a date from a workbook, with the format in which it was shown."""

    value: Any
    number_format: str


def beside(*parts: pd.DataFrame) -> pd.DataFrame:
    """Tables side by side. Of two columns with one name, the earlier is marked as the input's."""
    names: list[str] = []
    for part in parts:
        later = [str(name) for name in part.columns]
        names = [*(f"{name} (input)" if name in later else name for name in names), *later]
    return pd.concat([part.reset_index(drop=True) for part in parts], axis=1).set_axis(
        names, axis=1
    )


def writers_of(name: str, table: pd.DataFrame) -> Writers:
    return {
        f"{name}.xlsx": partial(write_for_people, [table], len(table)),
        f"{name}.csv": partial(write_for_programs, [table]),
    }


def write_for_programs(
    chunks: Iterable[pd.DataFrame], path: Path, separator: str = ",", decimal: str = "."
) -> None:
    """The chunks one under another, with one header, in UTF-8."""
    with replacing(path) as part, part.open("w", encoding="utf-8", newline="") as file:
        for place, chunk in enumerate(chunks):
            file.write(_as_csv(chunk, separator, decimal, with_header=place == 0))


def write_guarded(table: pd.DataFrame, path: Path, separator: str = ",") -> None:
    """A CSV file for a spreadsheet: an apostrophe stands before whatever would run."""
    text = _as_csv(table.map(guarded).rename(columns=guarded), separator, ".", with_header=True)
    # Excel reads UTF-8 only after a byte-order mark, so a file that needs one gets it.
    write_whole(path, text.encode("ascii" if text.isascii() else "utf-8-sig"))


def guarded(value: Any) -> str:
    text = str(value)
    return text if _HARMLESS.fullmatch(text) else _FORMULA.sub("'", text)


def unguarded(text: str) -> str:
    return _GUARD.sub(r"\1", text)


def write_for_people(chunks: Iterable[pd.DataFrame], n_rows: int, path: Path) -> None:
    """A workbook in which all text is text. One too large to write says so, in its only cell."""
    with closing(Workbook(write_only=True)) as book, replacing(path) as part:
        page = book.create_sheet()
        page.freeze_panes = "A2"
        for place, chunk in enumerate(chunks):
            if not fits_a_workbook(n_rows, chunk.shape[1]):
                page.append(
                    ["The table is too large. Import the CSV file, with each column as text."]
                )
                break
            rows = (
                chunk.astype(object).where(chunk.notna(), None).itertuples(index=False, name=None)
            )
            for row in [chunk.columns, *rows] if place == 0 else rows:
                page.append([fill(WriteOnlyCell(page), value) for value in row])
        book.save(part)


def fits_a_workbook(n_rows: int, n_columns: int) -> bool:
    return n_rows * n_columns <= MOST_CELLS and n_columns <= MOST_COLUMNS


def fill(cell: Any, value: Any) -> Any:
    """Put the value into a workbook's cell: text as text, even if it starts like a formula."""
    if isinstance(value, Formatted):
        cell.value, cell.number_format = value
    elif isinstance(value, float):
        cell.value = value
    elif value is not None:
        cell.number_format = TEXT
        if str(value):
            cell.value = _NOT_IN_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", cut(str(value)))
            cell.data_type = "s"
    return cell


def cut(text: str) -> str:
    """To what a spreadsheet's cell can hold."""
    units = text.encode("utf-16-le", "replace")
    if len(units) <= 2 * _MOST_UNITS:
        return text
    return units[: 2 * _MOST_UNITS].decode("utf-16-le", "ignore") + _CUT


def _as_csv(chunk: pd.DataFrame, separator: str, decimal: str, with_header: bool) -> str:
    text = chunk.to_csv(
        sep=separator, decimal=decimal, index=False, header=with_header, lineterminator="\r\n"
    )
    if with_header and text.startswith("ID"):  # Excel would take the file for its format SYLK
        return re.sub(rf"^[^{re.escape(separator)}\r]*", r'"\g<0>"', text, count=1)
    return text
