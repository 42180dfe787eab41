"""The command, round after round, with its sheets saved as people save them."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from irbl_lib._audit._folder._rounds import Rounds
from irbl_lib._audit._options import Options
from irbl_lib._audit._reader._read import read as read_file
from irbl_lib.cli import main

OPTIONS = ["--label", "kind", "--batch", "60", "--estimator", "linear"]


def read(path):
    return pd.read_csv(path, sep=None, engine="python", dtype=str, encoding="utf-8-sig")


@pytest.fixture
def job(tmp_path, monkeypatch, capsys, biquality_data):
    """A table in the working folder, its true labels by row number, and the command."""
    X, y, _, truth = biquality_data(n=500, share=0)
    names = np.array(["pêche", "fig"])
    table = pd.DataFrame({"id": np.arange(500) + 700, "a": X[:, 0].round(4), "b": X[:, 1].round(4)})
    monkeypatch.chdir(tmp_path)

    class Job:
        def __init__(self):
            self.table = table.assign(kind=names[y])
            self.truth = pd.Series(names[truth], np.arange(500) + 2)
            self.table.to_csv("fruit.csv", index=False)

        def __call__(self, *more, file="fruit.csv"):
            monkeypatch.setattr(sys, "argv", ["irbl", "audit", file, *OPTIONS, *more])
            with pytest.raises(SystemExit) as stop:
                main()
            return stop.value.code or capsys.readouterr().out

        def filled(self, number):
            sheet = read(f"audit/round-{number}.csv")
            return sheet.assign(verified=self.truth[sheet["row"].astype(int)].to_numpy())

        def rounds(self):
            return Rounds(read_file(Options(Path("fruit.csv"), "kind"), []), [])

    return Job()


def test_three_rounds_with_sheets_saved_in_three_ways(job):
    assert "cannot be known" in job()
    first = job.filled(1)
    assert list(first) == ["row", "id", "a", "b", "kind", "row code", "verified"]
    european = first.sort_values("a").assign(verified=first["verified"].str.upper() + " ")
    european.to_csv("audit/round-1.csv", sep=";", index=False, encoding="cp1252")
    assert "counted on 60 random rows" in job()

    second = job.filled(2)
    second.astype({"row": float}).to_excel("audit/round-2.xlsx", index=False, startrow=2)
    assert "counted on 90 random rows" in job()

    third = job.filled(3)[:40].rename(columns=str.title)
    third.loc[0, "Verified"] = job.truth[int(third["Row"][0])] = "Quince"
    third.to_csv("audit/round-3.csv", sep="\t", index=False, encoding="utf-16")
    before = {path: path.read_bytes() for path in Path("audit").glob("round-*")}
    said = job()
    assert "fruit.csv: 500 rows in 3 classes, of which 160 are verified" in said
    assert f"Open {Path('audit/round-4.xlsx')}" in said
    assert all(path.read_bytes() == content for path, content in before.items())

    corrected = read("audit/corrected.csv").set_axis(job.truth.index)
    pd.testing.assert_frame_equal(corrected.iloc[:, :4].reset_index(drop=True), read("fruit.csv"))
    assert list(corrected)[4:] == ["corrected", "source", "score"]
    checked = [*first["row"], *second["row"], *third["Row"]]
    assert set(corrected.index[corrected["source"] == "verified"]) == set(map(int, checked))
    assert (corrected["corrected"] == job.truth)[corrected["source"] == "verified"].all()
    assert (corrected["corrected"] != job.truth).sum() < (corrected["kind"] != job.truth).sum() / 2


def test_an_untouched_sheet_stays_and_a_deleted_one_comes_back(job):
    job()
    sheet, content = Path("audit/round-1.csv"), Path("audit/round-1.csv").read_bytes()
    assert "round-1.csv" in job("--seed", "5")
    sheet.unlink()
    job("--seed", "6")
    assert [path.read_bytes() for path in Path("audit").glob("round-*.csv")] == [content]


def test_the_table_may_be_saved_again_in_another_format_with_a_new_column(job):
    job()
    job.filled(1).to_csv("audit/round-1.csv", index=False)
    job.table.assign(note="").to_csv("french.csv", sep=";", decimal=",", index=False)
    job.table.to_excel("fruit.xlsx", index=False)
    job.table.to_parquet("fruit.parquet")
    assert (
        len(
            {
                job(file=name).split("\n")[3]
                for name in ("fruit.csv", "french.csv", "fruit.xlsx", "fruit.parquet")
            }
        )
        == 1
    )


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda sheet: sheet.assign(verified="ok"), "Write the true class"),
        (lambda sheet: sheet.assign(row="9999"), "did not write, for row 9999"),
        (
            lambda sheet: sheet.assign(row=sheet["row"][0]).drop(columns=["kind", "row code"]),
            "two different answers for row",
        ),
        (lambda sheet: sheet.assign(row=sorted(sheet["row"])), "sort all columns together"),
        (lambda sheet: sheet[sheet["kind"] != sheet["verified"]], "seems to hold only corrections"),
        (
            lambda sheet: sheet.assign(verified=["unsure", *sheet["verified"][1:]]),
            "2 classes, of which 59",
        ),
        (lambda sheet: sheet.drop(columns="row"), "no column 'row'"),
        (
            lambda sheet: sheet.assign(verified=["peche", *sheet["verified"][1:]]),
            "If that means 'pêche'",
        ),
        (
            lambda sheet: sheet.assign(kind=sheet["verified"], verified=""),
            "belong under 'verified'",
        ),
    ],
)
def test_a_mistake_in_a_sheet_is_named(job, spoil, message):
    job()
    spoil(job.filled(1)).to_csv("audit/round-1.csv", index=False)
    assert message in job()


@pytest.mark.parametrize(
    ("written", "saved"),
    [
        (["08", "09"], ["8", "9"]),
        (["0.5", "1.5"], ["0,5", "1,5"]),
        (["none", "high"],) * 2,
        (["-", "+"],) * 2,
    ],
)
def test_odd_classes_survive_a_spreadsheet(job, written, saved):
    job.table.replace(["pêche", "fig"], written).to_csv("fruit.csv", index=False)
    job()
    sheet = job.filled(1).replace(["pêche", "fig", *written], saved * 2)
    sheet.to_csv("audit/round-1 (1).csv", sep=";", index=False)
    assert "2 classes, of which 60 are verified" in job()
    corrected = pd.read_csv("audit/corrected.csv", dtype=str)["corrected"]
    assert set(corrected) == set(written)


def test_the_verified_column_may_be_named_late_and_is_remembered(job):
    job.table.assign(v=job.truth.where(job.truth.index < 9).to_numpy()).to_csv(
        "fruit.csv", index=False
    )
    job()
    job.filled(1).to_csv("audit/round-1.csv", index=False)
    assert "counted on 60 random rows" in job("--verified", "v")
    job("--verified", "v", "--out", "new")
    assert "As before in this folder: --verified v" in job("--out", "new")


def test_a_folder_that_cannot_be_trusted_is_left_alone(job):
    job()
    job.filled(1).to_csv("audit/round-1.csv", index=False)
    job()
    record = Path("audit/rounds.json")
    Path("audit/round-2.ods").touch()
    assert "Save it as CSV" in job()
    Path("audit/round-2.ods").unlink()
    Path("audit/round-1.csv").rename("kept.csv")
    assert "is missing, and held answers" in job()
    Path("kept.csv").rename("audit/round-1.csv")
    record.write_text(json.dumps({"format_version": 99}))
    assert "format version 99" in job()
    record.unlink()
    assert "rounds.json is missing" in job()


def test_suspects_added_to_the_verified_column_count_as_targeted(job):
    checked = job.truth.index < 102
    job.table.assign(truth=job.truth.where(checked).to_numpy()).to_csv("fruit.csv", index=False)
    before = job("--verified", "truth")
    checked |= job.truth.index.isin(read("audit/suspects.csv")["row"][:100].astype(int))
    job.table.assign(truth=job.truth.where(checked).to_numpy()).to_csv("fruit.csv", index=False)
    after = job("--verified", "truth")
    assert "They count as targeted" in after
    assert "counted on 100 random rows" in before
    assert "counted on 100 random rows" in after

    assert "said to be random are not" in job("--verified", "truth", "--out", "new")
    shutil.rmtree("audit")
    Path("new").rename("audit")
    job.filled(1).to_csv("audit/round-1.csv", index=False)
    assert "cannot be known" not in job("--verified", "truth")


def test_a_part_of_a_sheet_brings_the_same_part_of_the_rows_checked_before(job):
    for number in 1, 2, 3:
        job("--batch", "120")
        job.filled(number).to_csv(f"audit/round-{number}.csv", index=False)
    last, whole = job.rounds().record.rounds[-1], job.rounds().rows.random.sum()
    assert len(last.checked) >= 6
    half = [str(serial + 2) for serial in last.random[: len(last.random) // 2]]
    job.filled(3).query("row not in @half").to_csv("audit/round-3.csv", index=False)
    assert whole - job.rounds().rows.random.sum() == pytest.approx(
        len(half) + len(last.checked) / 2, abs=1
    )


KILL = """
import os, pathlib, sys
from irbl_lib.cli import main
replace, doomed = pathlib.Path.replace, sys.argv.pop()
def die_in_mid_write(partial, path):
    if path.name == doomed:
        os.truncate(partial, 30)
        os.kill(os.getpid(), 9)
    return replace(partial, path)
