import csv
import re
import sys
import zipfile

import openpyxl
import pandas as pd
import pytest
from openpyxl.styles import Font
from openpyxl.worksheet._reader import WorkSheetParser

from irbl_lib._audit._options import Options
from irbl_lib._audit._reader._read import read
from irbl_lib.tables import MAX_ROWS, read_table

HEADER = ["text", "kind", "seen"]
FRUIT = [HEADER, ["a", "pear", "x"], ["b", "fig", "no"]]
LAST_ROW, LAST_COLUMN = 1_048_576, 16_384


def write_csv(path, rows, encoding="utf-8", after_each="", **dialect):
    with path.open("w", encoding=encoding, newline="") as file:
        for row in rows:
            csv.writer(file, **dialect).writerow(row)
            file.write(after_each)
    return path


def write(path, rows):
    """In the format that the name ends with."""
    if path.suffix == ".xlsx":
        workbook(rows).save(path)
    elif path.suffix == ".parquet":
        pytest.importorskip("pyarrow")
        pd.DataFrame(rows[1:], columns=rows[0]).to_parquet(path)
    else:
        write_csv(path, rows, delimiter="\t" if path.suffix == ".tsv" else ",")
    return path


def workbook(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


def formatted(path, rows, places):
    book = workbook(rows)
    for row, column in places:
        book.active.cell(row, column).font = Font(bold=True)
    book.save(path)
    return path


def edit_parts(path, edit):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, xml in parts.items():
            archive.writestr(name, edit(xml))


@pytest.fixture
def ten_rows_at_most(monkeypatch):
    for name, module in list(sys.modules.items()):
        if name.startswith("irbl_lib._audit._reader") and hasattr(module, "MAX_ROWS"):
            monkeypatch.setattr(module, "MAX_ROWS", 10)


def test_the_lines_of_a_quoted_cell_are_not_rows(tmp_path):
    lines = MAX_ROWS // 600 + 1
    path = write_csv(tmp_path / "t.csv", [HEADER] + [["a\n" * lines, "pear", "x"]] * 600)
    assert read_table(path, "kind", "seen").data.index.tolist() == list(range(2, 602))


@pytest.mark.usefixtures("ten_rows_at_most")
@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("a\nb\nc", {}),
        ("a\rb\rc", {"lineterminator": "\r"}),
        ("a\nb\nc", {"delimiter": "\t"}),
        ("a", {"after_each": "\n,,\n"}),
        ("a", {"lineterminator": "\r\r\n"}),
        ("上上上", {"encoding": "utf-16"}),  # U+4E0A holds the byte of a line feed
    ],
)
def test_text_may_have_as_many_rows_as_the_limit_and_no_more(tmp_path, text, options):
    path = write_csv(tmp_path / "t.csv", [HEADER] + [[text, "pear", "x"]] * 10, **options)
    assert len(read_table(path, "kind", "seen").data) == 10
    write_csv(path, [HEADER] + [[text, "pear", "x"]] * 11, **options)
    with pytest.raises(ValueError, match="limit of 10 rows"):
        read_table(path, "kind", "seen")


@pytest.mark.usefixtures("ten_rows_at_most")
@pytest.mark.parametrize("name", ["t.csv", "t.tsv", "t.xlsx", "t.parquet"])
def test_the_limit_on_rows_holds_in_every_format(tmp_path, name):
    rows = [HEADER] + [["a", "pear", "x"]] * 11
    assert len(read_table(write(tmp_path / name, rows[:-1]), "kind").data) == 10
    with pytest.raises(ValueError, match="limit of 10 rows"):
        read_table(write(tmp_path / name, rows), "kind")


FORMATTED = {
    "last column": [(row, LAST_COLUMN) for row in (1, 2, 3)],
    "last column of the header": [(1, LAST_COLUMN)],
    "last column of the last row": [(3, LAST_COLUMN)],
    "last cell of the sheet": [(LAST_ROW, LAST_COLUMN)],
    "across": [(row, column) for row in (1, 2) for column in range(1, 2000)],
    "down": [(row, column) for row in range(1, 2000) for column in (1, 2)],
}


