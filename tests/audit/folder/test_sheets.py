"""Sheets as people and their spreadsheets leave them."""

import re
import shutil
from pathlib import Path

import numpy as np
import openpyxl
import pytest


def saved(job, respell, number=1, **options):
    """As a spreadsheet saves it: the given labels and the answers are treated alike."""
    sheet = job.filled(number).replace({"kind": respell, "verified": respell})
    sheet.to_csv(f"audit/round-{number}.csv", index=False, sep=";", **options)


def test_the_workbook_has_text_cells_a_list_a_frozen_header_and_instructions(new_job):
    job = new_job(["1-2", "=A1", "007"])
    job.write(job.table.assign(note="bell \a"))
    job.run()
    book = openpyxl.load_workbook("audit/round-1.xlsx")
    page = book.active
    assert "true class" in page["A1"].value
    assert [cell.value for cell in page[2]] == [
        "row",
        "kind",
        "verified",
        "id",
        "grams",
        "sugar",
        "note",
        "row code",
    ]
    assert page.freeze_panes == "D3"
    cells = [cell for row in page.iter_rows(min_row=3) for cell in row]
    assert {cell.number_format for cell in cells} == {"@"}
    assert {cell.data_type for cell in cells if cell.value} == {"s"}
    [choice] = page.data_validations.dataValidation
    assert (str(choice.sqref), choice.formula1) == ("C3:C62", "classes!$A$1:$A$3")
    assert [cell.value for cell in book["classes"]["A"]] == ["007", "1-2", "=A1"]
    job.fill_workbook(1)
    report = job.run()
    assert len(job.verified(report)) == 60
    assert job.are_right(report)


@pytest.mark.parametrize(
    "respell",
    [
        {"1-2": "02-Jan", "3-5": "05-Mar", "many": "many"},
        {"1.10": "01.10.26", "1.2": "01.02.26"},
        {"1.10": "1.1", "1.20": "1.2"},
        {"50%": "50,00 %", "75%": "0.75"},
        {"TRUE": "WAHR", "FALSE": "FALSCH"},
        {"=a": "'=a", "+b;-c": "'+b;'-c", "'s": "'s"},
    ],
    ids=str,
)
def test_a_respelled_class_is_the_same_class(new_job, respell):
    job = new_job(list(respell))
    job.run()
    saved(job, respell)
    report = job.run()
    assert set(report.noise_rates.index) == set(respell)
    assert len(job.verified(report)) == 60
    assert job.are_right(report)


def test_two_classes_made_into_one_are_refused_and_the_workbook_mends_it(new_job):
    job = new_job(["1.1", "1.10", "2"])
    job.run()
    saved(job, {"1.10": "1.1"})
    with pytest.raises(ValueError, match=r"classes '1.1', '1.10' into one.*workbook"):
        job.run()
    job.fill_workbook(1)
    Path("audit/round-1.csv").unlink()
    assert job.are_right(job.run())


def test_a_respelled_class_that_the_sheet_does_not_show_is_no_new_class(job):
    job.table.loc[[0, 1], "kind"] = "1-2"
    job.write()
    job.run(batch=20)
    sheet = job.filled(1)
    assert "1-2" not in set(sheet["kind"])
    sheet.loc[0, "verified"] = "02-Jan"
    sheet.to_csv("audit/round-1.csv", index=False)
    with pytest.raises(ValueError, match="Has a spreadsheet made it of '1-2'"):
        job.run()


@pytest.mark.parametrize("in_table", ["named", "utf-8"])
@pytest.mark.parametrize(
    ("encoding", "classes"), [("cp1250", ["śliwka", "żurawina"]), ("cp1251", ["груша", "слива"])]
)
def test_a_sheet_is_read_with_the_named_encoding(new_job, encoding, classes, in_table):
    job = new_job(classes)
    job.write(encoding=encoding if in_table == "named" else in_table)
    job.run(encoding=encoding)
    job.filled(1).drop(columns="kind").to_csv("audit/round-1.csv", index=False, encoding=encoding)
    job.run(encoding=encoding)
    job.fill(2)  # as UTF-8
    report = job.run(encoding=encoding)
    assert len(job.verified(report)) == 120
    assert job.are_right(report)


def test_na_is_a_class_among_codes_or_when_declared(new_job):
    job = new_job(["NA", "EU", "APAC"])
    report = job.after(1)
    assert "NA" in job.verified(report).values()
    assert "Read 'NA' as a class" in str(report)

    shutil.rmtree("audit")
    job = new_job(["NA", "low", "high"])
    assert "read 'NA' as no answer. If it is a class, name it with --class" in str(job.after(1))
    job.run(classes="NA")
    report = job.run()  # the folder remembers
    assert len(job.verified(report)) == 60
    assert "counted on 60 random rows" in str(report)


