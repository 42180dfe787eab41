"""The user's table comes back as it was."""

import csv
import datetime
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from irbl_lib._utils import spreadsheets

CELLS = [
    "+44 20 7946 0000",
    "@ann",
    "+ve",
    "  both ends ",
    "=1+1",
    "a;=b",
    "x\n- y",
    "'=q",
    'é "q"',
]


def rows_of(path, **dialect):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file, **dialect))


def values_of(path):
    return list(openpyxl.load_workbook(path).active.iter_rows(values_only=True))


@pytest.mark.parametrize("separator", ",;\t")
def test_a_program_gets_every_cell_back_and_a_spreadsheet_gets_text(job, separator):
    job.write(job.table.assign(**{"=note ": (CELLS * 50)[:400]}), sep=separator)
    job.run(predict="fruit.csv")
    given = rows_of("fruit.csv", delimiter=separator)
    for name in "corrected", "predictions":
        assert [row[:5] for row in rows_of(f"audit/{name}.csv", delimiter=separator)] == given
        assert [list(row[:5]) for row in values_of(f"audit/{name}.xlsx")] == given
    for path in Path("audit").glob("*.xlsx"):
        cells = [cell for row in openpyxl.load_workbook(path).active for cell in row]
        assert "f" not in {cell.data_type for cell in cells}
    shown = set(job.read("audit/round-1.csv")["'=note"])
    assert {"'@ann", "'=1+1", "a;'=b", "x\n- y", "  both ends "} < shown


def test_a_workbook_keeps_its_postcodes_dates_and_line_breaks(job):
    day = datetime.datetime(2024, 1, 31)
    table = job.table.assign(code="01234", number=1234, day=day, story="one_x000D_\ntwo")
    with pd.ExcelWriter("fruit.xlsx") as writer:
        table.to_excel(writer, index=False, startrow=2)
        for cell in writer.book.active["F"][3:]:
            cell.number_format = "00000"
    job.run("fruit.xlsx")
    assert rows_of("audit/corrected.csv")[1][4:8] == ["01234", "01234", "2024-01-31", "one\r\ntwo"]
    cells = openpyxl.load_workbook("audit/corrected.xlsx").active[2]
    assert [cell.value for cell in cells[:7]] == table.iloc[0, :7].tolist()
    assert cells[7].value.splitlines() == ["one", "two"]
    assert cells[5].number_format == "00000"
    assert b"_x000D_" not in job.files()["round-1.csv"]


def test_a_character_that_xml_forbids_breaks_no_workbook(job):
    job.write(job.table.assign(note="a\uffffb\ac"))
    job.run()
    assert (
        values_of("audit/round-1.xlsx")[2][6] == "a_xFFFF_b_x0007_c"
    )  # as a spreadsheet writes them
    job.run("audit/corrected.xlsx", out="again", ignore=["corrected", "source", "score"])
    assert rows_of("again/corrected.csv")[1][4] == "a\uffffb\ac"


def test_a_first_column_named_id_does_not_look_like_sylk(job):
    job.write(job.table.rename(columns={"id": "ID"}))
    job.run()
    assert not job.files()["corrected.csv"].startswith(b"ID")
    assert rows_of("audit/corrected.csv")[0][:2] == ["ID", "grams"]


def test_files_that_were_there_first_are_kept(job):
    for name in "report.html", "corrected.csv":
        Path(name).write_text("mine")
    for _ in range(2):
        assert "report (audit).html" in str(job.run(out="."))
    assert Path("report.html").read_text() == Path("corrected.csv").read_text() == "mine"
    assert len(job.read("corrected (audit).csv")) == 400


def test_a_table_too_large_for_a_workbook_is_not_cut_short(job, monkeypatch):
    monkeypatch.setattr(spreadsheets, "MOST_CELLS", 1000)
    job.run()
    [(said,)] = values_of("audit/corrected.xlsx")
    assert "too large" in said
    assert len(job.read("audit/corrected.csv")) == 400
