import datetime
import re

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from irbl_lib.tables import MAX_BYTES, MAX_ROWS, read_table

CLEAN = "size,town,kind,seen\n1.5,Orléans,pear,yes\n-20.25,Köln,fig,no\n,Köln,pear,no\n"
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture
def read(tmp_path):
    def write_and_read(content, **options):
        path = tmp_path / "table.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, "kind", "seen", **options)

    return write_and_read


@pytest.fixture
def read_column(read):
    def write_and_read(*cells, separator=";", **options):
        rows = [("value", "kind", "seen"), *((f'"{cell}"', "a", "x") for cell in cells)]
        table = read("\n".join(map(separator.join, rows)), **options)
        return table.data["value"].tolist(), " ".join(table.notes)

    return write_and_read


def assert_is_clean(table, rows=(2, 3, 4)):
    assert table.data.columns.tolist() == ["size", "town"]
    np.testing.assert_array_equal(table.data["size"], [1.5, -20.25, np.nan])
    assert table.data["town"].tolist() == ["Orléans", "Köln", "Köln"]
    assert table.target.to_dict() == dict(zip(rows, ["pear", "fig", "pear"], strict=True))
    assert table.trusted.tolist() == [True, False, False]


SAME = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": EUROPEAN,
    "Windows": EUROPEAN.replace("\n", "\r\n").encode("cp1252"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "UTF-16 unmarked": CLEAN.encode("utf-16-le"),
    "spaces": CLEAN.replace(",", " , "),
    "header case": CLEAN.replace("kind,seen", "KIND,Seen"),
    "label case": CLEAN.replace("pear,no", " Pear.,no"),
    "split accent": CLEAN.replace("ö", "o\u0308", 1),
    "trailing separators": CLEAN.replace("\n", ",\n") + ",,,,\n\n",
    "dropped last cells": CLEAN.replace(",no", ""),
    "n/a": CLEAN.replace("\n,", "\nn/a,"),
    "totals": CLEAN + "Total,,3,\n",
    "footer": CLEAN + "Exported on Monday\n",
    "header again": CLEAN + "size,town,kind,seen\n",
}


@pytest.mark.parametrize("form", SAME)
def test_each_form_gives_the_clean_table(read, form):
    assert_is_clean(read(SAME[form]))


def test_rows_keep_their_numbers_under_a_title_and_around_blank_rows(read):
    content = "Harvest; of 2024, by kind\n\n" + CLEAN.replace("yes\n", "yes\n \n,,,\n")
    assert_is_clean(read(content), rows=(4, 7, 8))


def test_a_line_break_in_a_cell_is_one_row_as_in_a_spreadsheet(read):
    assert_is_clean(read(CLEAN.replace("Orléans", '"Orléans\n"')))


@pytest.mark.parametrize(
    ("yes", "no"), [("TRUE", "False"), ("1", "0"), ("1.0", ""), (" X ", ""), ("oui", "non")]
)
def test_trust_marks(read, yes, no):
    assert_is_clean(read(CLEAN.replace("yes", yes).replace("no\n", f"{no}\n")))


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1.234,5", "2"], [1234.5, 2]),
        (["1,234.5", "12,34,567"], [1234.5, 1234567]),
        (["1\u202f234,5", "1'000"], [1234.5, 1000]),
        (["0,125", "1,250"], [0.125, 1.25]),
        (["1.5", "2,5"], [1.5, 2.5]),
        (["−1", "(2)", "3-", "1e3"], [-1, -2, -3, 1000]),
        (["$1.50", "-$2", "3"], [1.5, -2, 3]),
        (["12 kg", "1,5kg"], [12, 1.5]),
        (["01234", "75001"], ["01234", "75001"]),
        (["12345678901234567891", "2"], ["12345678901234567891", "2"]),
        (["92E2", "1234"], ["92E2", "1234"]),
        (["1e-3", "1.5E2"], [0.001, 150]),
        (["1_0", "2_0"], ["1_0", "2_0"]),
        (["31/01/2024", "01/02/2024"], [pd.Timestamp("2024-01-31"), pd.Timestamp("2024-02-01")]),
        (["1/31/2024", "1/2/2024"], [pd.Timestamp("2024-01-31"), pd.Timestamp("2024-01-02")]),
        (["2024-01-02", "3 Feb 2024"], [pd.Timestamp("2024-01-02"), pd.Timestamp("2024-02-03")]),
    ],
)
def test_values(read_column, cells, expected):
    assert read_column(*cells) == (expected, "")