@pytest.mark.parametrize("where", FORMATTED)
def test_cells_that_hold_only_a_format_are_neither_built_nor_kept(tmp_path, monkeypatch, where):
    path = formatted(tmp_path / "t.xlsx", FRUIT, FORMATTED[where])
    built, parse_cell = set(), WorkSheetParser.parse_cell

    def parse_and_record(parser, element):
        built.add(element.get("r"))
        return parse_cell(parser, element)

    monkeypatch.setattr(WorkSheetParser, "parse_cell", parse_and_record)
    notes = []
    table = read(Options(path, "kind", trusted="seen"), notes)
    [frame] = table.cells.frames()
    header_is_formatted = any(row == 1 and column > 3 for row, column in FORMATTED[where])
    if header_is_formatted:  # the rounds of release 0.2.0 expect this column
        assert frame.pop("").tolist() == ["", ""]
    assert [frame.columns.tolist(), *frame.to_numpy().tolist()] == FRUIT
    assert (frame.index.tolist(), notes) == ([2, 3], [])
    assert len(built) <= 9 + 4  # the table, the last cell of each of its rows, and the sheet's


def test_values_keep_their_places_among_formatted_cells(tmp_path):
    rows = [HEADER, [], [None, "pear", "x"], [], ["b", "fig", None, None, 7]]
    everywhere = [(row, column) for row in range(1, 9) for column in range(1, 9)]
    table = read_table(formatted(tmp_path / "t.xlsx", rows, everywhere), "kind", "seen")
    assert table.target.to_dict() == {3: "pear", 5: "fig"}
    assert table.data.loc[5].to_dict() == {"text": "b", "(column 5)": 7}
    assert table.data.loc[3].isna().all()


def test_an_empty_cell_stays_where_the_next_one_does_not_state_its_place(tmp_path):
    path = formatted(tmp_path / "t.xlsx", [HEADER, [], [None, "pear", "x"]], [(2, 1), (3, 1)])
    edit_parts(path, lambda xml: re.sub(r' r="[BC]?3"', "", xml))
    assert read_table(path, "kind", "seen").target.to_dict() == {3: "pear"}


@pytest.mark.parametrize("row", [1, 3])
def test_a_value_that_would_add_thousands_of_columns_is_refused(tmp_path, row):
    book = workbook(FRUIT)
    book.active.cell(1, LAST_COLUMN).font = Font(bold=True)
    book.active.cell(row, LAST_COLUMN, "stray")
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(ValueError, match=r"value in column 16,384.*limit is 1,000"):
        read_table(tmp_path / "t.xlsx", "kind", "seen")


@pytest.mark.usefixtures("ten_rows_at_most")
def test_a_sheet_with_too_many_rows_is_refused_before_it_is_parsed(tmp_path, monkeypatch):
    monkeypatch.delattr(openpyxl, "load_workbook")
    with pytest.raises(ValueError, match="limit of 10 rows"):
        read_table(write(tmp_path / "t.xlsx", FRUIT * 4), "kind")


def with_long_cell(path, row, column, length):
    rows = [list(each) for each in FRUIT]
    if path.suffix == ".xlsx":  # openpyxl would cut the cell short
        rows[row][column] = "LONG"
        edit_parts(write(path, rows), lambda xml: xml.replace("LONG", "w" * length))
        return path
    rows[row][column] = "w" * length
    return write(path, rows)


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx", "t.parquet"])
@pytest.mark.parametrize(
    ("row", "column", "where"),
    [(0, 0, "The header"), (2, 0, "'text', in row 3,"), (2, 1, "'kind', in row 3,")],
)
def test_a_cell_over_a_million_characters_is_refused(tmp_path, name, row, column, where):
    path = with_long_cell(tmp_path / name, row, column, 1_000_001)
    with pytest.raises(ValueError, match=f"{where} has a cell of 1,000,001 characters"):
        read_table(path, "kind", "seen")


def test_a_cell_at_the_limit_is_read_and_an_ignored_one_may_be_longer(tmp_path):
    path = with_long_cell(tmp_path / "t.csv", 2, 0, 1_000_000)
    assert read_table(path, "kind", "seen").data["text"].str.len().tolist() == [1, 1_000_000]
    with_long_cell(path, 2, 0, 1_000_001)
    assert read_table(path, "kind", "seen", ignore=["text"]).target.tolist() == ["pear", "fig"]