pathlib.Path.replace = die_in_mid_write
main()
"""


@pytest.mark.skipif(os.name != "posix", reason="uses a POSIX signal")
@pytest.mark.parametrize("doomed", ["rounds.json", "round-2.csv", "round-2.xlsx", "corrected.csv"])
def test_a_kill_in_mid_write_loses_no_answer(job, doomed):
    job()
    job.filled(1).to_csv("audit/round-1.csv", index=False)
    shutil.copytree("audit", "calm")
    command = [sys.executable, "-c", KILL, "audit", "fruit.csv", *OPTIONS]
    assert subprocess.run([*command, doomed]).returncode == -9
    assert "60 are verified" in job()
    job("--out", "calm")
    assert sorted(os.listdir("audit")) == sorted(os.listdir("calm"))  # noqa: PTH208
    for name in "round-1.csv", "round-2.csv", "corrected.csv", "rounds.json":
        assert Path("audit", name).read_bytes() == Path("calm", name).read_bytes()


def test_new_and_unlabelled_rows_are_predicted_and_text_stays_text(job):
    table = job.table.assign(row="=1+1", kind=job.table["kind"].mask(job.table.index % 5 == 0))
    table.to_csv("fruit.csv", sep=";", decimal=",", index=False)
    job.table[["b", "a"]].to_csv("more.csv", index=False)
    assert "100 rows had no label" in job("--predict", "more.csv", "--group", "ID", "--keep", "A")
    predicted, corrected = read("audit/predictions.csv"), read("audit/corrected.csv")
    assert list(predicted) == ["b", "a", "predicted", "probability"]
    assert (predicted["predicted"] == job.truth.to_numpy()).mean() > 0.65  # nothing is verified yet
    assert corrected["corrected"].notna().all()
    assert corrected["a"].tolist() == read("fruit.csv")["a"].tolist()
    assert set(corrected["row"]) == {"=1+1"}
    assert set(read("audit/round-1.csv")["row (input)"]) == {"'=1+1"}
    job.table[["a"]].to_csv("more.csv", index=False)
    assert "more.csv has no column 'b'" in job("--predict", "more.csv")


def test_verified_labels_are_not_taken_for_trust_marks(job):
    ones = (job.truth == "fig").astype("Int64").where(job.truth.index < 102).array
    job.table.assign(kind=(job.table["kind"] == "fig") * 1, seen=ones).to_csv(
        "fruit.csv", index=False
    )
    assert "name the column with --verified" in job("--trusted", "seen")
    assert "counted on 100 random rows" in job("--verified", "seen")