@given(values=st.lists(st.integers(-(10**11), 10**11), min_size=1), european=st.booleans())
def test_amounts_with_separators_come_back(tmp_path_factory, values, european):
    marks = str.maketrans(",.", ".,") if european else {}
    lines = [f"{value / 100:,.2f};a;x".translate(marks) for value in values]
    path = tmp_path_factory.getbasetemp() / "amounts.csv"
    path.write_text("\n".join(["value;kind;seen", *lines]))
    assert read_table(path, "kind", "seen").data["value"].tolist() == [v / 100 for v in values]


@pytest.mark.parametrize(
    "cells",
    [["2M", "3M", "900"], ["5%", "0.5"], ["31/01/65", "01/02/66"], ["3 Feb 65", "4 May 66"]],
)
def test_a_cell_with_two_readings_stays_text_and_its_column_is_named(read_column, cells):
    values, notes = read_column(*cells)
    assert values == cells
    assert "Column 'value' was read as text" in notes


def test_a_decimal_comma_says_nothing_of_other_columns_in_a_comma_separated_file(read):
    content = 'a,b,kind,seen\n"1,5",1.250,pear,x\n'
    with pytest.raises(ValueError, match=r"'b' holds '1\.250'.*--decimal"):
        read(content)
    assert read(content, decimal=".").data.loc[2].tolist() == [1.5, 1.25]


def test_a_plus_makes_no_class_and_a_minus_does(read):
    assert read("a,kind,seen\n1,1,x\n2,+1,\n3,-1,\n4,1,\n5,−1,").target.tolist() == [
        "1",
        "1",
        "-1",
        "1",
        "-1",
    ]


def test_a_long_document_fits_in_a_cell(read_column):
    assert read_column("word " * 28_000 + "end")[0] == ["word " * 28_000 + "end"]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (['"so he', "said", 'twelve inches"'], ['"so he', "said", 'twelve inches"']),
        (['"so ""he"""', '"said\ttwo\nlines"', "c"], ['so "he"', "said two lines", "c"]),
        (['"so ""he"""', "b", "c"], ['so "he"', "b", "c"]),
    ],
)
def test_stray_quotes_between_tabs_join_no_rows_and_real_ones_still_quote(read, cells, expected):
    table = read("a\tkind\tseen\n" + "".join(f"{cell}\tpear\tx\n" for cell in cells))
    assert table.data["a"].tolist() == expected


def test_verified_labels_take_the_given_spelling_and_unlabelled_rows_stay(tmp_path):
    (path := tmp_path / "t.csv").write_text(
        "a,b,kind,ok\nkg,$,,\n1,1,Pear,PEAR\n2,1,,fig\n3,1,,?\nThe end"
    )
    table = read_table(path, "kind", verified="ok")
    assert table.verified.to_dict() == {3: "Pear", 4: "fig", 5: None}
    assert table.target.notna().tolist() == [True, False, False]


@pytest.mark.parametrize(
    ("label", "answer", "unread"),
    [("fig", None, "'none', '?' (rows 3, 5)"), ("None", "None", "'?' (row 5)")],
)
def test_a_word_that_is_read_as_no_answer_is_noted(tmp_path, label, answer, unread):
    path = tmp_path / "t.csv"
    path.write_text(f"a,kind,ok\n1,pear,pear\n2,pear,none\n3,{label}, \n4,pear,?\n")
    table = read_table(path, "kind", verified="ok")
    assert table.verified.tolist() == ["pear", answer, None, None]
    assert f"In column 'ok', read {unread} as no answer." in table.notes[-1]


