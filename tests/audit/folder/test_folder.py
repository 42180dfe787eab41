"""The folder's files: lost, edited, locked, and written by two runs at once."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from irbl_lib._audit import _file
from irbl_lib._audit._folder import _files


@pytest.mark.parametrize("name", ["done round-1.csv", "Copy of Round 1.CSV", "round_1 (2).txt"])
def test_a_renamed_sheet_is_read(job, name):
    job.run()
    job.filled(1).to_csv(Path("audit", name), index=False)
    assert len(job.verified(job.run())) == 60
    Path("audit", name).unlink()
    with pytest.raises(ValueError, match="is missing, and held answers"):
        job.run()
    assert job.verified(job.run(recover=True)) == {}


def test_the_two_sheets_of_a_round_must_agree(job):
    job.run()
    job.fill(1)
    job.fill_workbook(1, lambda _: "fig")
    with pytest.raises(ValueError, match=r"two different answers.*'round-1.csv', 'round-1.xlsx'"):
        job.run()


def test_answers_in_other_files_are_kept_and_named(job):
    job.run()
    job.filled(1).to_csv("audit/mine.csv", index=False)
    typed = []
    for answer in "fig", "pear":
        job.read("audit/suspects.csv").assign(verified=answer).to_csv("audit/suspects.csv")
        typed.append(Path("audit/suspects.csv").read_bytes())
        assert "suspects.csv was edited" in str(job.run())
    assert [job.files()["suspects (kept).csv"], job.files()["suspects (kept) 2.csv"]] == typed
    said = str(job.run())
    assert "was edited" not in said
    assert "mine.csv holds answers, which were not read" in said
    assert "suspects (kept).csv holds answers" in said


def test_a_slow_run_does_not_blank_a_sheet_that_was_filled_meanwhile(job, monkeypatch):
    audit = _file.audit_rows

    def while_another_runs(*arguments, **options):
        monkeypatch.setattr(_file, "audit_rows", audit)
        job.run(seed=1)
        job.fill(1)
        filled.update(job.files())
        return audit(*arguments, **options)

    filled = {}
    monkeypatch.setattr(_file, "audit_rows", while_another_runs)
    with pytest.raises(ValueError, match="Another run has just changed"):
        job.run()
    assert job.files() == filled


def test_a_run_waits_for_the_lock_and_then_gives_up(job, monkeypatch):
    monkeypatch.setattr(_files, "_PATIENCE", 0.05)
    with _files.locked(Path("audit")), pytest.raises(TimeoutError, match="Another run is writing"):
        job.run()
    assert job.files() == {}


def without(key, inner=False):
    def spoil(path):
        record = json.loads(path.read_text())
        del (record["rounds"][0] if inner else record)[key]
        path.write_text(json.dumps(record))

    return spoil


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (Path.unlink, "rounds.json is missing"),
        (lambda path: path.write_text(path.read_text()[:200]), "not whole JSON"),
        (
            lambda path: path.write_text(
                path.read_text().replace('"snapshot": 0', '"snapshot": 7')
            ),
            "edited",
        ),
        (without("keys"), "edited"),
        (without("random", inner=True), "edited"),
        (lambda path: path.write_text('{"format_version": 1, "size": 400}'), "lacks 'labels'"),
    ],
)
def test_a_spoiled_record_is_named_and_the_way_out_works(job, spoil, cause):
    answers = job.verified(job.after(2))
    spoil(Path("audit/rounds.json"))
    job.write(job.table[::-1])
    with pytest.raises(ValueError, match=f"{cause}.*--recover"):
        job.run()
    report = job.run(recover=True)
    assert job.verified(report) == answers
    assert report.error_rate["estimate"].isna().all()
    job.fill(4)
    report = job.run(recover=True)  # which does nothing to a sound folder
    assert report.error_rate["estimate"].notna().all()
    assert job.are_right(report)


def test_a_folder_of_another_table_is_refused_unless_it_has_no_answer(job):
    job.run()
    shutil.copytree("audit", "blank")
    job.fill(1)
    job.write(job.more(500, 0.2))
    before = job.files()
    for recover in False, True:
        with pytest.raises(ValueError, match="For another table, use another --out"):
            job.run(recover=recover)
    assert job.files() == before
    job.run(out="blank")
    assert set(job.read("blank/round-1.csv")["id"]) < set(job.table["id"])
    assert Path("blank/unused-round-1.csv").exists()


@pytest.mark.parametrize(
    ("change", "cause", "options"),
    [
        (lambda table: table.drop(columns="sugar"), "column 'sugar', which this table lacks", {}),
        (
            lambda table: table.assign(grams=table["grams"] * 2),
            "has 0 of them",
            {"ignore": "grams"},
        ),
    ],
)
def test_rewritten_columns_are_named_and_the_way_out_works(job, change, cause, options):
    answers = job.verified(job.after(1))
    job.write(change(job.table))
    with pytest.raises(ValueError, match=f"{cause}.*--recover"):
        job.run(**options)
    assert job.verified(job.run(recover=True, **options)) == answers


def test_other_labels_start_afresh_while_no_row_is_answered(job):
    job.run()
    job.write(job.table.assign(kind=job.rng.choice(["north", "south"], len(job.table))))
    job.run()
    assert set(job.read("audit/round-1.csv")["kind"]) == {"north", "south"}


def test_what_a_run_leaves_unused_is_named(job):
    job.run(predict="fruit.csv")
    job.fill(1)
    Path("audit/done").mkdir()
    shutil.copy("audit/round-1.csv", "audit/done")
    said = str(job.run())
    assert "round-1.csv holds answers, which were not read. Move it up" in said
    assert "predictions.csv is from an earlier run" in said


def test_an_audit_can_go_on_without_its_column_of_verified_labels(job):
    job.write(job.table.assign(known=job.truth.reset_index(drop=True)[:30]))
    job.after(1, verified="known")
    job.write(job.table.drop(columns="known"))
    with pytest.raises(ValueError, match=r"began with --verified.*--recover"):
        job.run()
    job.run(recover=True)
    assert job.are_right(job.run())


@pytest.mark.parametrize("name", ["suspects.csv", "report.html", "corrected.csv", "rounds.json"])
def test_an_output_that_is_open_elsewhere_is_named_and_the_outputs_agree(job, monkeypatch, name):
    job.run()
    job.fill(1)
    before, replace = job.files(), Path.replace

    def as_on_windows(source, target):
        if Path(target).name == name:
            raise PermissionError(13, "Access is denied", str(source), None, str(target))
        return replace(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", as_on_windows)
        with pytest.raises(PermissionError, match=f"Cannot write audit.{name} .*close it"):
            job.run()
    for output in "suspects.csv", "report.html", "corrected.csv", "corrected.xlsx":
        assert job.files()[output] == before[output]
    assert list(Path("audit").rglob("*.partial")) == []
    assert "edited" not in str(job.run())


def test_on_stopping_the_report_names_the_file_to_take_away(new_job):
    job = new_job(wrong=0)
    report = job.after(1, batch=300)
    assert f"What next? You can stop. Take away {Path('audit/corrected.csv')}" in str(report)
    assert "Open " not in str(report)
    assert str(report).splitlines()[1].startswith("How good is the result? About ")
    assert report.model.predict(pd.DataFrame({"grams": [60], "sugar": [0]})).tolist() == ["fig"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"batch": 0}, "batch must be"),
        ({"seed": -1}, "seed must be"),
        ({"estimator": "svm"}, "one of both"),
    ],
)
def test_bad_arguments_are_named_and_nothing_is_written(job, options, message):
    with pytest.raises(ValueError, match=message):
        job.run(**options)
    assert not Path("audit").exists()