@pytest.mark.parametrize(("classes", "is_noted"), [(["-1", "0", "1"], True), (["-1", "1"], False)])
def test_minus_one_may_mean_no_label(new_job, classes, is_noted):
    assert ("Took -1 for a class" in str(new_job(classes).run())) == is_noted


def test_a_formula_with_no_value_is_no_blank(job):
    job.run()
    job.fill_workbook(1, lambda _: "=B3")
    with pytest.raises(ValueError, match=r"round-1\.xlsx has a formula with no value.*'=B3'"):
        job.run()
    job.fill_workbook(1, lambda _: None)
    saved(job, {"fig": "#NAME?"})
    with pytest.raises(ValueError, match=r"round-1\.csv has a formula with no value"):
        job.run()


@pytest.mark.parametrize("is_from_top", [True, False])
def test_two_corrections_give_no_rate(job, is_from_top):
    job.run()
    sheet = job.filled(1)
    rows = [0, 1] if is_from_top else [20, 40]
    other = sheet["kind"].map({"fig": "pear", "pear": "quince", "quince": "fig"})
    sheet.assign(verified=other[rows]).to_csv("audit/round-1.csv", index=False)
    report = job.run()
    assert len(job.verified(report)) == 2
    assert report.error_rate["estimate"].isna().all()
    assert report.noise_rates["estimate"].isna().all()
    assert ("seems to hold only corrections" in str(report)) != is_from_top


@pytest.mark.parametrize("short", [{"fig": "f"}, {"fig": "A", "pear": "B", "quince": "C"}])
def test_abbreviations_are_asked_about_and_leave_no_trace_once_mended(job, short):
    job.run()
    shutil.copytree("audit", "calm")
    job.filled(1).to_csv("calm/round-1.csv", index=False)
    job.filled(1).replace({"verified": short}).to_csv("audit/round-1.csv", index=False)
    with pytest.raises(ValueError, match=r"Are those new classes\? If so, name each with --class"):
        job.run()
    assert set(short.values()) < set(job.run(classes=short.values()).noise_rates.index)
    job.fill(1)
    assert job.run().error_rate.equals(job.run(out="calm").error_rate)


def test_a_text_too_long_for_a_cell_is_cut_in_the_sheets_alone(job):
    text = "words with 😀 " * 4000
    job.write(job.table.assign(story=text))
    job.run(batch=12)
    shown = openpyxl.load_workbook("audit/round-1.xlsx").active["G3"].value
    assert len(shown.encode("utf-16-le")) / 2 <= 32_767
    assert shown.endswith("the table has the rest]")
    assert set(job.filled(1)["story"]) == {shown}
    job.fill_workbook(1)
    assert len(job.verified(job.run())) == 12
    assert set(job.read("audit/corrected.csv")["story"]) == {text}


def test_a_formula_after_a_comma_stays_text_in_a_file_with_semicolons(job):
    job.write(job.table.assign(note="x,=2+2"), sep=";")
    answers = job.verified(job.after(1))
    text = Path("audit/round-2.csv").read_text()
    assert "x,'=2+2" in text
    assert not re.search(",=", text)
    shutil.copy("audit/corrected.csv", "next.csv")
    assert job.verified(job.run("next.csv", ignore=["corrected", "source", "score"])) == answers


def test_a_slip_is_asked_again_without_its_answer_and_the_later_one_stands(job):
    job.run()
    sheet = job.filled(1)
    at = sheet["grams"].astype(float).idxmax()
    row, key = sheet.loc[at, ["row", "id"]]
    sheet.loc[at, "verified"] = "fig"
    sheet.to_csv("audit/round-1.csv", index=False)
    report = job.run()
    assert report.recheck.index[0] == int(row)
    assert "That every answer is true" in str(report)
    again = job.read("audit/round-2.csv")[60:]
    assert again["row"].tolist() == report.recheck.index.astype(str).tolist()
    assert set(again["verified"]) == {""}

    shutil.copytree("audit", "firm")
    job.filled(2).assign(verified=np.where(job.filled(2)["id"] == key, "fig", "")).to_csv(
        "firm/round-2.csv", index=False
    )
    firm = job.run(out="firm")
    assert job.verified(firm)[key] == "fig"
    assert int(row) not in firm.recheck.index
    job.fill(2)
    assert job.are_right(job.run())


def test_fifty_classes_give_no_warning(new_job):
    job = new_job([f"class {number}" for number in range(50)], size=600)
    assert len(job.verified(job.after(1, estimator=None))) == 60  # a warning would be an error