def test_blank_answers_need_no_note(tmp_path):
    path = tmp_path / "t.csv"
    path.write_text("a,kind,ok\n1,pear,fig\n2,fig,\n3,fig, \n")
    assert read_table(path, "kind", verified="ok").notes == []


def marked(labels, marks):
    lines = [f"1,{label},{mark}\n" for label, mark in zip(labels, marks, strict=True)]
    return "a,kind,seen\n" + "".join(lines)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_marks_that_could_be_verified_labels_are_refused(read, n_classes):
    labels, marks = np.arange(600) % n_classes, [1] * 150 + [0] * 450
    assert read(marked(labels, marks)).trusted.sum() == 150
    with pytest.raises(ValueError, match="name the column with --verified"):
        read(marked(labels, [*marks[:-1], ""]))


def test_the_usual_currency_is_that_of_most_cells(read_column):
    values, notes = read_column("€5", "€6", *["$5"] * 60)
    assert values == pytest.approx([np.nan, np.nan, *[5] * 60], nan_ok=True)
    assert "'€5', '€6' (rows 2, 3) was read as missing" in notes


def test_an_ambiguous_mark_is_refused_unless_something_settles_it(read, read_column):
    with pytest.raises(ValueError, match=r"'1\.234' in row 2.*--decimal"):
        read_column("1.234", "999")
    assert read_column("1.234", "999", decimal=",")[0] == [1234, 999]
    assert read_column("1.234", "999", separator=",")[0] == [1.234, 999]
    assert read("a;b;kind;seen\n1.234;0,5;pear;x").data["a"].tolist() == [1234]


def test_ambiguous_dates_are_not_guessed(read_column):
    values, notes = read_column("01/02/2024", "03/04/2024")
    assert values == ["01/02/2024", "03/04/2024"]
    assert "day or the month first ('01/02/2024' in row 2)" in notes


def test_a_word_among_numbers_is_missing_with_a_note(read_column):
    values, notes = read_column(*range(20), "about 5")
    np.testing.assert_array_equal(values, [*range(20), np.nan])
    assert "'about 5' (row 22)" in notes


def test_none_is_a_class_only_if_a_trusted_row_has_it(read):
    table = read("a,kind,seen\n1,None,x\n2,none,\n3,NA,\n4,,\n5,1.0,\n6,1,\n7,1,")
    assert table.target.dropna().to_dict() == {2: "None", 3: "None", 6: "1", 7: "1", 8: "1"}
    assert table.data["a"][table.target.isna()].tolist() == [3, 4]


def test_unnamed_repeated_and_ignored_columns(read):
    table = read(",a,a,b,kind,seen\n0,1,2,3,pear,x", ignore=["B"])
    assert table.data.loc[2].to_dict() == {"(column 1)": 0, "a": 1, "a (column 3)": 2}


def test_tab_separated_text_may_have_stray_quotes(read):
    table = read('a\tkind\tseen\n"so he\tpear\tx\nsaid "no" twice\tfig\t\n')
    assert table.data["a"].tolist() == ['"so he', 'said "no" twice']


@pytest.mark.parametrize("rows", [1, 50])
@pytest.mark.parametrize("text", ["✓", "−1 ✓✓", "груша", "1,5 €", "é", "Où est-il ?", "¿Qué año?"])
def test_unicode_and_western_text_come_back(read, text, rows):
    is_western = "?" not in text.strip("?").encode("cp1252", "replace").decode("cp1252")
    for encoding in ("utf-8", "utf-16", "utf-16-be", "utf-32", *["cp1252"] * is_western):
        table = read(("a;kind;seen\n" + f"1;{text};x\n" * rows).encode(encoding))
        assert set(table.target) == {text}
        assert ("was read as" in " ".join(table.notes)) == (encoding != "utf-8")


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_one_accent_in_the_last_row_of_a_long_file_is_seen(read, encoding):
    table = read(("a;seen;kind\n" + "1;x;fig\n" * 50_000 + "1;x;café\n").encode(encoding))
    assert set(table.target) == {"fig", "café"}


def test_another_script_needs_its_encoding_and_a_note_says_how_it_was_read(read):
    content = "a,kind,seen\nспелая и сладкая,груша,x\n".encode("cp1251")
    assert re.search(r"read as Windows-1252.*--encoding", read(content).notes[0])
    named = read(content, encoding="cp1251")
    assert named.target.tolist() == ["груша"]
    assert "read as cp1251" in named.notes[0]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "is empty"),
        ("size,kind,seen\n", {}, "no rows under it"),
        (CLEAN.replace("kind", "kinds"), {}, "no column 'kind'. Did you mean 'kinds'"),
        (CLEAN.replace("town", "Kind"), {}, "2 columns are named 'kind'"),
        (CLEAN.replace("1.5", "1,5"), {}, "more in row 2"),
        (CLEAN.replace("Köln", '"Köln', 1), {}, "Line 3 .* unmatched quotation mark"),
        (CLEAN.replace("fig,no", "fig,maybe"), {}, r"'maybe' \(row 3\)"),
        (CLEAN.replace("yes", "✓").replace("no\n", "x\n"), {}, "x may mean yes or no"),
        (CLEAN.replace("yes", "no"), {}, "marks no row as trusted"),
        (CLEAN.replace("pear,yes", ",yes"), {}, "no label in trusted row 2"),
        (CLEAN.encode() + b"1,\xe9,fig,no", {"encoding": "utf-8"}, "is not utf-8 text"),
        (CLEAN, {"encoding": "klingon"}, "No text encoding is named"),
        (CLEAN, {"ignore": ["colour"]}, "no column 'colour'"),
        (CLEAN, {"decimal": ";"}, "decimal mark must be"),
        (CLEAN, {"sheet": "Data"}, "has no sheet"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", {}, "old .xls"),
        (b"PK\x03\x04 cut short", {}, "damaged"),
    ],
)
def test_refusals_name_the_cause(read, content, options, message):
    with pytest.raises(ValueError, match=message):
        read(content, **options)


def test_files_over_the_limits_are_refused_before_they_are_parsed(read, tmp_path):
    with pytest.raises(ValueError, match=f"limit of {MAX_ROWS:,} rows"):
        read(b"\xff\n" * (MAX_ROWS + 2))
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(ValueError, match="the limit is 2 GB"):
        read_table(tmp_path / "huge.csv", "kind", "seen")


def test_a_workbook_is_searched_for_its_table(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "book.xlsx"
    book.active.append(["Notes"])
    sheet = book.create_sheet("Data")
    day = datetime.datetime(2024, 1, 2)
    for row in (
        ["Harvest"],
        [],
        [None, "size", "day", "kind", "seen"],
        [None, 1.234, day, 1, True],
        [],
        [None, 999, "#DIV/0!", "1", False],
    ):
        sheet.append(row)
    book.save(path)
    table = read_table(path, "kind", "seen")
    assert table.data.to_dict() == {"size": {4: 1.234, 6: 999}, "day": {4: day, 6: pd.NaT}}
    assert (table.target.tolist(), table.trusted.tolist()) == (["1", "1"], [True, False])

    book.copy_worksheet(sheet)
    book.save(path)
    with pytest.raises(ValueError, match=r"'Data', 'Data Copy' .*--sheet"):
        read_table(path, "kind", "seen")
    assert len(read_table(path, "kind", "seen", sheet="data").data) == 2
